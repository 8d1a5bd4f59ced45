//! What the library tells its caller while it works. The library itself never prints.

use std::fmt;

/// Something that the user should know, and that did not stop the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    kind: NoticeKind,
    message: String,
    settings: Vec<Setting>,
}

/// What a [`Notice`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoticeKind {
    /// Something was left open, and a guess has settled it.
    Assumed,
    /// Files, columns, rows, windows or a method are not used.
    LeftOut,
    /// Values are missing, unknown to the model, or unlikely to be right.
    Values,
    /// An input may give the labels away, so that the scores are optimistic.
    Leak,
    /// The examples are too few, or too alike, to learn or tune from.
    TooLittleData,
    /// Some logistic regressions have not converged.
    Convergence,
    /// Windows have a sensor fault.
    SensorFault,
    /// Windows must start where they did in training, or may have to.
    Trigger,
    /// A setting has no effect.
    NoEffect,
    /// The machine lacks something that the next step needs.
    Environment,
    /// A label is found so badly that the model is of no use for it.
    Useless,
    /// Examples are unlike those that the model was trained on.
    Unfamiliar,
    /// What would most likely make the model better.
    NextStep,
    /// The processor would lose samples.
    TooSlow,
}

/// One of the options, each named after its field. A message says in words what to change, and
/// gives these, so that a program can add its own names for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are documented")]
#[rustfmt::skip]
pub enum Setting {
    Labels, LabelsXml, Tags, TagSeparator, BlankLabel, Ignore, Numbers, Categories, Group, Time,
    Separator, Decimal, Header, Sheet,
    Window, Stride, Rate, MaxStep,
    Aggregate, FalseAlarmCaps, C, Basis, Rounds, Prune, Fill, Weights,
    ChainOrder, Chains, Vote, SubsetSize, Subsets, Neighbours, Smoothing,
    Cache, LowerIsBetter, Data, Name, Limit, Timeout,
    Auto, Recording, Labelling, Debounce, Unfamiliar,
    Path, Intervals, LabelWhen, TimeUnit, TimeFormat, SkipBadLines, Baud, Clips,
    Flash, Ram, Cycles,
    Features, Folds,
}

impl Notice {
    pub(crate) fn new(kind: NoticeKind, message: impl Into<String>) -> Self {
        let (message, settings) = (message.into(), Vec::new());
        Self {
            kind,
            message,
            settings,
        }
    }

    /// Adds the settings that bear on it.
    pub(crate) fn see(self, settings: &[Setting]) -> Self {
        let settings = settings.into();
        Self { settings, ..self }
    }

    /// The same, said of one of several data sets.
    pub(crate) fn about(self, data: &str) -> Self {
        let message = format!("{}: {self}", super::escape::terminal(data));
        Self { message, ..self }
    }

    /// What it is about.
    pub fn kind(&self) -> NoticeKind {
        self.kind
    }

    /// The settings that bear on it.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Hears how far a long piece of work has come. Pass `&()` to hear nothing.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before it is over.
    fn begin(&self, _stage: &str, _steps: u64) {}

    /// Another `steps` steps of the current stage are done. Any thread may call this.
    fn advance(&self, _steps: u64) {}
}

impl Progress for () {}
