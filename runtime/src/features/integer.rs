//! The features' arithmetic in integers, for cores without an FPU.
//!
//! An admitted value is below 2²³ in size, so a distance d from the origin is below 2²⁴, and a
//! window has n < 2¹⁶ of them. The bounds below follow from that. Only a plan with false cosines
//! can exceed them, and then the arithmetic wraps.

use super::arithmetic::{Arithmetic, Moments};
use crate::format::MISSING;
use crate::format::series::RATIO_BITS;
use crate::format::window::{COSINE_BITS, INTEGER_LIMIT, MAX_SHIFT};
use crate::kernel::{
    RUN, keep_rolled_on_thumb1, normalised, quotient, rotate, run_sums, third, times, whole_root,
    wide_product,
};

/// A reading as an integer stream takes it: the nearest whole number, or [`MISSING`].
///
/// ```
/// use aid_runtime::{MISSING, stream::whole};
///
/// assert_eq!([2047.6, f32::NAN].map(whole), [2048, MISSING]);
/// ```
pub fn whole(reading: f32) -> i32 {
    if reading.is_finite() {
        (libm::roundf(reading) as i32).max(MISSING + 1)
    } else {
        MISSING
    }
}

/// A guarded value is below 2²⁸, and no step of the transform more than triples one.
const GUARD_BITS: u32 = 4;

/// The bits that a reciprocal has beyond those of a ratio: as many as a deviation can have.
const RECIPROCAL_BITS: u32 = 24;

/// The nearest whole number to `sum / count`.
fn divide(sum: u64, count: u32) -> u64 {
    quotient(sum.wrapping_add(u64::from(count / 2)), count)
}

/// Adds a run's sum, and the sum of its running sums.
#[inline(always)]
fn add_sums([own_sum, own_ramp]: [i32; 2], rows: usize, [sum, _, ramp, segment]: &mut [i64; 4]) {
    *ramp += *sum * rows as i64 + i64::from(own_ramp);
    *sum += i64::from(own_sum);
    *segment += i64::from(own_sum);
}

/// One channel's part of [`Run::add`](super::run::Run::add), through the kernel.
#[cfg(kernels = "dsp")]
#[inline(always)]
pub(super) fn add_tuned(
    values: (&[i32], usize),
    fraction_bits: u8,
    (levels, present, sums): (&mut [i32; 4], &mut u32, &mut [i64; 4]),
    distances: &mut [i32],
) -> Option<()> {
    const { assert!(INTEGER_LIMIT == 0x7F_FFFF && MISSING == i32::MIN) };
    let (shift, state) = (
        fraction_bits.min(MAX_SHIFT),
        (levels, present, &mut sums[1]),
    );
    let own = crate::kernel::follow_run(values, shift, state, distances)?;
    add_sums(own, distances.len(), sums);
    Some(())
}

impl Arithmetic for i32 {
    type Wide = i64;
    type Step = ();

    const INTEGER: bool = true;
    const MISSING: Self = MISSING;
    const ENVELOPE_FLOOR: Self = 1 << (RATIO_BITS - 8);
    const POWER_ROUNDING: i64 = 1 << (2 * GUARD_BITS - 1);

    fn from_count(count: u32) -> Self {
        count.cast_signed()
    }

    fn admit(self, fraction_bits: u8) -> Option<Self> {
        let shift = fraction_bits.min(MAX_SHIFT);
        let limit = INTEGER_LIMIT >> shift;
        (self != MISSING).then_some(self.max(-limit).min(limit) << shift)
    }

    #[inline]
    fn shifted(self, fraction_bits: u8) -> Self {
        self << fraction_bits.min(MAX_SHIFT)
    }

    #[inline]
    fn unshifted(self, fraction_bits: u8) -> Self {
        self >> fraction_bits.min(MAX_SHIFT)
    }

    #[inline]
    fn is_between(self, least: Self, greatest: Self) -> bool {
        self.wrapping_sub(least).cast_unsigned() <= greatest.wrapping_sub(least).cast_unsigned()
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline]
    fn half(self) -> Self {
        self >> 1
    }

    #[inline]
    fn add_to(self, sum: &mut i64) {
        *sum += i64::from(self);
    }

    #[inline]
    fn add_eight(values: &[i32; 8], sum: &mut i64) {
        values
            .iter()
            .fold(0, |own: i32, &value| own.plus(value))
            .add_to(sum);
    }

    #[inline(never)]
    fn mean(sum: i64, count: u32) -> Self {
        let size = divide(sum.unsigned_abs(), count) as i32;
        if sum < 0 { size.wrapping_neg() } else { size }
    }

    fn step(_: usize) {}

    fn steps(_: usize, _: usize, _: &mut Option<[(); RUN]>) -> Option<&[()]> {
        Some(&[])
    }

    /// Σd < 2⁴⁰; Σd² < 2⁶⁴, held as its bits; and the sum of the running sums, Σ(n − t)·d < 2⁵⁶.
    /// Within a run the first and the last fit one word.
    #[cfg_attr(kernels = "thumb1", inline(never))]
    #[cfg_attr(not(kernels = "thumb1"), inline(always))]
    fn accumulate(distances: &[i32], _: (usize, &[()]), sums: &mut [i64; 4]) {
        let own = run_sums(distances);
        sums[1] = sums[1].wrapping_add(own.squares);
        add_sums([own.sum, own.ramp], distances.len(), sums);
    }

    fn moments(&[sum, squares, ramp]: &[i64; 3], origin: Self, count: u32) -> Moments<Self> {
        let (n, centre) = (i64::from(count), Self::mean(sum, count));
        // Σ(d − c)² = Σd² − c·(2Σd − n·c). It is below 2⁶³, so the wrapped terms give it exactly.
        let c = i64::from(centre);
        let scatter = squares.wrapping_sub(c.wrapping_mul(2 * sum - n * c));
        let variance = divide(scatter.cast_unsigned(), count);
        let mean = origin + centre;
        let square = i64::from(mean) * i64::from(mean);
        // Σ(2t − n + 1)·d. The slope that it gives is at most 2²⁵, at n = 2.
        let trend = (n + 1) * sum - 2 * ramp;
        let slope = Self::mean(6 * trend, count * count - 1);
        Moments {
            mean,
            deviation: whole_root(variance) as i32,
            rms: whole_root(square.cast_unsigned() + variance) as i32,
            slope: slope.clamp(-(1 << 24), 1 << 24),
        }
    }

    fn guarded(self) -> Self {
        self << GUARD_BITS
    }

    fn taper_gain(_: usize) -> Self {
        0
    }

    #[inline]
    fn tapered(self, _: Self) -> Self {
        self.half()
    }

    #[inline]
    fn shed(self) -> Self {
        self.half()
    }

    #[inline]
    fn times(self, cosine: Self) -> Self {
        const { assert!(COSINE_BITS == 30) };
        times(self, cosine)
    }

    #[inline(always)]
    fn rotate(value: [i32; 2], root: [i32; 2]) -> [i32; 2] {
        rotate(value, root)
    }

    /// By Parseval's theorem a frame's squares add up to less than 2⁵⁶.
    #[inline]
    fn add_square_to(self, sum: &mut i64) {
        *sum = sum.wrapping_add(wide_product(self, self));
    }

    /// Fewer than 2¹⁴ frames add less than 2⁴⁷ each.
    #[inline]
    fn add_power(power: i64, total: &mut i64) {
        *total = total.wrapping_add(power >> (2 * GUARD_BITS));
    }

    fn untapered(total: i64, frames: u32) -> i64 {
        let rounded = (total << 2)
            .cast_unsigned()
            .wrapping_add((3 * frames / 2).into());
        match frames {
            1 => third(rounded).cast_signed(),
            _ => quotient(third(rounded), frames).cast_signed(),
        }
    }

    #[cfg_attr(kernels = "thumb1", inline(never))]
    #[cfg_attr(not(kernels = "thumb1"), inline)]
    fn add_product(self, other: Self, sum: &mut i64) {
        *sum = sum.wrapping_add(wide_product(self, other));
    }

    #[inline]
    fn add_wide(value: i64, sum: &mut i64) {
        *sum = sum.wrapping_add(value);
    }

    #[inline(never)]
    fn mean_square(sum: i64, count: u32) -> i64 {
        divide(sum.cast_unsigned(), count).cast_signed()
    }

    fn root(square: i64) -> Self {
        whole_root(square.cast_unsigned()) as i32
    }

    fn log(square: i64) -> Self {
        log2(square.cast_unsigned())
    }

    fn saturated(self, doublings: u32) -> Self {
        let limit = INTEGER_LIMIT << doublings;
        self.max(-limit).min(limit)
    }

    fn reciprocal(self) -> i64 {
        let one = 1_u64 << (RATIO_BITS + RECIPROCAL_BITS);
        quotient(one, self.max(0).cast_unsigned()).cast_signed()
    }

    /// A distance below 2²⁴ times a reciprocal of at most 2³⁶.
    #[cfg_attr(kernels = "thumb1", inline(never))]
    #[cfg_attr(not(kernels = "thumb1"), inline)]
    fn ratio(self, reciprocal: i64) -> Self {
        (i64::from(self).wrapping_mul(reciprocal) >> RECIPROCAL_BITS) as i32
    }

    #[inline]
    fn squared_ratio(self) -> Self {
        let mut square = 0;
        self.add_product(self, &mut square);
        (square >> RATIO_BITS) as i32
    }

    fn mean_ratio(sum: i64, count: u32) -> Self {
        Self::mean(sum >> RATIO_BITS, count)
    }
}

/// With 8 fraction bits, and 0 for 0. Squaring a number from 1 to 2 doubles its logarithm, which
/// moves the next bit in front of the point.
#[cfg_attr(kernels = "thumb1", inline(never))]
fn log2(value: u64) -> i32 {
    let Some((mut logarithm, top)) = normalised(value) else {
        return 0;
    };
    let mut mantissa = top >> 16;
    for _ in 0..8 {
        keep_rolled_on_thumb1();
        let square = mantissa * mantissa;
        let bit = square >> 31;
        (logarithm, mantissa) = (logarithm << 1 | bit, square >> (15 + bit));
    }
    logarithm.cast_signed()
}
