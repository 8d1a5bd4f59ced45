//! Methods side by side over data sets, with ranks and tests of significance.
//!
//! A [`Comparison`] comes from cross-validating the methods, with [`Comparison::run`], or from
//! scores that exist already, with [`Comparison::read`].

mod cache;
mod export;
mod posthoc;
pub(crate) mod present;
mod ranking;
mod read;
mod run;
mod significance;
mod text;

use std::io;
use std::path::PathBuf;

pub(crate) use ranking::Ranking;
pub use read::{TableOptions, is_score_table};
pub use run::CompareOptions;
pub(crate) use significance::{Level, Tests};

use crate::folds::FoldRule;
use crate::measure::Measure;
use crate::output::escape::terminal;
use crate::{Notice, TrainError};

/// The scores of some methods on some data sets, by one or more measures.
///
/// ```
/// use aid_trainer::compare::{Comparison, Format, TableOptions};
///
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "measure,data,br,aid\nf1,pumps,61,67\nf1,fans,80,82\n")?;
/// let comparison = Comparison::read(file.path(), &TableOptions::default())?;
/// assert_eq!(comparison.mean_rank("f1", "aid"), Some(1.0));
/// println!("{}", comparison.render(Format::Markdown));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    pub(crate) data: Vec<String>,
    pub(crate) methods: Vec<String>,
    pub(crate) tables: Vec<ScoreTable>,
    pub(crate) level: Level,
    /// For each data set, if it was cross-validated here.
    pub(crate) setups: Vec<Setup>,
    notices: Vec<Notice>,
}

/// The scores by one measure.
#[derive(Clone, Debug)]
pub(crate) struct ScoreTable {
    pub heading: Heading,
    /// Data sets × methods.
    pub cells: Vec<Vec<Cell>>,
    /// Empty unless two methods have a score on the same data.
    pub ranking: Ranking,
    /// `None` unless the ranks come from at least two data sets.
    pub tests: Option<Tests>,
}

/// What a table's numbers are.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub name: String,
    pub title: String,
    pub better: Better,
    pub format: ScoreFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Better {
    Higher,
    Lower,
}

/// How people are shown a score. JSON and CSV always hold the number itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScoreFormat {
    Percent,
    Decimals(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Score {
        mean: f64,
        spread: Option<f64>,
    },
    /// The method cannot run on the data, which counts against it.
    Refused,
    /// The score is not known, which says nothing about the method.
    Empty,
}

/// How one data set was cross-validated.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub examples: usize,
    pub features: usize,
    pub labels: usize,
    pub folds: usize,
    pub rule: FoldRule,
}

/// The forms in which [`Comparison::render`] writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned tables for a terminal.
    #[default]
    Text,
    /// One object with every figure at full precision.
    Json,
    /// A row for each score, with its rank. [`Comparison::read`] reads it back.
    Csv,
    /// As `Text`, in Markdown.
    Markdown,
}

/// Why methods could not be compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    /// The level of significance is no probability.
    #[error("the level of significance must be between 0 and 1, such as 0.05, not {0}")]
    Level(f64),
    /// Cross-validation failed on one data set.
    #[error("cannot compare the methods on {}", terminal(data))]
    #[non_exhaustive]
    Evaluate {
        /// The name of the data set.
        data: String,
        /// What went wrong.
        source: TrainError,
    },
    /// The table of scores cannot be opened.
    #[error("cannot read {}", path.display())]
    #[non_exhaustive]
    Read {
        /// The table's file.
        path: PathBuf,
        /// What went wrong.
        source: io::Error,
    },
    /// The file is no table of scores, or lacks what was asked for.
    #[error("{}{}: {}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")), terminal(problem))]
    #[non_exhaustive]
    Table {
        /// The table's file.
        path: PathBuf,
        /// The line at fault, from 1, if it is one line.
        line: Option<u64>,
        /// What is wrong, and what to do.
        problem: String,
    },
}

impl Comparison {
    /// The score of a method on a data set, all three by name.
    pub fn score(&self, measure: &str, data: &str, method: &str) -> Option<f64> {
        self.table(measure)?.cells[place(&self.data, data)?][place(&self.methods, method)?].mean()
    }

    /// A method's mean rank over the data sets, from 1 for the best.
    pub fn mean_rank(&self, measure: &str, method: &str) -> Option<f64> {
        let ranking = &self.table(measure)?.ranking;
        ranking.mean(place(&self.methods, method)?)
    }

    /// What the user should know.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The whole comparison, ending in a new line.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::plain(self),
            Format::Markdown => text::markdown(self),
            Format::Json => export::json(self),
            Format::Csv => export::csv(self),
        }
    }

    fn table(&self, measure: &str) -> Option<&ScoreTable> {
        let mut tables = self.tables.iter();
        tables.find(|table| table.heading.name == measure)
    }
}

impl ScoreTable {
    fn new(heading: Heading, cells: Vec<Vec<Cell>>, level: Level) -> Self {
        let ranking = Ranking::new(&cells, heading.better).unwrap_or_default();
        let tests = Tests::new(&ranking, level);
        Self {
            heading,
            cells,
            ranking,
            tests,
        }
    }
}

impl Better {
    pub(crate) fn of(measure: Measure) -> Self {
        match measure.is_loss() {
            true => Self::Lower,
            false => Self::Higher,
        }
    }

    /// A score, turned so that lower is better.
    pub(crate) fn cost(self, score: f64) -> f64 {
        match self {
            Self::Higher => -score,
            Self::Lower => score,
        }
    }
}

impl Cell {
    fn mean(self) -> Option<f64> {
        match self {
            Self::Score { mean, .. } => Some(mean),
            Self::Refused | Self::Empty => None,
        }
    }

    fn spread(self) -> Option<f64> {
        match self {
            Self::Score { spread, .. } => spread,
            Self::Refused | Self::Empty => None,
        }
    }
}

fn place(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|known| known == name)
}

/// Each item once, where it first stands.
fn distinct<T: Clone + PartialEq>(items: &[T]) -> Vec<T> {
    let firsts = (0..items.len()).filter(|&at| !items[..at].contains(&items[at]));
    firsts.map(|at| items[at].clone()).collect()
}
