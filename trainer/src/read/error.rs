//! What can be wrong with a data file, and where.

use std::sync::Arc;
use std::{fmt, io};

use super::limits;
use crate::escape::{listed, quoted, terminal};

/// A file, and perhaps a line and a column of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: Option<u64>,
    pub column: Option<String>,
}

impl Place {
    pub(super) fn file(file: impl Into<Arc<str>>) -> Self {
        Self {
            file: file.into(),
            line: None,
            column: None,
        }
    }

    pub(super) fn at(&self, line: u64) -> Self {
        Self {
            line: Some(line),
            ..self.clone()
        }
    }

    pub(crate) fn in_column(&self, name: &str) -> Self {
        Self {
            column: Some(name.into()),
            ..self.clone()
        }
    }

    pub(super) fn fault(&self, fault: impl Into<Fault>) -> ReadError {
        ReadError(Box::new((self.clone(), fault.into())))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&terminal(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column {}", quoted(column))?;
        }
        Ok(())
    }
}

/// A data file that cannot be read. The message gives the place, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", .0.0, .0.1)]
pub struct ReadError(Box<(Place, Fault)>);

impl ReadError {
    /// The file's name, as it was given.
    pub fn file(&self) -> &str {
        &self.0.0.file
    }

    /// The line of the fault, counted from 1, if it has one.
    pub fn line(&self) -> Option<u64> {
        self.0.0.line
    }

    /// The name of the fault's column, if it has one.
    pub fn column(&self) -> Option<&str> {
        self.0.0.column.as_deref()
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("no data file is there; name a file, a folder that holds some, or `-`")]
    NoFiles,
    #[error("this is {0}; give delimited text, ARFF, LIBSVM or .xlsx, plain or as .gz")]
    Foreign(&'static str),
    #[error("the workbook cannot be read ({}); save it again as .xlsx or CSV", terminal(.0))]
    Workbook(String),
    #[error("there is no sheet {}; give --sheet one of {}", quoted(.0), listed(.1))]
    NoSheet(String, Vec<String>),
    #[error("there are no rows of data")]
    NoRows,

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

    #[error(
        "a quote opens here and its row does not close it; close it, or double it if it is text"
    )]
    OpenQuote,
    #[error(
        "expected {expected} cells in the row, found {found}; mend the row, or set \
         --separator or --header"
    )]
    RowWidth { found: usize, expected: usize },
    #[error("there is no header here; give --header the line that names the columns")]
    NoHeader,
    #[error("{0}; if this line names the columns, give --header {1}")]
    PerhapsHeader(Box<Self>, u64),
    #[error("expected {0}, found {found}", found = found(.1))]
    Expected(&'static str, String),
    #[error("expected {expected} values in the row, found {found}; mend the row")]
    ValueCount { found: usize, expected: usize },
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

    #[error("there is no column {}, which {wanted_by} names; {hint}", quoted(.name))]
    NoColumn {
        name: String,
        wanted_by: &'static str,
        hint: String,
    },
    #[error("two columns have this name; rename one, or leave both out with --ignore")]
    RepeatedName,
    #[error("both {0} and {1} name this column; give it one role")]
    TwoRoles(&'static str, &'static str),
    #[error("{0} label columns are asked for, and only {1} columns can be labels; check --labels")]
    FewColumns(usize, usize),
    #[error(
        "nothing says which columns are the labels; give --labels a,b,c, --labels last:N, \
         --labels-xml FILE or --tags COLUMN{}",
        candidates(.0)
    )]
    NoLabels(Vec<String>),
    #[error("no row has a tag, so there are no labels to learn; check --tags")]
    NoTags,
    #[error(
        "every row has an unknown label, so the file can be predicted but not learned from or scored"
    )]
    NothingLabelled,
    #[error("no column is left as a feature; see `aid inspect`, and check --labels and --ignore")]
    NoFeatures,

    #[error(
        "a label is yes or no, but this one takes the values {}; leave it out of --labels, or \
         give each value a 0/1 column",
        listed(.0)
    )]
    ManyValuedLabel(Vec<String>),
    #[error(
        "{} is not a label's value (1/0, 1/-1, true/false or yes/no); mend it, or check \
         --labels; a column that names the labels takes --tags",
        quoted(.0)
    )]
    NotLabel(String),
    #[error("the label holds both 0 and -1; write `?` for unknown, and just one of them for no")]
    ThreeValuedLabel,
    #[error(
        "the label is either on or blank, and a blank may mean no or unknown; say which with \
         --blank-label no or --blank-label unknown"
    )]
    BlankOrOn,
    #[error(
        "{} is not a number; mend it or leave the cell empty, or give the column to \
         --categories or --ignore",
        quoted(.0)
    )]
    StrayWord(String),
    #[error("{} is not a number; mend the cell", quoted(.0))]
    NotNumber(String),
    #[error(
        "{} may hold a decimal mark or a thousands mark; say which the file uses with \
         --decimal point or --decimal comma",
        quoted(.0)
    )]
    AmbiguousNumber(String),
    #[error("{} is infinite as a 32-bit float; mend it, or leave the cell empty", quoted(.0))]
    Infinite(String),
    #[error("{} is neither yes nor no; mend the cell", quoted(.0))]
    NotFlag(String),
    #[error("{} is not a time; write a number or an ISO date, 2024-03-01T12:00:00", quoted(.0))]
    NotTime(String),
    #[error("the row has no {0}; fill it in, or remove the row")]
    Blank(&'static str),
    #[error(
        "the value is missing, and the model has no fill for a column that was complete in \
         training; fill it in, or train with --fill-missing"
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
