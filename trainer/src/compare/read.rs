//! Reads a finished table of scores.
//!
//! A score belongs to a measure, a data set and a method. Columns headed `measure`, `data` and
//! `method` name those for a row. If all three are there, `score` holds the number; if not, each
//! other column is one method, or one measure.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use csv::{ReaderBuilder, Trim};

use super::{
    Better, Cell, CompareError, Comparison, Heading, Level, ScoreFormat, ScoreTable, distinct,
    place,
};
use crate::measure::Measure;
use crate::output::escape::terminal;
use crate::{Notice, NoticeKind, Setting};

/// All pairs of methods are tested, so their number must stay within reason.
const MOST_METHODS: usize = 200;
const MOST_CELLS: usize = 10_000_000;
const MOST_DECIMALS: usize = 4;

/// Which part of a table [`Comparison::read`] compares, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableOptions {
    /// The methods to keep, in this order; all if empty.
    pub methods: Vec<String>,
    /// The measures to keep, in this order; all if empty. A table that names no measure is by the
    /// first of them.
    pub measures: Vec<String>,
    /// The measures by which lower is better, beside the losses among the [`Measure`]s.
    pub lower_is_better: Vec<String>,
    /// The level of significance: 0.05.
    pub alpha: f64,
}

impl Default for TableOptions {
    fn default() -> Self {
        Self {
            methods: Vec::new(),
            measures: Vec::new(),
            lower_is_better: Vec::new(),
            alpha: Level::USUAL,
        }
    }
}

/// Whether `path` is a file whose first two columns are `measure` and `data`, or `data` and
/// `method`, and so holds scores rather than examples.
pub fn is_score_table(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file: File| file.take(64).read_to_end(&mut start);
    // Reading from a pipe would take the start away from its real reader.
    if !path.is_file() || File::open(path).and_then(read).is_err() {
        return false;
    }
    let start = String::from_utf8_lossy(&start);
    let header = reader(&start).headers().cloned().unwrap_or_default();
    matches!(
        Vec::from_iter(&header)[..],
        ["measure", "data", ..] | ["data", "method", ..]
    )
}

impl Comparison {
    /// Reads scores that are separated by tabs, commas or semicolons, in one of these forms:
    ///
    /// | Header | Each other column is |
    /// |---|---|
    /// | `measure`, `data`, … | a method |
    /// | `data`, … | a method |
    /// | `data`, `method`, … | a measure |
    /// | `measure`, `data`, `method`, `score`, … | ignored |
    ///
    /// A cell is a number, `refused`, or empty.
    pub fn read(path: &Path, options: &TableOptions) -> Result<Self, CompareError> {
        let level = Level::new(options.alpha)?;
        let bytes = fs::read(path).map_err(|source| CompareError::Read {
            path: path.into(),
            source,
        })?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let unnamed = options.measures.first().map_or("score", String::as_str);
        let comparison =
            ScoreFile::parse(&text, unnamed).and_then(|file| file.compare(options, level));
        comparison.map_err(|Invalid(line, problem)| CompareError::Table {
            path: path.into(),
            line,
            problem,
        })
    }
}

/// The line at fault, if it is one, and the problem.
struct Invalid(Option<u64>, String);

/// The cells of a file, and the names in the order in which it brings them.
#[derive(Default)]
struct ScoreFile {
    /// Measures, data sets and methods.
    names: [Vec<String>; 3],
    places: [HashMap<String, usize>; 3],
    cells: HashMap<[usize; 3], Cell>,
    /// The most that any score has.
    decimals: usize,
}

fn reader(text: &str) -> csv::Reader<&[u8]> {
    let header = text.lines().find(|line| !line.is_empty()).unwrap_or("");
    let delimiter = ['\t', ';'].into_iter().find(|&c| header.contains(c));
    ReaderBuilder::new()
        .delimiter(delimiter.unwrap_or(',') as u8)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
}

impl ScoreFile {
    fn parse(text: &str, unnamed_measure: &str) -> Result<Self, Invalid> {
        let fault = |error: csv::Error| Invalid(None, error.to_string());
        let mut reader = reader(text);
        let header = reader.headers().map_err(fault)?.clone();
        let column = |name: &str| header.iter().position(|it| it.eq_ignore_ascii_case(name));
        let (measure, method) = (column("measure"), column("method"));
        let data = match column("data").or(column("dataset")) {
            Some(data) => data,
            None if measure.or(method).is_none() => 0,
            None => {
                let advice = "no column is headed `data`; it names each row's data set";
                return Err(Invalid(Some(1), advice.into()));
            }
        };
        let is_key = |place| [measure, Some(data), method].contains(&Some(place));
        let scores: Vec<usize> = match measure.and(method) {
            Some(_) => column("score").into_iter().collect(),
            None => (0..header.len())
                .filter(|&place| !is_key(place) && !header[place].is_empty())
                .collect(),
        };

        let mut file = Self::default();
        for row in reader.records() {
            let row = row.map_err(fault)?;
            let fault = |problem| Invalid(row.position().map(csv::Position::line), problem);
            if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                let (cells, titles) = (row.len(), header.len());
                let problem = format!("the row has {cells} cells, and the header only {titles}");
                return Err(fault(problem));
            }
            // A short row ends in empty cells.
            let cell = |column| row.get(column).unwrap_or_default();
            for &score in scores.iter().filter(|_| !row.as_slice().is_empty()) {
                let own = &header[score];
                let measure = measure.map_or(method.map_or(unnamed_measure, |_| own), cell);
                let names = [measure, cell(data), method.map_or(own, cell)];
                file.insert(names, cell(score)).map_err(fault)?;
            }
        }
        if file.cells.is_empty() {
            let advice = "there are no scores; give a header such as `measure,data,br,aid` and a row for each measure and data set";
            return Err(Invalid(None, advice.into()));
        }
        Ok(file)
    }

    fn insert(&mut self, names: [&str; 3], text: &str) -> Result<(), String> {
        let [measure, data, method] = names;
        if names.contains(&"") {
            let advice = "the row does not name its measure, data set or method; fill in each";
            return Err(advice.into());
        }
        let number = text.trim_end_matches('%').trim_end().replace(',', ".");
        let cell = match (text.to_lowercase().as_str(), number.parse::<f64>()) {
            ("" | "-" | "?" | "na" | "n/a" | "nan", _) => Cell::Empty,
            ("refused", _) => Cell::Refused,
            (_, Ok(mean)) if mean.is_finite() => Cell::Score { mean, spread: None },
            _ => {
                return Err(format!(
                    "the {measure} of `{method}` is `{text}`; write a number, `refused`, or nothing"
                ));
            }
        };
        let decimals = match number.split_once('.') {
            _ if cell.mean().is_some() && number.contains(['e', 'E']) => MOST_DECIMALS,
            Some((_, decimals)) => decimals.len().min(MOST_DECIMALS),
            None => 0,
        };
        self.decimals = self.decimals.max(decimals);
        let key = [0, 1, 2].map(|axis| {
            *self.places[axis]
                .entry(names[axis].into())
                .or_insert_with(|| {
                    self.names[axis].push(names[axis].into());
                    self.names[axis].len() - 1
                })
        });
        match self.cells.insert(key, cell) {
            Some(_) => Err(format!(
                "the {measure} of `{method}` on `{data}` is given twice; remove one"
            )),
            None => Ok(()),
        }
    }

    fn compare(&self, options: &TableOptions, level: Level) -> Result<Comparison, Invalid> {
        let [all_measures, data, all_methods] = &self.names;
        let measures = select("measure", all_measures, &options.measures)?;
        let methods = select("method", all_methods, &options.methods)?;
        select("measure", all_measures, &options.lower_is_better)?;
        if methods.len() > MOST_METHODS || measures.len() * data.len() * methods.len() > MOST_CELLS
        {
            let advice = format!(
                "a comparison takes at most {MOST_METHODS} methods and {MOST_CELLS} cells; choose some methods or measures"
            );
            return Err(Invalid(None, advice));
        }
        let mut notices = Vec::new();
        let table = |measure: usize| {
            let cell = |key| self.cells.get(&key).copied().unwrap_or(Cell::Empty);
            let row = |d| methods.iter().map(|&m| cell([measure, d, m])).collect();
            let heading = self.heading(&all_measures[measure], options, &mut notices);
            ScoreTable::new(heading, (0..data.len()).map(row).collect(), level)
        };
        Ok(Comparison {
            tables: measures.into_iter().map(table).collect(),
            data: data.clone(),
            methods: methods.iter().map(|&m| all_methods[m].clone()).collect(),
            level,
            setups: Vec::new(),
            notices,
        })
    }

    fn heading(&self, name: &str, options: &TableOptions, notices: &mut Vec<Notice>) -> Heading {
        let is_named = |measure: &&Measure| {
            name.eq_ignore_ascii_case(measure.name()) || name.eq_ignore_ascii_case(measure.title())
        };
        let known = Measure::ALL.iter().find(is_named).copied();
        let better = match known {
            _ if place(&options.lower_is_better, name).is_some() => Better::Lower,
            Some(measure) => Better::of(measure),
            None => {
                let name = terminal(name);
                let message =
                    format!("`{name}` is ranked with higher as better; if it is a loss, say so");
                notices
                    .push(Notice::new(NoticeKind::Assumed, message).see(&[Setting::LowerIsBetter]));
                Better::Higher
            }
        };
        Heading {
            name: name.into(),
            title: known.map_or(name, |measure| measure.title()).into(),
            better,
            format: ScoreFormat::Decimals(self.decimals),
        }
    }
}

/// The places of the `wanted` names, or of all if none is wanted.
fn select(kind: &str, all: &[String], wanted: &[String]) -> Result<Vec<usize>, Invalid> {
    if wanted.is_empty() {
        return Ok((0..all.len()).collect());
    }
    let find = |name: &String| {
        let missing = || {
            format!(
                "there is no {kind} `{name}`; choose from {}",
                all.join(", ")
            )
        };
        place(all, name).ok_or_else(|| Invalid(None, missing()))
    };
    distinct(wanted).iter().map(find).collect()
}
