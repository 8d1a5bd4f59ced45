//! The kernels in plain Rust. They define the bits that a tuned kernel must give.

use core::hint::black_box;
use core::iter::zip;

use bytemuck::{must_cast, must_cast_slice, must_cast_slice_mut};

use super::{PANEL, Panels, Scratch, keep_rolled};

/// A feature as the dot products of an `f32` model see it.
#[inline]
pub fn scale(x: f32, offset: f32, scale: f32) -> f32 {
    (x - offset) * scale
}

/// Scales each feature by its offset and scale. The lengths are hidden as in [`product_f32`].
#[inline]
pub fn scale_all<'s>(scaler: &[u32], features: &[f32], scratch: Scratch<'s>) -> &'s mut [f32] {
    let (scaler, _) = must_cast_slice(black_box(scaler)).as_chunks();
    let scaled = black_box(features).iter().zip(scaler);
    let words = scaled.map(|(&x, &[offset, factor])| scale(x, offset, factor).to_bits());
    must_cast_slice_mut(scratch.collect(words))
}

/// Adds one input's term to each logit of a panel.
#[inline]
pub fn add_terms(logits: &mut [f32; PANEL], weights: &[f32; PANEL], z: f32) {
    for (logit, weight) in zip(logits, weights) {
        *logit += weight * z;
    }
}

/// Writes each row's bias plus its terms, added in order.
///
/// A compiler that knew the lengths would unroll all the calls of software floats: 8 KB of code for
/// 8 labels on a Cortex-M3.
#[inline]
pub fn product_f32(panels: Panels<'_>, scaled: &[f32], logits: &mut [u32]) {
    let (panels, scaled, logits) = black_box((panels, scaled, logits));
    for (logits, panel) in logits
        .as_chunks_mut::<PANEL>()
        .0
        .iter_mut()
        .zip(panels.iter())
    {
        let [biases, panel @ ..] = must_cast_slice(panel).as_chunks().0 else {
            return;
        };
        let mut running = *biases;
        for (weights, &z) in panel.iter().zip(scaled) {
            add_terms(&mut running, weights, z);
        }
        *logits = must_cast(running);
    }
}

/// Where a fixed-point feature lies in its range. Outside, it counts as the nearer end.
#[inline]
pub fn level(x: i32, &[low, span, gain]: &[u32; 3]) -> u16 {
    let mut above = (x as u32).wrapping_sub(low);
    if above > span {
        above = if x < low as i32 { 0 } else { span };
    }
    (above.wrapping_mul(gain) >> 16) as u16
}

/// The level of each feature, two to a word. Their number is hidden as in [`product_f32`].
#[inline]
pub fn levels<'s>(scaler: &[u32], features: &[i32], scratch: Scratch<'s>) -> &'s [u32] {
    // `as_chunks` would divide by three, which a Cortex-M0 does in software.
    let mut rest = scaler;
    scratch.pack(black_box(features).iter().map_while(|&x| {
        let range;
        (range, rest) = rest.split_first_chunk()?;
        Some(level(x, range))
    }))
}

/// The weights of the first or second input of a pair. A word holds one row's two weights.
#[inline]
pub fn unpack_i16(pair: &[u32; PANEL], input: usize) -> [i32; PANEL] {
    pair.map(|word| i32::from((word >> (16 * (input & 1))) as i16))
}

/// As `unpack_i16`. A word holds two rows' weights for the first input, then for the second.
#[inline]
pub fn unpack_i8(pair: &[u32; PANEL / 2], input: usize) -> [i32; PANEL] {
    let [first, second] = pair.map(|word| word >> (16 * (input & 1)));
    [first, first >> 8, second, second >> 8].map(|word| i32::from(word as i8))
}

/// Adds one input's product to each dot product of a panel.
#[inline]
pub fn add_products(dots: &mut [i32; PANEL], weights: [i32; PANEL], level: i32) {
    for (dot, weight) in zip(dots, weights) {
        *dot = dot.wrapping_add(weight.wrapping_mul(level));
    }
}

/// ⌊dot · multiplier / 2¹⁶⌋ + bias, for the 16-bit multiplier in the low half of its word. It is
/// done in halves, as a Cortex-M0 has no wide multiplication.
#[inline]
pub fn rescale(dot: i32, multiplier: u32, bias: u32) -> i32 {
    let multiplier = i32::from(multiplier as i16);
    let scaled = (dot >> 16) * multiplier + (((dot & 0xFFFF) * multiplier) >> 16);
    scaled.wrapping_add(bias as i32)
}

/// Turns a panel's dot products into logits, by the multipliers and biases at its end.
#[inline]
pub fn finish(mut dots: [i32; PANEL], tail: &[u32; 2 * PANEL]) -> [i32; PANEL] {
    for (dot, &[multiplier, bias]) in zip(&mut dots, tail.as_chunks().0) {
        *dot = rescale(*dot, multiplier, bias);
    }
    dots
}

/// Writes each row's logit.
#[inline]
pub fn product_i16(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
    product(panels, logits, |pairs| dots(unpack_i16, pairs, levels));
}

/// Writes each row's logit.
#[inline]
pub fn product_i8(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
    product(panels, logits, |pairs| dots(unpack_i8, pairs, levels));
}

/// Writes each row's logit, given a way to the dot products of a panel's weights. The lengths are
/// hidden as in [`product_f32`].
#[inline]
fn product(panels: Panels<'_>, logits: &mut [u32], dots: impl Fn(&[u32]) -> [i32; PANEL]) {
    let panels = black_box(panels);
    for (logits, panel) in logits
        .as_chunks_mut::<PANEL>()
        .0
        .iter_mut()
        .zip(panels.iter())
    {
        if let Some((pairs, tail)) = panel.split_last_chunk() {
            *logits = must_cast(finish(dots(pairs), tail));
        }
    }
}

#[inline]
fn dots<const WORDS: usize>(
    unpack: impl Fn(&[u32; WORDS], usize) -> [i32; PANEL],
    pairs: &[u32],
    levels: &[u32],
) -> [i32; PANEL] {
    let mut dots = [0; PANEL];
    for (pair, &levels) in pairs.as_chunks().0.iter().zip(levels) {
        add_products(&mut dots, unpack(pair, 0), i32::from(levels as i16));
        add_products(&mut dots, unpack(pair, 1), levels as i32 >> 16);
    }
    dots
}

/// What a run of values adds up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunSums {
    /// Their sum.
    pub sum: i32,
    /// The sum of the running sums.
    pub ramp: i32,
    /// The sum of their squares.
    pub squares: i64,
}

/// Of at most 15 values below 2²⁴ in size.
#[inline(always)]
pub fn run_sums(values: &[i32]) -> RunSums {
    let mut sums = RunSums::default();
    let (odd, pairs) = values.as_rchunks::<2>();
    if let [value] = odd {
        sums.add(*value);
    }
    for &[first, second] in pairs {
        keep_rolled();
        sums.add(first);
        sums.add(second);
    }
    sums
}

impl RunSums {
    #[inline(always)]
    fn add(&mut self, value: i32) {
        self.sum = self.sum.wrapping_add(value);
        self.ramp = self.ramp.wrapping_add(self.sum);
        self.squares = (self.squares).wrapping_add(i64::from(value) * i64::from(value));
    }
}
