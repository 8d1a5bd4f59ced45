//! Delimited text: CSV and its many relatives.

use super::split::{split, split_line};
use super::{Cells, Field, Header, Kind, Naming, Source, preamble};
use crate::Notice;
use crate::read::error::{Fault, ReadError};
use crate::read::lines::{Line, Lines, uncommented};
use crate::read::number::{Notation, Value};
use crate::read::options::{Decimal, HeaderLine, ReadOptions};
use crate::read::word;

/// In the order in which they win a tie.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];

/// Who wrote the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Text,
    /// We did, from a sheet: with commas, and no empty cells at a row's end.
    Sheet(Notation),
}

pub(super) struct Body {
    origin: Origin,
    separator: char,
    width: usize,
    /// A row may lack the columns from here on, which have no names.
    named: usize,
    /// Logs that were joined end to end repeat their header.
    names: Option<Cells>,
    line: Line,
}

pub(super) fn open(
    mut lines: Lines,
    origin: Origin,
    options: &ReadOptions,
    wanted: &[String],
) -> Result<Source, ReadError> {
    let place = lines.place.clone();
    let announced = announced_separator(&mut lines)?;
    if let Some(HeaderLine::At(line)) = options.header {
        lines.skip_to(line)?;
    }
    let head = lines.head()?.to_vec();
    let rows_with = |separator| sample(Lines::replay(&head, place.clone()), separator);
    let separator = match origin {
        Origin::Sheet(_) => ',',
        Origin::Text => (options.separator.or(announced)).unwrap_or_else(|| likeliest(rows_with)),
    };
    let mut rows = rows_with(separator);
    if rows.is_empty() {
        // The first row may be too broken to sample, and should then say so itself.
        let (mut line, mut cells) = (Line::default(), Cells::default());
        while lines.next(&mut line)? {
            split(&mut line, &mut lines, separator, &mut cells)?;
        }
        return Err(place.fault(Fault::NoRows));
    }
    if origin != Origin::Text {
        let width = rows.iter().map(Cells::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| pad(row, width));
    }
    let layout = preamble::find(&rows, options.header, wanted);
    if let Some(HeaderLine::At(line)) = options.header
        && rows[0].line != line
    {
        return Err(place.at(line).fault(Fault::NoHeader));
    }
    let data = &rows[layout.first_data..];
    let fields = fields(layout.names.as_ref(), data);
    // The tags `1,2` are no evidence of a decimal comma.
    let is_text = |field: &Field| {
        options
            .tags
            .iter()
            .chain(&options.ignore)
            .any(|name| *name == field.name)
    };
    let cells = data.iter().flat_map(|row| row.texts().zip(&fields));
    let cells = cells
        .filter(|(_, field)| !is_text(field))
        .map(|(text, _)| text);
    let notation = match (options.decimal, origin) {
        (Some(decimal), Origin::Text) => Notation::Grouped(decimal),
        (_, Origin::Sheet(notation)) => notation,
        (None, _) => Notation::of(cells, (separator == ';').then_some(Decimal::Comma)),
    };
    let mut notices = Vec::new();
    for (row, what) in layout.skipped {
        let place = place.at(rows[row].line);
        notices.push(Notice::new(format!(
            "{place}: {what}; --header LINE overrides this"
        )));
    }
    let last = rows[rows.len() - 1].line;
    let first_line = data.first().map_or(last + 1, |row| row.line);
    lines.skip_to(first_line)?;

    let named = fields.iter().rposition(|field| field.kind != Kind::Unnamed);
    let body = Body {
        origin,
        separator,
        width: fields.len(),
        named: named.map_or(0, |last| last + 1),
        names: layout.names,
        line: Line::default(),
    };
    let header = Header {
        place,
        format: describe(separator, notation),
        fields,
        naming: match body.names {
            Some(_) => Naming::Row,
            None => Naming::Position { first_line },
        },
        notation,
        labels: None,
    };
    Ok(Source {
        header,
        notices,
        lines,
        body: super::Body::Delimited(body),
    })
}

impl Body {
    pub fn next(&mut self, lines: &mut Lines, cells: &mut Cells) -> Result<bool, ReadError> {
        while lines.next(&mut self.line)? {
            if self.is_comment() {
                continue;
            }
            split(&mut self.line, lines, self.separator, cells)?;
            let repeats_names = |names: &Cells| names.texts().eq(cells.texts());
            if is_filler(cells) || self.names.as_ref().is_some_and(repeats_names) {
                continue;
            }
            let is_short = cells.len() < self.named && self.origin == Origin::Text;
            if is_short || cells.extent() > self.width {
                return Err(lines.place.at(cells.line).fault(Fault::RowWidth {
                    found: cells.len(),
                    expected: self.width,
                }));
            }
            cells.truncate(self.width);
            pad(cells, self.width);
            return Ok(true);
        }
        Ok(false)
    }

    /// A full row that starts like `#12` is data.
    fn is_comment(&self) -> bool {
        uncommented(&self.line.text).is_some_and(|rest| {
            let cells = rest.trim_end_matches(self.separator).split(self.separator);
            rest.starts_with(' ') || cells.count() * 2 <= self.named
        })
    }
}

/// Excel's `sep=;` on the first line.
fn announced_separator(lines: &mut Lines) -> Result<Option<char>, ReadError> {
    let Some(first) = lines.head()?.first() else {
        return Ok(None);
    };
    let announced = first.text.trim_matches('"').strip_prefix("sep=");
    let separator = announced.and_then(|rest| rest.chars().next());
    if separator.is_some() {
        lines.next(&mut Line::default())?;
    }
    Ok(separator)
}

/// The rows of the head, up to the first that is broken or cut off.
fn sample(mut head: Lines, separator: char) -> Vec<Cells> {
    let (mut rows, mut line, mut cells) = (Vec::new(), Line::default(), Cells::default());
    while let Ok(true) = head.next(&mut line) {
        if line.is_comment() && split_line(&line.text, separator).is_none() {
            continue;
        }
        if split(&mut line, &mut head, separator, &mut cells).is_err() {
            break;
        }
        if !is_filler(&cells) {
            rows.push(cells.clone());
        }
    }
    rows
}

/// The separator under which the largest share of the cells are numbers, yes or no. Counting
/// separators instead would be misled by decimal commas and by lists of tags.
fn likeliest(rows_with: impl Fn(char) -> Vec<Cells>) -> char {
    let mut best = (',', (0.0, 0));
    for separator in SEPARATORS {
        let is_value = |text: &&str| match Notation::Open.value(text) {
            Value::Word => word::flag(text).is_some(),
            _ => true,
        };
        let rows = rows_with(separator);
        let rows = || rows.iter().filter(|row| row.len() > 1);
        let share = |row: &Cells| row.texts().filter(is_value).count() as f64 / row.len() as f64;
        let score = (rows().map(share).sum::<f64>(), rows().count());
        // Spaces also split `room 1` and `1 000`, and count as tabs do.
        let is_likelier = match separator {
            ' ' => score.0 > best.1.0 * if best.0 == ',' { 1.5 } else { 3.0 },
            _ => score > best.1,
        };
        if is_likelier {
            best = (separator, score);
        }
    }
    best.0
}

/// An empty row, or a rule such as `-----`.
fn is_filler(cells: &Cells) -> bool {
    let is_rule = |text: &str| text.len() > 2 && text.bytes().all(|byte| b"-=_+:`".contains(&byte));
    cells.texts().all(|text| text.is_empty() || is_rule(text))
}

fn pad(cells: &mut Cells, width: usize) {
    (cells.len()..width).for_each(|_| cells.push(""));
}

fn fields(names: Option<&Cells>, data: &[Cells]) -> Vec<Field> {
    let positional = |column: usize, kind| Field {
        name: format!("column{}", column + 1),
        kind,
    };
    let Some(names) = names else {
        let first = data.first().map_or(0, Cells::len);
        let width = data.iter().map(Cells::extent).max().unwrap_or(0).min(first);
        return (0..width)
            .map(|column| positional(column, Kind::Open))
            .collect();
    };
    // R names every column but the first, in which it numbers the rows.
    let is_numbered = |(k, row): (usize, &Cells)| {
        row.len() == names.len() + 1 && row.get(0) == Some(&(k + 1).to_string())
    };
    let has_row_numbers = data.iter().enumerate().all(is_numbered)
        && data.iter().any(|row| row.extent() > names.len());
    let names = has_row_numbers
        .then_some("")
        .into_iter()
        .chain(names.texts());
    let field = |(column, name): (usize, &str)| {
        // pandas calls an unnamed column so when it saves a file for the second time.
        if name.is_empty() || name.starts_with("Unnamed: ") {
            return positional(column, Kind::Unnamed);
        }
        Field {
            name: name.into(),
            kind: Kind::Open,
        }
    };
    names.enumerate().map(field).collect()
}

fn describe(separator: char, notation: Notation) -> String {
    let separator = match separator {
        ',' => "commas".into(),
        ';' => "semicolons".into(),
        '\t' => "tabs".into(),
        ' ' => "spaces".into(),
        other => format!("{other:?}"),
    };
    match notation.has_decimal_comma() {
        true => format!("text separated by {separator}, with decimal commas"),
        false => format!("text separated by {separator}"),
    }
}
