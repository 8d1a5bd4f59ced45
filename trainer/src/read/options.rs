//! What the user may say about a data file.

use std::path::PathBuf;

/// Which columns are what, and how the file is written. What is left open is found out.
///
/// ```
/// use aid_trainer::read::ReadOptions;
///
/// let mut options = ReadOptions::default();
/// options.labels = Some("leak,overheat".parse()?);
/// options.group = Some("run".into());
/// # Ok::<(), aid_trainer::read::InvalidLabelColumns>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The label columns. An ARFF file with a label XML or MEKA's `-C` needs none.
    pub labels: Option<LabelColumns>,
    /// Mulan's list of labels, where it is not beside the data under the same name.
    pub labels_xml: Option<PathBuf>,
    /// One column that lists each row's labels.
    pub tags: Option<String>,
    /// What stands between two tags.
    pub tag_separator: Option<char>,
    /// What an empty cell in a label column means.
    pub blank_label: Option<BlankLabel>,
    /// Columns that are no features.
    pub ignore: Vec<String>,
    /// Columns that are numeric features, whatever they look like.
    pub numbers: Vec<String>,
    /// Columns that are one-hot encoded, whatever they look like.
    pub categories: Vec<String>,
    /// The column that says which rows belong together.
    pub group: Option<String>,
    /// The column that tells recordings apart. No window spans two, and folds still go by group.
    pub recording: Option<String>,
    /// The column that holds the clock, as numbers or ISO 8601 dates.
    pub time: Option<String>,
    /// What stands between two cells. A space stands for any run of spaces and tabs.
    pub separator: Option<char>,
    /// The decimal mark. The other mark then groups thousands.
    pub decimal: Option<Decimal>,
    /// Where the columns' names are.
    pub header: Option<HeaderLine>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Whether damaged lines in mid-file are left out and counted, and not refused.
    pub skip_bad_lines: bool,
    /// The speed of a serial port, in bits a second. By default it is 115,200.
    pub baud: Option<u32>,
    /// Whether the rows are samples, among which an infinity is missing as it is on the device.
    pub(crate) is_log: bool,
    /// The columns of a model that none of its features reads. They are not read.
    pub(crate) unused: Vec<String>,
}

impl ReadOptions {
    pub(crate) fn for_log(&self) -> Self {
        Self {
            is_log: true,
            ..self.clone()
        }
    }

    /// The columns that the user has named, which the header must therefore hold.
    pub(super) fn named_columns(&self) -> Vec<String> {
        let labels = match &self.labels {
            Some(LabelColumns::Named(names)) => names.as_slice(),
            _ => &[],
        };
        let lists = [labels, &self.ignore, &self.numbers, &self.categories];
        let single = [&self.tags, &self.group, &self.recording, &self.time];
        let names = lists.into_iter().flatten();
        names.chain(single.into_iter().flatten()).cloned().collect()
    }
}

/// Which columns hold the labels. Parses from `a,b,c`, `first:N` and `last:N`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabelColumns {
    /// These, in this order.
    Named(Vec<String>),
    /// The first so many, not counting columns without a name or with another role.
    First(usize),
    /// The last so many, counted likewise.
    Last(usize),
}

/// Text that names no [`LabelColumns`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("expected names such as `a,b,c`, or `first:N` or `last:N` with N at least 1")]
#[non_exhaustive]
pub struct InvalidLabelColumns;

/// What an empty cell in a label column means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlankLabel {
    /// Nobody knows, so the row is not trained on.
    Unknown,
    /// The label is off.
    No,
}

/// The mark between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Where a delimited file or a sheet names its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeaderLine {
    /// On this line, counted from 1. The lines above it are skipped.
    At(u64),
    /// Nowhere. The columns are called `column1`, `column2` and so on.
    Absent,
}
