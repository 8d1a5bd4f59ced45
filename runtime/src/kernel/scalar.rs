//! Single operations that some cores do in one instruction, and for which the others would call a
//! slow routine. Each gives the same bits everywhere.

/// Whether the core lacks a 64-bit product, a division and a reversal of bits.
const IS_THUMB1: bool = cfg!(kernels = "thumb1");

/// The correctly rounded square root.
#[inline]
pub fn sqrt(value: f32) -> f32 {
    #[cfg(kernels = "vfp")]
    return super::vfp::sqrt(value);
    #[cfg(not(kernels = "vfp"))]
    libm::sqrtf(value)
}

/// The whole product.
#[inline(always)]
pub fn wide_product(a: i32, b: i32) -> i64 {
    match IS_THUMB1 {
        true => product_by_halves(a, b),
        false => i64::from(a) * i64::from(b),
    }
}

/// From four products of 16 bits, none of whose sums overflows.
#[inline(always)]
fn product_by_halves(a: i32, b: i32) -> i64 {
    let ([a_high, a_low], [b_high, b_low]) = ([a >> 16, a & 0xFFFF], [b >> 16, b & 0xFFFF]);
    let low = a_low.cast_unsigned() * b_low.cast_unsigned();
    let first = a_high * b_low + (low >> 16).cast_signed();
    let second = a_low * b_high + (first & 0xFFFF);
    let high = a_high * b_high + (first >> 16) + (second >> 16);
    i64::from(high) << 32 | i64::from(second.cast_unsigned() << 16 | low & 0xFFFF)
}

/// The sum of the squares of a run of values below 2²⁴ in size.
#[derive(Default)]
pub struct Squares {
    whole: i64,
    /// Those of the high 12 bits, of high times low, and of the low 12 bits.
    parts: [i32; 3],
}

impl Squares {
    #[inline(always)]
    pub fn add(&mut self, value: i32) {
        match IS_THUMB1 {
            true => self.add_by_halves(value),
            false => self.whole = self.whole.wrapping_add(wide_product(value, value)),
        }
    }

    #[inline(always)]
    fn add_by_halves(&mut self, value: i32) {
        let (high, low) = (value >> 12, value & 0xFFF);
        for (part, [a, b]) in self
            .parts
            .iter_mut()
            .zip([[high, high], [high, low], [low, low]])
        {
            *part = part.wrapping_add(a.wrapping_mul(b));
        }
    }

    #[inline(always)]
    pub fn total(self) -> i64 {
        let [high, middle, low] = self.parts.map(i64::from);
        self.whole.wrapping_add((high << 24) + (middle << 13) + low)
    }
}

/// The product with a cosine of 30 fraction bits, rounded down. The value is below 3 · 2²⁸ in size.
#[inline(always)]
pub fn times(value: i32, cosine: i32) -> i32 {
    match IS_THUMB1 {
        true => times_by_halves(value, cosine),
        false => ((i64::from(value) * i64::from(cosine)) >> 30) as i32,
    }
}

/// The spare bits of both factors keep the middle terms within one word.
#[inline(always)]
fn times_by_halves(a: i32, b: i32) -> i32 {
    let ([a_high, a_low], [b_high, b_low]) = ([a >> 16, a & 0xFFFF], [b >> 16, b & 0xFFFF]);
    let low = (a_low.cast_unsigned() * b_low.cast_unsigned()) >> 16;
    let middle = (a_high * b_low)
        .wrapping_add(a_low * b_high)
        .wrapping_add_unsigned(low);
    ((a_high * b_high) << 2).wrapping_add(middle >> 14)
}

/// The complex product of [`times`], with a root of which neither part is 1. Both can then be
/// doubled, so that each product is just the high word of one.
#[inline(always)]
pub fn rotate([re, im]: [i32; 2], [cos, sin]: [i32; 2]) -> [i32; 2] {
    let times = |value: i32, cosine: i32| match IS_THUMB1 {
        true => times_by_halves(value, cosine),
        false => ((i64::from(value << 1) * i64::from(cosine << 1)) >> 32) as i32,
    };
    [
        times(re, cos).wrapping_sub(times(im, sin)),
        times(re, sin).wrapping_add(times(im, cos)),
    ]
}

/// Rounded down.
#[inline(always)]
pub fn third(dividend: u64) -> u64 {
    if !IS_THUMB1 {
        return dividend / 3;
    }
    third_by_shifts(dividend)
}

/// ⅓ is 0.010101… in binary. What the shifts cut off leaves a small remainder.
#[inline(always)]
fn third_by_shifts(dividend: u64) -> u64 {
    let mut third = (dividend >> 2) + (dividend >> 4);
    for shift in [4, 8, 16, 32] {
        third += third >> shift;
    }
    let rest = (dividend as u32).wrapping_sub((third as u32).wrapping_mul(3));
    third + u64::from(rest.wrapping_mul(43) >> 7)
}

/// Rounded down, and 0 for a divisor of 0. Most divisors are counts of samples, which need no
/// 64-bit division.
#[inline(never)]
pub fn quotient(dividend: u64, divisor: u32) -> u64 {
    let Some(divisor) = core::num::NonZeroU32::new(divisor) else {
        return 0;
    };
    if divisor.is_power_of_two() {
        return dividend >> divisor.trailing_zeros();
    }
    if let Ok(narrow) = u32::try_from(dividend) {
        return (narrow / divisor).into();
    }
    // Long division, by digits as wide as a remainder leaves room for.
    let (high, mut low) = ((dividend >> 32) as u32, dividend as u32);
    let (mut quotient, mut rest) = (u64::from(high / divisor), high % divisor);
    if divisor.get() < 1 << 16 {
        for _ in 0..2 {
            super::keep_rolled();
            let part = rest << 16 | low >> 16;
            (quotient, rest, low) = (
                quotient << 16 | u64::from(part / divisor),
                part % divisor,
                low << 16,
            );
        }
        return quotient;
    }
    for _ in 0..32 {
        super::keep_rolled();
        let part = rest << 1 | low >> 31;
        let fits = rest >> 31 == 1 || part >= divisor.get();
        rest = if fits {
            part.wrapping_sub(divisor.get())
        } else {
            part
        };
        (quotient, low) = (quotient << 1 | u64::from(fits), low << 1);
    }
    quotient
}

/// The bits of `index + 1` in reverse, given those of `index`, among a power of two of indices.
#[inline(always)]
pub fn next_reversed(index: usize, reversed: usize, count: usize) -> usize {
    match IS_THUMB1 {
        true => carry_downward(reversed, count),
        false => (index + 1)
            .reverse_bits()
            .wrapping_shr(count.leading_zeros() + 1),
    }
}

#[inline(always)]
fn carry_downward(mut reversed: usize, count: usize) -> usize {
    let mut bit = count / 2;
    while reversed & bit != 0 {
        (reversed, bit) = (reversed ^ bit, bit / 2);
    }
    reversed | bit
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers around each power of two, and some without a pattern.
    fn awkward() -> impl Iterator<Item = u64> + Clone {
        let near =
            (0..64).flat_map(|bit| [-1, 0, 1].map(|by| (1_u64 << bit).wrapping_add_signed(by)));
        let mixed = (0..200_u64).map(|k| k.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (k % 64));
        near.chain(mixed).flat_map(|number| [number, !number])
    }

    #[test]
    fn the_products_and_quotients_are_the_languages_own() {
        for (a, b) in awkward().flat_map(|a| awkward().map(move |b| (a, b))) {
            let product = i64::from(a as i32) * i64::from(b as i32);
            assert_eq!(product_by_halves(a as i32, b as i32), product);
            let (small, mut squares) = (a as i32 % (1 << 24), Squares::default());
            (0..super::super::RUN).for_each(|_| squares.add_by_halves(small));
            assert_eq!(
                squares.total(),
                i64::from(small).pow(2) * super::super::RUN as i64
            );
            assert_eq!(third_by_shifts(a), a / 3);
            let (value, cosine) = (a as i32 % (3 << 28), (b as i32).clamp(-(1 << 30), 1 << 30));
            assert_eq!(times_by_halves(value, cosine), times(value, cosine));
            let sine = cosine.min((1 << 30) - 1);
            assert_eq!(rotate([value, 0], [0, sine]), [0, times(value, sine)]);
            let divided = a.checked_div((b as u32).into()).unwrap_or(0);
            assert_eq!(quotient(a, b as u32), divided, "{a} / {}", b as u32);
        }
    }

    #[test]
    fn a_carry_downward_counts_in_reverse() {
        let reversed = |index: usize| (index as u8).reverse_bits() as usize >> 3;
        for index in 0..31 {
            assert_eq!(carry_downward(reversed(index), 32), reversed(index + 1));
            assert_eq!(next_reversed(index, 0, 32), reversed(index + 1));
        }
    }
}
