//! LIBSVM's multi-label form: `2,3 1:0.5 7:1.25`.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{Cells, Field, Header, Naming, Source, Type};
use crate::read::error::Cause;
use crate::read::limits;
use crate::read::lines::{Line, Lines};
use crate::read::number::is_digits;

const LABELS: &str = "labels";
const FEATURE: &str = "feature";

pub(super) struct Body {
    /// The column of each index that is wanted.
    columns: HashMap<usize, usize>,
    /// The first and the last index that the rows have used.
    pub used: (usize, usize),
    /// An index that a row has and nobody wants.
    pub unwanted: Option<usize>,
}

/// LIBSVM counts from 1, but scikit-learn from 0, which only a row can show.
pub(super) const NO_INDICES: (usize, usize) = (1, 0);

pub(super) fn names(indices: RangeInclusive<usize>) -> Vec<String> {
    indices.map(|index| format!("{FEATURE}{index}")).collect()
}

/// A row's list of labels, and its pairs.
fn parts(line: &Line) -> (&str, &str) {
    let row = line.text.split('#').next().unwrap_or("");
    let labels = row.find(':').map_or(row.len(), |colon| {
        let index = row[..colon].rfind([' ', '\t']);
        index.unwrap_or(0)
    });
    row.split_at(labels)
}

/// scikit-learn may write the label 2 as `2.0`.
fn label_number(text: &str) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    whole
        .parse()
        .ok()
        .filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

/// The extreme classification repository starts a file with its numbers of rows, features and
/// labels.
fn gives_sizes(line: &Line) -> bool {
    let words = || line.text.split_whitespace();
    line.number == 1 && words().count() == 3 && words().all(|word| word.parse::<u64>().is_ok())
}

/// Most rows that have a colon must fit, which a time of day in a column of text does not.
pub(super) fn recognises(head: &[Line]) -> bool {
    let is_pair = |pair: &str| {
        pair.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || is_digits(index)) && value.parse::<f64>().is_ok()
        })
    };
    let has_labels = |line: &Line| {
        let mut labels = parts(line).0.split([',', ' ', '\t']);
        labels.all(|label| label.is_empty() || label_number(label).is_some())
    };
    let fits = |line: &&Line| has_labels(line) && parts(line).1.split_whitespace().all(is_pair);
    let rows = || head.iter().filter(|line| !line.is_comment());
    let paired = || rows().filter(|line| !parts(line).1.is_empty());
    rows().next().is_some_and(has_labels) && paired().filter(fits).count() * 2 > paired().count()
}

/// The file has a column for each `wanted` name that is a feature's, as what it leaves out is zero.
pub(super) fn open(lines: Lines, wanted: &[String]) -> Source {
    let (mut fields, mut columns) = (vec![Field::new(LABELS, Type::Text)], HashMap::new());
    for name in wanted {
        if let Some(Ok(index)) = name.strip_prefix(FEATURE).map(str::parse) {
            columns.entry(index).or_insert_with(|| {
                fields.push(Field::new(name, Type::Number));
                fields.len() - 1
            });
        }
    }
    let header = Header::new(&lines.place, "LIBSVM", fields, Naming::Index);
    let body = Body {
        columns,
        used: NO_INDICES,
        unwanted: None,
    };
    Source::new(header, lines, super::Body::Libsvm(body))
}

impl Body {
    /// Overwrites `cells` with the row on `line`, if that holds one.
    pub fn row(&mut self, line: &Line, cells: &mut Cells) -> Result<bool, Cause> {
        if line.is_comment() || gives_sizes(line) {
            return Ok(false);
        }
        let (labels, pairs) = parts(line);
        let mut list = String::new();
        for label in labels.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let not_label = || Cause::Expected("a label's number", label.into());
            list += &label_number(label).ok_or_else(not_label)?.to_string();
            list.push(',');
        }
        cells.start(line.number);
        cells.push(&list);
        let pairs = pairs.split_whitespace();
        for pair in pairs.filter(|pair| !pair.starts_with("qid:")) {
            let (index, value) = (pair.split_once(':'))
                .filter(|(index, value)| !index.is_empty() && is_digits(index) && !value.is_empty())
                .ok_or_else(|| Cause::Expected("`index:value`", pair.into()))?;
            let index = (index.parse().ok())
                .filter(|&index| index <= limits::FEATURES)
                .ok_or_else(|| Cause::HugeIndex(index.into()))?;
            self.used = (self.used.0.min(index), self.used.1.max(index));
            match self.columns.get(&index) {
                Some(&column) => cells.put(column, value),
                None => self.unwanted = Some(index),
            }
        }
        cells.sort().map_or(Ok(true), |_| Err(Cause::RepeatedIndex))
    }
}
