//! Labelled examples, ready to learn from.

mod examples;
mod follower;
mod ungrouped;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::path::PathBuf;

use aid_runtime::stream::Trigger;
use ndarray::{Array2, Axis};

use crate::Notice;
use crate::data::{Column, Encoding, Features, Schema};
use crate::escape::quoted;
use crate::folds::Layout;
use crate::model::{Model, ModelError, Weights};
use crate::read::{ReadError, ReadOptions, Table, counts_fractions_of_seconds};
use crate::window::{Cut, Log, TriggerCheck, WindowError, WindowOptions, Windows};

pub(crate) use examples::Step;
pub use examples::{Example, Examples, Explanation};

/// How to turn files into examples.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DataOptions {
    /// Which columns are what.
    pub read: ReadOptions,
    /// With this, rows are samples and an example is a window of them.
    pub window: Option<WindowOptions>,
}

/// Why some data gives no examples.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// A file cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A log cannot be cut into windows.
    #[error(transparent)]
    Window(#[from] WindowError),
    /// The model has no prediction for an example.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    Predict {
        /// The file and line at which the example ends.
        place: String,
        /// Why it has none.
        cause: ModelError,
    },
    /// Examples in memory do not fit their names, or hold an infinity.
    #[error("{0}")]
    Invalid(String),
}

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
    pub(crate) layout: Layout,
    windows: Option<Windows>,
    notices: Vec<Notice>,
}

impl Dataset {
    /// Reads files, folders of files, or `-` for standard input. Each of several files is a group,
    /// unless a column gives the groups.
    ///
    /// ```no_run
    /// use aid_trainer::dataset::{DataOptions, Dataset};
    /// use aid_trainer::window::WindowOptions;
    ///
    /// let mut options = DataOptions::default();
    /// options.read.labels = Some("leak,overheat".parse()?);
    /// options.window = Some(WindowOptions::new(60));
    /// let dataset = Dataset::read(&["log.csv".into()], &options)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(paths: &[PathBuf], options: &DataOptions) -> Result<Self, DataError> {
        let mut read = options.read.clone();
        read.is_log = options.window.is_some();
        let mut table = Table::read(paths, &read)?;
        let Some(window) = &options.window else {
            return Ok(Self::of_rows(table));
        };
        let ungrouped = ungrouped::notice(&table, &read, window.length.max(1));
        table.notices.extend(ungrouped);
        let (log, channels) = (take_log(&mut table), table.schema.inputs());
        let cut = Cut::new(log, window, &channels, |row| table.place(row).to_string())?;
        if let (Some(time), None) = (&table.schema.time, window.rate)
            && let Some(rate) = cut.windows.plan().rate()
            && counts_fractions_of_seconds(time)
        {
            table.notices.push(Notice::new(format!(
                "{} is read as seconds, which makes the rate {rate} Hz; if it has another unit, \
                 give the true rate with --rate",
                quoted(time)
            )));
        }
        Ok(Self::of_windows(table, cut))
    }

    /// Reads labelled data as a model sees it, to score that model. The model knows its columns
    /// and windows; `options` can say how the files are written.
    pub fn read_for(
        paths: &[PathBuf],
        model: &Model,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let Some(section) = model.window_section() else {
            let table = Table::read_for(paths, model.schema(), options, Some(&model.fills()))?;
            return Ok(Self::of_rows(table));
        };
        let mut table = Table::read_for(paths, model.schema(), options, None)?;
        let log = take_log(&mut table);
        let cut = Cut::for_plan(log, section, |row| table.place(row).to_string())?;
        Ok(Self::of_windows(table, cut))
    }

    /// Takes examples from memory, each a value for every feature and one for every label. NaN
    /// marks a missing value.
    pub fn from_examples<X: AsRef<[f32]>, Y: AsRef<[bool]>>(
        feature_names: &[impl AsRef<str>],
        label_names: &[impl AsRef<str>],
        examples: impl IntoIterator<Item = (X, Y)>,
    ) -> Result<Self, DataError> {
        let column = |name: &str| Column {
            name: name.into(),
            encoding: Encoding::Number,
        };
        let schema = Schema {
            columns: feature_names
                .iter()
                .map(|name| column(name.as_ref()))
                .collect(),
            labels: label_names
                .iter()
                .map(|name| name.as_ref().into())
                .collect(),
            ..Schema::default()
        };
        let mut seen = BTreeSet::new();
        let mut names = schema
            .columns
            .iter()
            .map(|column| &column.name)
            .chain(&schema.labels);
        if let Some(twice) = names.find(|&name| !seen.insert(name)) {
            return Err(DataError::Invalid(format!(
                "the name {} is given twice",
                quoted(twice)
            )));
        }
        let (d, m) = (feature_names.len(), label_names.len());
        let (mut features, mut labels) = (Array2::zeros((0, d)), Array2::default((0, m)));
        for (index, (x, y)) in examples.into_iter().enumerate() {
            let (x, y) = (x.as_ref(), y.as_ref());
            if x.iter().any(|value| value.is_infinite()) {
                return Err(DataError::Invalid(format!(
                    "example {index} has an infinite feature"
                )));
            }
            if features.push_row(x.into()).is_err() || labels.push_row(y.into()).is_err() {
                return Err(DataError::Invalid(format!(
                    "example {index} has {} features and {} labels, but the names are of {d} and {m}",
                    x.len(),
                    y.len()
                )));
            }
        }
        if features.is_empty() || labels.is_empty() {
            let message = "a data set needs an example, a feature and a label";
            return Err(DataError::Invalid(message.into()));
        }
        Ok(Self {
            schema,
            features: Features::Dense(features),
            labels,
            layout: Layout::Independent,
            windows: None,
            notices: Vec::new(),
        })
    }

    /// Puts each example in the group with that number, so that no fold splits a group.
    ///
    /// # Errors
    /// If there is not one number for each example, or the examples are windows, whose groups
    /// come from their log.
    pub fn with_groups(mut self, groups: Vec<u32>) -> Result<Self, DataError> {
        if self.windows.is_some() || groups.len() != self.examples() {
            let message = "groups are given one for each example, and not for windows";
            return Err(DataError::Invalid(message.into()));
        }
        self.layout = Layout::Groups(groups);
        Ok(self)
    }

    fn of_rows(table: Table) -> Self {
        let mut dataset = Self {
            schema: table.schema,
            features: table.features,
            labels: table.labels,
            layout: table
                .groups
                .map_or(Layout::Independent, |groups| Layout::Groups(groups.ids)),
            windows: None,
            notices: table.notices,
        };
        let rows = table.labelled.len();
        let kept: Vec<_> = (0..rows).filter(|&row| table.labelled[row]).collect();
        if kept.len() < rows {
            dataset.features = dataset.features.select(&kept);
            dataset.labels = dataset.labels.select(Axis(0), &kept);
            dataset.layout = dataset.layout.select(&kept);
            dataset.notices.push(Notice::new(format!(
                "left out {} of {rows} rows whose labels are unknown",
                rows - kept.len()
            )));
        }
        dataset
    }

    fn of_windows(table: Table, cut: Cut) -> Self {
        Self {
            schema: table.schema,
            features: cut.features,
            labels: cut.labels,
            layout: cut.windows.layout(),
            windows: Some(cut.windows),
            notices: [table.notices, cut.notices].concat(),
        }
    }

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
            Some(windows) => windows.feature_names(&self.schema),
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

    /// The examples as a model with these weights gets them. Integer weights over a log of whole
    /// numbers get integer features, so that the device needs no floating point.
    pub(crate) fn for_weights(&self, weights: Weights) -> Cow<'_, Self> {
        let windows = self.windows.as_ref().filter(|_| weights != Weights::F32);
        let Some((windows, features)) = windows.and_then(Windows::in_integers) else {
            return Cow::Borrowed(self);
        };
        Cow::Owned(Self {
            schema: self.schema.clone(),
            features,
            labels: self.labels.clone(),
            layout: self.layout.clone(),
            windows: Some(windows),
            notices: self.notices.clone(),
        })
    }

    /// The window section of a model that is trained on these examples, which rise.
    pub(crate) fn window_section(
        &self,
        training: &[usize],
        check: Option<&TriggerCheck>,
    ) -> Option<Vec<u8>> {
        let trigger = match check {
            Some(check) => check.verdict(),
            None if self.could_need_trigger() => Trigger::Unknown,
            None => Trigger::NotNeeded,
        };
        Some(self.windows.as_ref()?.section(training, trigger))
    }

    pub(crate) fn could_need_trigger(&self) -> bool {
        self.windows
            .as_ref()
            .is_some_and(Windows::could_need_trigger)
    }

    /// Scores shifted copies of examples that `model` was not trained on.
    pub(crate) fn trigger_check(&self, held_out: &[usize], model: &Model) -> Option<TriggerCheck> {
        let windows = self
            .windows
            .as_ref()
            .filter(|_| self.could_need_trigger())?;
        let tags = |features: &Features| match model.predict_all(features) {
            Ok(predictions) => predictions.tags,
            // Where the runtime refuses a shifted window, the device would give no tags either.
            Err(_) => Array2::default((features.rows(), self.labels.ncols())),
        };
        Some(windows.trigger_check(held_out, &tags))
    }

    /// Turns each method's tags of these examples, which rise, into those that a device shows.
    /// Counts the examples that have a sensor fault.
    pub(crate) fn debounce<'t>(
        &self,
        examples: &[usize],
        tags: impl IntoIterator<Item = &'t mut Array2<bool>>,
    ) -> usize {
        let windows = self.windows.as_ref();
        windows.map_or(0, |windows| windows.debounce(examples, tags))
    }
}

/// Moves a table's rows out, and leaves what messages need.
fn take_log(table: &mut Table) -> Log {
    Log {
        samples: replace(
            &mut table.features,
            Features::Dense(Array2::default((0, 0))),
        ),
        labels: take(&mut table.labels),
        labelled: take(&mut table.labelled),
        groups: table.groups.take().map(|groups| groups.ids),
        file_starts: table.files.iter().map(|&(row, _)| row).collect(),
        times: table.times.take(),
    }
}
