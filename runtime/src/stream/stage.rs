//! Gathers single samples into the runs that a grid's accumulator takes.

use core::iter::zip;

use crate::features::{Accumulator, Sample};
use crate::kernel::keep_rolled;

/// The room of the Fourier transform, in which samples wait between frames. Without room, a run is
/// what comes at once.
pub(super) struct Stage<'a, S> {
    room: &'a mut [S],
    /// How many values wait.
    filled: usize,
    /// The room that they may take before their run is complete. Zero if none has been planned,
    /// or if samples must go to a backlog first.
    pub open: usize,
    /// The rows of that run.
    rows: usize,
}

impl<'a, S: Sample> Stage<'a, S> {
    pub fn new(room: &'a mut [S]) -> Self {
        Self {
            room,
            filled: 0,
            open: 0,
            rows: 0,
        }
    }

    pub fn clear(&mut self) {
        (self.filled, self.open) = (0, 0);
    }

    /// Keeps a sample, unless it is the last of its run.
    #[inline(always)]
    pub fn offer(&mut self, sample: &[S]) -> bool {
        self.filled + sample.len() < self.open && self.keep(sample)
    }

    #[inline(always)]
    fn keep(&mut self, sample: &[S]) -> bool {
        let (start, end) = (self.filled, self.filled + sample.len());
        let Some(room) = self.room.get_mut(start..end) else {
            return false;
        };
        match (room, sample) {
            // For a few values, a loop or a call of `memcpy` would cost more than the copy.
            ([a, b, c], &[x, y, z]) => (*a, *b, *c) = (x, y, z),
            (room, _) => zip(room, sample).for_each(|(slot, &value)| {
                keep_rolled();
                *slot = value;
            }),
        }
        self.filled = end;
        true
    }

    /// Takes whole samples off the front of `block` until they complete the window, and tells
    /// whether they have.
    #[inline]
    pub fn absorb(&mut self, block: &mut &[S], accumulator: &mut Accumulator<S>) -> bool {
        let channels = accumulator.plan.channels();
        loop {
            if self.filled == 0 {
                self.rows = accumulator.next_run(block.len().max(self.room.len()));
            }
            let (whole, filled) = (self.rows * channels, self.filled);
            let due = block.split_off(..block.len().min(whole - filled));
            let mut run = due.unwrap_or_default();
            // A run that is not all in this block is gathered, if it can be.
            if run.len() < whole {
                self.open = whole;
                self.keep(run);
                if filled + run.len() < whole {
                    return false;
                }
                run = self.room.get(..whole).unwrap_or_default();
            }
            accumulator.add_run(run, self.rows);
            self.clear();
            if accumulator.end_run(self.rows, self.room) {
                return true;
            }
        }
    }
}
