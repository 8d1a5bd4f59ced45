//! Keeps one window of the channels that a list of features reads.

use core::iter::zip;

use super::arena::Arena;
use super::arithmetic::Levels;
use super::fault::{Fault, diagnose};
use super::list::Rows;
use super::statistics::extremes;
use super::welch::Welch;
use super::{Linking, Plan, Sample};
use crate::format::window::{self, Record};
use crate::kernel::keep_rolled;

pub(crate) struct Buffer<'a, S: Sample> {
    pub plan: Plan<'a>,
    /// The number of samples so far.
    pub position: usize,
    pub features: &'a mut [S],
    /// A row for each channel that is read, with each missing value filled from the one before it.
    samples: &'a mut [S],
    /// A row for a signal that is not a channel, if the list has one.
    derived: &'a mut [S],
    /// A bit for each of `samples` that was missing, since no window may inherit a value from
    /// before its start. Each row is a ring that starts at `oldest`.
    gaps: &'a mut [u8],
    oldest: usize,
    welch: Welch<'a, S>,
}

impl<'a, S: Sample> Buffer<'a, S> {
    pub fn new(plan: Plan<'a>, arena: &mut Arena<'a>) -> Option<Self> {
        let sizes = plan.list_sizes(plan.section.list()?.rows);
        let channels = plan.section.records.iter().filter_map(window::row).count();
        let rows: &mut [S] = arena.take(sizes.samples)?;
        let (samples, derived) = rows.split_at_mut_checked(channels * plan.window())?;
        let (powers, scratch) = (arena.take(sizes.powers)?, arena.take(sizes.scratch)?);
        Some(Self {
            plan,
            position: 0,
            features: arena.take(sizes.features)?.get_mut(..plan.features())?,
            samples,
            derived,
            gaps: arena.take(sizes.gaps)?,
            oldest: 0,
            welch: Welch::new(plan.section.cosines, powers, scratch),
        })
    }

    /// The byte of `gaps`, and the bit in it, for a row's sample at a position.
    fn gap(&self, row: usize, position: usize) -> (usize, u8) {
        let (length, turned) = (self.plan.window(), self.oldest + position);
        let bit = row * length + turned.checked_sub(length).unwrap_or(turned);
        (bit / 8, 1 << (bit % 8))
    }

    /// Takes in the window's next sample.
    pub fn absorb(&mut self, sample: &[S]) {
        for (value, record) in zip(sample, self.plan.section.records) {
            keep_rolled();
            if let Some(row) = window::row(record) {
                self.store(row, value.admit(record[3][0]));
            }
        }
        self.position += 1;
    }

    fn store(&mut self, row: usize, value: Option<S>) -> Option<()> {
        let (byte, bit) = self.gap(row, self.position);
        let gaps = self.gaps.get_mut(byte)?;
        *gaps = if value.is_some() {
            *gaps & !bit
        } else {
            *gaps | bit
        };
        let place = row * self.plan.window() + self.position;
        // What a window's first sample finds before it is replaced when the window ends.
        let value = value.or_else(|| self.samples.get(place.checked_sub(1)?).copied());
        *self.samples.get_mut(place)? = value?;
        Some(())
    }

    /// Works out the features of a whole window, and keeps the samples that the next one shares.
    pub fn finish<L: Linking>(&mut self) -> Option<Fault> {
        let mut fault = None;
        for (channel, record) in self.plan.section.records.iter().enumerate() {
            if let Some((levels, present)) = self.complete(record) {
                let header = &self.plan.section.header;
                fault = diagnose(fault, header, (channel, record), &levels, present);
            }
        }
        self.extract::<L>();
        self.slide();
        fault
    }

    /// Gives the missing values at the start of a channel the first that is present. Yields its
    /// levels, and a count that is 0 if none is.
    fn complete(&mut self, record: &Record) -> Option<(Levels<S>, u32)> {
        let (row, length) = (window::row(record)?, self.plan.window());
        let is_missing = |&position: &usize| {
            let (byte, bit) = self.gap(row, position);
            self.gaps.get(byte).is_some_and(|gaps| gaps & bit != 0)
        };
        let missing = (0..length).take_while(is_missing).count();
        let values = self.samples.get_mut(row * length..)?.get_mut(..length)?;
        let first = values.get(missing).copied().unwrap_or_else(S::zeroed);
        for value in values.get_mut(..missing)? {
            keep_rolled();
            *value = first;
        }
        let [least, greatest] = extremes(values)?;
        Some(([first, first, least, greatest], (length - missing) as u32))
    }

    fn extract<L: Linking>(&mut self) -> Option<()> {
        let rows = Rows {
            plan: &self.plan,
            samples: self.samples,
        };
        let (mut list, mut rest) = (self.plan.section.list()?, &mut *self.features);
        while let Some(series) = list.pop() {
            let out = rest.split_off_mut(..series.entries.len())?;
            if rows
                .features::<L>(&series, (self.derived, &mut self.welch), out)
                .is_none()
            {
                bytemuck::fill_zeroes(out);
            }
        }
        Some(())
    }

    fn slide(&mut self) {
        let (length, stride) = (self.plan.window(), self.plan.stride());
        self.position = self.plan.overlap();
        if self.position == 0 {
            return;
        }
        let turned = self.oldest + stride;
        self.oldest = turned.checked_sub(length).unwrap_or(turned);
        // All rows at once. What moves into the end of one from the next is soon overwritten.
        let cells = core::cell::Cell::from_mut(self.samples).as_slice_of_cells();
        for (slot, later) in zip(cells, cells.iter().skip(stride)) {
            keep_rolled();
            slot.set(later.get());
        }
    }
}
