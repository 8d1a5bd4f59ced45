//! The labels of each row, stored once for each run of rows that share them.

use std::ops::Range;

use ndarray::Array2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RowLabels {
    labels: usize,
    /// The row after each run.
    ends: Vec<usize>,
    /// Runs × labels, all false in a run that is not `known`.
    sets: Vec<bool>,
    known: Vec<bool>,
}

/// Some rows and their labels, unless one of those is unknown.
pub(crate) type LabelRun<'a> = (Range<usize>, Option<&'a [bool]>);

impl RowLabels {
    pub fn new(labels: usize) -> Self {
        Self {
            labels,
            ends: Vec::new(),
            sets: Vec::new(),
            known: Vec::new(),
        }
    }

    /// Adds so many rows.
    pub fn push(&mut self, set: Option<&[bool]>, rows: usize) {
        let (end, runs) = (self.rows() + rows, self.ends.len());
        if runs > 0 && self.set(runs - 1) == set {
            self.ends[runs - 1] = end;
            return;
        }
        self.ends.push(end);
        self.known.push(set.is_some());
        self.sets.extend(set.into_iter().flatten());
        self.sets.resize((runs + 1) * self.labels, false);
    }

    pub fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        self.sets.len() + self.known.len() + size_of_val(&self.ends[..])
    }

    fn set(&self, run: usize) -> Option<&[bool]> {
        self.known[run].then(|| &self.sets[run * self.labels..][..self.labels])
    }

    /// The runs, cut to these rows.
    pub fn within(&self, rows: Range<usize>) -> impl Iterator<Item = LabelRun<'_>> + Clone {
        let first = self.ends.partition_point(|&end| end <= rows.start);
        (first..self.ends.len()).scan(rows.start, move |start, run| {
            let own = *start..self.ends[run].min(rows.end);
            *start = own.end;
            (!own.is_empty()).then(|| (own, self.set(run)))
        })
    }

    /// The runs whose labels are known.
    pub fn known(&self) -> impl Iterator<Item = (Range<usize>, &[bool])> {
        (self.within(0..self.rows())).filter_map(|(rows, set)| Some((rows, set?)))
    }

    /// For each label, how many rows have it.
    pub fn positives(&self) -> Vec<usize> {
        let mut counts = vec![0; self.labels];
        for (rows, set) in self.known() {
            (counts.iter_mut().zip(set))
                .for_each(|(count, &on)| *count += usize::from(on) * rows.len());
        }
        counts
    }

    /// Rows × labels, all false where they are unknown.
    pub fn to_matrix(&self) -> Array2<bool> {
        let mut matrix = Array2::default((self.rows(), self.labels));
        for (rows, set) in self.known() {
            rows.for_each(|row| matrix.row_mut(row).assign(&ndarray::aview1(set)));
        }
        matrix
    }
}
