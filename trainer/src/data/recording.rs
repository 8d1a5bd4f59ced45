//! Data as it was read: the rows of a table, and the recordings of a log.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};

use super::pace::Timebase;
use super::{Features, Origin, Origins, Place, Row};

/// Every row of some files, in their order.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// NaN marks a missing value. Sparse if under a quarter of the values are set, whatever the
    /// file's form.
    pub features: Features,
    /// Rows × labels, all false in a row that is not `labelled`.
    pub labels: Array2<bool>,
    /// False where one of a row's labels is unknown.
    pub labelled: Vec<bool>,
    /// The number of each row's group: by the group column, or else by file if there are several,
    /// or else by the recording column.
    pub groups: Option<Vec<u32>>,
    /// In seconds, if the clock gives dates.
    pub times: Option<Vec<f64>>,
    pub timebase: Timebase,
    /// Each row that starts a file, or has another group or recording than the row before.
    pub starts: Vec<usize>,
    /// The place of each row that is not on the line after the row before. Most files need one.
    pub places: Vec<(usize, Place)>,
    pub origins: Origins,
}

impl Table {
    /// The file and line of a row.
    pub fn place(&self, row: usize) -> Place {
        let (first, place) = &self.places[self.places.partition_point(|&(at, _)| at <= row) - 1];
        let line = place.line.map(|line| line + (row - first) as u64);
        Place {
            line,
            ..place.clone()
        }
    }

    /// The rows of each recording.
    pub fn recordings(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.starts.iter().copied().skip(1);
        let ends = ends.chain([self.labelled.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| start..end)
    }

    /// Takes the rows for samples. The recordings share them, so nothing is copied.
    pub fn into_recordings(self) -> Vec<Recording> {
        let table = Arc::new(self);
        let recording = |rows: Range<usize>| Recording {
            group: table.groups.as_ref().map_or(0, |groups| groups[rows.start]),
            table: Arc::clone(&table),
            length: rows.len(),
            rows,
        };
        table.recordings().map(recording).collect()
    }
}

/// Samples with their clock and labels, of one group. It is read once and can be cut many ways.
/// Its rows count from 0.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    /// The same for all recordings of a log that has no groups.
    pub group: u32,
    table: Arc<Table>,
    rows: Range<usize>,
    /// With any padding.
    length: usize,
}

impl Recording {
    /// The same, with its last row repeated until it has at least `length`.
    pub fn padded(&self, length: usize) -> Self {
        Self {
            length: length.max(self.rows.len()),
            ..self.clone()
        }
    }

    /// With any padding.
    pub fn rows(&self) -> usize {
        self.length
    }

    /// Without it.
    pub fn recorded_rows(&self) -> usize {
        self.rows.len()
    }

    fn in_table(&self, row: usize) -> usize {
        (self.rows.start + row).min(self.rows.end - 1)
    }

    pub fn sample(&self, row: usize) -> Row<'_> {
        self.table.features.row(self.in_table(row))
    }

    pub fn value(&self, row: usize, channel: usize) -> f32 {
        self.table.features.get(self.in_table(row), channel)
    }

    /// Those of the recorded rows.
    pub fn times(&self) -> Option<&[f64]> {
        Some(&self.table.times.as_ref()?[self.rows.clone()])
    }

    pub fn timebase(&self) -> Timebase {
        self.table.timebase
    }

    /// Rows × labels, unless some are unknown. Padding adds no rows to them.
    pub fn labels(&self, rows: Range<usize>) -> Option<ArrayView2<'_, bool>> {
        let rows = self.in_table(rows.start)..self.in_table(rows.end - 1) + 1;
        let are_known = !self.table.labelled[rows.clone()].contains(&false);
        are_known.then(|| self.table.labels.slice(s![rows, ..]))
    }

    /// Whether a row has a label, if that is known.
    pub fn has(&self, row: usize, label: usize) -> Option<bool> {
        let row = self.in_table(row);
        self.table.labelled[row].then(|| self.table.labels[[row, label]])
    }

    pub fn origin(&self, row: usize) -> Origin {
        self.table.origins.of(self.in_table(row))
    }

    pub fn place(&self, row: usize) -> Place {
        self.table.place(self.in_table(row))
    }
}
