//! The flags that say how to read a data file.

use std::path::PathBuf;

use super::parse::choice;
use super::window::WindowFlags;
use crate::command::console::{self, Bar};
use crate::dataset::{DataError, DataOptions, Dataset};
use crate::read::{
    BlankLabel, Decimal, HeaderLine, LabelColumns, LabelRule, PathPattern, ReadOptions, Tables,
    TimeUnit,
};
use crate::window::WindowError;
use crate::{TrainOptions, WindowChoice};

/// What the examples are, for the commands that learn a schema from the data.
#[derive(clap::Args)]
#[command(next_help_heading = "Data", about = None, long_about = None)]
pub struct DataFlags {
    /// The label columns: `a,b,c`, `first:N` or `last:N`. An ARFF file needs none if it has `-C`
    /// or a label XML. With no label flag, a file's folder or its export gives its label
    #[arg(long, value_name = "COLUMNS", conflicts_with = "labels_xml")]
    labels: Option<LabelColumns>,

    /// Mulan's list of labels. x.xml is found by itself beside x.arff, x-train.arff or x-test.arff
    #[arg(long, value_name = "FILE", conflicts_with = "tags")]
    labels_xml: Option<PathBuf>,

    /// One column that lists each row's labels
    #[arg(long, value_name = "COLUMN")]
    tags: Option<String>,

    /// Make a column of each {name} in this pattern, from each file's path: '{kind}/{person}_*.wav'
    #[arg(long, value_name = "PATTERN")]
    path: Option<PathPattern>,

    /// Labels as spans of time: from Audacity, Raven, DCASE, Label Studio, or a table of start, end
    /// and label
    #[arg(long, value_name = "FILE|FOLDER")]
    pub intervals: Option<PathBuf>,

    /// A label from a reference measurement, also with <. May be repeated
    #[arg(long, value_name = "NAME=[FILE:]COLUMN>VALUE")]
    label_when: Vec<LabelRule>,

    /// Columns that are no features
    #[arg(long, value_name = "COLUMNS", value_parser = names)]
    ignore: Vec<Names>,

    /// Columns to keep as numbers, even if they look like identifiers or times
    #[arg(long, value_name = "COLUMNS", value_parser = names)]
    numbers: Vec<Names>,

    /// Columns to encode one-hot, even if they hold numbers
    #[arg(long, value_name = "COLUMNS", value_parser = names)]
    categories: Vec<Names>,

    /// Rows that belong together: never split across folds, never joined in one window
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,

    /// Tells the recordings of a group apart: no window spans two, and folds still go by --group
    #[arg(long, value_name = "COLUMN")]
    recording: Option<String>,

    /// The clock: numbers, dates or times of day. Without groups, folds are blocks of time
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    #[command(flatten)]
    pub format: FormatFlags,
    #[command(flatten)]
    pub window: WindowFlags,
}

/// How a file is written, for every command that reads one.
#[derive(clap::Args)]
#[command(next_help_heading = "File format (found out unless given)", about = None, long_about = None)]
pub struct FormatFlags {
    /// What stands between two cells: a character, `tab` or `space`
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,

    /// The decimal mark. The other one then groups thousands
    #[arg(long, value_name = "MARK", value_parser = choice([("point", Decimal::Point), ("comma", Decimal::Comma)]))]
    decimal: Option<Decimal>,

    /// The line that names the columns
    #[arg(long, value_name = "LINE", value_parser = clap::value_parser!(u64).range(1..))]
    header: Option<u64>,

    /// No line names the columns: they are column1, column2 and so on
    #[arg(long, conflicts_with = "header")]
    no_header: bool,

    /// The sheet of an .xlsx workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// What stands between two tags: a character, `tab` or `space`
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    tag_separator: Option<char>,

    /// What an empty cell in a label column means
    #[arg(long, value_name = "MEANING")]
    #[arg(value_parser = choice([("unknown", BlankLabel::Unknown), ("no", BlankLabel::No)]))]
    blank_label: Option<BlankLabel>,

    /// What the clock's numbers count
    #[arg(long, value_name = "UNIT", value_parser = choice(TIME_UNITS))]
    time_unit: Option<TimeUnit>,

    /// How the clock's dates are written, as for strptime: '%d/%m/%Y %H:%M:%S%.f'
    #[arg(long, value_name = "PATTERN")]
    time_format: Option<String>,

    /// Leave out damaged lines in mid-file, and count them
    #[arg(long)]
    skip_bad_lines: bool,

    #[arg(skip)]
    pub tables: Tables,
}

const TIME_UNITS: [(&str, TimeUnit); 4] = [
    ("s", TimeUnit::Seconds),
    ("ms", TimeUnit::Milliseconds),
    ("us", TimeUnit::Microseconds),
    ("ns", TimeUnit::Nanoseconds),
];

/// How a serial port is set up.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct PortFlags {
    /// The speed of a serial port [default: 115200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub baud: Option<u32>,
}

impl DataFlags {
    /// Reads the examples. Flags that do not fit each other are bad usage, not bad data.
    pub fn read(&self, paths: &[PathBuf]) -> anyhow::Result<Dataset> {
        Ok(self.read_to_train(paths, &mut TrainOptions::default())?.0)
    }

    /// The same, with any choice of window, which turns on the search.
    pub fn read_to_train(
        &self,
        paths: &[PathBuf],
        training: &mut TrainOptions,
    ) -> anyhow::Result<(Dataset, Option<WindowChoice>)> {
        let mut options = DataOptions::default();
        (options.read, options.window) = (self.options(), self.window.options());
        training.auto |= self.window.is_auto();
        let read = match self.window.is_auto() {
            true => Dataset::read_choosing_window(paths, &options, training, &Bar::new())
                .map(|(dataset, choice)| (dataset, Some(choice))),
            false => Dataset::read_with_progress(paths, &options, &Bar::new())
                .map(|dataset| (dataset, None)),
        };
        read.map_err(|error| match error {
            DataError::Window(WindowError::Options(message)) => self.window.misuse(&message),
            other => other.into(),
        })
    }

    pub fn options(&self) -> ReadOptions {
        let all = |lists: &[Names]| lists.iter().flat_map(|names| names.0.clone()).collect();
        let mut options = self.format.options();
        options.labels = self.labels.clone();
        options.labels_xml = self.labels_xml.clone();
        options.tags = self.tags.clone();
        options.path = self.path.clone();
        options.intervals = self.intervals.clone();
        options.rate = self.window.options().and_then(|window| window.rate);
        options.label_when = self.label_when.clone();
        options.ignore = all(&self.ignore);
        options.numbers = all(&self.numbers);
        options.categories = all(&self.categories);
        options.group = self.group.clone();
        options.recording = self.recording.clone();
        options.time = self.time.clone();
        options
    }

    /// Whether any of these flags is.
    pub fn is_given(&self) -> bool {
        self.options() != ReadOptions::default() || self.window.options().is_some()
    }

    /// `paths`, and the files of labels that go with them.
    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let labels = self.intervals.iter().chain(&self.labels_xml);
        paths.iter().chain(labels).cloned().collect()
    }

    /// Names the flags that were given although a model has settled what they are about.
    pub fn warn_beside_model(&self) {
        let flags = [
            ("--labels", self.labels.is_some()),
            ("--labels-xml", self.labels_xml.is_some()),
            ("--tags", self.tags.is_some()),
            ("--ignore", !self.ignore.is_empty()),
            ("--numbers", !self.numbers.is_empty()),
            ("--categories", !self.categories.is_empty()),
        ];
        for (flag, _) in flags.into_iter().filter(|&(_, given)| given) {
            console::warning(format!("{flag} has no effect: a model knows its columns"));
        }
    }
}

impl FormatFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.separator = self.separator;
        options.decimal = self.decimal;
        options.header =
            (self.header.map(HeaderLine::At)).or(self.no_header.then_some(HeaderLine::Absent));
        options.sheet = self.sheet.clone();
        options.tag_separator = self.tag_separator;
        options.blank_label = self.blank_label;
        options.time_unit = self.time_unit;
        options.time_format = self.time_format.clone();
        options.skip_bad_lines = self.skip_bad_lines;
        options.tables = self.tables.clone();
        options
    }
}

#[derive(Clone)]
pub struct Names(pub Vec<String>);

/// A list as `--labels` takes it, in which a name with a comma stands in double quotes.
pub fn names(text: &str) -> Result<Names, &'static str> {
    match text.parse() {
        Ok(LabelColumns::Named(names)) => Ok(Names(names)),
        _ => Err("expected names such as `a,b,c`"),
    }
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | r"\t" => Ok('\t'),
        "space" => Ok(' '),
        "comma" => Ok(','),
        "semicolon" => Ok(';'),
        _ => (text.parse().ok())
            .filter(|&c| c != '"')
            .ok_or("expected one character, `tab` or `space`"),
    }
}
