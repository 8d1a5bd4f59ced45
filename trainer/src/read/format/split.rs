//! Splits delimited text into cells.
//!
//! This is RFC 4180 with three things that the `csv` crate does not offer: runs of spaces as the
//! separator, spaces before an opening quote, and an error for a quote that never closes.

use super::Cells;
use crate::data::Place;
use crate::read::error::{Cause, ReadError};
use crate::read::limits;
use crate::read::lines::{Line, Lines};

/// Splits the row that starts on `line`. A quoted cell may run on over the next of `lines`.
pub(super) fn split(
    line: &mut Line,
    lines: &mut Lines,
    separator: char,
    cells: &mut Cells,
) -> Result<(), ReadError> {
    cells.start(line.number);
    // Nearly every line is like this, and is too short to have too many cells.
    if line.text.len() < limits::FEATURES
        && line.text.is_ascii()
        && !line.text.contains('"')
        && separator.is_ascii()
        && separator != ' '
    {
        cells.push_plain(&line.text, separator as u8);
        return Ok(());
    }
    let is_padding = |c: char| matches!(c, ' ' | '\t') && (c != separator || c == ' ');
    let (mut at, first_line) = (0, line.text.len());
    loop {
        let rest = line.text[at..].trim_start_matches(is_padding);
        if rest.is_empty() && separator == ' ' {
            return Ok(());
        }
        if cells.len() == limits::FEATURES {
            let cause = Cause::TooMany("columns", limits::FEATURES);
            return Err(lines.place.at(cells.line).error(cause));
        }
        at = line.text.len() - rest.len();
        let mut quoted = None;
        if rest.starts_with('"') {
            let Some((text, end)) = unquote(line, lines, at + 1, separator)? else {
                return Err(lines.place.at(cells.line).error(Cause::OpenQuote));
            };
            (quoted, at) = (Some(text), end);
        }
        let rest = &line.text[at..];
        let end = find(rest, separator);
        let bare = &rest[..end.unwrap_or(rest.len())];
        match quoted {
            // Two stray quotes would otherwise swallow the rows between them.
            Some(_) if line.text.len() > first_line && !bare.trim().is_empty() => {
                return Err(lines.place.at(cells.line).error(Cause::OpenQuote));
            }
            Some(text) => cells.push(&(text + bare)),
            None => cells.push(bare),
        }
        match end {
            Some(end) => at += end + separator.len_utf8(),
            None => return Ok(()),
        }
    }
}

/// Cells are so short that a plain loop beats `memchr`.
#[inline]
fn find(text: &str, separator: char) -> Option<usize> {
    match separator {
        ' ' => text.bytes().position(|byte| matches!(byte, b' ' | b'\t')),
        '\0'..='\x7f' => text.bytes().position(|byte| byte == separator as u8),
        _ => text.find(separator),
    }
}

/// The text from `start` to the closing quote, and the position after that quote. `line` grows by
/// the lines that it takes to get there. `None` if the file ends first, or the next row begins.
fn unquote(
    line: &mut Line,
    lines: &mut Lines,
    start: usize,
    separator: char,
) -> Result<Option<(String, usize)>, ReadError> {
    let (mut at, mut next) = (start, Line::default());
    let cells = |text: &str| text.split(separator).count();
    let has_number = |text: &str| {
        let mut cells = text.split(separator).map(str::trim);
        text.contains(separator) && cells.any(|cell| cell.replace(',', ".").parse::<f64>().is_ok())
    };
    // The cells of the line on which the quote opens, and whether it takes in numbers there.
    let mut opening = None;
    loop {
        match line.text[at..].find('"').map(|quote| at + quote) {
            Some(quote) if line.text[quote + 1..].starts_with('"') => at = quote + 2,
            Some(quote) => {
                let text = line.text[start..quote].replace("\"\"", "\"");
                return Ok(Some((text, quote + 1)));
            }
            None if line.text.len() <= limits::LINE_BYTES && lines.next(&mut next)? => {
                let (width, numbers) = *opening
                    .get_or_insert_with(|| (cells(&line.text), has_number(&line.text[start..])));
                let quoted = next.text.split('"').next().unwrap_or_default();
                if cells(&next.text) == width && (numbers || has_number(quoted)) {
                    return Ok(None);
                }
                at = line.text.len();
                line.text.extend([" ", &next.text]);
            }
            None => return Ok(None),
        }
    }
}

/// The cells of one line, unless it cannot be split.
pub(super) fn split_line(text: &str, separator: char) -> Option<Cells> {
    let mut line = Line {
        text: text.into(),
        ..Line::default()
    };
    let (mut no_more, mut cells) = (Lines::replay(&[], Place::file("")), Cells::default());
    split(&mut line, &mut no_more, separator, &mut cells).ok()?;
    Some(cells)
}

/// The names in a list such as `a, b, "c, d"`, if there are any.
pub(in crate::read) fn split_names(list: &str) -> Option<Vec<String>> {
    let cells = split_line(list, ',')?;
    let names = cells.texts().filter(|name| !name.is_empty());
    Some(names.map(String::from).collect()).filter(|names: &Vec<_>| !names.is_empty())
}
