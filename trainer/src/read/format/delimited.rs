//! Delimited text: CSV and its many relatives.

use super::damage::Damage;
use super::decoration::Decoration;
use super::plain::Plain;
use super::split::{split, split_line};
use super::{Cells, Field, Header, Naming, Source, Type, preamble};
use crate::output::escape::listed;
use crate::read::error::{Cause, ReadError};
use crate::read::lines::{Line, Lines, uncommented};
use crate::read::number::{Notation, Value};
use crate::read::options::{Decimal, HeaderLine, ReadOptions};
use crate::read::word;
use crate::{Notice, NoticeKind, Setting};

/// In the order in which they win a tie.
const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];

/// The name of the column that says when each line arrived on a serial port.
pub(in crate::read) const ARRIVAL: &str = "arrival_time";

/// So many rows show what a file's rows are like.
const TYPICAL_ROWS: usize = 3;

/// Who wrote the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Text,
    /// We did, from a sheet: with commas, and no empty cells at a row's end.
    Sheet(Notation),
}

#[derive(Clone)]
pub(super) struct Body {
    pub origin: Origin,
    separator: char,
    width: usize,
    /// A row may lack the columns from here on, which have no names or are seldom written.
    named: usize,
    /// Logs that were joined end to end repeat their header.
    names: Option<Cells>,
    decoration: Decoration,
    /// With the columns that hold numbers, a damaged line is left out and not refused.
    skips: Option<(Vec<usize>, Notation)>,
    /// Whether an unfinished line is cut short, though it has all its cells.
    is_port: bool,
    pub damage: Damage,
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
    let mut head = lines.head()?.to_vec();
    let decoration = match origin {
        Origin::Text => Decoration::of(&head),
        Origin::Sheet(_) => Decoration::default(),
    };
    head.iter_mut()
        .for_each(|line| drop(decoration.strip(line)));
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
    let (mut data, mut damage) = (&rows[preamble.first_data..], Damage::default());
    // A capture may begin in the middle of a line.
    if let [first, rest @ ..] = data
        && preamble.names.is_none()
        && first.len() < usual_width(rest)
    {
        (data, damage.cut_start) = (rest, Some(first.line));
    }
    let mut fields = fields(preamble.names.as_ref(), data);
    let inline = decoration.names().and_then(|it| split_line(it, separator));
    for (field, text) in fields.iter_mut().zip(inline.iter().flat_map(Cells::texts)) {
        if let Some(name) = text.strip_suffix(':') {
            field.name = name.into();
        }
    }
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
    let named = named.map_or(0, |last| last + 1);
    let written = match usual_width(data) {
        usual if data.len() >= TYPICAL_ROWS => named.min(usual),
        _ => named,
    };
    let is_number = |text: &str| matches!(notation.value(text), Value::Number(_));
    let numeric = (0..fields.len()).filter(|&column| {
        let numbers = data.iter().filter_map(|row| row.get(column));
        numbers.filter(|text| is_number(text)).count() * 2 > data.len()
    });
    let skips = options.skip_bad_lines || lines.is_port;
    let naming = match preamble.names {
        Some(_) => Naming::Row,
        None => Naming::Position { first_line },
    };
    let body = Body {
        origin,
        separator,
        width: fields.len(),
        named: written,
        names: preamble.names,
        skips: skips.then(|| (numeric.collect(), notation)),
        is_port: lines.is_port,
        decoration,
        damage,
    };
    let unwritten = (written < named).then(|| {
        let names = listed(fields[written..named].iter().map(|field| &field.name));
        let message = format!("{place}: most rows end before {names}, which count as empty there");
        Notice::new(NoticeKind::Assumed, message)
    });
    if body.decoration.has_stamps {
        fields.push(Field::new(ARRIVAL, Type::Clock));
    }
    let mut header = Header::new(&place, &describe(separator, notation), fields, naming);
    header.notation = notation;
    let mut source = Source::new(header, lines, super::Body::Delimited(Box::new(body)));
    source.notices.extend(unwritten);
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
        &mut self,
        line: &mut Line,
        lines: &mut Lines,
        cells: &mut Cells,
    ) -> Result<bool, ReadError> {
        let stamp = self.decoration.strip(line);
        if self.is_comment(line) {
            return Ok(false);
        }
        let above = line
            .lacks_ending
            .then(|| cells.get(self.width.wrapping_sub(1)).map(String::from));
        let row = self.cells(line, lines, cells);
        if line.lacks_ending
            && self.origin == Origin::Text
            && self.is_cut(&row, cells, above.flatten())
        {
            self.damage.cut_end = Some(line.number);
            return Ok(false);
        }
        let is_garbled = |(numeric, notation): &(Vec<usize>, Notation)| {
            let mut texts = numeric.iter().filter_map(|&column| cells.get(column));
            texts.any(|text| notation.value(text) == Value::Word)
        };
        match (row, &self.skips) {
            (Ok(false), _) => return Ok(false),
            (Err(error), None) => return Err(error),
            (Ok(true), skips) if !skips.as_ref().is_some_and(is_garbled) => {}
            _ => {
                self.damage.skip(line.number);
                return Ok(false);
            }
        }
        if self.decoration.has_stamps {
            cells.push(&stamp.unwrap_or_default());
        }
        Ok(true)
    }

    /// `None` if even a line of bare numbers takes more than splitting.
    pub fn plain(&self, notation: Notation) -> Option<Plain> {
        // Such a line could then be a repeated header.
        let mut names = self.names.iter().flat_map(Cells::texts);
        let has_numeric_name = names.any(|name| matches!(notation.value(name), Value::Number(_)));
        let is_plain =
            matches!(self.separator, '\t' | ';' | '|' | ',') && self.decoration.is_absent();
        (is_plain && !has_numeric_name).then(|| Plain {
            separator: self.separator as u8,
            decimal: if notation.has_decimal_comma() {
                b','
            } else {
                b'.'
            },
            skips_damage: self.skips.is_some(),
        })
    }

    fn cells(
        &self,
        line: &mut Line,
        lines: &mut Lines,
        cells: &mut Cells,
    ) -> Result<bool, ReadError> {
        cells.start(line.number);
        if line.text.contains('\0') {
            return Err(lines.place.at(line.number).error(Cause::ZeroBytes));
        }
        // A stray quote in a damaged line must not swallow the sound ones after it.
        match self.skips {
            Some(_) if line.text.contains('"') => {
                let mut no_more = Lines::replay(&[], lines.place.clone());
                split(line, &mut no_more, self.separator, cells)?;
            }
            _ => split(line, lines, self.separator, cells)?,
        }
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

    /// Whether a line that the file ends in is only the start of a row, as `run` is of a `running`
    /// in the cell `above`.
    fn is_cut(&self, row: &Result<bool, ReadError>, cells: &Cells, above: Option<String>) -> bool {
        let is_number = |text: &str| text.parse::<f64>().is_ok();
        let starts_number =
            |text: &str| !text.is_empty() && !is_number(text) && is_number(&format!("{text}0"));
        let starts_word = |text: &str| {
            let rest = above.as_deref().and_then(|above| above.strip_prefix(text));
            text.ends_with(char::is_alphabetic)
                && rest.is_some_and(|it| it.starts_with(char::is_alphabetic))
        };
        match row {
            Ok(true) => {
                self.is_port
                    || cells
                        .texts()
                        .last()
                        .is_some_and(|it| starts_number(it) || starts_word(it))
            }
            Ok(false) => false,
            Err(_) => cells.len() < self.width,
        }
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

/// The median number of cells.
fn usual_width(rows: &[Cells]) -> usize {
    let mut widths = Vec::from_iter(rows.iter().map(Cells::len));
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}

fn fields(names: Option<&Cells>, data: &[Cells]) -> Vec<Field> {
    let Some(names) = names else {
        let width = data.iter().map(Cells::extent).max().unwrap_or(0);
        let width = width.min(usual_width(data));
        return (0..width)
            .map(|k| Field::positional(k, Type::Open))
            .collect();
    };
    // R names every column but the first, in which it numbers the rows.
    let is_numbered = |(k, row): (usize, &Cells)| {
        row.len() == names.len() + 1 && row.get(0) == Some(&(k + 1).to_string())
    };
    let has_row_numbers = data.iter().enumerate().all(is_numbered)
        && data.iter().any(|row| row.extent() > names.len());
    let row_numbers = has_row_numbers.then_some("");
    let names = row_numbers.into_iter().chain(names.texts());
    let field = |(column, name)| Field::headed(column, name);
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
