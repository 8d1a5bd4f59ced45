//! The rows or windows of some files, each with what a model says of it.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use aid_runtime::stream::{Debouncer, Event, Fault};

use super::Tagger;
use super::clip::Tail;
use super::log::Log;
use crate::data::{Row, pace};
use crate::load::DataError;
use crate::model::{Explanation, Model, ModelError, Prediction, Predictor};
use crate::output::escape::counted;
use crate::read::{Purpose, ReadOptions, Record, Rows};
use crate::window::{Boundary, WindowError};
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
    /// What they were opened with.
    source: (Vec<PathBuf>, ReadOptions),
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
    time: Option<Cow<'a, str>>,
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

impl<'a> Example<'a> {
    fn new(record: &'a Record<'a>, row: Row<'a>, prediction: Prediction<'a>) -> Self {
        let to_micros = |time: f64| ((time * 1e6).round() / 1e6).to_string().into();
        Self {
            row,
            prediction,
            record,
            rows: record.number..=record.number,
            time: record
                .time_text
                .map(Cow::from)
                .or_else(|| record.time.map(to_micros)),
            fault: None,
            unfamiliar: None,
            debouncer: None,
            explanations: Vec::new(),
        }
    }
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

    /// The time of the last row, as the file spells it. In a WAV file it counts from the start.
    pub fn time(&self) -> Option<&str> {
        self.time.as_deref()
    }
}

impl<'m> Examples<'m> {
    /// Opens files, folders, a serial port or `-`, whose columns are matched with the model's by name. They need
    /// no labels.
    pub fn open(
        model: &'m Model,
        paths: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        Ok(Self {
            model,
            rows: open_rows(model, paths, options)?,
            source: (paths.into(), options.clone()),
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
        self.model.feature_names()
    }

    /// Refuses the files if their rate, which the caller knows, is not the model's.
    pub fn at_rate(self, rate: f32) -> Result<Self, DataError> {
        let differs = |expected: f32| !pace::agree(rate.into(), expected.into());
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

    /// The name of the clock, if the examples have a [`time`](Example::time).
    pub fn time_column(&self) -> Option<&str> {
        self.rows.time_column()
    }

    /// Whether they come from a port, a pipe or a FIFO, and should be shown as each is complete.
    pub fn is_live(&self) -> bool {
        self.rows.is_live()
    }

    /// What the user should know before the first example, for a stream that may never end. These
    /// are not given again.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.rows.take_notices()
    }

    /// Shows each example to `visit`, then gives what the user should know of the files.
    pub fn try_for_each<E: From<DataError>>(
        self,
        mut visit: impl FnMut(Example<'_>) -> Result<(), E>,
    ) -> Result<Vec<Notice>, E> {
        self.replay(|step| match step {
            Step::Sample(..) => Ok(Continue(())),
            Step::Example(example) => visit(example).map(Continue),
        })
    }

    /// As [`Self::try_for_each`], but also shows a log's samples, and can stop early.
    pub(crate) fn replay<E: From<DataError>>(
        self,
        mut visit: impl FnMut(Step<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<Vec<Notice>, E> {
        let Self {
            model,
            mut rows,
            source: (paths, options),
            explain,
        } = self;
        let (is_live, mut memory) = (rows.is_live(), Vec::new());
        let again = || (!is_live).then(|| open_rows(model, &paths, &options).ok())?;
        let mut run = Run {
            model,
            explainer: explain.map(|top| (model.predictor(), top)),
            examples: 0,
            unfamiliar: 0,
        };
        let mut notices = Vec::new();
        match model
            .plan()
            .map(Log::new)
            .zip(Tagger::new(model, &mut memory))
        {
            Some((mut log, mut tagger)) => {
                if run
                    .windows(&mut rows, &mut log, &mut tagger, &again, &mut visit)?
                    .is_continue()
                {
                    notices = log.finish(model.schema())?;
                }
            }
            None => run.rows(&mut rows, &mut visit)?,
        }
        notices.extend((run.unfamiliar > 0).then(|| {
            let (unfamiliar, all) = (run.unfamiliar, counted(run.examples, "example"));
            Notice::new(
                NoticeKind::Unfamiliar,
                format!("{unfamiliar} of {all} are unfamiliar"),
            )
        }));
        Ok([rows.notices(), notices].concat())
    }
}

fn open_rows(model: &Model, paths: &[PathBuf], options: &ReadOptions) -> Result<Rows, DataError> {
    let (fills, options) = (
        model.plan().is_none().then(|| model.fills()),
        options.for_model(model),
    );
    Ok(Rows::open(
        paths,
        model.schema(),
        Purpose::Tagging,
        &options,
        fills,
    )?)
}

type Visit<'v, E> = dyn FnMut(Step<'_>) -> Result<ControlFlow<()>, E> + 'v;

/// One pass over the files.
struct Run<'m> {
    model: &'m Model,
    /// With how many features and labels explain each tag.
    explainer: Option<(Predictor<'m>, usize)>,
    examples: usize,
    unfamiliar: usize,
}

impl Run<'_> {
    fn rows<E: From<DataError>>(&mut self, rows: &mut Rows, visit: &mut Visit<E>) -> Result<(), E> {
        let mut predictor = self.model.predictor();
        while let Some(record) = rows.next().map_err(DataError::from)? {
            let prediction = predictor.predict_row(record.row).map_err(failed(&record))?;
            if self
                .show(Example::new(&record, record.row, prediction), visit)?
                .is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn windows<E: From<DataError>>(
        &mut self,
        rows: &mut Rows,
        log: &mut Log,
        tagger: &mut Tagger,
        again: &dyn Fn() -> Option<Rows>,
        visit: &mut Visit<E>,
    ) -> Result<ControlFlow<()>, E> {
        let schema = self.model.schema();
        let (sampler, mut sample) = (log.plan.sampler(), vec![0.0; log.plan.channels.len()]);
        let mut push = |log: &mut Log, record: &Record, boundary| {
            sample.fill(0.0);
            (record.row).for_each(|channel, value| sample[channel] = sampler(channel, value));
            if visit(Step::Sample(Row::Dense(&sample), boundary))?.is_break() {
                return Ok(Break(()));
            }
            let Some(window) = tagger.push(&sample, boundary).map_err(failed(record))? else {
                return Ok(Continue(()));
            };
            log.end_window(window.fault, again)?;
            let example = Example {
                rows: record.number + 1 - log.plan.window.min(log.rows)..=record.number,
                fault: window.fault,
                debouncer: Some(window.debouncer),
                ..Example::new(record, Row::Dense(window.features), window.prediction)
            };
            self.show(example, visit)
        };
        let mut tail: Option<Tail> = None;
        loop {
            let record = rows.next().map_err(DataError::from)?;
            let has_ended = record.as_ref().is_none_or(|next| next.starts_recording);
            if let Some(tail) = tail.take().filter(|_| has_ended) {
                for _ in 0..log.pad() {
                    if push(log, &tail.record(), Boundary::None)?.is_break() {
                        return Ok(Break(()));
                    }
                }
            }
            let Some(record) = record else {
                return Ok(Continue(()));
            };
            let boundary = log.advance(&record)?;
            if push(log, &record, boundary)?.is_break() {
                return Ok(Break(()));
            }
            if schema.provenance.has_clips && log.rows < log.plan.window {
                tail = Some(Tail::of(&record, log.plan.channels.len()));
            }
        }
    }

    fn show<E: From<DataError>>(
        &mut self,
        mut example: Example<'_>,
        visit: &mut Visit<E>,
    ) -> Result<ControlFlow<()>, E> {
        example.unfamiliar = self.model.is_unfamiliar(example.row);
        self.examples += 1;
        self.unfamiliar += usize::from(example.unfamiliar == Some(true));
        if let Some((explainer, top)) = &mut self.explainer {
            let explanations = explainer.explain(example.row, *top);
            example.explanations = explanations.map_err(failed(example.record))?;
        }
        visit(Step::Example(example))
    }
}

fn failed(record: &Record) -> impl FnOnce(ModelError) -> DataError {
    |cause| DataError::Predict {
        place: record.place.to_string(),
        cause,
    }
}
