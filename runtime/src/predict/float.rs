//! The dot products of a model with `f32` weights.

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use super::{Arithmetic, BasisStep, FillStep, Scores, basis, fill, in_order};
use crate::PredictError;
use crate::format::{Layout, PANEL};
use crate::kernel::{self, Scratch, keep_rolled, plain};
use crate::prediction::sigmoid;

impl Arithmetic for f32 {
    type Sum = Self;

    const PROBABILITIES: Option<fn(&mut Scores<'_, f32>)> = Some(give_probabilities);
    const FILL: Option<FillStep> = Some(fill_missing);
    const BASIS: Option<BasisStep> = Some(basis::sums);

    #[inline]
    fn dense(
        layout: &Layout<'_>,
        (fill_step, basis_step): (Option<FillStep>, Option<BasisStep>),
        features: &[f32],
        scratch: Scratch<'_>,
        sums: &mut [u32],
    ) -> Result<(), PredictError> {
        let scaled = kernel::scale_all(layout.scaler, features, scratch);
        if let Some(step) = fill_step {
            step(layout, features, scaled);
        }
        match basis_step {
            Some(step) => step(layout, scaled, sums),
            None => kernel::product_f32(layout.panels, scaled, sums),
        }
        // A feature that is not finite spoils every sum, even through a weight of zero. So one
        // sum vouches for all the features, and only a failure has to search them.
        if are_finite(layout, sums) {
            return Ok(());
        }
        Err(blame(features, layout.fills))
    }

    fn sparse(
        layout: &Layout<'_>,
        features: impl Iterator<Item = (usize, f32)>,
        sums: &mut [u32],
    ) -> Result<(), PredictError> {
        if !layout.basis.is_empty() {
            return Err(PredictError::NeedsDenseInput);
        }
        start_with_biases(layout, sums);
        let mut add = |index, x| {
            let z = scaled_value(layout, index, x)?;
            if z != 0.0 {
                add_input(layout, index, z, sums);
            }
            Ok(())
        };
        // The features left out are zero, and count only where the scaler moves zero.
        let zeros = |gap| if layout.keeps_zeros { 0..0 } else { gap };
        let mut next = 0;
        for pair in in_order(layout, features) {
            let (index, x) = pair?;
            zeros(next..index).try_for_each(|zero| add(zero, 0.0))?;
            add(index, x)?;
            next = index + 1;
        }
        zeros(next..layout.features).try_for_each(|zero| add(zero, 0.0))?;
        let finite = are_finite(layout, sums);
        finite.then_some(()).ok_or(PredictError::Overflow)
    }
}

/// Sets each row's sum to its bias.
pub(super) fn start_with_biases(layout: &Layout<'_>, sums: &mut [u32]) {
    for (sums, panel) in sums
        .as_chunks_mut::<PANEL>()
        .0
        .iter_mut()
        .zip(layout.panels.iter())
    {
        *sums = panel.first_chunk().copied().unwrap_or_default();
    }
}

/// Adds one input's term to each row's sum.
#[inline]
pub(super) fn add_input(layout: &Layout<'_>, input: usize, z: f32, sums: &mut [u32]) {
    let (sums, _) = must_cast_slice_mut(sums).as_chunks_mut();
    for (sums, panel) in sums.iter_mut().zip(layout.panels.iter()) {
        if let Some(weights) = must_cast_slice(panel).as_chunks().0.get(input + 1) {
            plain::add_terms(sums, weights, z);
        }
    }
}

#[inline]
fn scaled_value(layout: &Layout<'_>, feature: usize, x: f32) -> Result<f32, PredictError> {
    match must_cast_slice(layout.scaler).as_chunks().0.get(feature) {
        Some(&[offset, scale]) if is_finite(x.to_bits()) => Ok(plain::scale(x, offset, scale)),
        _ => (fill(layout.fills, feature).filter(|_| x.is_nan()))
            .map(f32::from_bits)
            .ok_or(PredictError::NotFinite(feature)),
    }
}

/// Why a sum is not finite.
#[cold]
fn blame(features: &[f32], fills: &[u32]) -> PredictError {
    let is_at_fault = |(feature, x): (usize, &f32)| {
        keep_rolled();
        !is_finite(x.to_bits()) && (!x.is_nan() || fill(fills, feature).is_none())
    };
    let culprit = features.iter().enumerate().position(is_at_fault);
    culprit.map_or(PredictError::Overflow, PredictError::NotFinite)
}

fn fill_missing(layout: &Layout<'_>, features: &[f32], scaled: &mut [f32]) {
    for ((x, z), &fill) in features.iter().zip(scaled).zip(layout.fills) {
        keep_rolled();
        // The mark for no fill is itself a NaN.
        if x.is_nan() {
            *z = f32::from_bits(fill);
        }
    }
}

fn give_probabilities(scores: &mut Scores<'_, f32>) {
    for (given, &sum) in scores.margins.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *given = sigmoid(sum);
    }
}

#[inline]
fn are_finite(layout: &Layout<'_>, sums: &[u32]) -> bool {
    let rows = layout.labels << u32::from(layout.feed.is_some());
    sums.get(..rows).unwrap_or(sums).iter().all(|&sum| {
        keep_rolled();
        is_finite(sum)
    })
}

/// On the bits, which a core without an FPU tests far faster.
#[inline]
fn is_finite(bits: u32) -> bool {
    bits << 1 < f32::INFINITY.to_bits() << 1
}
