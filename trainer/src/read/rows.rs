//! Streams data files as the rows that a schema describes, in constant memory.

use std::path::PathBuf;
use std::vec::IntoIter;

use super::binding::{Binding, bind};
use super::encoder::{Encoder, Labels};
use super::error::{Cause, Namer, ReadError};
use super::options::{Purpose, ReadOptions};
use super::reader::Reader;
use super::source::{DataFile, DataFiles};
use super::tape::{Mark, Track};
use crate::data::pace::Timebase;
use crate::data::{Place, Row, Schema, TagSource};
use crate::output::escape::quoted;
use crate::{Notice, NoticeKind};

/// One row of a file. Missing values are NaN.
pub(crate) struct Record<'a> {
    pub row: Row<'a>,
    /// `None` if the file has no labels, or if one of this row's is unknown.
    pub labels: Option<&'a [bool]>,
    /// The cell of the group column, or else the file's name if there are several files.
    pub group: Option<&'a str>,
    /// The cell of the recording column.
    pub recording: Option<&'a str>,
    /// In the unit of a model's clock, or else in that of the first file's.
    pub time: Option<f64>,
    /// The cell of the time column. A format of samples has none.
    pub time_text: Option<&'a str>,
    /// Counts the data rows of its file from 1.
    pub number: usize,
    /// How many rows it stands for. Those of a tape may be several, and come without inputs.
    pub rows: usize,
    /// What turns a time of its file into one such as `time`.
    pub time_scale: f64,
    /// Whether it starts a file, or has another group or recording than the row before.
    pub starts_recording: bool,
    pub place: Place,
}

/// The rows of some files, whose columns are matched with a schema's by name.
pub(crate) struct Rows {
    files: Vec<DataFile>,
    options: ReadOptions,
    file: usize,
    /// The group and the recording of the latest row.
    latest: [String; 2],
    reader: Reader,
    binding: Binding,
    encoder: Encoder,
    /// What the first file has shown of its clock.
    timebase: Option<Timebase>,
    notices: Vec<Notice>,
    /// What is left of a tape: the later files, and the rest of this one.
    tracks: IntoIter<Track>,
    marks: IntoIter<Mark>,
}

impl Rows {
    /// Opens files for a model: a table, in which a missing value is an error but for the inputs
    /// that have `fills`, or else a log. Of `options`, those about the file's form and the source
    /// of its labels count, and a group, recording or time column in place of the schema's.
    pub fn open(
        paths: &[PathBuf],
        schema: &Schema,
        purpose: Purpose,
        options: &ReadOptions,
        fills: Option<Vec<bool>>,
    ) -> Result<Self, ReadError> {
        let mut options = options.for_schema(schema, purpose);
        options.is_log = fills.is_none();
        let mut rows = Self::over(DataFiles::find(paths, &options)?, Vec::new(), schema, fills)?;
        let is_ungated = schema.provenance.tag_source == TagSource::Spans
            && options.intervals.is_none()
            && (rows.binding.lacks.is_some() || options.path.is_some());
        if purpose == Purpose::Scoring && is_ungated {
            return Err(rows.place().error(Cause::NoSpans));
        }
        let pattern = schema.provenance.path.as_deref().unwrap_or("");
        for column in [
            (
                &schema.group,
                rows.binding.group.is_some(),
                "each file is taken as one recording",
            ),
            (
                &schema.recording,
                rows.has_recordings(),
                "a window may span two recordings",
            ),
            (
                &schema.time,
                rows.has_times(),
                "its rate and its gaps were not checked",
            ),
        ] {
            if let (Some(name), false, outcome) = column
                && options.is_log
                && !pattern.contains(&format!("{{{name}}}"))
            {
                let message = format!("the log has no column {}, so {outcome}", quoted(name));
                rows.notices.push(Notice::new(NoticeKind::Assumed, message));
            }
        }
        Ok(rows)
    }

    /// With the `tracks` of a tape, the files are not opened.
    pub(super) fn over(
        data: DataFiles,
        tracks: Vec<Track>,
        schema: &Schema,
        fills: Option<Vec<bool>>,
    ) -> Result<Self, ReadError> {
        let DataFiles {
            files,
            options,
            mut notices,
            ..
        } = data;
        let mut tracks = tracks.into_iter();
        let (taped, marks) = next_track(&mut tracks);
        let (reader, binding) = bind(&files[0], taped, schema, &options, &mut notices)?;
        Ok(Self {
            files,
            file: 0,
            latest: Default::default(),
            reader,
            binding,
            encoder: Encoder::new(schema, &options, fills),
            options,
            timebase: None,
            notices,
            tracks,
            marks,
        })
    }

    /// Whether the records have a group.
    pub fn has_groups(&self) -> bool {
        self.binding.group.is_some() || self.files.len() > 1
    }

    /// Whether the records have a recording.
    pub fn has_recordings(&self) -> bool {
        self.binding.recording.is_some()
    }

    /// Whether the records have a time.
    pub fn has_times(&self) -> bool {
        self.reader.time_column.is_some()
    }

    /// The name of the clock, if the records have a time.
    pub fn time_column(&self) -> Option<&str> {
        let column = self.reader.time_column.as_ref()?.column;
        Some(&self.reader.header.fields[column].name)
    }

    pub(super) fn timebase(&self) -> Timebase {
        self.timebase.unwrap_or_default()
    }

    /// Whether some file is a port, a pipe or a FIFO.
    pub fn is_live(&self) -> bool {
        self.files.iter().any(|file| file.input.is_live())
    }

    /// Fails unless the current file has a column for every label, and makes a bad label an error.
    pub(super) fn require_labels(&mut self) -> Result<(), ReadError> {
        self.encoder.need = Labels::Required;
        match &self.binding.lacks {
            Some(name) => Err(self.reader.header.absent(name, Namer::MODEL)),
            None => Ok(()),
        }
    }

    /// The file that is being read.
    pub(super) fn place(&self) -> &Place {
        &self.reader.header.place
    }

    /// Those notices so far that no row can change. They are not given again.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    /// What the user should know about the rows so far.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = [self.notices.clone(), self.reader.notices()].concat();
        notices.extend(self.encoder.notice());
        notices
    }

    /// Goes on to the next file, if there is one. It must have the group, the recording and the
    /// clock if the first one has, and is read without them if not.
    fn open_next(&mut self) -> Result<bool, ReadError> {
        let Some(file) = self.files.get(self.file + 1) else {
            return Ok(false);
        };
        self.notices.extend(self.reader.notices());
        let (mut options, had_times) = (self.options.clone(), self.has_times());
        let name = |column: usize| self.reader.header.fields[column].name.clone();
        options.group = self.binding.group.map(name);
        options.recording = self.binding.recording.map(name);
        let (taped, marks) = next_track(&mut self.tracks);
        self.marks = marks;
        let (mut reader, mut binding) = bind(
            file,
            taped,
            &self.encoder.schema,
            &options,
            &mut self.notices,
        )?;
        binding.group = self.binding.group.and(binding.group);
        binding.recording = self.binding.recording.and(binding.recording);
        if let (Some(name), None) = (self.time_column(), &reader.time_column) {
            return Err(reader.header.absent(name, Namer::File("the first file")));
        }
        reader.time_column.take_if(|_| !had_times);
        (self.reader, self.binding, self.file) = (reader, binding, self.file + 1);
        Ok(true)
    }

    /// What turns a time of this file into the unit that all files share, if that is known.
    fn time_scale(&mut self) -> Option<f64> {
        let column = self.reader.time_column.as_ref()?;
        let first = *self.timebase.get_or_insert_with(|| column.timebase());
        // A model that has this very clock counts as it does, whatever it took the unit for.
        let is_same = self.options.known.time.as_deref() == self.time_column();
        let common = match self.options.purpose {
            Purpose::Training => first.unit,
            _ if is_same && self.options.time_unit.is_none() => None,
            _ => self.options.model_unit,
        };
        Some(column.clock.unit? / common?)
    }

    /// Goes on to the file's next row, or its next mark, and says how many rows that is.
    fn advance(&mut self) -> Result<usize, ReadError> {
        let Some(mark) = self.marks.next() else {
            return Ok(self.reader.next()?.into());
        };
        let reader = &mut self.reader;
        (reader.cells, reader.spanned, reader.rows) = (mark.cells, mark.tags, mark.number);
        Ok(mark.rows)
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        let rows = loop {
            match self.advance()? {
                0 if self.open_next()? => {}
                0 => return Ok(None),
                rows => break rows,
            }
        };
        let time_scale = self.time_scale().unwrap_or(1.0);
        let time = self.reader.time.map(|time| time * time_scale);
        let (header, cells, number) = (&self.reader.header, &self.reader.cells, self.reader.rows);
        let (row, labels) = self.encoder.encode(&self.reader, &self.binding)?;
        let cell = |column| (column, cells.get(column).unwrap_or("0"));
        let name = |column: Option<usize>, role| match column.map(cell) {
            Some((column, "" | "?")) => Err(header.error(cells.line, column, Cause::Blank(role))),
            found => Ok(found.map(|(_, text)| text)),
        };
        let file = (self.files.len() > 1).then_some(&*header.place.file);
        let group = name(self.binding.group, "group")?.or(file);
        let recording = name(self.binding.recording, "recording")?;
        let clock = self
            .reader
            .time_column
            .as_ref()
            .filter(|_| cells.samples.is_empty());
        let keys = [group, recording].map(|cell| cell.map_or("", group_key));
        let starts_recording = number == 1 || self.latest != keys;
        if starts_recording {
            self.latest = keys.map(String::from);
        }
        Ok(Some(Record {
            row,
            labels,
            group,
            recording,
            time,
            time_text: clock.map(|clock| cell(clock.column).1),
            number,
            rows,
            time_scale,
            starts_recording,
            place: header.place_of(cells.line),
        }))
    }
}

fn next_track(tracks: &mut IntoIter<Track>) -> (Option<Reader>, IntoIter<Mark>) {
    let (reader, marks) = tracks.next().map(|it| (it.reader, it.marks)).unzip();
    (reader, marks.unwrap_or_default().into_iter())
}

/// What tells one group from another. Another program may have saved the run `3` as `3.0`.
pub(super) fn group_key(cell: &str) -> &str {
    let whole = cell.strip_suffix(".0");
    whole.filter(|n| n.parse::<i64>().is_ok()).unwrap_or(cell)
}
