//! Streams files through a model, as a device would see them.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use aid_runtime::stream::{Debouncer, Event, Fault, Plan};

use super::DataError;
use super::follower::{Follower, RowCounter};
use crate::Notice;
use crate::data::Row;
use crate::model::{Model, ModelError, Prediction, Predictor, Source};
use crate::read::{Place, ReadOptions, Record, Rows};
use crate::window::{self, Extractor, Seam, WindowError};

/// The rows or windows of some files, tagged one by one in constant memory.
///
/// ```no_run
/// use aid_trainer::dataset::{DataError, Examples};
/// use aid_trainer::model::Model;
///
/// let model = Model::open("rig.aid")?;
/// let examples = Examples::open(&model, &["log.csv".into()], &Default::default())?;
/// examples.try_for_each(|example| {
///     println!("rows {:?}: {}", example.rows(), example.is_tagged(0));
///     Ok::<(), DataError>(())
/// })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Examples<'m> {
    model: &'m Model,
    rows: Rows,
    /// How many features and labels explain each tag, if any do.
    explain: Option<usize>,
}

/// One row or window, with what the model says of it.
pub struct Example<'a> {
    /// The model's inputs.
    pub(crate) row: Row<'a>,
    pub(crate) prediction: Prediction<'a>,
    /// The window's last row.
    record: &'a Record<'a>,
    rows: RangeInclusive<usize>,
    fault: Option<Fault>,
    debouncer: Option<&'a Debouncer<'a>>,
    explanations: Vec<Explanation>,
}

/// Why the model gave a tag. The pushes are those in h², unless h¹ set the label alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The index of the label.
    pub label: usize,
    /// What set it.
    pub source: Source,
    /// The features that raised its log-odds most, by index, and by how much; the strongest first.
    pub features: Vec<(usize, f32)>,
    /// The other labels that did.
    pub labels: Vec<(usize, f32)>,
}

/// What happens as a file is streamed.
pub(crate) enum Step<'a> {
    /// A row of a log is about to be pushed, after a restart or a reset if the seam asks for one.
    Sample(&'a [f32], Seam),
    Example(Example<'a>),
}

impl Example<'_> {
    /// What the model says of this example alone.
    pub fn prediction(&self) -> Prediction<'_> {
        self.prediction
    }

    /// Whether a label is on, as a device shows it: debounced, and held through a fault.
    pub fn is_tagged(&self, label: usize) -> bool {
        match self.debouncer {
            Some(debouncer) => debouncer.is_on(label),
            None => self.prediction.has(label),
        }
    }

    /// The labels that this window turned on or off. A row of a table has no events.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.debouncer.into_iter().flat_map(Debouncer::events)
    }

    /// One for each tag of the [`prediction`](Self::prediction), the likeliest first, if the
    /// examples are [`explained`](Examples::explained).
    pub fn explanations(&self) -> &[Explanation] {
        &self.explanations
    }

    /// Why this window's tags cannot be trusted, if they cannot.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// The example's first and last row, counting the data rows of its file from 1.
    pub fn rows(&self) -> RangeInclusive<usize> {
        self.rows.clone()
    }

    /// The cell of the group column, or else the file's name if there are several files.
    pub fn group(&self) -> Option<&str> {
        self.record.group
    }

    /// The time of the last row, as the file spells it.
    pub fn time(&self) -> Option<&str> {
        self.record.time_text
    }
}

impl<'m> Examples<'m> {
    /// Opens files, folders or `-`, whose columns are matched with the model's by name. They need
    /// no labels.
    pub fn open(
        model: &'m Model,
        paths: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let mut rows = Rows::open(paths, model.schema(), options)?;
        match model.window_section() {
            None => rows.refuse_missing(&model.fills()),
            Some(_) => rows.expect_log(),
        }
        Ok(Self {
            model,
            rows,
            explain: None,
        })
    }

    /// Has each tag explained, by at most `top` features and `top` labels.
    pub fn explained(self, top: usize) -> Self {
        let explain = Some(top);
        Self { explain, ..self }
    }

    /// The name of each feature of an example, after encoding or cutting.
    pub fn feature_names(&self) -> Vec<String> {
        match self.model.window_section() {
            Some(section) => window::feature_names(section, self.model.schema()),
            None => self.model.schema().inputs(),
        }
    }

    /// Refuses the files if their rate, which the caller knows, is not the model's.
    pub fn at_rate(self, rate: f32) -> Result<Self, DataError> {
        match window::plan(self.model).and_then(|plan| plan.rate()) {
            Some(expected) if !window::agree(rate.into(), expected.into()) => {
                let (place, found) = ("--rate".into(), rate);
                Err(WindowError::OtherRate {
                    place,
                    found,
                    expected,
                }
                .into())
            }
            _ => Ok(self),
        }
    }

    /// Whether the examples have a [`group`](Example::group).
    pub fn has_groups(&self) -> bool {
        self.rows.has_groups()
    }

    /// Whether the examples have a [`time`](Example::time).
    pub fn has_times(&self) -> bool {
        self.rows.has_times()
    }

    /// Shows each example to `visit`, then gives what the user should know of the files.
    pub fn try_for_each<E: From<DataError>>(
        self,
        mut visit: impl FnMut(Example<'_>) -> Result<(), E>,
    ) -> Result<Vec<Notice>, E> {
        self.replay(|step| match step {
            Step::Sample(..) => Ok(ControlFlow::Continue(())),
            Step::Example(example) => visit(example).map(ControlFlow::Continue),
        })
    }

    /// As [`Self::try_for_each`], but also shows a log's samples, and can stop early.
    pub(crate) fn replay<E: From<DataError>>(
        self,
        visit: impl FnMut(Step<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<Vec<Notice>, E> {
        match window::plan(self.model) {
            Some(plan) => self.replay_log(plan, visit),
            None => self.replay_table(visit),
        }
    }

    fn replay_table<E: From<DataError>>(
        mut self,
        mut visit: impl FnMut(Step<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<Vec<Notice>, E> {
        let (mut predictor, mut counter) = (self.model.predictor(), RowCounter::default());
        while let Some(record) = self.rows.next().map_err(DataError::from)? {
            let row = counter.advance(record.file);
            let explanations = explain(&mut predictor, record.row, self.explain)
                .map_err(failed_at(&record.place))?;
            let prediction = predictor.predict_row(record.row);
            let example = Example {
                row: record.row,
                prediction: prediction.map_err(failed_at(&record.place))?,
                record: &record,
                rows: row..=row,
                fault: None,
                debouncer: None,
                explanations,
            };
            if visit(Step::Example(example))?.is_break() {
                break;
            }
        }
        Ok(self.rows.notices())
    }

    fn replay_log<E: From<DataError>>(
        mut self,
        plan: Plan<'_>,
        mut visit: impl FnMut(Step<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<Vec<Notice>, E> {
        let labels = self.model.schema().labels.len();
        let (mut memory, mut states) = (Vec::new(), vec![0; Debouncer::memory_words(labels)]);
        let mut extractor = Extractor::new(plan, &mut memory);
        let mut debouncer =
            Debouncer::new(&plan, labels, &mut states).expect("it has its own size");
        let (mut predictor, mut follower) = (self.model.predictor(), Follower::new(plan));
        let mut sample = vec![0.0; plan.channels()];
        while let Some(record) = self.rows.next().map_err(DataError::from)? {
            record.row.write_to(&mut sample);
            let seam = follower.advance(&record, &sample)?;
            if visit(Step::Sample(&sample, seam))?.is_break() {
                return Ok(self.rows.notices());
            }
            if seam != Seam::None {
                extractor.restart();
            }
            if seam == Seam::Recording {
                debouncer.reset();
            }
            let Some(window) = extractor.push(&sample) else {
                continue;
            };
            let row = Row::Dense(window.features);
            let explanations =
                explain(&mut predictor, row, self.explain).map_err(failed_at(&record.place))?;
            let prediction = match window.integers {
                Some(integers) => predictor.predict_integers(integers),
                None => predictor.predict(window.features),
            };
            let prediction = prediction.map_err(failed_at(&record.place))?;
            debouncer.update(window.fault, |label| prediction.has(label));
            let example = Example {
                row,
                prediction,
                record: &record,
                rows: follower.end_window(window.fault)?,
                fault: window.fault,
                debouncer: Some(&debouncer),
                explanations,
            };
            if visit(Step::Example(example))?.is_break() {
                return Ok(self.rows.notices());
            }
        }
        Ok([self.rows.notices(), follower.finish()?].concat())
    }
}

fn explain(
    predictor: &mut Predictor,
    row: Row,
    top: Option<usize>,
) -> Result<Vec<Explanation>, ModelError> {
    let tags = top.map_or(Ok(Vec::new()), |top| predictor.explain(row, top))?;
    let explanations = tags.into_iter().map(|tag| {
        let [features, labels] = [tag.features, tag.labels].map(|pushes| {
            pushes
                .iter()
                .map(|push| (push.index, push.log_odds))
                .collect()
        });
        Explanation {
            label: tag.label,
            source: tag.source,
            features,
            labels,
        }
    });
    Ok(explanations.collect())
}

fn failed_at(place: &Place) -> impl FnOnce(ModelError) -> DataError {
    move |cause| DataError::Predict {
        place: place.to_string(),
        cause,
    }
}
