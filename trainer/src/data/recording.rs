//! Data as it was read: the rows of a table, and the recordings of a log.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::pace::Timebase;
use super::{Features, LabelRun, Origin, Origins, Place, Row, RowLabels, Times, TimesOf};

/// Every row of some files, in their order.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// NaN marks a missing value. Sparse if under a quarter of the values are set, whatever the
    /// file's form.
    pub features: Features,
    pub labels: RowLabels,
    /// The number of each recording's group: by the group column, or else by file if there are several,
    /// or else by the recording column.
    pub groups: Option<Vec<u32>>,
    /// In seconds, if the clock gives dates.
    pub times: Option<Times>,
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
        let ends = ends.chain([self.labels.rows()]);
        self.starts.iter().zip(ends).map(|(&start, end)| start..end)
    }

    /// The number of each row's group.
    pub fn row_groups(&self) -> Option<Vec<u32>> {
        let each = self.recordings().zip(self.groups.as_ref()?);
        Some(
            each.flat_map(|(rows, &group)| rows.map(move |_| group))
                .collect(),
        )
    }

    /// Takes the rows for samples. The recordings share them, so nothing is copied.
    pub fn into_recordings(self) -> Vec<Recording> {
        let table = Arc::new(self);
        let recording = |(index, rows): (usize, Range<usize>)| Recording {
            group: table.groups.as_ref().map_or(0, |groups| groups[index]),
            table: Arc::clone(&table),
            length: rows.len(),
            rows,
        };
        table.recordings().enumerate().map(recording).collect()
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

    #[inline]
    fn in_table(&self, row: usize) -> usize {
        (self.rows.start + row).min(self.rows.end - 1)
    }

    #[inline]
    pub fn sample(&self, row: usize) -> Row<'_> {
        self.table.features.row(self.in_table(row))
    }

    /// Rows × channels.
    pub fn samples(&self, rows: Range<usize>) -> Cow<'_, [f32]> {
        let (features, first) = (&self.table.features, self.rows.start);
        let width = features.columns();
        if let Features::Dense(x) = features
            && let Some(all) = x.as_slice().filter(|_| rows.end <= self.rows.len())
        {
            return all[(first + rows.start) * width..(first + rows.end) * width].into();
        }
        rows.flat_map(|row| self.sample(row).to_vec(width))
            .collect()
    }

    pub fn value(&self, row: usize, channel: usize) -> f32 {
        self.table.features.get(self.in_table(row), channel)
    }

    /// Those of the recorded rows.
    pub fn times(&self) -> Option<TimesOf<'_>> {
        Some(self.table.times.as_ref()?.of(self.rows.clone()))
    }

    pub fn timebase(&self) -> Timebase {
        self.table.timebase
    }

    /// The runs of one label set among some rows. Padding has the last row's.
    pub fn labels(&self, rows: Range<usize>) -> impl Iterator<Item = LabelRun<'_>> + Clone {
        let own = self.in_table(rows.start)..self.in_table(rows.end - 1) + 1;
        let (first, end) = (self.rows.start, own.end);
        self.table.labels.within(own).map(move |(run, set)| {
            let end = if run.end == end {
                rows.end
            } else {
                run.end - first
            };
            ((run.start - first).max(rows.start)..end, set)
        })
    }

    /// Whether a row has a label, if that is known.
    pub fn has(&self, row: usize, label: usize) -> Option<bool> {
        Some(self.labels(row..row + 1).next()?.1?[label])
    }

    pub fn origin(&self, row: usize) -> Origin {
        self.table.origins.of(self.in_table(row))
    }

    pub fn place(&self, row: usize) -> Place {
        self.table.place(self.in_table(row))
    }
}
