//! The expansions: each turns scaled features into the inputs of the dot products. An input is
//! added to the logits as it comes, so none is stored.

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use crate::format::{Expansion, Sections};
use crate::kernel::{PANEL, plain};

/// The radial basis: one input for each prototype.
pub(super) fn prototypes(sections: &Sections<'_>, scaled: &[f32], logits: &mut [u32]) {
    let Expansion::Prototypes(numbers) = sections.expansion else {
        return;
    };
    let mut rest: &[f32] = must_cast_slice(numbers);
    let gamma = rest.split_off_first().copied().unwrap_or_default();
    start_with_biases(sections, logits);
    for input in 0..(sections.panels.words_each() / PANEL).saturating_sub(1) {
        let prototype = rest.split_off(..scaled.len()).unwrap_or_default();
        add_input(sections, input, radial(scaled, prototype, gamma), logits);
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

/// Sets each row's logit to its bias.
pub(super) fn start_with_biases(sections: &Sections<'_>, logits: &mut [u32]) {
    for (logits, panel) in logits
        .as_chunks_mut::<PANEL>()
        .0
        .iter_mut()
        .zip(sections.panels.iter())
    {
        *logits = panel.first_chunk().copied().unwrap_or_default();
    }
}

/// Adds one input's term to each row's logit.
#[inline]
pub(super) fn add_input(sections: &Sections<'_>, input: usize, z: f32, logits: &mut [u32]) {
    let (logits, _) = must_cast_slice_mut(logits).as_chunks_mut();
    for (logits, panel) in logits.iter_mut().zip(sections.panels.iter()) {
        if let Some(weights) = must_cast_slice(panel).as_chunks().0.get(input + 1) {
            plain::add_terms(logits, weights, z);
        }
    }
}
