//! LIBSVM's multi-label form: `2,3 1:0.5 7:1.25`.

use std::collections::HashMap;

use super::{Cells, Field, Header, Kind, Naming, Source};
use crate::read::error::{Fault, ReadError};
use crate::read::limits;
use crate::read::lines::{Line, Lines};
use crate::read::number::Notation;

const LABELS: &str = "labels";
const FEATURE: &str = "feature";

pub(super) struct Body {
    /// The column of each index that is wanted.
    columns: HashMap<usize, usize>,
    pub span: Span,
    /// An index that a row has and nobody wants.
    pub unwanted: Option<usize>,
    line: Line,
}

/// The indices that the rows have used. LIBSVM counts from 1, and scikit-learn from 0.
#[derive(Clone, Copy)]
pub(super) struct Span {
    first: usize,
    last: usize,
}

impl Default for Span {
    fn default() -> Self {
        Self { first: 1, last: 0 }
    }
}

impl Span {
    pub fn union(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }

    pub fn names(self) -> Vec<String> {
        let indices = self.first..=self.last;
        indices.map(|index| format!("{FEATURE}{index}")).collect()
    }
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

/// The extreme classification repository starts a file with its numbers of rows, features and labels.
fn gives_sizes(line: &Line) -> bool {
    let words = || line.text.split_whitespace();
    line.number == 1 && words().count() == 3 && words().all(|word| word.parse::<u64>().is_ok())
}

/// Most rows that have a colon must fit, which a time of day in a column of text does not.
pub(super) fn recognises(head: &[Line]) -> bool {
    let is_pair = |pair: &str| {
        pair.split_once(':').is_some_and(|(index, value)| {
            let is_index = index == "qid" || index.bytes().all(|byte| byte.is_ascii_digit());
            is_index && value.parse::<f64>().is_ok()
        })
    };
    let has_labels = |line: &Line| {
        let mut labels = parts(line).0.split([',', ' ', '\t']);
        labels.all(|label| label.is_empty() || label.parse::<i64>().is_ok())
    };
    let fits = |line: &&Line| has_labels(line) && parts(line).1.split_whitespace().all(is_pair);
    let rows = || head.iter().filter(|line| !line.is_comment());
    let paired = || rows().filter(|line| !parts(line).1.is_empty());
    rows().next().is_some_and(has_labels) && paired().filter(fits).count() * 2 > paired().count()
}

/// The file has a column for each `wanted` name that is a feature's, as what it leaves out is zero.
pub(super) fn open(lines: Lines, wanted: &[String]) -> Source {
    let mut fields = vec![Field {
        name: LABELS.into(),
        kind: Kind::Text,
    }];
    let mut columns = HashMap::new();
    for name in wanted {
        if let Some(Ok(index)) = name.strip_prefix(FEATURE).map(str::parse) {
            columns.entry(index).or_insert_with(|| {
                fields.push(Field {
                    name: name.clone(),
                    kind: Kind::Number,
                });
                fields.len() - 1
            });
        }
    }
    Source {
        header: Header {
            place: lines.place.clone(),
            format: "LIBSVM".into(),
            fields,
            naming: Naming::Index,
            notation: Notation::POINT,
            labels: None,
        },
        notices: Vec::new(),
        lines,
        body: super::Body::Libsvm(Body {
            columns,
            span: Span::default(),
            unwanted: None,
            line: Line::default(),
        }),
    }
}

impl Body {
    pub fn next(&mut self, lines: &mut Lines, cells: &mut Cells) -> Result<bool, ReadError> {
        while lines.next(&mut self.line)? {
            if !self.line.is_comment() && !gives_sizes(&self.line) {
                let row = self.row(cells);
                row.map_err(|fault| lines.place.at(self.line.number).fault(fault))?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn row(&mut self, cells: &mut Cells) -> Result<(), Fault> {
        let (labels, pairs) = parts(&self.line);
        let mut list = String::new();
        for label in labels
            .split(',')
            .map(str::trim)
            .filter(|label| !label.is_empty())
        {
            let not_label = |_| Fault::Expected("a label's number", label.into());
            list += &label.parse::<i64>().map_err(not_label)?.to_string();
            list.push(',');
        }
        cells.start(self.line.number);
        cells.push(&list);
        for pair in pairs
            .split_whitespace()
            .filter(|pair| !pair.starts_with("qid:"))
        {
            let is_index =
                |index: &str| !index.is_empty() && index.bytes().all(|b| b.is_ascii_digit());
            let (index, value) = (pair.split_once(':'))
                .filter(|(index, value)| is_index(index) && !value.is_empty())
                .ok_or_else(|| Fault::Expected("`index:value`", pair.into()))?;
            let index = (index.parse().ok())
                .filter(|&index| index <= limits::FEATURES)
                .ok_or_else(|| Fault::HugeIndex(index.into()))?;
            self.span = self.span.union(Span {
                first: index,
                last: index,
            });
            match self.columns.get(&index) {
                Some(&column) => cells.put(column, value),
                None => self.unwanted = Some(index),
            }
        }
        cells.sort().map_or(Ok(()), |_| Err(Fault::RepeatedIndex))
    }
}
