//! The time of each row, without loss, in about one byte a row for a steady clock.

use std::ops::Range;

/// Decoding can start at every so many rows.
const BLOCK: usize = 256;

/// Each time is a varint: the second difference of its bits, zigzag-coded.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Times {
    bytes: Vec<u8>,
    /// Where each block starts in them.
    blocks: Vec<usize>,
    rows: usize,
    latest: Latest,
}

/// The bits of a time, and their difference from those before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Latest {
    bits: i64,
    step: i64,
}

impl Times {
    #[inline]
    pub fn push(&mut self, time: f64) {
        if self.rows.is_multiple_of(BLOCK) {
            self.blocks.push(self.bytes.len());
            self.latest = Latest::default();
        }
        let bits = time.to_bits().cast_signed();
        let step = bits.wrapping_sub(self.latest.bits);
        let change = step.wrapping_sub(self.latest.step);
        let mut code = ((change << 1) ^ (change >> 63)).cast_unsigned();
        while code >= 0x80 {
            self.bytes.push(code as u8 | 0x80);
            code >>= 7;
        }
        self.bytes.push(code as u8);
        (self.latest, self.rows) = (Latest { bits, step }, self.rows + 1);
    }

    pub fn iter(&self) -> TimesOf<'_> {
        self.of(0..self.rows)
    }

    pub fn of(&self, rows: Range<usize>) -> TimesOf<'_> {
        let start = self.blocks.get(rows.start / BLOCK);
        let mut times = TimesOf {
            all: self,
            bytes: start.map_or(&[], |&start| &self.bytes[start..]),
            rows: rows.start - rows.start % BLOCK..rows.end,
            latest: Latest::default(),
        };
        times.by_ref().take(rows.start % BLOCK).for_each(drop);
        times
    }
}

impl FromIterator<f64> for Times {
    fn from_iter<I: IntoIterator<Item = f64>>(each: I) -> Self {
        let mut times = Self::default();
        each.into_iter().for_each(|time| times.push(time));
        times
    }
}

/// The times of some consecutive rows.
#[derive(Clone)]
pub(crate) struct TimesOf<'a> {
    all: &'a Times,
    bytes: &'a [u8],
    rows: Range<usize>,
    latest: Latest,
}

impl TimesOf<'_> {
    /// Some of those that are left, which count from 0.
    pub fn part(&self, rows: Range<usize>) -> Self {
        (self.all).of(self.rows.start + rows.start..self.rows.start + rows.end)
    }
}

impl Iterator for TimesOf<'_> {
    type Item = f64;

    #[inline]
    fn next(&mut self) -> Option<f64> {
        if self.rows.next()?.is_multiple_of(BLOCK) {
            self.latest = Latest::default();
        }
        let mut code = 0;
        for shift in (0..).step_by(7) {
            let byte = *self.bytes.split_off_first()?;
            code |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        let change = (code >> 1).cast_signed() ^ -(code & 1).cast_signed();
        let Latest { bits, step } = &mut self.latest;
        *step = step.wrapping_add(change);
        *bits = bits.wrapping_add(*step);
        Some(f64::from_bits(bits.cast_unsigned()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl ExactSizeIterator for TimesOf<'_> {}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_rows_come_back_bit_for_bit(bits in vec(any::<u64>(), 0..800), a: usize, b: usize) {
            let times = Times::from_iter(bits.iter().copied().map(f64::from_bits));
            let [a, b] = [a, b].map(|row| row % (bits.len() + 1));
            let rows = a.min(b)..a.max(b);
            let found = Vec::from_iter(times.of(rows.clone()).map(f64::to_bits));
            prop_assert_eq!(found, &bits[rows]);
        }
    }

    #[test]
    fn a_steady_clock_takes_about_a_byte_a_row() {
        let times = Times::from_iter((0..100_000).map(|row| f64::from(row) / 4000.0));
        assert!(times.bytes.len() < 110_000);
    }
}
