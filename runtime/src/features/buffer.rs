//! Keeps one window of the channels that a list of features reads.

use core::cell::Cell;
use core::iter::zip;

use super::arena::Arena;
use super::fault::{Fault, diagnose};
use super::list::Rows;
use super::welch::Welch;
use super::{Linking, Plan, RunningPlan, Sample};
use crate::format::series::List;
use crate::format::window::{self, Record};
use crate::kernel::{clear, copy, keep_rolled};

pub(crate) struct Buffer<'a, S: Sample> {
    pub plan: RunningPlan<'a>,
    /// The number of samples so far.
    pub position: usize,
    pub features: &'a mut [S],
    /// A row for each channel that is read. The values are as they came until the window ends.
    samples: &'a mut [S],
    /// A row for a signal that is not a channel, if the list has one.
    derived: &'a mut [S],
    /// While the features are worked out, a bit for each missing value that the next window shares.
    /// No window may inherit a value from before its start.
    gaps: &'a mut [u8],
    list: List<'a>,
    welch: Welch<'a, S>,
}

impl<'a, S: Sample> Buffer<'a, S> {
    #[inline(always)]
    pub fn new(plan: Plan<'a>, arena: &mut Arena<'a>) -> Option<Self> {
        let list = plan.section.list()?;
        let sizes = plan.list_sizes(list.rows);
        let rows: &mut [S] = arena.take(sizes.samples)?;
        let (samples, derived) = rows.split_at_mut_checked(plan.section.rows * plan.window())?;
        let (powers, scratch) = (arena.take(sizes.powers)?, arena.take(sizes.scratch)?);
        Some(Self {
            plan: RunningPlan::of(&plan),
            position: 0,
            features: arena.take(sizes.features)?.get_mut(..plan.features())?,
            samples,
            derived,
            gaps: arena.take(sizes.gaps)?,
            list,
            welch: Welch::new(plan.section.cosines, powers, scratch),
        })
    }

    /// Takes a sample, and tells whether it completes the window.
    #[inline]
    pub fn absorb(&mut self, sample: &[S]) -> bool {
        let (position, length) = (self.position, self.plan.window);
        for (&value, record) in zip(sample, self.plan.records) {
            keep_rolled();
            if let Some(row) = window::row(record)
                && let Some(slot) = self.samples.get_mut(row * length + position)
            {
                *slot = value;
            }
        }
        self.position += 1;
        self.position >= length
    }

    /// The same for as much of a block as the window has room for, where there is one channel.
    #[inline]
    pub fn absorb_mono(&mut self, block: &mut &[S]) -> bool {
        let count = block.len().min(self.plan.window - self.position);
        let values = block.split_off(..count).unwrap_or_default();
        if let Some(room) = self.samples.get_mut(self.position..) {
            copy(values, room);
        }
        self.position += count;
        self.position >= self.plan.window
    }

    /// Works out the features of a whole window. If windows overlap, it `SLIDES`: it keeps the
    /// samples that the next one shares.
    #[inline]
    pub fn finish<L: Linking, const SLIDES: bool>(&mut self) -> Option<Fault> {
        let mut fault = None;
        for (channel, record) in self.plan.records.iter().enumerate() {
            keep_rolled();
            if let Some(row) = window::row(record) {
                if SLIDES {
                    self.note_gaps(row);
                }
                let length = self.plan.window;
                let extremes = admit(
                    self.samples.get_mut(row * length..)?.get_mut(..length)?,
                    record,
                );
                diagnose(&mut fault, self.plan.tolerance, (channel, record), extremes);
            }
        }
        self.extract::<L>();
        self.position = 0;
        if SLIDES {
            for record in self.plan.records {
                keep_rolled();
                self.slide(record);
            }
            self.position = self.plan.overlap();
        }
        fault
    }

    #[inline(never)]
    fn note_gaps(&mut self, row: usize) -> Option<()> {
        let (length, shared) = (self.plan.window, self.plan.overlap());
        let values = self
            .samples
            .get(row * length..)?
            .get(self.plan.stride..length)?;
        for (bit, value) in zip(row * shared.., values) {
            keep_rolled();
            let byte = self.gaps.get_mut(bit / 8)?;
            *byte = *byte & !(1 << (bit % 8)) | u8::from(value.admit(0).is_none()) << (bit % 8);
        }
        Some(())
    }

    #[inline(never)]
    fn extract<L: Linking>(&mut self) -> Option<()> {
        let rows = Rows {
            plan: &self.plan,
            samples: self.samples,
        };
        let (mut list, mut rest) = (self.list, &mut *self.features);
        while let Some(series) = list.pop() {
            let out = rest.split_off_mut(..series.entries.len())?;
            if rows
                .features::<L>(&series, (self.derived, &mut self.welch), out)
                .is_none()
            {
                clear(out);
            }
        }
        Some(())
    }

    /// Moves the values that the next window shares to the start of their row, as they came.
    #[inline(never)]
    fn slide(&mut self, record: &Record) -> Option<()> {
        let (row, length) = (window::row(record)?, self.plan.window);
        let values = self.samples.get_mut(row * length..)?.get_mut(..length)?;
        let cells = Cell::from_mut(values).as_slice_of_cells();
        let moves = zip(cells, cells.get(self.plan.stride..)?);
        for (bit, (slot, later)) in zip(row * self.plan.overlap().., moves) {
            keep_rolled();
            slot.set(match self.gaps.get(bit / 8)? >> (bit % 8) & 1 {
                0 => later.get().unshifted(record[3][0]),
                _ => S::MISSING,
            });
        }
        Some(())
    }
}

/// Makes a channel's values what the features take, and gives their extremes if any is present.
#[inline(never)]
fn admit<S: Sample>(values: &mut [S], &[.., [fraction_bits, ..]]: &Record) -> Option<[S; 2]> {
    let first = values.iter().find_map(|value| value.admit(fraction_bits));
    let [mut latest, mut least, mut greatest] = [first.unwrap_or_else(S::zeroed); 3];
    let mut rest = values;
    loop {
        // With an FPU, floats between the extremes so far, as nearly all are, pass in eights.
        let mut count = rest.len();
        if cfg!(kernels = "vfp") && !S::INTEGER && first.is_some() {
            while let Some(eight) = rest.first_chunk::<8>()
                && eight.iter().all(|value| value.is_between(least, greatest))
            {
                keep_rolled();
                latest = eight[7];
                rest = rest.get_mut(8..)?;
            }
            count = rest.len().min(8);
        }
        for value in rest.split_off_mut(..count)? {
            keep_rolled();
            latest = value.admit(fraction_bits).unwrap_or(latest);
            *value = latest;
            if latest < least {
                least = latest;
            } else if latest > greatest {
                greatest = latest;
            }
        }
        if rest.is_empty() {
            break;
        }
    }
    first.map(|_| [least, greatest])
}
