//! How a data file is understood, for the user to check.

use std::path::PathBuf;

use super::{ColumnSummary, Contents, ReadError, ReadOptions};
use crate::data::Schema;
use crate::data::pace::{Hints, Steps};
use crate::{Notice, NoticeKind};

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
    /// How many recordings: files, or contiguous rows of one group and recording.
    pub recordings: usize,
    /// The samples a second, if there is a clock that shows them.
    pub rate: Option<f32>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

impl Summary {
    /// Reads files, folders, or `-` for standard input, just as training does. Unlike training, it
    /// accepts data without labels or without features.
    pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        let (contents, survey) = Contents::read_any(paths, options, &())?;
        let unfit = contents.check(&survey).err().map(|error| {
            Notice::new(NoticeKind::TooLittleData, error.to_string()).see(&error.settings())
        });
        let table = contents.table;
        let times = |rows| Some(table.times.as_ref()?.of(rows));
        let steps = Steps::of(table.recordings().filter_map(times));
        let measured = steps.and_then(|steps| steps.measure(Hints::default(), table.timebase));
        let last_group = table.groups.iter().flatten().max();
        let labelled: usize = table.labels.known().map(|(rows, _)| rows.len()).sum();
        Ok(Self {
            format: survey.format,
            columns: survey.columns,
            rows: table.labels.rows(),
            unlabelled: table.labels.rows() - labelled,
            positives: table.labels.positives(),
            groups: last_group.map(|&id| id as usize + 1),
            recordings: table.starts.len(),
            rate: measured.map(|it| it.rate),
            schema: contents.schema,
            notices: contents.notices.into_iter().chain(unfit).collect(),
        })
    }

    /// As [`Self::read`], for rows that are samples. Among those an infinity is a missing value, as
    /// it is on the device.
    pub fn read_log(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        Self::read(paths, &options.for_log(None))
    }
}
