//! Streams data files as the rows that a schema describes, in constant memory.

use std::path::PathBuf;

use super::binding::{Binding, bind};
use super::clock;
use super::encoder::{Encoder, Labels};
use super::error::{Cause, Namer, ReadError};
use super::format::{Cells, Source};
use super::input::Input;
use super::options::ReadOptions;
use crate::data::{Place, Row, Schema};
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
    /// In seconds, if the clock gives dates.
    pub time: Option<f64>,
    pub time_text: Option<&'a str>,
    /// Counts the data rows of its file from 1.
    pub number: usize,
    /// Whether it starts a file, or has another group or recording than the row before.
    pub starts_recording: bool,
    pub place: Place,
}

/// The rows of some files, whose columns are matched with a schema's by name.
pub(crate) struct Rows {
    inputs: Vec<Input>,
    options: ReadOptions,
    file: usize,
    /// The number, the group and the recording of the latest row.
    latest: (usize, [String; 2]),
    source: Source,
    binding: Binding,
    cells: Cells,
    encoder: Encoder,
    notices: Vec<Notice>,
}

impl Rows {
    /// Opens files for a model: a table, in which a missing value is an error but for the inputs
    /// that have `fills`, or else a log. Of `options`, those about the file's form count, and a
    /// group, recording or time column in place of the schema's.
    pub fn open(
        paths: &[PathBuf],
        schema: &Schema,
        options: &ReadOptions,
        fills: Option<Vec<bool>>,
    ) -> Result<Self, ReadError> {
        let mut notices = Vec::new();
        let inputs = Input::find(paths, &mut notices)?;
        if fills.is_some() {
            return Self::over(inputs, schema, options, fills, notices);
        }
        let mut rows = Self::over(inputs, schema, &options.for_log(), None, notices)?;
        let Binding {
            group,
            recording,
            time,
            ..
        } = rows.binding;
        for column in [
            (&schema.group, group, "each file is taken as one recording"),
            (
                &schema.recording,
                recording,
                "a window may span two recordings",
            ),
            (&schema.time, time, "its rate and its gaps were not checked"),
        ] {
            if let (Some(name), None, outcome) = column {
                let message = format!("the log has no column {}, so {outcome}", quoted(name));
                rows.notices.push(Notice::new(NoticeKind::Assumed, message));
            }
        }
        Ok(rows)
    }

    pub(super) fn over(
        inputs: Vec<Input>,
        schema: &Schema,
        options: &ReadOptions,
        fills: Option<Vec<bool>>,
        mut notices: Vec<Notice>,
    ) -> Result<Self, ReadError> {
        let (source, binding) = bind(&inputs[0], schema, options, &mut notices)?;
        Ok(Self {
            inputs,
            options: options.clone(),
            file: 0,
            latest: Default::default(),
            source,
            binding,
            cells: Cells::default(),
            encoder: Encoder::new(schema, options, fills),
            notices,
        })
    }

    /// Whether the records have a group.
    pub fn has_groups(&self) -> bool {
        self.binding.group.is_some() || self.inputs.len() > 1
    }

    /// Whether the records have a recording.
    pub fn has_recordings(&self) -> bool {
        self.binding.recording.is_some()
    }

    /// Whether the records have a time.
    pub fn has_times(&self) -> bool {
        self.binding.time.is_some()
    }

    /// Fails unless the current file has a column for every label, and makes a bad label an error.
    pub(super) fn require_labels(&mut self) -> Result<(), ReadError> {
        self.encoder.need = Labels::Required;
        match &self.binding.lacks {
            Some(name) => Err(self.source.header.absent(name, Namer::MODEL)),
            None => Ok(()),
        }
    }

    /// The file that is being read.
    pub(super) fn place(&self) -> &Place {
        &self.source.header.place
    }

    /// What the user should know about the rows so far.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.notices.clone();
        notices.extend(self.source.notice());
        notices.extend(self.encoder.notice());
        notices
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        while !self.source.next(&mut self.cells)? {
            let Some(input) = self.inputs.get(self.file + 1) else {
                return Ok(None);
            };
            self.notices.extend(self.source.notice());
            // A later file must have the group, the recording and the clock if the first one has.
            let mut options = self.options.clone();
            let name = |column: usize| self.source.header.fields[column].name.clone();
            options.group = self.binding.group.map(name);
            options.recording = self.binding.recording.map(name);
            options.time = self.binding.time.map(name);
            let (source, mut binding) =
                bind(input, &self.encoder.schema, &options, &mut self.notices)?;
            binding.group = self.binding.group.and(binding.group);
            binding.recording = self.binding.recording.and(binding.recording);
            binding.time = self.binding.time.and(binding.time);
            (self.source, self.binding, self.file) = (source, binding, self.file + 1);
            self.latest.0 = 0;
        }
        let (header, cells) = (&self.source.header, &self.cells);
        let (row, labels) = self.encoder.encode(header, &self.binding, cells)?;
        let cell = |column| (column, cells.get(column).unwrap_or("0"));
        let name = |column: Option<usize>, role| match column.map(cell) {
            Some((column, "" | "?")) => Err(header.error(cells.line, column, Cause::Blank(role))),
            found => Ok(found.map(|(_, text)| text)),
        };
        let file = (self.inputs.len() > 1).then_some(&*header.place.file);
        let group = name(self.binding.group, "group")?.or(file);
        let recording = name(self.binding.recording, "recording")?;
        let clock = self.binding.time.map(cell);
        let time = clock.map(|(column, text)| {
            let time = clock::time(text, header.notation);
            time.map_err(|cause| header.error(cells.line, column, cause))
        });
        let (number, latest) = &mut self.latest;
        let keys = [group, recording].map(|cell| cell.map_or("", group_key));
        let starts_recording = *number == 0 || *latest != keys;
        if starts_recording {
            *latest = keys.map(String::from);
        }
        *number += 1;
        Ok(Some(Record {
            row,
            labels,
            group,
            recording,
            time: time.transpose()?,
            time_text: clock.map(|(_, text)| text),
            number: *number,
            starts_recording,
            place: header.place.at(cells.line),
        }))
    }
}

/// What tells one group from another. Another program may have saved the run `3` as `3.0`.
pub(super) fn group_key(cell: &str) -> &str {
    let whole = cell.strip_suffix(".0");
    whole.filter(|n| n.parse::<i64>().is_ok()).unwrap_or(cell)
}
