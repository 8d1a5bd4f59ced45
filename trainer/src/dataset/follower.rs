//! Keeps track of where a streamed log is: its recording, its stretch and its rate.

use std::ops::RangeInclusive;

use aid_runtime::stream::{Fault, Plan};

use super::DataError;
use crate::Notice;
use crate::read::{Place, Record};
use crate::window::{Clock, Seam, Tally, WindowError, flagged_notice};

/// Numbers the data rows of each file from 1.
#[derive(Default)]
pub(super) struct RowCounter {
    file: usize,
    row: usize,
}

impl RowCounter {
    pub fn advance(&mut self, file: usize) -> usize {
        self.row = if file == self.file { self.row + 1 } else { 1 };
        self.file = file;
        self.row
    }
}

pub(super) struct Follower<'a> {
    plan: Plan<'a>,
    clock: Clock,
    tally: Tally,
    counter: RowCounter,
    group: Option<String>,
    /// That of the latest row.
    place: Option<Place>,
    /// The rows of the current stretch so far, and what came before them.
    stretch: (usize, Seam),
    windows: usize,
    flagged: usize,
}

impl<'a> Follower<'a> {
    pub fn new(plan: Plan<'a>) -> Self {
        Self {
            plan,
            clock: Clock::new(plan.header()),
            tally: Tally::new(plan.window(), plan.stride()),
            counter: RowCounter::default(),
            group: None,
            place: None,
            stretch: (0, Seam::None),
            windows: 0,
            flagged: 0,
        }
    }

    /// Notes the next row, and says how it follows the one before.
    pub fn advance(&mut self, record: &Record, sample: &[f32]) -> Result<Seam, DataError> {
        let starts_file = self.counter.advance(record.file) == 1;
        let starts_recording = starts_file || self.group.as_deref() != record.group;
        if starts_recording {
            self.clock
                .end_recording()
                .map_err(|rate| self.refusal(rate))?;
            self.group = record.group.map(String::from);
        }
        self.place = Some(record.place.clone());
        let seam = self
            .clock
            .advance(record.time)
            .map_err(|rate| self.refusal(rate))?;
        let seam = if starts_recording {
            Seam::Recording
        } else {
            seam
        };
        if seam != Seam::None {
            self.tally.add_stretch(self.stretch.0, self.stretch.1);
            self.stretch = (0, seam);
        }
        self.stretch.0 += 1;
        self.tally.missing += sample.iter().filter(|value| !value.is_finite()).count();
        let has_fraction = |value: &f32| value.is_finite() && value.fract() != 0.0;
        self.tally.rounded |= self.plan.is_integer() && sample.iter().any(has_fraction);
        Ok(seam)
    }

    /// Notes that the latest row ends a window, and gives that window's rows.
    pub fn end_window(&mut self, fault: Option<Fault>) -> Result<RangeInclusive<usize>, DataError> {
        // So that a log at the wrong rate is refused before any of its tags are shown.
        if self.stretch.0 == self.plan.window() {
            self.clock.check().map_err(|rate| self.refusal(rate))?;
        }
        self.windows += 1;
        self.flagged += usize::from(fault.is_some());
        Ok(self.counter.row + 1 - self.plan.window()..=self.counter.row)
    }

    pub fn finish(mut self) -> Result<Vec<Notice>, DataError> {
        self.clock
            .end_recording()
            .map_err(|rate| self.refusal(rate))?;
        self.tally.add_stretch(self.stretch.0, self.stretch.1);
        let mut notices = self.tally.verdict()?;
        notices.extend(flagged_notice(self.flagged, self.windows));
        Ok(notices)
    }

    fn refusal(&self, found: f32) -> WindowError {
        WindowError::OtherRate {
            place: self
                .place
                .as_ref()
                .map(Place::to_string)
                .unwrap_or_default(),
            found,
            expected: self.plan.header().rate,
        }
    }
}
