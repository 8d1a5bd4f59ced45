//! Follows the rows of a log for a model: its boundaries, its rate and its faults.

use aid_runtime::stream::Fault;

use crate::Notice;
use crate::data::{FeaturePlan, Place, Schema};
use crate::load::DataError;
use crate::read::{Record, Rows};
use crate::window::{Boundary, Cutter, Faults, WindowError};

/// A cutter, and the place of its latest row.
pub(super) struct Log<'a> {
    pub plan: &'a FeaturePlan,
    cutter: Cutter<'a>,
    place: Option<Place>,
    faults: Faults,
    /// The rows of the current recording so far, without any padding.
    pub rows: usize,
    /// Whether all of the log is known to be at the plan's rate.
    is_vetted: bool,
}

impl<'a> Log<'a> {
    pub fn new(plan: &'a FeaturePlan) -> Self {
        Self {
            plan,
            cutter: Cutter::new(plan),
            place: None,
            faults: Faults::default(),
            rows: 0,
            is_vetted: false,
        }
    }

    pub fn advance(&mut self, record: &Record) -> Result<Boundary, DataError> {
        if record.starts_recording && self.place.is_some() {
            self.step(Cutter::end_recording)?;
            self.rows = 0;
        }
        self.place = Some(record.place.clone());
        self.rows += 1;
        self.step(|cutter| cutter.advance(record.time, record.row))
    }

    /// Fills the window of a clip, and says how many samples that takes.
    pub fn pad(&mut self) -> usize {
        self.cutter.pad()
    }

    /// A log at the wrong rate is refused before any of its tags are shown. But a window is too
    /// short to be sure of that, so a log that can be read `again` is first followed to its end.
    pub fn end_window(
        &mut self,
        fault: Option<Fault>,
        again: impl FnOnce() -> Option<Rows>,
    ) -> Result<(), DataError> {
        self.faults.add(fault);
        if self.is_vetted {
            return Ok(());
        }
        let Err(refusal) = self.step(|cutter| cutter.check_early()) else {
            return Ok(());
        };
        self.is_vetted = again().is_some_and(|rows| Self::new(self.plan).follow(rows).is_ok());
        if self.is_vetted { Ok(()) } else { Err(refusal) }
    }

    fn follow(mut self, mut rows: Rows) -> Result<(), DataError> {
        while let Some(record) = rows.next()? {
            self.advance(&record)?;
        }
        self.step(Cutter::end_recording)
    }

    pub fn finish(mut self, schema: &Schema) -> Result<Vec<Notice>, DataError> {
        self.step(Cutter::end_recording)?;
        let mut notices = self.cutter.counts.verdict()?;
        notices.extend(self.faults.notice(schema, self.plan));
        Ok(notices)
    }

    fn step<T>(
        &mut self,
        step: impl FnOnce(&mut Cutter<'a>) -> Result<T, f32>,
    ) -> Result<T, DataError> {
        step(&mut self.cutter).map_err(|found| {
            let place = self.place.as_ref().map(Place::to_string);
            WindowError::other_rate(place.unwrap_or_default(), found, self.plan).into()
        })
    }
}
