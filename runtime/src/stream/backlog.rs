//! Feeds a grid's accumulator when windows overlap.

use crate::features::{Arena, Plan, Sample};
use crate::kernel::keep_rolled;

/// The samples that overlapping windows share; empty if they share none.
///
/// When a window ends, the next has already begun. Rather than go over its old samples at once,
/// each push takes `pace` of them, which is just enough to catch up by the window's end.
pub(super) struct Backlog<'a, S> {
    ring: &'a mut [S],
    /// Where in the ring the next sample goes.
    next: usize,
    /// How many of the newest samples the current window has yet to absorb.
    pub waiting: usize,
    pace: usize,
    /// That of the stage, which between pushes is closed to any sample but the backlog's.
    pub open: usize,
}

impl<'a, S: Sample> Backlog<'a, S> {
    #[inline(always)]
    pub fn new(plan: &Plan, arena: &mut Arena<'a>) -> Option<Self> {
        let ring = arena.take(plan.sizes().backlog)?;
        Some(Self {
            ring: ring.get_mut(..plan.backlog_rows() * plan.channels())?,
            next: 0,
            waiting: 0,
            open: 0,
            pace: (plan.window() - 1).checked_div(plan.stride()).unwrap_or(0) + 1,
        })
    }

    pub fn store(&mut self, sample: &[S]) {
        let room = self.ring.get_mut(self.next..).unwrap_or_default();
        for (slot, &value) in room.iter_mut().zip(sample) {
            keep_rolled();
            *slot = value;
        }
        self.next += sample.len();
        if self.next == self.ring.len() {
            self.next = 0;
        }
        self.waiting += 1;
    }

    /// Passes on some of the samples that wait, and tells whether they complete the window.
    #[inline(always)]
    pub fn feed(&mut self, channels: usize, mut absorb: impl FnMut(&[S]) -> bool) -> bool {
        let mut is_complete = false;
        for _ in 0..self.pace.min(self.waiting) {
            keep_rolled();
            let behind = self.waiting * channels;
            let start = match self.next.checked_sub(behind) {
                Some(start) => start,
                None => self.next + self.ring.len() - behind,
            };
            let sample = self.ring.get(start..start + channels).unwrap_or_default();
            is_complete = absorb(sample);
            self.waiting -= 1;
        }
        is_complete
    }
}
