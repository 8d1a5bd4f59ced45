//! The expansions: each turns scaled features into inputs of h¹ and h², and adds their terms to
//! the logits.

use core::hint::black_box;
use core::mem::MaybeUninit;

use bytemuck::{must_cast, must_cast_slice, must_cast_slice_mut};

use super::arithmetic::Arithmetic;
use super::logit::Logit;
use crate::format::{Hidden, Prototypes, Sections, Split, Trees};
use crate::kernel::{PANEL, Panels, Scratch, keep_rolled, plain};

/// The radial basis: one input for each prototype.
pub(super) fn prototypes(sections: &Sections<'_>, scaled: &[f32], logits: &mut [u32]) {
    let Some(mut basis) = Prototypes::parse(sections.prototypes) else {
        return;
    };
    let scaled = black_box(scaled);
    start_with_biases(sections, logits);
    for input in 0..basis.count {
        let centre = basis.centres.split_off(..scaled.len()).unwrap_or_default();
        add_input(sections, input, radial(scaled, centre, basis.gamma), logits);
    }
}

/// The hidden layer: one input for each unit.
pub(super) fn hidden<W: Arithmetic>(sections: &Sections<'_>, inputs: &[u32], logits: &mut [u32]) {
    let Some(layer) = Hidden::parse(sections, W::STORED) else {
        return;
    };
    let mut room = [MaybeUninit::uninit(); Hidden::MAX_UNITS];
    let sums = Scratch::new(&mut room).collect(core::iter::repeat_n(0, layer.units));
    add_layer::<W>(layer.first, inputs, sums);
    add_layer::<W>(layer.second, W::rectified(sums), logits);
}

/// Adds each row's logit to its sum.
#[inline(never)]
fn add_layer<W: Arithmetic>(panels: Panels<'_>, inputs: &[u32], sums: &mut [u32]) {
    let mut sums = sums.iter_mut();
    for panel in panels.singly() {
        let mut terms = [0; PANEL];
        W::layer(panel, inputs, &mut terms);
        for (&term, sum) in terms.iter().zip(&mut sums) {
            keep_rolled();
            add::<W::Logit>(sum, Logit::from_word(term));
        }
    }
}

/// The trees: one input of 1 for each leaf that the example reaches.
pub fn trees<W: Arithmetic>(sections: &Sections<'_>, inputs: &[u32], logits: &mut [u32]) {
    let Some(mut trees) = Trees::parse(sections) else {
        return;
    };
    // With no rows the compiler would make a second copy of the loops.
    let Some(logits @ [_, ..]) = logits.get_mut(..trees.rows) else {
        return;
    };
    #[cfg(kernels = "dsp")]
    if !matches!(W::STORED, crate::format::WeightType::F32) {
        return crate::kernel::add_leaves(trees.rest, trees.step, inputs, logits);
    }
    let step = W::Logit::from_word(trees.step);
    while let Some(tree) = trees.pop() {
        // The loader has seen that each child comes after its parent, so the walk ends.
        let mut node = 0;
        while let Some(words) = tree.splits.get(node) {
            let Split {
                feature, threshold, ..
            } = Split::parse(words);
            let Some(is_above) = W::is_above(inputs, feature.into(), threshold) else {
                return;
            };
            node = Split::child(words, is_above).into();
        }
        let first = node
            .wrapping_sub(Split::LEAF.into())
            .wrapping_mul(logits.len());
        let Some(weights) = tree
            .weights
            .get(first..)
            .and_then(|it| it.get(..logits.len()))
        else {
            return;
        };
        for (logit, &weight) in logits.iter_mut().zip(weights) {
            keep_rolled();
            add(logit, step.multiple(weight));
        }
    }
}

pub(super) fn hidden_and_trees<W: Arithmetic>(
    sections: &Sections<'_>,
    inputs: &[u32],
    logits: &mut [u32],
) {
    hidden::<W>(sections, inputs, logits);
    trees::<W>(sections, inputs, logits);
}

#[inline]
fn add<S: Logit>(logit: &mut u32, term: S) {
    *logit = must_cast(S::from_word(*logit).plus(term));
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
