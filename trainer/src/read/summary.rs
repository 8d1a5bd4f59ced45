//! How a data file is understood, for the user to check.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use ndarray::Axis;

use super::{ReadError, ReadOptions, Table};
use crate::Notice;
use crate::data::{Encoding, Schema};

/// What reading some data files finds, and what is decided for each column.
///
/// ```
/// use aid_trainer::read::{ReadOptions, Summary};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("log.csv");
/// std::fs::write(&path, "speed;mode;leak\n1,5;idle;no\n7,25;run;yes\n7,5;run;no\n")?;
/// let mut options = ReadOptions::default();
/// options.labels = Some("leak".parse()?);
///
/// let summary = Summary::read(&[path], &options)?;
/// assert_eq!(summary.schema.inputs(), ["speed", "mode=idle", "mode=run"]);
/// assert_eq!(summary.positives, [1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The format and dialect of the first file, in words.
    pub format: String,
    /// The inputs and labels that a model of this data would have.
    pub schema: Schema,
    /// Every column of the first file, in its order.
    pub columns: Vec<ColumnSummary>,
    /// How many rows of data there are.
    pub rows: usize,
    /// How many of them have an unknown label.
    pub unlabelled: usize,
    /// For each label, how many of the other rows have it.
    pub positives: Vec<usize>,
    /// How many groups the rows fall into, if they have any.
    pub groups: Option<usize>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// What is decided for one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// The name in the header, or `column3` for a third column that has none.
    pub name: String,
    /// What the column is used for.
    pub role: Role,
    /// How many of a feature's cells are missing.
    pub missing: usize,
    /// The least and the greatest value of a numeric feature.
    pub range: Option<RangeInclusive<f64>>,
}

/// What a column is used for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// An input of the model.
    Feature(Encoding),
    /// One label.
    Label,
    /// The list of each row's labels.
    Tags,
    /// Says which rows belong together.
    Group,
    /// The clock.
    Time,
    /// Nothing.
    LeftOut(Omission),
}

/// Why a column is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// The options say so.
    Ignored,
    /// It has no values.
    Empty,
    /// It holds one text throughout.
    Constant,
    /// The header gives it no name, as with an index or with notes beside the table.
    Unnamed,
    /// It names or numbers the rows, so nothing learned from it would hold for other rows.
    Identifier,
    /// It holds dates or times.
    Date,
}

impl ColumnSummary {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            role: Role::Label,
            missing: 0,
            range: None,
        }
    }
}

impl Summary {
    /// Reads files, folders, or `-` for standard input, just as training does. Unlike training, it
    /// accepts data without labels or without features.
    pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        let (mut table, survey, unfit) = Table::read_any(paths, options)?;
        table
            .notices
            .extend(unfit.map(|error| Notice::new(error.to_string())));
        let count = |cells: ndarray::ArrayView1<bool>| cells.iter().filter(|&&on| on).count();
        Ok(Self {
            format: survey.format,
            columns: survey.columns,
            rows: table.labelled.len(),
            unlabelled: table.labelled.iter().filter(|&&known| !known).count(),
            positives: table.labels.axis_iter(Axis(1)).map(count).collect(),
            groups: table.groups.map(|groups| groups.names.len()),
            schema: table.schema,
            notices: table.notices,
        })
    }
}
