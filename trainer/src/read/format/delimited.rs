//! Delimited text: CSV and its many relatives.

use super::split::{split, split_line};
use super::{Cells, Field, Header, Naming, Source, Type, preamble};
use crate::read::error::{Cause, ReadError};
use crate::read::lines::{Line, Lines, uncommented};
use crate::read::number::{Notation, Value};
use crate::read::options::{Decimal, HeaderLine, ReadOptions};
use crate::read::word;
use crate::{Notice, NoticeKind, Setting};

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
        return Err(place.error(Cause::NoRows));
    }
    if origin != Origin::Text {
        let width = rows.iter().map(Cells::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.resize(width));
    }
    let preamble = preamble::find(&rows, options.header, wanted);
    if let Some(HeaderLine::At(line)) = options.header
        && rows[0].line != line
    {
        return Err(place.at(line).error(Cause::NoHeader));
    }
    let data = &rows[preamble.first_data..];
    let fields = fields(preamble.names.as_ref(), data);
    // The tags `1,2` are no evidence of a decimal comma.
    let texts = || options.tags.iter().chain(&options.ignore);
    let cells = data.iter().flat_map(|row| row.texts().zip(&fields));
    let cells = cells.filter(|(_, field)| texts().all(|name| *name != field.name));
    let cells = cells.map(|(text, _)| text);
    let notation = match (options.decimal, origin) {
        (Some(decimal), Origin::Text) => Notation::Grouped(decimal),
        (_, Origin::Sheet(notation)) => notation,
        (None, _) => Notation::of(cells, (separator == ';').then_some(Decimal::Comma)),
    };
    let last = rows[rows.len() - 1].line;
    let first_line = data.first().map_or(last + 1, |row| row.line);
    lines.skip_to(first_line)?;

    let named = fields.iter().rposition(|field| field.kind != Type::Unnamed);
    let body = Body {
        origin,
        separator,
        width: fields.len(),
        named: named.map_or(0, |last| last + 1),
        names: preamble.names,
    };
    let naming = match body.names {
        Some(_) => Naming::Row,
        None => Naming::Position { first_line },
    };
    let mut header = Header::new(&place, &describe(separator, notation), fields, naming);
    header.notation = notation;
    let mut source = Source::new(header, lines, super::Body::Delimited(body));
    for (row, what) in preamble.skipped {
        let place = place.at(rows[row].line);
        let message = format!("{place}: {what}; if that is wrong, say where the header is");
        let notice = Notice::new(NoticeKind::Assumed, message);
        source.notices.push(notice.see(&[Setting::Header]));
    }
    Ok(source)
}

impl Body {
    /// Overwrites `cells` with the row that starts on `line`, if one does.
    pub fn row(
        &self,
        line: &mut Line,
        lines: &mut Lines,
        cells: &mut Cells,
    ) -> Result<bool, ReadError> {
        if self.is_comment(line) {
            return Ok(false);
        }
        split(line, lines, self.separator, cells)?;
        let repeats_names = |names: &Cells| names.texts().eq(cells.texts());
        if is_filler(cells) || self.names.as_ref().is_some_and(repeats_names) {
            return Ok(false);
        }
        let (found, expected) = (cells.len(), self.width);
        if found < self.named && self.origin == Origin::Text || cells.extent() > expected {
            let cause = Cause::RowWidth { found, expected };
            return Err(lines.place.at(cells.line).error(cause));
        }
        cells.resize(expected);
        Ok(true)
    }

    /// A full row that starts like `#12` is data.
    fn is_comment(&self, line: &Line) -> bool {
        uncommented(&line.text).is_some_and(|rest| {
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

fn fields(names: Option<&Cells>, data: &[Cells]) -> Vec<Field> {
    let positional = |column: usize, kind| Field::new(format!("column{}", column + 1), kind);
    let Some(names) = names else {
        let first = data.first().map_or(0, Cells::len);
        let width = data.iter().map(Cells::extent).max().unwrap_or(0).min(first);
        return (0..width).map(|k| positional(k, Type::Open)).collect();
    };
    // R names every column but the first, in which it numbers the rows.
    let is_numbered = |(k, row): (usize, &Cells)| {
        row.len() == names.len() + 1 && row.get(0) == Some(&(k + 1).to_string())
    };
    let has_row_numbers = data.iter().enumerate().all(is_numbered)
        && data.iter().any(|row| row.extent() > names.len());
    let row_numbers = has_row_numbers.then_some("");
    let names = row_numbers.into_iter().chain(names.texts());
    let field = |(column, name): (usize, &str)| {
        // pandas calls an unnamed column so when it saves a file for the second time.
        if name.is_empty() || name.starts_with("Unnamed: ") {
            return positional(column, Type::Unnamed);
        }
        Field::new(name, Type::Open)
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
