//! What can be wrong with a data file, and where.

use std::io;

use super::limits;
use crate::Setting;
use crate::data::Place;
use crate::output::escape::{listed, quoted, terminal};

impl Place {
    pub(super) fn error(&self, cause: impl Into<Cause>) -> ReadError {
        ReadError(Box::new((self.clone(), cause.into())))
    }
}

/// A data file that cannot be read. The message gives the place, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", .0.0, .0.1)]
pub struct ReadError(Box<(Place, Cause)>);

impl ReadError {
    /// The file's name, as it was given.
    pub fn file(&self) -> &str {
        &self.0.0.file
    }

    /// The line of the cause, counted from 1, if it has one.
    pub fn line(&self) -> Option<u64> {
        self.0.0.line
    }

    /// The name of the cause's column, if it has one.
    pub fn column(&self) -> Option<&str> {
        self.0.0.column.as_deref()
    }

    /// The settings that bear on it.
    pub fn settings(&self) -> Vec<Setting> {
        self.0.1.settings()
    }
}

impl Cause {
    fn settings(&self) -> Vec<Setting> {
        use Setting::*;
        match *self {
            Cause::NoSheet(..) => vec![Sheet],
            Cause::RowWidth { .. } => vec![SkipBadLines, Separator, Header],
            Cause::ZeroBytes | Cause::OpenQuote | Cause::NotNumber(_) => vec![SkipBadLines],
            Cause::NoHeader => vec![Header],
            Cause::PerhapsHeader(ref own, _) => [own.settings(), vec![Header]].concat(),
            Cause::NoColumn {
                namer: Namer::Setting(own),
                naming,
                ..
            } => [own].into_iter().chain(naming).collect(),
            Cause::NoColumn { naming, .. } => Vec::from_iter(naming),
            Cause::RepeatedName => vec![Ignore],
            Cause::TwoRoles(first, second) => vec![first, second],
            Cause::FewColumns(..) | Cause::ManyValuedLabel(_) => vec![Labels],
            Cause::NoLabels(_) => vec![Labels, LabelsXml, Tags],
            Cause::UnlabelledSamples => vec![Path, Tags, Intervals, LabelWhen],
            Cause::Garbled => vec![Baud],
            Cause::NoTags => vec![Tags],
            Cause::NotTime(_) | Cause::AmbiguousDate(_) => vec![TimeFormat],
            Cause::NoMatch(..) | Cause::PathAsFeature => vec![Path],
            Cause::NoSpans | Cause::Spans(_) | Cause::NoSubject(_) | Cause::EmptySpans => {
                vec![Intervals]
            }
            Cause::NoReference(_) => vec![LabelWhen],
            Cause::NoClock => vec![Time, Rate],
            Cause::NoWindow => vec![Window],
            Cause::NoFeatures => vec![Labels, Ignore],
            Cause::NotLabel(_) => vec![Labels, Tags],
            Cause::BlankOrOn => vec![BlankLabel],
            Cause::StrayWord(_) => vec![Categories, Ignore, SkipBadLines],
            Cause::AmbiguousNumber(_) => vec![Decimal],
            Cause::Missing => vec![Fill],
            _ => Vec::new(),
        }
    }
}

/// What asks for a column.
#[derive(Clone, Copy, Debug)]
pub(super) enum Namer {
    Setting(Setting),
    File(&'static str),
}

impl Namer {
    pub const MODEL: Self = Self::File("the model");

    fn clause(self) -> String {
        match self {
            Self::Setting(_) => String::new(),
            Self::File(file) => format!(", which {file} names"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("no data file is there; name a file, a folder that holds some, or `-`")]
    NoFiles,
    #[error("this is {0}; give delimited text, WAV, ARFF, LIBSVM or .xlsx, plain or as .gz")]
    Foreign(&'static str),
    #[error("the workbook cannot be read ({}); save it again as .xlsx or CSV", terminal(.0))]
    Workbook(String),
    #[error("there is no sheet {}; choose one of {}", quoted(.0), listed(.1))]
    NoSheet(String, Vec<String>),
    #[error("there are no rows of data")]
    NoRows,
    #[error("the WAV file cannot be read ({}); save it as PCM or float WAV", terminal(.0))]
    Wav(String),
    #[error("this is not what Edge Impulse exports ({})", terminal(.0))]
    Impulse(String),
    #[error("the zip archive cannot be read ({}); copy it again, or unpack it", terminal(.0))]
    Archive(String),
    #[error("this is a serial port, which never ends; `aid record` writes a log from it")]
    Port,
    #[error("the file exists, and a recording never replaces one; name another")]
    Exists,
    #[error(
        "what arrives holds no plain numbers; print them without units, and check that the speed is the board's"
    )]
    Garbled,
    #[error("no file matches {}, which paths such as {} are held against", quoted(.0), quoted(.1))]
    NoMatch(String, String),
    #[error("the file holds samples, of which one says nothing; give the length of a window")]
    NoWindow,

    #[error("the spans cannot be read: {}", terminal(.0))]
    Spans(String),
    #[error(
        "the spans belong to none of the recordings; name a file of spans after its recording, or \
         give it a column of file names{}",
        match &.0[..] { [] => String::new(), names => format!(" (the spans are of {})", listed(names)) }
    )]
    NoSubject(Vec<String>),
    #[error("no span holds a row; check that the spans count in the unit of the clock")]
    EmptySpans,
    #[error("the model's labels came from spans; give those of these recordings")]
    NoSpans,
    #[error("there is no column {}, nor such a file beside this one", quoted(.0))]
    NoReference(String),
    #[error(
        "labels are joined to this recording by time, and it has no clock; name its time column, or for spans give its rate"
    )]
    NoClock,
    #[error("this column is a channel of samples, which can be a feature or be left out")]
    SampleInRole,
    #[error("a part of the path can be a label or a group, but no feature: a device has no path")]
    PathAsFeature,

    #[error(
        "the line is longer than the limit of {} MiB; check that this is a data file",
        limits::LINE_BYTES >> 20
    )]
    LongLine,
    #[error("there are more {0} than the limit of {1}")]
    TooMany(&'static str, usize),
    #[error("index {} is past the limit of {} features", quoted(.0), limits::FEATURES)]
    HugeIndex(String),
    #[error(
        "it unpacks to more than the limit of {} times its size; if it is sound, give it as \
         plain text",
        limits::UNPACKED_RATIO
    )]
    Inflated,
    #[error("{0} is larger than the limit of {limit} MiB", limit = .1 >> 20)]
    TooLarge(&'static str, u64),
    #[error("the table takes {0}")]
    NoRoom(String),

    #[error(
        "a quote opens here and its row does not close it; close it, or double it if it is text"
    )]
    OpenQuote,
    #[error(
        "expected {expected} cells in the row, found {found}; mend the row or leave out damaged \
         lines, or give the separator or the header's line"
    )]
    RowWidth { found: usize, expected: usize },
    #[error(
        "the line holds zero bytes, as a power loss leaves; mend it or leave out damaged lines"
    )]
    ZeroBytes,
    #[error("there is no header here; give the line that names the columns")]
    NoHeader,
    #[error("{0}; if this line names the columns, give line {1} as the header")]
    PerhapsHeader(Box<Self>, u64),
    #[error("expected {0}, found {found}", found = found(.1))]
    Expected(&'static str, String),
    #[error("expected {0} values in the row, found {1}; mend the row")]
    ValueCount(usize, usize),
    #[error("index {0} is past the last of the {1} attributes, which count from 0")]
    IndexPastEnd(usize, usize),
    #[error("the row gives this column twice; remove one of the two")]
    RepeatedIndex,
    #[error("{} is not among the attribute's declared values; declare it or mend it", quoted(.0))]
    Undeclared(String),
    #[error("instance weights are not supported; remove the {{weight}} at the end of the row")]
    InstanceWeight,
    #[error("this is not a list of labels in Mulan's XML ({})", terminal(.0))]
    Xml(String),

    #[error("there is no column {}{}; {hint}", quoted(.name), namer.clause())]
    NoColumn {
        name: String,
        namer: Namer,
        hint: String,
        /// What would give the columns other names.
        naming: Option<Setting>,
    },
    #[error("two columns have this name; rename one, or leave both out")]
    RepeatedName,
    #[error("this column is given two roles, or one twice; name it once")]
    TwoRoles(Setting, Setting),
    #[error("{0} label columns are asked for, and only {1} columns can be labels")]
    FewColumns(usize, usize),
    #[error(
        "nothing says which columns are the labels; name them, as `a,b,c` or `last:N`, or \
         a column of tags{}",
        candidates(.0)
    )]
    NoLabels(Vec<String>),
    #[error(
        "nothing gives these recordings labels; put them in a folder for each label, or take the \
         labels from their names, from spans or from a reference"
    )]
    UnlabelledSamples,
    #[error("no row has a tag, so there are no labels to learn; check the column of tags")]
    NoTags,
    #[error(
        "every row has an unknown label, so the file can be predicted but not learned from or scored"
    )]
    NothingLabelled,
    #[error("no column is left as a feature; `aid inspect` shows what each is taken for")]
    NoFeatures,

    #[error(
        "a label is yes or no, but this one takes the values {}; leave it out of the labels, or \
         give each value a 0/1 column",
        listed(.0)
    )]
    ManyValuedLabel(Vec<String>),
    #[error(
        "{} is not a label's value (1/0, 1/-1, true/false or yes/no); mend it, or check \
         the label columns; a column that names the labels holds tags",
        quoted(.0)
    )]
    NotLabel(String),
    #[error("the label holds both 0 and -1; write `?` for unknown, and just one of them for no")]
    ThreeValuedLabel,
    #[error("the label is either on or blank, and a blank may mean no or unknown; say which")]
    BlankOrOn,
    #[error(
        "{} is not a number; mend it or leave the cell empty, or take the column as \
         categories or leave it out",
        quoted(.0)
    )]
    StrayWord(String),
    #[error("{} is not a number; mend the cell", quoted(.0))]
    NotNumber(String),
    #[error(
        "{} may hold a decimal mark or a thousands mark; say which is the decimal mark",
        quoted(.0)
    )]
    AmbiguousNumber(String),
    #[error("{} is infinite as a 32-bit float; mend it, or leave the cell empty", quoted(.0))]
    Infinite(String),
    #[error("{} is neither yes nor no; mend the cell", quoted(.0))]
    NotFlag(String),
    #[error("{} is not a time; write a number or an ISO date, 2024-03-01T12:00:00, or give the pattern", quoted(.0))]
    NotTime(String),
    #[error("in {}, the day or the month may come first, and no date shows which; write ISO dates, or give the pattern", quoted(.0))]
    AmbiguousDate(String),
    #[error("the row has no {0}; fill it in, or remove the row")]
    Blank(&'static str),
    #[error(
        "the value is missing, and the model has no fill for a column that was complete in \
         training; fill it in, or train a model that fills every column"
    )]
    Missing,
}

fn found(text: &str) -> String {
    match text {
        "" => "nothing".into(),
        _ => quoted(text),
    }
}

fn candidates(names: &[String]) -> String {
    match names {
        [] => String::new(),
        _ => format!(" (these hold only yes or no: {})", listed(names)),
    }
}
