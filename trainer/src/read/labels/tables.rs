//! Spans as rows of text: Audacity's labels, Raven's selections, DCASE's TSV and plain tables.

use super::annotation::{Annotation, span};
use super::spans::Scale;
use crate::output::escape::listed;
use crate::read::clock::{self, Clock};
use crate::read::error::{Cause, ReadError};
use crate::read::format::{Cells, Header, Naming, Source};
use crate::read::input::Input;
use crate::read::lines::{Line, Lines};
use crate::read::number::{Notation, Value};
use crate::read::options::{Decimal, HeaderLine, ReadOptions, TimeUnit};
use crate::read::word;

// The names that each column goes by, without case, punctuation or unit. The first that a table
// has is taken.
#[rustfmt::skip]
const STARTS: &[&str] = &["start", "starttime", "begintime", "onset", "begin", "from", "tstart", "timestart"];
#[rustfmt::skip]
const ENDS: &[&str] = &["end", "endtime", "offset", "stop", "stoptime", "to", "tend", "timeend"];
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "label", "eventlabel", "labels", "species", "class", "annotation", "tag", "tags", "event",
    "activity", "category", "type", "name",
];
const FILES: &[&str] = &["filename", "file", "recording", "path", "beginfile"];
/// Raven's own columns, beside which its user adds one for the label.
#[rustfmt::skip]
const RAVEN: &[&str] = &[
    "selection", "view", "channel", "begintime", "endtime", "lowfreq", "highfreq", "beginfile",
    "beginpath", "endfile", "fileoffset", "deltatime", "deltafreq",
];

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
        let mut cells = line.text.splitn(3, '\t');
        let own = match (seconds(cells.next()), seconds(cells.next())) {
            (Some(start), Some(end)) => span(start, end, cells.next().unwrap_or("")),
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

/// Where a table keeps what.
struct Columns {
    start: usize,
    end: End,
    label: Option<usize>,
    file: Option<usize>,
    /// Raven's times run on through several files, and this gives the start within the span's own.
    start_in_file: Option<usize>,
}

enum End {
    At(usize),
    After(usize),
}

impl Columns {
    fn of(header: &Header) -> Option<(&'static str, Self)> {
        let names = Vec::from_iter(header.names().map(|name| bare(name)));
        let find = |wanted: &[&str]| {
            wanted
                .iter()
                .find_map(|it| names.iter().position(|own| own == it))
        };
        if matches!(header.naming, Naming::Position { .. }) {
            // A file's name may come first.
            let start = names.len().checked_sub(3).filter(|&start| start <= 1)?;
            let columns = Self {
                start,
                end: End::At(start + 1),
                label: Some(start + 2),
                file: start.checked_sub(1),
                start_in_file: None,
            };
            return Some((PLAIN, columns));
        }
        let (start, end, file) = (find(STARTS)?, find(ENDS), find(FILES));
        let format = match (names[start].as_str(), find(&["selection"]), file) {
            ("begintime", Some(_), _) => "Raven",
            ("onset", _, Some(_)) => "DCASE",
            _ => PLAIN,
        };
        let duration = find(&["duration", "length"]);
        let is_spare = |&column: &usize| {
            ![Some(start), end, duration, file].contains(&Some(column))
                && !RAVEN.contains(&names[column].as_str())
        };
        let label = match (
            find(LABELS),
            &Vec::from_iter((0..names.len()).filter(is_spare))[..],
        ) {
            (Some(label), _) | (None, &[label]) => Some(label),
            (None, []) => None,
            (None, _) => return None,
        };
        let columns = Self {
            start,
            end: end.map(End::At).or(duration.map(End::After))?,
            label,
            file,
            start_in_file: file.and(find(&["fileoffset"])),
        };
        Some((format, columns))
    }
}

const PLAIN: &str = "a table of spans";

/// A name without its case, punctuation and unit.
fn bare(name: &str) -> String {
    let mut words = word::words(word::without_unit(name));
    words.pop_if(|last| clock::unit_of_name(last).is_some());
    words.concat()
}

/// A table with a row for each span. `clock` reads the recordings' times.
pub(super) fn table(input: &Input, clock: &Clock) -> Result<Annotation, ReadError> {
    let mut options = ReadOptions::default();
    let wanted = [STARTS, ENDS, LABELS, FILES].concat();
    let wanted = Vec::from_iter(wanted.into_iter().map(String::from));
    let mut source = Source::open(input, &options, &wanted)?;
    // Dates and labels are all words, so that the first row may have been taken for names.
    if (source.header.names()).any(|name| clock::looks_like_date(name)) {
        options.header = Some(HeaderLine::Absent);
        source = Source::open(input, &options, &[])?;
    }
    let Some((format, columns)) = Columns::of(&source.header) else {
        let names = listed(source.header.names());
        let what = format!("expected the columns `start`, `end` and `label`, found {names}");
        return Err(input.place.error(Cause::Spans(what)));
    };
    let mut rows = Vec::new();
    let mut cells = Cells::default();
    while source.next(&mut cells)? {
        rows.push(cells.clone());
    }
    let (header, mut clock) = (&source.header, clock.clone());
    // Any row's date may show the order of day and month.
    for text in rows.iter().filter_map(|row| row.get(columns.start)) {
        let _ = clock.time(text, header.notation);
    }
    let named = clock::unit_of_name(&header.fields[columns.start].name).map(TimeUnit::seconds);
    let (scale, unit) = match (clock.has_dates, clock.unit, format) {
        (Some(true), ..) => (Scale::Dates, 1.0),
        (_, Some(of_epoch), _) => (Scale::Dates, of_epoch),
        (_, _, PLAIN) => named.map_or((Scale::Clock, 1.0), |unit| (Scale::Seconds, unit)),
        _ => (Scale::Elapsed, 1.0),
    };
    let mut annotation = Annotation::new(format, scale);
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
            let time = clock.time(text(column), header.notation);
            time.map_err(|cause| header.error(row.line, column, cause))
        };
        let start = time(columns.start)?;
        let end = match columns.end {
            End::At(column) => time(column)?,
            End::After(column) => start + time(column)?,
        };
        let shift = (columns.start_in_file.map(time).transpose()?).map_or(0.0, |own| own - start);
        let own = span(
            (start + shift) * unit,
            (end + shift) * unit,
            columns.label.map_or("", text),
        );
        spans.push(own.map_err(|what| input.place.at(row.line).error(Cause::Spans(what.into())))?);
    }
    Ok(annotation)
}
