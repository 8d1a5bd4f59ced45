//! The features' arithmetic in f32.

use libm::{log2f, sqrtf};

use super::arithmetic::{Arithmetic, Moments};
use crate::format::window::FLOAT_LIMIT;

const SIGN: u32 = 1 << 31;

/// Added to the power of a band, so that silence has a logarithm.
const SILENCE: f32 = 1e-30;

/// A smaller deviation counts as zero: the squares behind it have lost their digits.
const LEAST_DIVISOR: f32 = 1e-15;

impl Arithmetic for f32 {
    type Wide = f32;
    /// 1 / (t + 1) and t / 2, at position t.
    type Step = (f32, f32);

    const INTEGER: bool = false;
    const ENVELOPE_FLOOR: Self = 1.0 / 256.0;
    const POWER_ROUNDING: f32 = 0.0;

    fn from_bytes(bytes: [u8; 4]) -> Self {
        Self::from_le_bytes(bytes)
    }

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

    fn mean(sum: f32, count: u32) -> Self {
        sum / count as f32
    }

    fn step(position: u32) -> Self::Step {
        let t = position as f32;
        (1.0 / (t + 1.0), t * 0.5)
    }

    /// Welford's updates. A plain sum of squares would cancel when the origin is an outlier.
    fn accumulate(self, [mean, scatter, trend]: &mut [f32; 3], (share, lead): Self::Step) {
        let surprise = self - *mean;
        *mean += surprise * share;
        *scatter += surprise * (self - *mean);
        *trend += surprise * lead;
    }

    fn moments(&[mean, scatter, trend]: &[f32; 3], origin: Self, count: u32) -> Moments<Self> {
        let n = count as f32;
        let (mean, variance) = (origin + mean, scatter / n);
        Moments {
            mean,
            deviation: sqrtf(variance),
            rms: sqrtf(mean * mean + variance),
            slope: match count {
                ..2 => 0.0,
                _ => 12.0 * trend / (n * n - 1.0),
            },
        }
    }

    fn guarded(self) -> Self {
        self
    }

    #[inline]
    fn times(self, cosine: Self) -> Self {
        self * cosine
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
        sqrtf(square)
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
