//! One data file as rows, with the times and labels that come from outside its cells.

use std::sync::Arc;

use super::error::{Cause, Namer, ReadError};
use super::format::{Cells, Expect, Field, Header, Run, Source, Type};
use super::labels::{Reference, Scale, Spans};
use super::options::{LabelColumns, ReadOptions, TimeUnit};
use super::rule::LabelRule;
use super::source::DataFile;
use super::time_column::TimeColumn;
use super::unheeded;
use crate::output::escape::counted;
use crate::{Notice, NoticeKind, Setting};

/// The column of an Edge Impulse CSV file that counts milliseconds.
const EXPORTED_CLOCK: &str = "timestamp";

pub(super) struct Reader {
    /// The file's own columns, then those of its path, then one for each rule.
    pub header: Header,
    pub time_column: Option<TimeColumn>,
    /// The latest row.
    pub cells: Cells,
    pub time: Option<f64>,
    /// The labels of the spans that it lies in.
    pub spanned: Vec<Arc<str>>,
    /// How many rows have been read.
    pub rows: usize,
    source: Source,
    /// The cell of each column of the path, and its cell outside the spans.
    path_cells: Vec<(String, Option<&'static str>)>,
    rules: Vec<(LabelRule, Measurement)>,
    spans: Option<Arc<Spans>>,
    /// The rate that the user or a model states.
    rate: Option<f32>,
    first_time: f64,
    /// Where the first and the latest row lie on the scale of the spans.
    extent: Option<(f64, f64)>,
}

enum Measurement {
    Column(usize),
    Joined(Arc<Reference>),
}

impl Reader {
    /// `wanted` are the names of columns that the file should have.
    pub fn open(
        file: &DataFile,
        options: &ReadOptions,
        wanted: &[String],
    ) -> Result<Self, ReadError> {
        let mut source = Source::open(&file.input, options, wanted)?;
        let mut header = source.header.clone();
        let is_exported = file.is_exported
            && header.fields[..]
                .first()
                .is_some_and(|it| it.name == EXPORTED_CLOCK);
        if is_exported {
            header.fields[0].kind = Type::Clock;
        }
        let mut time_column = TimeColumn::find(&header, options)?;
        let unheeded = unheeded::notices(file, &source, time_column.as_ref(), options);
        source.notices.extend(unheeded);
        if let Some(time) = time_column
            .as_mut()
            .filter(|it| is_exported && it.column == 0)
        {
            time.clock
                .unit
                .get_or_insert(TimeUnit::Milliseconds.seconds());
        }
        let mut rules = Vec::new();
        for (rule, joined) in options.label_when.iter().zip(&file.references) {
            let measurement = match joined {
                Some(_) if time_column.is_none() => return Err(header.place.error(Cause::NoClock)),
                Some(reference) => Measurement::Joined(Arc::clone(reference)),
                None => Measurement::Column(reference_column(&mut header, &rule.reference)?),
            };
            rules.push((rule.clone(), measurement));
        }
        let names = options
            .path
            .as_ref()
            .map_or(&[][..], |pattern| pattern.names());
        let outside_spans = |name: &String| match &options.labels {
            Some(LabelColumns::Named(labels)) if labels.contains(name) => Some("0"),
            _ => (options.tags.as_ref() == Some(name)).then_some(""),
        };
        let path_cells = file
            .path_values
            .iter()
            .cloned()
            .zip(names.iter().map(outside_spans));
        header
            .fields
            .extend(names.iter().map(|name| Field::new(name, Type::Path)));
        header.fields.extend(
            rules
                .iter()
                .map(|(rule, _)| Field::new(&rule.label, Type::Rule)),
        );
        Ok(Self {
            header,
            time_column,
            cells: Cells::default(),
            time: None,
            spanned: Vec::new(),
            rows: 0,
            source,
            path_cells: path_cells.collect(),
            rules,
            spans: file.spans.clone(),
            rate: options.rate,
            first_time: 0.0,
            extent: None,
        })
    }

    /// Whether spans give the labels their names.
    pub fn has_tags(&self) -> bool {
        self.spans.is_some() && self.path_cells.iter().all(|(_, outside)| outside.is_none())
    }

    /// The labels that spans give the row, unless they only say when those of the path hold.
    pub fn tags(&self) -> &[Arc<str>] {
        if self.has_tags() { &self.spanned } else { &[] }
    }

    /// Adds what was decided about the file's form, unless that has been said.
    pub fn tell_form(&mut self, notices: &mut Vec<Notice>) {
        self.source
            .notices
            .retain(|notice| !notices.contains(notice));
        notices.append(&mut self.source.notices);
    }

    /// Says which columns are of use as numbers alone, unless they are the clock or a reference.
    pub fn want_numbers(&mut self, is_wanted: impl Fn(usize) -> bool) {
        let clock = self.time_column.as_ref().map(|time| time.column);
        let is_plain = |k: usize| self.header.fields[k].kind == Type::Open && Some(k) != clock;
        self.source.want_numbers(|k| is_plain(k) && is_wanted(k));
    }

    /// Goes on to the next row, unless the file has ended.
    pub fn next(&mut self) -> Result<bool, ReadError> {
        if !self.source.next(&mut self.cells)? {
            return Ok(false);
        }
        if let Some(column) = &mut self.time_column {
            let time = column.time(&self.header, &self.cells, self.rows)?;
            if self.time.replace(time).is_none() {
                self.first_time = time;
            }
        }
        let is_in_span = self.find_tags()?;
        let mut column = self.source.header.fields.len();
        for (value, outside) in &self.path_cells {
            self.cells
                .put(column, outside.filter(|_| !is_in_span).unwrap_or(value));
            column += 1;
        }
        for (rule, measurement) in &self.rules {
            let value = match measurement {
                Measurement::Column(own) => self.header.number(&self.cells, *own)?,
                Measurement::Joined(reference) => {
                    reference.value(self.time.unwrap_or(f64::NAN) * self.unit().unwrap_or(1.0))
                }
            };
            let cell = rule
                .applies(value)
                .map_or("?", |on| if on { "1" } else { "0" });
            self.cells.put(column, cell);
            column += 1;
        }
        self.rows += 1;
        Ok(true)
    }

    /// Sets the row's tags, and says whether it is in a span. Without spans every row is.
    fn find_tags(&mut self) -> Result<bool, ReadError> {
        let Some(spans) = &self.spans else {
            return Ok(true);
        };
        let now = self.position(spans.scale, self.rows, self.time);
        let now = now.ok_or_else(|| self.header.place.error(Cause::NoClock))?;
        let (first, before) = self.extent.unwrap_or((now, now.next_down()));
        self.extent = Some((first, now));
        if !spans.labels(before, now).eq(&self.spanned) {
            self.spanned = spans.labels(before, now).cloned().collect();
        }
        Ok(!self.spanned.is_empty())
    }

    /// Passes over rows that lie in the latest row's spans and hold what the `columns` expect, and
    /// says how many. The cells stay those of that row.
    pub fn skip_run(&mut self, columns: impl FnOnce() -> Vec<Expect>) -> usize {
        // A rule can give any row another label.
        if !self.rules.is_empty() {
            return 0;
        }
        let mut rows = self.source.find_run(&self.cells, || {
            let mut columns = columns();
            if let Some(time) = &self.time_column {
                columns[time.column] = Expect::Times(time.clock.clone());
            }
            columns
        });
        if let (Some(spans), Some((first, mut before)), 1..) = (&self.spans, self.extent, rows) {
            let times = self.source.run(rows).times;
            let is_alike = |&row: &usize| {
                let now = self.position(spans.scale, self.rows + row, times.get(row).copied());
                let now = now.filter(|&now| spans.labels(before, now).eq(&self.spanned));
                before = now.unwrap_or(before);
                now.is_some()
            };
            rows = (0..rows).take_while(is_alike).count();
            self.extent = Some((first, before));
        }
        if rows > 0 {
            self.source.skip_run(rows);
            self.rows += rows;
        }
        rows
    }

    /// Those rows.
    pub fn skipped(&self, rows: usize) -> Run<'_> {
        self.source.run(rows)
    }

    /// Keeps only what there is to say about the file, once its rows have ended.
    pub fn close(&mut self) {
        self.source.close();
        self.cells = Cells::default();
    }

    /// Where a row lies on a scale, unless that takes a clock which the file lacks.
    fn position(&self, scale: Scale, row: usize, time: Option<f64>) -> Option<f64> {
        let row = row as f64;
        let by_rate = self.rate.map(|rate| row / f64::from(rate));
        let has_dates =
            (self.time_column.as_ref()).is_some_and(|it| it.clock.has_dates == Some(true));
        let elapsed = || {
            let ticks = time.map(|time| time - self.first_time);
            let seconds = ticks.zip(self.unit()).map(|(ticks, unit)| ticks * unit);
            seconds.or(by_rate).or(ticks)
        };
        let seconds = || Some(time? * self.unit().unwrap_or(1.0));
        match scale {
            Scale::Rows => Some(row),
            Scale::Elapsed => elapsed(),
            Scale::Dates => seconds(),
            Scale::TimeOfDay => seconds().map(|it| it.rem_euclid(Scale::DAY)).or(by_rate),
            Scale::Clock | Scale::Seconds if has_dates => elapsed(),
            Scale::Seconds => seconds().or(by_rate),
            Scale::Clock => time.or(by_rate).or(Some(row)),
            Scale::ClockOrRows if has_dates => Some(row),
            Scale::ClockOrRows => time.or(Some(row)),
        }
    }

    /// The seconds in a unit of the clock, if that is known.
    pub fn unit(&self) -> Option<f64> {
        self.time_column.as_ref()?.clock.unit
    }

    /// What the user should know about the rows, once they have been read.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.source.row_notices();
        if self.rows == 0 {
            let message = format!("{}: there are no rows of data", self.header.place);
            notices.push(Notice::new(NoticeKind::LeftOut, message));
        }
        // Spans with dates may be those of other recordings.
        let spans = self.spans.as_ref().filter(|it| it.scale != Scale::Dates);
        let outside = spans
            .zip(self.extent)
            .map(|(it, (first, last))| it.outside(first, last));
        if let Some(count @ 1..) = outside {
            let (place, spans) = (&self.header.place, counted(count, "span"));
            let message = format!(
                "{place}: left out {spans} outside the recording; check that they count in its unit"
            );
            notices.push(Notice::new(NoticeKind::LeftOut, message).see(&[Setting::Intervals]));
        }
        notices
    }
}

/// The column that a rule measures, which is marked as no feature.
fn reference_column(header: &mut Header, name: &str) -> Result<usize, ReadError> {
    let column = match header.finder().optional(name)? {
        Some(column) => column,
        None if name.contains(':') => {
            return Err(header.place.error(Cause::NoReference(name.into())));
        }
        None => return Err(header.absent(name, Namer::Setting(Setting::LabelWhen))),
    };
    header.fields[column].kind = Type::Reference;
    Ok(column)
}
