//! What the user may say about a data file.

use std::path::PathBuf;

use super::memory::Tables;
use super::pattern::PathPattern;
use super::rule::LabelRule;
use crate::data::{DateOrder, Schema, TagSource};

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
    /// Turns parts of each file's path into columns, for labels, tags and groups. Files that do
    /// not match are left out.
    pub path: Option<PathPattern>,
    /// A file of labelled spans of time, or a folder of them. With labels from the path, the spans
    /// say when those hold.
    pub intervals: Option<PathBuf>,
    /// The samples a second, which place such spans in a log without a clock. A window's or a
    /// model's rate serves too.
    pub rate: Option<f32>,
    /// Labels from reference measurements.
    pub label_when: Vec<LabelRule>,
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
    /// The column that holds the clock, as numbers, dates or times of day.
    pub time: Option<String>,
    /// What the clock's numbers count.
    pub time_unit: Option<TimeUnit>,
    /// How the clock's dates are written, as for `strptime`: `%d/%m/%Y %H:%M:%S%.f`.
    pub time_format: Option<String>,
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
    pub(crate) purpose: Purpose,
    /// The schema of the model that the data is read for.
    pub(crate) known: Schema,
    /// The seconds in one unit of a model's clock.
    pub(crate) model_unit: Option<f64>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) tables: Tables,
}

/// What data is read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Training,
    /// To compare a model's tags with the labels.
    Scoring,
    /// To run a model, for which no labels are needed.
    Tagging,
}

impl ReadOptions {
    pub(crate) fn for_log(&self, rate: Option<f32>) -> Self {
        Self {
            is_log: true,
            rate: rate.or(self.rate),
            ..self.clone()
        }
    }

    /// The same, with what a model remembers of how its training data was read.
    pub(crate) fn for_schema(&self, schema: &Schema, purpose: Purpose) -> Self {
        let (mut options, stored) = (self.clone(), &schema.provenance);
        options.labels = Some(LabelColumns::Named(schema.label_columns().into()));
        options.tags.clone_from(&schema.tags);
        // New recordings may have any name.
        if options.path.is_none() && purpose == Purpose::Scoring && self.tables.is_empty() {
            options.path = stored.path.as_ref().and_then(|it| it.parse().ok());
        }
        let is_new = |rule: &LabelRule| self.label_when.iter().all(|own| own.label != rule.label);
        let rules = stored.rules.iter().filter_map(|rule| rule.parse().ok());
        options.label_when.extend(rules.filter(is_new));
        options.time_format = options.time_format.or(stored.time_format.clone());
        options.date_order = stored.date_order;
        (options.known, options.purpose) = (schema.clone(), purpose);
        options
    }

    /// Whether the labels are to come from each file's folder or export.
    pub(super) fn labels_by_file(&self) -> bool {
        let names_none = self.labels.is_none() && self.tags.is_none() && self.labels_xml.is_none();
        self.intervals.is_none()
            && self.tables.is_empty()
            && match self.purpose {
                Purpose::Training => names_none && self.label_when.is_empty(),
                Purpose::Scoring => self.known.provenance.tag_source == TagSource::Files,
                Purpose::Tagging => false,
            }
    }

    /// Whether folders stand for labels, here or where a model was trained.
    pub(super) fn has_label_folders(&self) -> bool {
        self.labels_by_file() || self.known.provenance.tag_source == TagSource::Files
    }

    /// The columns that the user has named, which the header must therefore hold.
    pub(super) fn named_columns(&self) -> Vec<String> {
        let labels = match &self.labels {
            Some(LabelColumns::Named(names)) => names.as_slice(),
            _ => &[],
        };
        let lists = [labels, &self.ignore, &self.numbers, &self.categories];
        let single = [&self.tags, &self.group, &self.recording, &self.time];
        let references = self.label_when.iter().map(|rule| &rule.reference);
        let names = lists.into_iter().flatten().chain(references);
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

/// What a clock's numbers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum TimeUnit {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

impl TimeUnit {
    pub(super) fn seconds(self) -> f64 {
        match self {
            Self::Seconds => 1.0,
            Self::Milliseconds => 1e-3,
            Self::Microseconds => 1e-6,
            Self::Nanoseconds => 1e-9,
        }
    }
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
