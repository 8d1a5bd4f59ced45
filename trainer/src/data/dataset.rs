//! Labelled examples, ready to learn from.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};

use super::{Definition, Feature, FeaturePlan, Features, Origin, Origins, Recording, Schema};
use crate::Notice;

/// Examples with known labels: the rows of a table, or the windows of a log.
///
/// ```
/// use aid_trainer::dataset::Dataset;
///
/// let dataset = Dataset::from_examples(
///     &["temperature", "current"],
///     &["hot", "stalled"],
///     [([21.0, 0.4], [false, false]), ([88.0, 3.1], [true, true]), ([75.0, 0.5], [true, false])],
/// )?;
/// assert_eq!(dataset.positives(), [2, 1]);
/// # Ok::<(), aid_trainer::dataset::DataError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) schema: Schema,
    pub(crate) features: Features,
    pub(crate) labels: Array2<bool>,
    pub(crate) grouping: Grouping,
    /// Where the examples come from, if they are windows.
    pub(crate) windows: Option<Windows>,
    /// And if they are rows.
    pub(crate) origins: Origins,
    pub(crate) notices: Vec<Notice>,
}

impl Dataset {
    /// The number of examples.
    pub fn examples(&self) -> usize {
        self.labels.nrows()
    }

    /// The columns and the labels.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The name of each feature of an example, after encoding or cutting.
    pub fn feature_names(&self) -> Vec<String> {
        match &self.windows {
            Some(windows) => windows.plan.names(&self.schema),
            None => self.schema.inputs(),
        }
    }

    /// For each label, the number of examples that have it.
    pub fn positives(&self) -> Vec<usize> {
        let mut counts = vec![0; self.labels.ncols()];
        for ((_, label), &on) in self.labels.indexed_iter() {
            counts[label] += usize::from(on);
        }
        counts
    }

    /// What the user should know: what was left out and why, and what was assumed.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The samples a second, if the examples are windows of a log whose rate is known.
    pub fn rate(&self) -> Option<f32> {
        self.windows.as_ref()?.plan.rate()
    }

    /// How many predictions a device makes: one for each window, or else for each example.
    pub(crate) fn steps(&self) -> usize {
        self.windows
            .as_ref()
            .map_or(self.examples(), |windows| windows.all.len())
    }

    /// The place of an example among those.
    pub(crate) fn step(&self, example: usize) -> usize {
        self.windows
            .as_ref()
            .map_or(example, |windows| windows.examples[example])
    }

    /// That of an example's first row.
    pub(crate) fn origin(&self, example: usize) -> Origin {
        match &self.windows {
            Some(windows) => windows.origin(windows.all[windows.examples[example]]),
            None => self.origins.of(example),
        }
    }

    /// The examples with these indices, which for windows are sorted.
    pub(crate) fn select(&self, examples: &[usize]) -> Self {
        let windows = self.windows.as_ref().map(|windows| Windows {
            examples: examples.iter().map(|&i| windows.examples[i]).collect(),
            ..windows.clone()
        });
        Self {
            schema: self.schema.clone(),
            features: self.features.select(examples),
            labels: self.labels.select(Axis(0), examples),
            grouping: self.grouping.select(examples),
            windows,
            origins: self.origins.select(examples),
            notices: self.notices.clone(),
        }
    }
}

/// One way to cut some recordings.
#[derive(Clone, Debug)]
pub(crate) struct Windows {
    pub recordings: Arc<[Recording]>,
    pub plan: FeaturePlan,
    /// What a search may choose from.
    pub menu: Menu,
    /// All that a device would see, in order.
    pub all: Vec<Window>,
    /// The sorted indices of those that are examples. The others lack labels or a channel.
    pub examples: Vec<usize>,
    /// The largest absolute value of each channel.
    pub sizes: Vec<f32>,
    /// Whether all samples are whole numbers.
    pub whole: bool,
}

/// The kinds that a list of features is made from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Menu {
    /// Those that a grid can hold, for its first channel.
    pub grid: Vec<Definition>,
    /// For each channel, the level at which crossings are counted.
    pub zero_levels: Vec<f64>,
    /// The others.
    pub listed: Vec<Feature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    pub recording: usize,
    pub start: usize,
    /// The row after the contiguous run that it lies in.
    pub run_end: usize,
}

impl Windows {
    /// The same windows, for other features.
    pub fn with_plan(&self, plan: FeaturePlan) -> Self {
        Self {
            plan,
            ..self.clone()
        }
    }

    /// That of a window's first row.
    pub fn origin(&self, window: Window) -> Origin {
        self.recordings[window.recording].origin(window.start)
    }

    /// The windows of some examples.
    pub fn of(&self, examples: impl IntoIterator<Item = usize>) -> Vec<Window> {
        let window = |example: usize| self.all[self.examples[example]];
        examples.into_iter().map(window).collect()
    }
}

/// How examples depend on each other, which decides what a fold may separate.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Grouping {
    Independent,
    /// The group of each example.
    Groups(Vec<u32>),
    /// The place of each example, in the order of time.
    Timeline(Vec<Span>),
}

/// Where in time an example lies.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    /// The same for all windows of a log that has no groups.
    pub group: u32,
    pub rows: Range<usize>,
    pub recording: usize,
    /// Counts the runs of one label set, so that a fold still sees where one was held out.
    pub run: usize,
}

impl Grouping {
    /// From each example's group, recording and rows.
    pub(crate) fn timeline(
        places: impl IntoIterator<Item = (u32, usize, Range<usize>)>,
        labels: ArrayView2<bool>,
    ) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        for (i, (group, recording, rows)) in places.into_iter().enumerate() {
            let run = spans.last().map_or(0, |last| {
                let goes_on = last.recording == recording && labels.row(i - 1) == labels.row(i);
                last.run + usize::from(!goes_on)
            });
            spans.push(Span {
                group,
                rows,
                recording,
                run,
            });
        }
        Self::Timeline(spans)
    }

    /// That of the examples with these sorted indices.
    pub(crate) fn select(&self, examples: &[usize]) -> Self {
        match self {
            Self::Independent => Self::Independent,
            Self::Groups(ids) => Self::Groups(examples.iter().map(|&i| ids[i]).collect()),
            Self::Timeline(spans) => {
                Self::Timeline(examples.iter().map(|&i| spans[i].clone()).collect())
            }
        }
    }

    /// The group of each example, if there are at least two groups to hold out.
    pub fn groups(&self) -> Option<Vec<u32>> {
        let ids = match self {
            Self::Independent => return None,
            Self::Groups(ids) => ids.clone(),
            Self::Timeline(spans) => spans.iter().map(|span| span.group).collect(),
        };
        ids.iter().any(|&id| id != ids[0]).then_some(ids)
    }
}
