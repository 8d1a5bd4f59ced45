//! What the survey keeps of a log, so that its files are read only once.
//!
//! The numbers go straight into a matrix. The cells that hold labels and groups have no meaning
//! until there is a schema, but they seldom change, so they are kept once for each run of rows.

use std::sync::Arc;

use ndarray::Array2;

use super::column::{ColumnSummary, Role};
use super::format::{Cells, Naming};
use super::limits;
use super::reader::Reader;
use crate::data::{Encoding, Times};

/// If the labels change more often than once in so many rows, a second reading is cheaper.
const LEAST_RUN: usize = 64;
const FREE_MARKS: usize = 1 << 14;

pub(super) struct Tape {
    /// The first file's columns that may be channels, in order.
    columns: Vec<usize>,
    /// Rows × those.
    values: Vec<f32>,
    rows: usize,
    /// Each in its own file's unit.
    times: Option<Times>,
    tracks: Vec<Track>,
    /// Those of the file that is being read, and how many the earlier ones have.
    marks: (Vec<Mark>, usize),
    /// Its columns that a mark keeps.
    kept: Vec<usize>,
}

/// A file that has been read.
pub(super) struct Track {
    pub reader: Reader,
    pub marks: Vec<Mark>,
}

/// Rows on consecutive lines that have the same labels, group and recording.
pub(super) struct Mark {
    /// The cells that say so, with the line of the first row.
    pub cells: Cells,
    pub tags: Vec<Arc<str>>,
    /// Counts the first row in its file, from 1.
    pub number: usize,
    pub rows: usize,
}

/// A tape of the channels that the schema has.
pub(super) struct Replay {
    pub samples: Array2<f32>,
    pub times: Option<Times>,
    pub tracks: Vec<Track>,
}

impl Tape {
    pub fn new(columns: Vec<usize>, first: &Reader) -> Self {
        Self {
            columns,
            values: Vec::new(),
            rows: 0,
            times: first.time_column.is_some().then(Times::default),
            tracks: Vec::new(),
            marks: (Vec::new(), 0),
            kept: Vec::new(),
        }
    }

    /// Where a column of the first file is in a row.
    pub fn place_of(&self, column: usize) -> Option<usize> {
        self.columns.binary_search(&column).ok()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn start_file(&mut self, kept: Vec<usize>) {
        self.kept = kept;
    }

    /// Notes the labels of the reader's row, and says whether the tape is still of use.
    pub fn mark(&mut self, reader: &Reader) -> bool {
        let (cells, (marks, earlier)) = (&reader.cells, &mut self.marks);
        let has_lines = reader.header.naming != Naming::Channels;
        let is_sparse = has_lines && cells.is_sparse(reader.header.fields.len());
        let goes_on = marks.last().is_some_and(|mark| {
            (!has_lines || cells.line == mark.cells.line + mark.rows as u64)
                && mark.tags == reader.tags()
                && (mark.cells.iter()).all(|(column, text)| cells.get(column) == Some(text))
        });
        if !goes_on {
            let mut own = Cells::default();
            own.start(cells.line);
            for &column in &self.kept {
                own.put(column, cells.get(column).unwrap_or("0"));
            }
            marks.push(Mark {
                cells: own,
                tags: reader.tags().into(),
                number: reader.rows,
                rows: 0,
            });
        }
        !is_sparse
            && self.times.is_some() == reader.time.is_some()
            && *earlier + marks.len() <= FREE_MARKS + self.tracks.len() + self.rows / LEAST_RUN
    }

    /// Adds rows to the latest mark, and gives the room for their values, unless there is none.
    pub fn extend(&mut self, rows: usize, times: &[f64]) -> Option<&mut [f32]> {
        let (start, more) = (self.values.len(), rows * self.width());
        if size_of::<f32>() as u64 * (start + more) as u64 > limits::TABLE_BYTES {
            return None;
        }
        self.values.try_reserve(more).ok()?;
        self.values.resize(start + more, f32::NAN);
        self.marks.0.last_mut()?.rows += rows;
        self.rows += rows;
        if let Some(own) = &mut self.times {
            times.iter().for_each(|&time| own.push(time));
        }
        Some(&mut self.values[start..])
    }

    pub fn end_file(&mut self, mut reader: Reader) {
        reader.close();
        let marks = std::mem::take(&mut self.marks.0);
        self.marks.1 += marks.len();
        self.tracks.push(Track { reader, marks });
    }

    /// Drops the columns that the survey has left out. `None` if a channel is no column of numbers.
    pub fn into_replay(mut self, columns: &[ColumnSummary]) -> Option<Replay> {
        let mut channels = Vec::new();
        for (place, &column) in self.columns.iter().enumerate() {
            match columns[column].role {
                Role::Feature(Encoding::Number) => channels.push(place),
                Role::Feature(_) => return None,
                _ => {}
            }
        }
        let (before, after) = (self.width(), channels.len());
        for row in (0..self.rows).take_while(|_| after < before) {
            for (to, from) in channels.iter().enumerate() {
                self.values[row * after + to] = self.values[row * before + from];
            }
        }
        self.values.truncate(self.rows * after);
        self.values.shrink_to_fit();
        Some(Replay {
            samples: Array2::from_shape_vec((self.rows, after), self.values).ok()?,
            times: self.times,
            tracks: self.tracks,
        })
    }
}

/// A number as a log holds it. Adding zero turns −0 into 0, as the encoder does.
#[inline]
pub(super) fn sample(number: f64) -> f32 {
    match number as f32 {
        sample if sample.is_finite() => sample + 0.0,
        _ => f32::NAN,
    }
}
