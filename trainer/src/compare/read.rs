//! Reads a finished table of scores.
//!
//! A score belongs to a measure, a data set and a method. Columns headed `measure`, `data` and
//! `method` name those for a row. If all three are there, `score` holds the number; if not, each
//! other column is one method, or one measure.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::run::distinct;
use super::{Better, Cell, CompareError, Comparison, Heading, Level, Notation, Table, place};
use crate::Notice;
use crate::escape::terminal;
use crate::measure::Measure;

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
        let (methods, measures, lower_is_better) = Default::default();
        Self {
            methods,
            measures,
            lower_is_better,
            alpha: Level::USUAL,
        }
    }
}

/// Whether `path` is a file whose first two columns are `measure` and `data`, or `data` and
/// `method`, and so holds scores rather than examples.
pub fn is_score_table(path: &Path) -> bool {
    let mut start = Vec::new();
    // Reading from a pipe would take the start away from its real reader.
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    file.is_some_and(|file| file.take(64).read_to_end(&mut start).is_ok())
        && reader(&String::from_utf8_lossy(&start))
            .headers()
            .is_ok_and(|header| {
                let first: Vec<_> = header.iter().take(2).collect();
                matches!(first[..], ["measure", "data"] | ["data", "method"])
            })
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
            Sheet::parse(&text, unnamed).and_then(|sheet| sheet.compare(options, level));
        comparison.map_err(|Fault(line, problem)| CompareError::Table {
            path: path.into(),
            line,
            problem,
        })
    }
}

/// The line at fault, if it is one, and the problem.
struct Fault(Option<u64>, String);

/// The cells of a file, and the names in the order in which it brings them.
#[derive(Default)]
struct Sheet {
    /// Measures, data sets and methods.
    names: [Vec<String>; 3],
    places: [HashMap<String, usize>; 3],
    cells: HashMap<[usize; 3], Cell>,
    /// The most that any score has.
    decimals: usize,
}

fn reader(text: &str) -> csv::Reader<&[u8]> {
    let header = text
        .lines()
        .find(|line| !line.is_empty())
        .unwrap_or_default();
    let delimiter = b"\t;"
        .iter()
        .copied()
        .find(|&byte| header.contains(char::from(byte)));
    (ReaderBuilder::new()
        .delimiter(delimiter.unwrap_or(b','))
        .flexible(true)
        .trim(Trim::All))
    .from_reader(text.as_bytes())
}

impl Sheet {
    fn parse(text: &str, unnamed_measure: &str) -> Result<Self, Fault> {
        let fault = |error: csv::Error| Fault(None, error.to_string());
        let mut reader = reader(text);
        let header = reader.headers().map_err(fault)?.clone();
        let column = |name: &str| {
            header
                .iter()
                .position(|found| found.eq_ignore_ascii_case(name))
        };
        let (measure, method) = (column("measure"), column("method"));
        let data = column("data")
            .or(column("dataset"))
            .or((measure, method).eq(&(None, None)).then_some(0));
        let data = data.ok_or_else(|| {
            Fault(
                Some(1),
                "no column is headed `data`; it names each row's data set".into(),
            )
        })?;
        let is_key = |place| [measure, Some(data), method].contains(&Some(place));
        let scores: Vec<usize> = match measure.and(method) {
            Some(_) => column("score").into_iter().collect(),
            None => (0..header.len())
                .filter(|&place| !is_key(place) && !header[place].is_empty())
                .collect(),
        };

        let mut sheet = Self::default();
        for row in reader.records() {
            let row = row.map_err(fault)?;
            let fault = |problem| Fault(row.position().map(csv::Position::line), problem);
            if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                return Err(fault(format!(
                    "the row has {} cells, and the header only {}",
                    row.len(),
                    header.len()
                )));
            }
            for &score in scores.iter().filter(|_| !row.as_slice().is_empty()) {
                let own = &header[score];
                let names = match (measure, method) {
                    (Some(measure), Some(method)) => {
                        [cell(&row, measure), cell(&row, data), cell(&row, method)]
                    }
                    (Some(measure), None) => [cell(&row, measure), cell(&row, data), own],
                    (None, Some(method)) => [own, cell(&row, data), cell(&row, method)],
                    (None, None) => [unnamed_measure, cell(&row, data), own],
                };
                sheet.insert(names, cell(&row, score)).map_err(fault)?;
            }
        }
        if sheet.cells.is_empty() {
            let advice = "there are no scores; give a header such as `measure,data,br,aid` and a row for each measure and data set";
            return Err(Fault(None, advice.into()));
        }
        Ok(sheet)
    }

    fn insert(&mut self, names: [&str; 3], text: &str) -> Result<(), String> {
        let [measure, data, method] = names;
        if names.contains(&"") {
            return Err(
                "the row does not name its measure, data set or method; fill in each".into(),
            );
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

    fn compare(&self, options: &TableOptions, level: Level) -> Result<Comparison, Fault> {
        let [all_measures, data, all_methods] = &self.names;
        let measures = select("measure", all_measures, &options.measures)?;
        let methods = select("method", all_methods, &options.methods)?;
        select("measure", all_measures, &options.lower_is_better)?;
        if methods.len() > MOST_METHODS || measures.len() * data.len() * methods.len() > MOST_CELLS
        {
            let advice = format!(
                "a comparison takes at most {MOST_METHODS} methods and {MOST_CELLS} cells; choose some with --method or --measure"
            );
            return Err(Fault(None, advice));
        }
        let mut notices = Vec::new();
        let table = |measure: usize| {
            let cell = |data, method| {
                self.cells
                    .get(&[measure, data, method])
                    .copied()
                    .unwrap_or(Cell::Empty)
            };
            let cells = (0..data.len())
                .map(|data| methods.iter().map(|&method| cell(data, method)).collect());
            let heading = self.heading(&all_measures[measure], options, &mut notices);
            Table::new(heading, cells.collect(), level)
        };
        Ok(Comparison {
            tables: measures.into_iter().map(table).collect(),
            data: data.clone(),
            methods: methods
                .iter()
                .map(|&method| all_methods[method].clone())
                .collect(),
            level,
            trials: Vec::new(),
            notices,
        })
    }

    fn heading(&self, name: &str, options: &TableOptions, notices: &mut Vec<Notice>) -> Heading {
        let notation = Notation::Decimals(self.decimals);
        let is_named = |measure: &&Measure| {
            [measure.name(), measure.title()]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        };
        let known = Measure::ALL
            .iter()
            .find(is_named)
            .map(|&measure| Heading::of(measure, notation));
        let better = match &known {
            _ if place(&options.lower_is_better, name).is_some() => Better::Lower,
            Some(known) => known.better,
            None => {
                notices.push(Notice::new(format!(
                    "`{}` is ranked with higher as better; if it is a loss, name it in --lower-is-better",
                    terminal(name)
                )));
                Better::Higher
            }
        };
        let title = known.map_or(name.into(), |known| known.title);
        Heading {
            name: name.into(),
            title,
            better,
            notation,
        }
    }
}

/// A short row ends in empty cells.
fn cell(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default()
}

/// The places of the `wanted` names, or of all if none is wanted.
fn select(kind: &str, all: &[String], wanted: &[String]) -> Result<Vec<usize>, Fault> {
    if wanted.is_empty() {
        return Ok((0..all.len()).collect());
    }
    let missing = |name: &str| {
        Fault(
            None,
            format!(
                "there is no {kind} `{name}`; choose from {}",
                all.join(", ")
            ),
        )
    };
    distinct(wanted)
        .iter()
        .map(|name| place(all, name).ok_or_else(|| missing(name)))
        .collect()
}
