//! The features' arithmetic in f32.

use core::iter::zip;

use libm::log2f;

use super::arithmetic::{Arithmetic, Moments};
use crate::format::window::FLOAT_LIMIT;
use crate::kernel::{RUN, keep_rolled, sqrt};

const SIGN: u32 = 1 << 31;

/// Added to the power of a band, so that silence has a logarithm.
const SILENCE: f32 = 1e-30;

/// A smaller deviation counts as zero: the squares behind it have lost their digits.
const LEAST_DIVISOR: f32 = 1e-15;

const fn share(position: usize) -> f32 {
    1.0 / (position as f32 + 1.0)
}

/// Those of a window's first samples. A division costs half as much as all else that a value does.
static SHARES: [f32; 128] = {
    let (mut shares, mut position) = ([0.0; _], 0);
    while position < shares.len() {
        shares[position] = share(position);
        position += 1;
    }
    shares
};

impl Arithmetic for f32 {
    type Wide = f32;
    /// 1 / (t + 1), at position t.
    type Step = f32;

    const INTEGER: bool = false;
    const MISSING: Self = Self::NAN;
    const ENVELOPE_FLOOR: Self = 1.0 / 256.0;
    const POWER_ROUNDING: f32 = 0.0;

    fn from_count(count: u32) -> Self {
        count as f32
    }

    fn admit(self, _: u8) -> Option<Self> {
        // Compared as bits, which costs a core without an FPU no call.
        let (sign, size) = (self.to_bits() & SIGN, self.to_bits() & !SIGN);
        let saturated = Self::from_bits(sign | size.min(FLOAT_LIMIT.to_bits()));
        (size < Self::INFINITY.to_bits()).then_some(saturated)
    }

    #[inline]
    fn shifted(self, _: u8) -> Self {
        self
    }

    #[inline]
    fn unshifted(self, _: u8) -> Self {
        self
    }

    #[inline]
    fn is_between(self, least: Self, greatest: Self) -> bool {
        (least..=greatest).contains(&self)
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        self - other
    }

    #[inline]
    fn half(self) -> Self {
        self * 0.5
    }

    #[inline]
    fn add_to(self, sum: &mut f32) {
        *sum += self;
    }

    #[inline]
    fn add_eight(values: &[f32; 8], sum: &mut f32) {
        values.iter().for_each(|value| *sum += value);
    }

    fn mean(sum: f32, count: u32) -> Self {
        sum / count as f32
    }

    #[inline]
    fn step(position: usize) -> f32 {
        share(position)
    }

    #[inline(always)]
    fn steps(position: usize, rows: usize, room: &mut Option<[f32; RUN]>) -> Option<&[f32]> {
        SHARES.get(position..position + rows).or_else(|| {
            let shares = room.insert([0.0; RUN]).get_mut(..rows)?;
            for (own, position) in zip(&mut *shares, position..) {
                keep_rolled();
                *own = share(position);
            }
            Some(shares)
        })
    }

    /// Welford's updates. A plain sum of squares would cancel when the origin is an outlier.
    #[inline(always)]
    fn accumulate(distances: &[f32], (position, shares): (usize, &[f32]), sums: &mut [f32; 4]) {
        let [mut mean, mut scatter, mut trend, mut segment] = *sums;
        let mut lead = position as f32 * 0.5;
        for (distance, share) in zip(distances, shares) {
            keep_rolled();
            let surprise = distance - mean;
            mean += surprise * share;
            scatter += surprise * (distance - mean);
            trend += surprise * lead;
            (segment, lead) = (segment + distance, lead + 0.5);
        }
        *sums = [mean, scatter, trend, segment];
    }

    fn moments(&[mean, scatter, trend]: &[f32; 3], origin: Self, count: u32) -> Moments<Self> {
        let n = count as f32;
        let (mean, variance) = (origin + mean, scatter / n);
        Moments {
            mean,
            deviation: sqrt(variance),
            rms: sqrt(mean * mean + variance),
            slope: match count {
                ..2 => 0.0,
                _ => 12.0 * trend / (n * n - 1.0),
            },
        }
    }

    fn guarded(self) -> Self {
        self
    }

    /// 1 / (2 · frame), made from its exponent.
    fn taper_gain(frame: usize) -> Self {
        Self::from_bits(126_u32.wrapping_sub(frame.trailing_zeros()) << 23)
    }

    #[inline]
    fn tapered(self, gain: Self) -> Self {
        self * gain
    }

    #[inline]
    fn shed(self) -> Self {
        self
    }

    #[inline]
    fn times(self, cosine: Self) -> Self {
        self * cosine
    }

    #[inline]
    fn rotate([re, im]: [f32; 2], [cos, sin]: [f32; 2]) -> [f32; 2] {
        [re * cos - im * sin, re * sin + im * cos]
    }

    #[inline]
    fn add_square_to(self, sum: &mut f32) {
        *sum += self * self;
    }

    #[inline]
    fn add_power(power: f32, total: &mut f32) {
        *total += power;
    }

    fn untapered(total: f32, frames: u32) -> f32 {
        4.0 * total / (3 * frames) as f32
    }

    #[inline]
    fn add_product(self, other: Self, sum: &mut f32) {
        *sum += self * other;
    }

    #[inline]
    fn add_wide(value: f32, sum: &mut f32) {
        *sum += value;
    }

    fn mean_square(sum: f32, count: u32) -> f32 {
        Self::mean(sum, count)
    }

    fn root(square: f32) -> Self {
        sqrt(square)
    }

    fn log(square: f32) -> Self {
        log2f(square + SILENCE)
    }

    /// What needs it in integers stays far from the end of a float's range.
    fn saturated(self, _: u32) -> Self {
        self
    }

    fn reciprocal(self) -> f32 {
        if self > LEAST_DIVISOR {
            1.0 / self
        } else {
            0.0
        }
    }

    #[inline]
    fn ratio(self, reciprocal: f32) -> Self {
        self * reciprocal
    }

    #[inline]
    fn squared_ratio(self) -> Self {
        self * self
    }

    fn mean_ratio(sum: f32, count: u32) -> Self {
        Self::mean(sum, count)
    }
}
