//! The one cutter: follows a log row by row, in constant memory, for training and prediction alike.

use super::clock::{Boundary, Clock};
use super::counts::Counts;
use crate::data::{FeaturePlan, Numbers, Row};

/// Finds a log's contiguous runs and their windows, and checks its rate. An error holds the rate
/// that was found.
pub(crate) struct Cutter<'a> {
    plan: &'a FeaturePlan,
    clock: Clock,
    /// The rows of the current run so far, and what came before them.
    run: (usize, Boundary),
    /// The largest absolute value of each channel.
    pub(super) sizes: Vec<f32>,
    pub(super) whole: bool,
    pub counts: Counts,
}

impl<'a> Cutter<'a> {
    pub fn new(plan: &'a FeaturePlan) -> Self {
        Self {
            plan,
            clock: Clock::new(plan.timing),
            run: (0, Boundary::Recording),
            sizes: vec![0.0; plan.channels.len()],
            whole: true,
            counts: Counts::new(plan.window, plan.stride),
        }
    }

    /// Takes the next row, and says how it follows the one before.
    pub fn advance(&mut self, time: Option<f64>, sample: Row<'_>) -> Result<Boundary, f32> {
        if self.clock.advance(time)? == Boundary::Gap {
            self.end_run(Boundary::Gap);
            self.counts.add_gap(self.clock.step);
        }
        sample.for_each(|channel, value| {
            if value.is_finite() {
                self.sizes[channel] = self.sizes[channel].max(value.abs());
                self.whole = self.whole && value.fract() == 0.0;
            } else {
                self.counts.missing += 1;
            }
        });
        self.counts.rounded =
            !self.whole && self.plan.numbers == Numbers::Integers && self.plan.decimals.is_empty();
        self.run.0 += 1;
        Ok(if self.run.0 == 1 {
            self.run.1
        } else {
            Boundary::None
        })
    }

    /// Fills the window of a recording that has ended before it, and says how many samples that
    /// takes. One that a gap has broken is left as it is.
    pub fn pad(&mut self) -> usize {
        let (rows, boundary) = self.run;
        let padding = self.plan.window.saturating_sub(rows);
        if rows == 0 || padding == 0 || boundary == Boundary::Gap {
            return 0;
        }
        self.run.0 += padding;
        self.counts.add_padding(padding);
        padding
    }

    /// Whether the latest row is the last of a window.
    pub fn ends_window(&self) -> bool {
        let spare = self.run.0.checked_sub(self.plan.window);
        spare.is_some_and(|spare| spare.is_multiple_of(self.plan.stride))
    }

    /// Checks the rate at a run's first window, for a caller that cannot wait for the end.
    pub fn check_early(&self) -> Result<(), f32> {
        if self.run.0 == self.plan.window {
            self.clock.check_early()
        } else {
            Ok(())
        }
    }

    /// Follows the last row of each recording.
    pub fn end_recording(&mut self) -> Result<(), f32> {
        self.end_run(Boundary::Recording);
        self.clock.end_recording()
    }

    fn end_run(&mut self, next: Boundary) {
        let (rows, boundary) = std::mem::replace(&mut self.run, (0, next));
        self.counts.add_run(rows, boundary);
    }
}
