//! Spans as rows of text: Audacity's labels, Raven's selections, DCASE's TSV and plain tables.

use super::annotation::{Annotation, span};
use super::columns::{self, Columns, End, PLAIN};
use super::spans::Scale;
use crate::output::escape::listed;
use crate::read::clock::{self, Clock};
use crate::read::error::{Cause, ReadError};
use crate::read::format::{Cells, Source};
use crate::read::input::Input;
use crate::read::lines::{Line, Lines};
use crate::read::number::{Notation, Value};
use crate::read::options::{Decimal, HeaderLine, ReadOptions};

/// Audacity's lines: `start`, `end` and any text between tabs. `None` if the file is not so.
pub(super) fn audacity(input: &Input) -> Result<Option<Annotation>, ReadError> {
    let mut lines = Lines::new(input.open()?, input.place.clone())?;
    let (mut annotation, mut line) = (Annotation::new("Audacity", Scale::Elapsed), Line::default());
    let spans = annotation.spans_of(None);
    let seconds = |text: Option<&str>| {
        let number = |it| match Notation::Plain(it).value(text?.trim()) {
            Value::Number(seconds) => Some(seconds),
            _ => None,
        };
        number(Decimal::Point).or_else(|| number(Decimal::Comma))
    };
    while lines.next(&mut line)? {
        let mut cells = line.text.trim_end().split('\t');
        let own = match (seconds(cells.next()), seconds(cells.next())) {
            (Some(start), Some(end)) if cells.clone().count() <= 1 => {
                span(start, end, cells.next().unwrap_or(""))
            }
            _ if spans.is_empty() => return Ok(None),
            // The frequencies of the span above.
            _ if line.text.starts_with('\\') => continue,
            _ => Err("expected a start, an end and a label, between tabs"),
        };
        let at_line = |what: &str| input.place.at(line.number).error(Cause::Spans(what.into()));
        spans.push(own.map_err(at_line)?);
    }
    Ok(Some(annotation))
}

/// A table with a row for each span. `clock` reads the recordings' times.
pub(super) fn table(
    input: &Input,
    clock: &Clock,
    skip_bad_lines: bool,
) -> Result<Annotation, ReadError> {
    let mut options = ReadOptions {
        skip_bad_lines,
        ..ReadOptions::default()
    };
    let mut source = Source::open(input, &options, &columns::usual_names())?;
    // Dates and labels are all words, so that the first row may have been taken for names.
    if (source.header.names()).any(|name| clock::looks_like_date(name)) {
        options.header = Some(HeaderLine::Absent);
        source = Source::open(input, &options, &[])?;
    }
    let (mut rows, mut cells) = (Vec::new(), Cells::default());
    while source.next(&mut cells)? {
        rows.push(cells.clone());
    }
    let (header, mut clock) = (&source.header, clock.clone());
    let Some(columns) = Columns::of(header, &rows) else {
        let names = listed(header.names());
        let what = format!("expected the columns `start`, `end` and `label`, found {names}");
        return Err(input.place.error(Cause::Spans(what)));
    };
    // Any row's date may show the order of day and month.
    let starts = rows.iter().filter_map(|row| row.get(columns.start));
    let latest = starts
        .filter_map(|text| clock.time(text, header.notation).ok())
        .fold(0.0, f64::max);
    let named = |column: usize| clock::unit_of_name(&header.fields[column].name);
    let (scale, unit) = match (clock.has_dates, clock.unit, named(columns.start)) {
        (Some(true), ..) if latest < Scale::DAY => (Scale::TimeOfDay, 1.0),
        (_, Some(of_dates), _) => (Scale::Dates, of_dates),
        _ if clock::is_recent(latest) => (Scale::Dates, 1.0),
        (.., unit) if columns.format != PLAIN => (Scale::Elapsed, unit.unwrap_or(1.0)),
        (.., Some(unit)) => (Scale::Seconds, unit),
        _ => match columns.end {
            End::After(column) if named(column).is_some() => (Scale::Seconds, 1.0),
            _ => (Scale::Clock, 1.0),
        },
    };
    let mut annotation = Annotation::new(columns.format, scale);
    annotation.notices = source.row_notices();
    if columns.file.is_none() {
        annotation.spans_of(None);
    }
    for row in &rows {
        let text = |column: usize| row.get(column).unwrap_or("");
        let spans = annotation.spans_of(columns.file.map(text));
        // DCASE lists a recording without events so.
        if columns.file.is_some() && text(columns.start).is_empty() {
            continue;
        }
        let mut time = |column: usize| {
            let is_number = matches!(header.notation.value(text(column)), Value::Number(_));
            let own = named(column).filter(|_| is_number && column != columns.start);
            let time = clock
                .time(text(column), header.notation)
                .map(|it| it * own.unwrap_or(unit));
            time.map_err(|cause| header.error(row.line, column, cause))
        };
        let start = time(columns.start)?;
        let end = match columns.end {
            End::At(column) => time(column)?,
            End::After(column) => start + time(column)?,
        };
        let shift = (columns.start_in_file.map(time).transpose()?).map_or(0.0, |own| own - start);
        let own = span(start + shift, end + shift, columns.label.map_or("", text));
        spans.push(own.map_err(|what| input.place.at(row.line).error(Cause::Spans(what.into())))?);
    }
    Ok(annotation)
}
