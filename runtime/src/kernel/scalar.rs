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

/// A little-endian word at any address.
#[cfg_attr(kernels = "thumb1", inline(never))]
#[cfg_attr(not(kernels = "thumb1"), inline(always))]
pub fn word(bytes: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*bytes)
}

/// ⌊log₂⌋ of a number other than 0, and its 32 bits from its leading 1 on.
#[inline(always)]
pub fn normalised(value: u64) -> Option<(u32, u32)> {
    if IS_THUMB1 {
        return normalised_by_steps(value);
    }
    let logarithm = value.checked_ilog2()?;
    Some((logarithm, (value << (63 - logarithm) >> 32) as u32))
}

#[inline(always)]
fn normalised_by_steps(mut value: u64) -> Option<(u32, u32)> {
    let mut logarithm = 63_u32;
    while value >> 56 == 0 {
        super::keep_rolled();
        (value, logarithm) = (value << 8, logarithm.checked_sub(8)?);
    }
    while value >> 63 == 0 {
        super::keep_rolled();
        (value, logarithm) = (value << 1, logarithm - 1);
    }
    Some((logarithm, (value >> 32) as u32))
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

/// The product with a cosine of 30 fraction bits, rounded down. The value is below 3 · 2²⁸ in size.
#[inline(always)]
pub fn times(value: i32, cosine: i32) -> i32 {
    #[cfg(kernels = "thumb1")]
    return super::thumb1::fourier::times(value, cosine);
    #[cfg(not(kernels = "thumb1"))]
    return ((i64::from(value) * i64::from(cosine)) >> 30) as i32;
}

/// The complex product of [`times`], with a root of which neither part is 1. Both can then be
/// doubled, so that each product is just the high word of one.
#[inline(always)]
pub fn rotate([re, im]: [i32; 2], [cos, sin]: [i32; 2]) -> [i32; 2] {
    let times =
        |value: i32, cosine: i32| ((i64::from(value << 1) * i64::from(cosine << 1)) >> 32) as i32;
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
    third += third >> 4;
    third += third >> 8;
    third += third >> 16;
    third += third >> 32;
    let rest = (dividend as u32).wrapping_sub((third as u32).wrapping_mul(3));
    third + u64::from(rest.wrapping_mul(43) >> 7)
}

/// The square root of a number below 2⁶⁰, rounded down.
#[inline]
pub fn whole_root(square: u64) -> u32 {
    match IS_THUMB1 {
        true => root_by_digits(square),
        false => square.isqrt() as u32,
    }
}

/// The library's root takes a table and two routines for division.
#[inline(never)]
fn root_by_digits(square: u64) -> u32 {
    let (mut root, mut rest) = (0_u32, 0_u32);
    let (mut word, mut next, mut digits) = ((square >> 32) as u32, square as u32, 32);
    while digits > 4 && word >> 24 == 0 {
        super::keep_rolled();
        (word, next, digits) = (word << 8 | next >> 24, next << 8, digits - 4);
    }
    while digits > 0 {
        super::keep_rolled();
        rest = rest << 2 | word >> 30;
        (word, next, digits) = (word << 2 | next >> 30, next << 2, digits - 1);
        let trial = root << 2 | 1;
        root <<= 1;
        if rest >= trial {
            (rest, root) = (rest - trial, root + 1);
        }
    }
    root
}

/// [`quotient`] of two sizes.
#[inline(always)]
pub fn narrow_quotient(dividend: usize, divisor: usize) -> usize {
    match IS_THUMB1 {
        true => quotient(dividend as u64, divisor as u32) as usize,
        false => dividend.checked_div(divisor).unwrap_or(0),
    }
}

/// Rounded down, and 0 for a divisor of 0.
#[inline(always)]
pub fn quotient(dividend: u64, divisor: u32) -> u64 {
    #[cfg(kernels = "thumb1")]
    return super::thumb1::quotient(dividend, divisor);
    #[cfg(not(kernels = "thumb1"))]
    quotient_by_words(dividend, divisor)
}

/// Most divisors are counts of samples, which need no 64-bit division.
#[cfg(not(kernels = "thumb1"))]
#[inline(never)]
fn quotient_by_words(dividend: u64, divisor: u32) -> u64 {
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
            assert_eq!(normalised_by_steps(a), normalised(a));
            assert_eq!(third_by_shifts(a), a / 3);
            assert_eq!(u64::from(root_by_digits(a >> 4)), (a >> 4).isqrt());
            let (value, cosine) = (a as i32 % (3 << 28), (b as i32).clamp(-(1 << 30), 1 << 30));
            let sine = cosine.min((1 << 30) - 1);
            assert_eq!(rotate([value, 0], [0, sine]), [0, times(value, sine)]);
            let divided = a.checked_div((b as u32).into()).unwrap_or(0);
            assert_eq!(quotient(a, b as u32), divided, "{a} / {}", b as u32);
        }
    }
}
