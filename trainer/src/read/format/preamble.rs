//! Finds the names and the first row of data among titles, comments and units.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Cells;
use crate::read::lines::uncommented;
use crate::read::number::{Notation, Value};
use crate::read::options::HeaderLine;
use crate::read::word;

/// So many rows below the names may describe the columns.
const UNIT_ROWS: usize = 3;

pub(super) struct Preamble {
    pub names: Option<Cells>,
    pub first_data: usize,
    /// Rows that are passed over on a guess, and what the guess is.
    pub skipped: Vec<(usize, &'static str)>,
}

/// What a cell is evidence of.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Value,
    Word,
    Nothing,
}

fn sign(text: &str) -> Sign {
    match Notation::Open.value(text) {
        Value::Missing => Sign::Nothing,
        Value::Word if word::flag(text).is_none() => Sign::Word,
        _ => Sign::Value,
    }
}

fn filled(row: &Cells) -> usize {
    row.texts().filter(|text| !text.is_empty()).count()
}

/// A row of values that starts like `#12` is data.
fn is_comment(row: &Cells) -> bool {
    uncommented(row.get(0).unwrap_or("")).is_some_and(|rest| {
        rest.is_empty()
            || rest.starts_with(' ')
            || row.texts().all(|text| sign(text) != Sign::Value)
    })
}

/// What the rows of data look like, judged by the later half of the sample.
struct Pattern {
    /// Whether each column holds values and not words.
    valued: Vec<bool>,
    filled: usize,
    len: usize,
}

impl Pattern {
    fn of(rows: &[Cells]) -> Self {
        let plain: Vec<_> = rows.iter().filter(|row| !is_comment(row)).collect();
        let late = &plain[plain.len() / 2..];
        let median = |measure: fn(&Cells) -> usize| {
            let mut all: Vec<_> = late.iter().map(|row| measure(row)).collect();
            all.sort_unstable();
            all.get(all.len() / 2).copied().unwrap_or(0)
        };
        let len = median(Cells::len);
        let mut lead = vec![0; len];
        for row in late {
            for (lead, text) in lead.iter_mut().zip(row.texts()) {
                *lead += i32::from(sign(text) == Sign::Value) - i32::from(sign(text) == Sign::Word);
            }
        }
        Self {
            valued: lead.into_iter().map(|lead| lead > 0).collect(),
            filled: median(filled),
            len,
        }
    }

    /// How many of the row's cells give this sign, in the columns that hold values.
    fn count(&self, row: &Cells, wanted: Sign) -> usize {
        let is_wanted = |&(text, &valued): &(&str, &bool)| valued && sign(text) == wanted;
        row.texts().zip(&self.valued).filter(is_wanted).count()
    }

    fn is_wide(&self, row: &Cells) -> bool {
        filled(row) * 2 > self.filled
    }

    fn is_data(&self, row: &Cells) -> bool {
        self.is_wide(row)
            && row.len() >= self.len
            && !is_comment(row)
            && self.count(row, Sign::Value) > 0
            && self.count(row, Sign::Word) == 0
    }

    /// Names may be numbers, such as wavelengths, but one word among many numbers is a bad cell.
    fn may_be_names(&self, row: &Cells) -> bool {
        let (words, values) = (self.count(row, Sign::Word), self.count(row, Sign::Value));
        self.is_wide(row) && (values == 0 || words > 1 || words >= values)
    }
}

/// `rows` is not empty, and starts at the header's line if the user gave one.
pub(super) fn find(rows: &[Cells], header: Option<HeaderLine>, wanted: &[String]) -> Preamble {
    let pattern = Pattern::of(rows);
    let wanted = wanted.iter().map(String::as_str);
    let wanted: HashSet<_> = wanted.filter(|name| sign(name) != Sign::Value).collect();
    let names = match header {
        Some(HeaderLine::At(_)) => Some((0, names_of(&rows[0], &pattern, &wanted))),
        Some(HeaderLine::Absent) => None,
        None => names(rows, &pattern, &wanted),
    };
    let after = names.as_ref().map_or(0, |(row, _)| row + 1);
    let mut skipped = Vec::new();
    let above = &rows[..after.saturating_sub(1)];
    if let Some(row) = above.iter().position(|row| pattern.is_data(row)) {
        skipped.push((row, "skipped, as it is above the header"));
    }
    // What a board prints as it starts.
    let is_banner = |row: &Cells| {
        row.len() != pattern.len
            && pattern.count(row, Sign::Word) > 0
            && rows.iter().any(|it| pattern.is_data(it))
    };
    let mut first_data = after;
    for (k, row) in rows.iter().enumerate().skip(after) {
        let has_no_value = pattern.count(row, Sign::Value) == 0;
        let is_wordy = has_no_value && pattern.count(row, Sign::Word) > 0;
        let is_title = has_no_value && !pattern.is_wide(row);
        match &names {
            _ if is_comment(row) && has_no_value => {}
            None if is_title || is_banner(row) => {
                skipped.push((k, "taken for a title and skipped"))
            }
            Some(_) if k < after + UNIT_ROWS && is_wordy && is_units(row, &pattern) => {
                skipped.push((k, "taken for the columns' units and skipped"));
            }
            _ => break,
        }
        first_data = k + 1;
    }
    Preamble {
        names: names.map(|(_, names)| names),
        first_data,
        skipped,
    }
}

/// A single word may be a bad cell of a narrow file, unless it is in brackets.
fn is_units(row: &Cells, pattern: &Pattern) -> bool {
    pattern.count(row, Sign::Word) > 1 || row.texts().any(|text| text.starts_with(['[', '(']))
}

/// The row of names: the fullest one above the data, unless another has more of the `wanted` ones.
fn names(rows: &[Cells], pattern: &Pattern, wanted: &HashSet<&str>) -> Option<(usize, Cells)> {
    let data = rows.iter().position(|row| pattern.is_data(row));
    if let Some(data) = data.filter(|&data| counts_columns(&rows[data])) {
        return Some((data, rows[data].clone()));
    }

    // Names cover the data, but for R's numbers of the rows. Only those just above it may be more.
    let heads = |k: usize, names: &Cells| {
        data.is_none_or(|data| {
            let has_values = |row: &Cells| pattern.count(row, Sign::Value) > 0 && !is_comment(row);
            let below = rows[k + 1..data].iter().find(|row| has_values(row));
            let numbered = usize::from(rows[data].get(0) == Some("1"));
            let mut between = rows[k + 1..data].iter().filter(|row| !is_comment(row));
            names.len() + numbered >= below.unwrap_or(&rows[data]).extent().min(pattern.len)
                && (names.extent() <= pattern.len || between.all(|row| row.len() >= pattern.len))
        })
    };
    let ranked = rows.iter().enumerate().filter_map(|(k, row)| {
        let names = names_of(row, pattern, wanted);
        let known = names.texts().filter(|name| wanted.contains(name)).count();
        // NumPy writes the names as a comment. Prose that happens to be as wide is not the last.
        let fits = !is_comment(row) || names.len() == pattern.len;
        let next = rows.get(k + 1);
        let is_last = !is_comment(row) || next.is_none_or(|next| !is_comment(next));
        let rank = (
            pattern.is_wide(&names) && fits,
            known,
            !is_comment(row),
            pattern.count(&names, Sign::Word).max(1) + filled(&names).min(pattern.filled),
            // An empty line sets a title apart.
            data.is_some() && next.is_some_and(|next| next.line == row.line + 1),
            Reverse(k),
        );
        let is_candidate = match data.is_none_or(|data| k < data) {
            true => known > 0 || is_last && pattern.may_be_names(&names) && heads(k, &names),
            false => known > 0 && pattern.count(row, Sign::Value) == 0,
        };
        (fits && is_candidate).then_some((rank, k, names))
    });
    let (_, row, names) = ranked.max_by_key(|(rank, ..)| *rank)?;
    Some((row, names))
}

/// The row without the mark that makes it a comment, unless that is part of a name: `#`, `% load`.
fn names_of(row: &Cells, pattern: &Pattern, wanted: &HashSet<&str>) -> Cells {
    let mut names = Cells::default();
    names.start(row.line);
    for (column, text) in row.iter() {
        match uncommented(text).filter(|_| column == 0) {
            Some("") if row.len() > pattern.len => {}
            Some(name) if !name.is_empty() && text.starts_with('#') && !wanted.contains(text) => {
                names.push(name)
            }
            _ => names.push(text),
        }
    }
    names
}

/// `0,1,2,3`, as pandas calls columns that have no names, perhaps after its unnamed index.
fn counts_columns(row: &Cells) -> bool {
    let names = row.texts().skip(usize::from(row.get(0) == Some("")));
    row.len() > 3 && names.enumerate().all(|(k, name)| name == k.to_string())
}
