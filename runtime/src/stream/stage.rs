//! Gathers single samples into the runs that a grid's accumulator takes.

use core::iter::zip;

use crate::features::{Accumulator, Sample};
use crate::kernel::keep_rolled;

/// The room of the Fourier transform, in which samples wait between frames. Without room, a run is
/// what comes at once.
pub(super) struct Stage<'a, S> {
    room: &'a mut [S],
    /// How many values wait. The room is at most a frame, and one sample at most 65,535 values.
    filled: u16,
    /// How many the run will have, and in how many rows. Zero if none has been planned.
    whole: u16,
    rows: usize,
}

impl<'a, S: Sample> Stage<'a, S> {
    pub fn new(room: &'a mut [S]) -> Self {
        Self {
            room,
            filled: 0,
            whole: 0,
            rows: 0,
        }
    }

    pub fn clear(&mut self) {
        (self.filled, self.whole) = (0, 0);
    }

    /// Keeps a sample, unless it is the last of its run.
    #[inline(always)]
    pub fn offer(&mut self, sample: &[S]) -> bool {
        usize::from(self.filled) + sample.len() < self.whole.into() && self.keep(sample)
    }

    #[inline(always)]
    fn keep(&mut self, sample: &[S]) -> bool {
        let (start, end) = (
            usize::from(self.filled),
            usize::from(self.filled) + sample.len(),
        );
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
        self.filled = end as u16;
        true
    }

    /// Takes any sample, and tells whether it completes the window.
    #[inline]
    pub fn absorb(&mut self, sample: &[S], accumulator: &mut Accumulator<S>) -> bool {
        if self.whole == 0 {
            self.plan(accumulator);
        }
        if self.offer(sample) {
            return false;
        }
        let is_complete = match self.rows > 1 && self.keep(sample) {
            true => self.pass_on(None, self.rows, accumulator),
            false => self.pass_on(Some(sample), 1, accumulator),
        };
        if !is_complete && !self.room.is_empty() {
            self.plan(accumulator);
        }
        is_complete
    }

    /// Adds a run, or else the one that waits, and tells whether it completes the window.
    #[inline(never)]
    fn pass_on(
        &mut self,
        run: Option<&[S]>,
        rows: usize,
        accumulator: &mut Accumulator<S>,
    ) -> bool {
        accumulator.add_run(
            run.or(self.room.get(..self.whole.into()))
                .unwrap_or_default(),
            rows,
        );
        self.clear();
        accumulator.end_run(rows, self.room)
    }

    #[inline(always)]
    fn plan(&mut self, accumulator: &Accumulator<S>) {
        self.rows = accumulator.next_run(self.room.len());
        self.whole = (self.rows * accumulator.plan.channels()) as u16;
    }

    /// Takes whole samples off the front of `block` until they complete the window, and tells
    /// whether they have.
    #[inline(never)]
    pub fn absorb_block(&mut self, block: &mut &[S], accumulator: &mut Accumulator<S>) -> bool {
        let channels = accumulator.plan.channels();
        while !block.is_empty() {
            // A run that this block does not complete waits for the next, if it can.
            let rows = accumulator.next_run(block.len().max(self.room.len()));
            if self.filled == 0
                && let Some(run) = block.split_off(..rows * channels)
            {
                if self.pass_on(Some(run), rows, accumulator) {
                    return true;
                }
                continue;
            }
            if self.whole == 0 {
                self.plan(accumulator);
            }
            let due = block
                .split_off(..block.len().min(usize::from(self.whole - self.filled)))
                .unwrap_or_default();
            let (early, last) = due.split_at(due.len().saturating_sub(channels));
            self.keep(early);
            if self.absorb(last, accumulator) {
                return true;
            }
        }
        false
    }
}
