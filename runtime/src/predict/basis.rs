//! The radial basis: one input to the dot products for each prototype.

use super::float::{add_input, start_with_biases};
use crate::format::{Layout, PANEL};

/// The sums of scaled features. Each kernel value is added as it comes, so none is stored.
pub(super) fn sums(layout: &Layout<'_>, scaled: &[f32], sums: &mut [u32]) {
    let mut rest: &[f32] = bytemuck::must_cast_slice(layout.basis);
    let gamma = rest.split_off_first().copied().unwrap_or_default();
    start_with_biases(layout, sums);
    for input in 0..(layout.panels.words_each() / PANEL).saturating_sub(1) {
        let prototype = rest.split_off(..scaled.len()).unwrap_or_default();
        add_input(layout, input, radial(scaled, prototype, gamma), sums);
    }
}

/// exp(−gamma · ‖z − prototype‖²), or NaN if the distance is not finite.
#[inline]
pub fn radial(z: &[f32], prototype: &[f32], gamma: f32) -> f32 {
    // Four running sums, so that no addition waits for the one before it.
    let mut lanes = [0.0; 4];
    let mut add = |z: &[f32], prototype: &[f32]| {
        for ((lane, z), c) in lanes.iter_mut().zip(z).zip(prototype) {
            *lane += (z - c) * (z - c);
        }
    };
    let (z, z_rest) = z.as_chunks::<4>();
    let (prototype, prototype_rest) = prototype.as_chunks::<4>();
    z.iter().zip(prototype).for_each(|(z, c)| add(z, c));
    add(z_rest, prototype_rest);
    let distance: f32 = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
    if distance.is_finite() {
        libm::expf(-gamma * distance)
    } else {
        f32::NAN
    }
}
