//! The rows or windows of some files, each with what a model says of it.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use aid_runtime::stream::{Debouncer, Event, Fault};

use super::Tagger;
use crate::data::{FeaturePlan, Place, Row, Schema};
use crate::load::DataError;
use crate::model::{Explanation, Model, Prediction};
use crate::output::escape::counted;
use crate::read::{ReadOptions, Record, Rows};
use crate::window::{self, Boundary, Cutter, Faults, WindowError};
use crate::{Notice, NoticeKind};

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
    unfamiliar: Option<bool>,
    debouncer: Option<&'a Debouncer<'a>>,
    explanations: Vec<Explanation>,
}

/// What happens as a file is streamed.
pub(crate) enum Step<'a> {
    /// A row of a log is about to be pushed, after a restart or a reset if the boundary asks for
    /// one.
    Sample(Row<'a>, Boundary),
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

    /// What is wrong with a sensor in this window, if anything is.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Whether it is unlike the training examples; `None` unless the model
    /// [flags](Model::flags_unfamiliar) such examples.
    pub fn is_unfamiliar(&self) -> Option<bool> {
        self.unfamiliar
    }

    /// The example's first and last row, counting the data rows of its file from 1.
    pub fn rows(&self) -> RangeInclusive<usize> {
        self.rows.clone()
    }

    /// The cell of the group column, or else the file's name if there are several files.
    pub fn group(&self) -> Option<&str> {
        self.record.group
    }

    /// The cell of the recording column.
    pub fn recording(&self) -> Option<&str> {
        self.record.recording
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
        let fills = model.plan().is_none().then(|| model.fills());
        let rows = Rows::open(paths, model.schema(), &options.for_model(model), fills)?;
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
        match self.model.plan() {
            Some(plan) => plan.names(self.model.schema()),
            None => self.model.schema().inputs(),
        }
    }

    /// Refuses the files if their rate, which the caller knows, is not the model's.
    pub fn at_rate(self, rate: f32) -> Result<Self, DataError> {
        let differs = |expected: f32| !window::agree(rate.into(), expected.into());
        match self.model.plan() {
            Some(plan) if plan.rate().is_some_and(differs) => {
                Err(WindowError::other_rate("the stated rate", rate, plan).into())
            }
            _ => Ok(self),
        }
    }

    /// Whether the examples have a [`group`](Example::group).
    pub fn has_groups(&self) -> bool {
        self.rows.has_groups()
    }

    /// Whether the examples have a [`recording`](Example::recording).
    pub fn has_recordings(&self) -> bool {
        self.rows.has_recordings()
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
        mut self,
        mut visit: impl FnMut(Step<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<Vec<Notice>, E> {
        let (model, mut memory) = (self.model, Vec::new());
        let mut log = model
            .plan()
            .map(Log::new)
            .zip(Tagger::new(model, &mut memory));
        let (mut predictor, mut explainer) = (model.predictor(), model.predictor());
        let (mut examples, mut unfamiliar) = (0, 0);
        while let Some(record) = self.rows.next().map_err(DataError::from)? {
            let failed = |cause| DataError::Predict {
                place: record.place.to_string(),
                cause,
            };
            let mut example = if let Some((log, tagger)) = &mut log {
                let boundary = log.advance(&record)?;
                if visit(Step::Sample(record.row, boundary))?.is_break() {
                    return Ok(self.rows.notices());
                }
                let Some(window) = tagger.push(record.row, boundary).map_err(failed)? else {
                    continue;
                };
                log.end_window(window.fault)?;
                Example {
                    row: Row::Dense(window.features),
                    prediction: window.prediction,
                    record: &record,
                    rows: record.number + 1 - log.plan.window..=record.number,
                    fault: window.fault,
                    unfamiliar: None,
                    debouncer: Some(window.debouncer),
                    explanations: Vec::new(),
                }
            } else {
                Example {
                    row: record.row,
                    prediction: predictor.predict_row(record.row).map_err(failed)?,
                    record: &record,
                    rows: record.number..=record.number,
                    fault: None,
                    unfamiliar: None,
                    debouncer: None,
                    explanations: Vec::new(),
                }
            };
            example.unfamiliar = model.is_unfamiliar(example.row);
            examples += 1;
            unfamiliar += usize::from(example.unfamiliar == Some(true));
            if let Some(top) = self.explain {
                example.explanations = explainer.explain(example.row, top).map_err(failed)?;
            }
            if visit(Step::Example(example))?.is_break() {
                return Ok(self.rows.notices());
            }
        }
        let of_log = log.map(|(log, _)| log.finish(model.schema())).transpose()?;
        let mut notices = [self.rows.notices(), of_log.unwrap_or_default()].concat();
        notices.extend((unfamiliar > 0).then(|| {
            let message = format!(
                "{unfamiliar} of {} are unfamiliar",
                counted(examples, "example")
            );
            Notice::new(NoticeKind::Unfamiliar, message)
        }));
        Ok(notices)
    }
}

/// A cutter, and the place of its latest row.
struct Log<'a> {
    plan: &'a FeaturePlan,
    cutter: Cutter<'a>,
    place: Option<Place>,
    faults: Faults,
}

impl<'a> Log<'a> {
    fn new(plan: &'a FeaturePlan) -> Self {
        let (cutter, place) = (Cutter::new(plan), None);
        Self {
            plan,
            cutter,
            place,
            faults: Faults::default(),
        }
    }

    fn advance(&mut self, record: &Record) -> Result<Boundary, DataError> {
        if record.starts_recording && self.place.is_some() {
            self.step(Cutter::end_recording)?;
        }
        self.place = Some(record.place.clone());
        self.step(|cutter| cutter.advance(record.time, record.row))
    }

    /// A log at the wrong rate is refused before any of its tags are shown.
    fn end_window(&mut self, fault: Option<Fault>) -> Result<(), DataError> {
        self.faults.add(fault);
        self.step(|cutter| cutter.check_early())
    }

    fn finish(mut self, schema: &Schema) -> Result<Vec<Notice>, DataError> {
        self.step(Cutter::end_recording)?;
        let mut notices = self.cutter.counts.verdict()?;
        notices.extend(self.faults.notice(schema, self.plan));
        Ok(notices)
    }

    fn step<T>(
        &mut self,
        step: impl FnOnce(&mut Cutter<'a>) -> Result<T, f32>,
    ) -> Result<T, DataError> {
        step(&mut self.cutter).map_err(|found| {
            let place = self.place.as_ref().map(Place::to_string);
            WindowError::other_rate(place.unwrap_or_default(), found, self.plan).into()
        })
    }
}
