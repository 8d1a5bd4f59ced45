//! Where rows come from, in the user's own names.

use std::sync::Arc;

/// The file, group and recording of one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    pub file: Arc<str>,
    /// Counts the data rows of the file from 0.
    pub row: usize,
    /// The cell of the group column, or what stands in for one.
    pub group: Option<Arc<str>>,
    /// The cell of the recording column.
    pub recording: Option<Arc<str>>,
}

impl Origin {
    /// What a user would call its recording.
    pub fn title(&self) -> String {
        match (&self.group, &self.recording) {
            (Some(group), Some(recording)) if group != recording => format!("{group}: {recording}"),
            (Some(group), _) => group.to_string(),
            (None, _) => self.file.to_string(),
        }
    }
}

/// The origin of each row that does not follow on from the row before.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origins(Vec<(usize, Origin)>);

impl Origins {
    /// Rows come in order, and those that follow on may be left out.
    pub fn push(&mut self, row: usize, origin: Origin) {
        if self.of(row) != origin {
            self.0.push((row, origin));
        }
    }

    pub fn of(&self, row: usize) -> Origin {
        let after = self.0.partition_point(|&(first, _)| first <= row);
        let (first, mut origin) = self.0[..after].last().cloned().unwrap_or_default();
        origin.row += row - first;
        origin
    }

    /// Those of some rows, which then count from 0.
    pub fn select(&self, rows: &[usize]) -> Self {
        rows.iter().map(|&row| self.of(row)).collect()
    }
}

impl FromIterator<Origin> for Origins {
    fn from_iter<I: IntoIterator<Item = Origin>>(each: I) -> Self {
        let mut origins = Self::default();
        (each.into_iter().enumerate()).for_each(|(row, origin)| origins.push(row, origin));
        origins
    }
}
