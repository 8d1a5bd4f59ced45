//! The dot products of a model with `f32` weights.

use core::hint::black_box;

use bytemuck::must_cast_slice;

use super::arithmetic::{Arithmetic, fill, in_order};
use super::expansion::{self, add_input, start_with_biases};
use super::pipeline::{ExpandStep, FillStep, Pipeline, Step};
use super::{PredictError, dependent};
use crate::format::{Sections, WeightType};
use crate::kernel::{self, Panels, Scratch, keep_rolled, plain};

impl Arithmetic for f32 {
    type Logit = Self;

    const STORED: WeightType = WeightType::F32;
    const PROBABILITIES: Option<Step<f32>> = Some(dependent::probabilities);
    const FILL: Option<FillStep> = Some(fill_missing);
    const PROTOTYPES: Option<ExpandStep> = Some(expansion::prototypes);

    #[inline]
    fn dense(
        model: &Pipeline<'_, f32>,
        features: &[f32],
        scratch: Scratch<'_>,
        logits: &mut [u32],
    ) -> Result<(), PredictError> {
        let sections = &model.sections;
        let scaled = kernel::scale_all(sections.scaler, features, scratch);
        if let Some(step) = model.fill {
            step(sections, features, scaled);
        }
        match model.expand {
            Some(step) => step(sections, scaled, logits),
            None => kernel::product_f32(sections.panels, scaled, logits),
        }
        model.add_terms(must_cast_slice(scaled), logits);
        // A feature that is not finite spoils every logit, even through a weight of zero. So one
        // logit vouches for all the features, and only a failure has to search them.
        if are_finite(sections, logits) {
            return Ok(());
        }
        Err(blame(features, sections.fills))
    }

    fn sparse(
        sections: &Sections<'_>,
        features: impl Iterator<Item = (usize, f32)>,
        logits: &mut [u32],
    ) -> Result<(), PredictError> {
        if sections.is_expanded() {
            return Err(PredictError::NeedsDenseInput);
        }
        start_with_biases(sections, logits);
        let mut add = |index, x| {
            let z = scaled_value(sections, index, x)?;
            if z != 0.0 {
                add_input(sections, index, z, logits);
            }
            Ok(())
        };
        // The features left out are zero, and count only where the scaler moves zero.
        let zeros = |gap| if sections.keeps_zeros { 0..0 } else { gap };
        let mut next = 0;
        for pair in in_order(sections, features) {
            let (index, x) = pair?;
            zeros(next..index).try_for_each(|zero| add(zero, 0.0))?;
            add(index, x)?;
            next = index + 1;
        }
        zeros(next..sections.features).try_for_each(|zero| add(zero, 0.0))?;
        let finite = are_finite(sections, logits);
        finite.then_some(()).ok_or(PredictError::Overflow)
    }

    #[inline]
    fn layer(panels: Panels<'_>, inputs: &[u32], logits: &mut [u32]) {
        kernel::product_f32(panels, must_cast_slice(inputs), logits);
    }

    /// On the bits: as an `i32`, a float with a sign is below zero.
    #[inline]
    fn rectified(logits: &mut [u32]) -> &[u32] {
        for bits in &mut *logits {
            kernel::keep_rolled();
            *bits = bits.cast_signed().max(0).cast_unsigned();
        }
        logits
    }

    #[inline]
    fn is_above(inputs: &[u32], input: usize, threshold: u32) -> Option<bool> {
        let is_above = |&z: &u32| f32::from_bits(z) > f32::from_bits(threshold);
        inputs.get(input).map(is_above)
    }
}

#[inline]
fn scaled_value(sections: &Sections<'_>, feature: usize, x: f32) -> Result<f32, PredictError> {
    match must_cast_slice(sections.scaler).as_chunks().0.get(feature) {
        Some(&[offset, scale]) if is_finite(x.to_bits()) => Ok(plain::scale(x, offset, scale)),
        _ => (fill(sections.fills, feature).filter(|_| x.is_nan()))
            .map(f32::from_bits)
            .ok_or(PredictError::NotFinite(feature)),
    }
}

/// Why a logit is not finite.
#[cold]
fn blame(features: &[f32], fills: &[u32]) -> PredictError {
    let is_at_fault = |(feature, &bits): (usize, &u32)| {
        keep_rolled();
        let (size, infinity) = (bits << 1, f32::INFINITY.to_bits() << 1);
        size == infinity || (size > infinity && fill(fills, feature).is_none())
    };
    let culprit = must_cast_slice(features)
        .iter()
        .enumerate()
        .position(is_at_fault);
    culprit.map_or(PredictError::Overflow, PredictError::NotFinite)
}

fn fill_missing(sections: &Sections<'_>, features: &[f32], scaled: &mut [f32]) {
    for ((x, z), &fill) in black_box(features).iter().zip(scaled).zip(sections.fills) {
        keep_rolled();
        // The mark for no fill is itself a NaN.
        if x.is_nan() {
            *z = f32::from_bits(fill);
        }
    }
}

#[inline]
fn are_finite(sections: &Sections<'_>, logits: &[u32]) -> bool {
    let logits = logits.get(..sections.rows()).unwrap_or(logits);
    logits.iter().all(|&logit| {
        keep_rolled();
        is_finite(logit)
    })
}

/// On the bits, which a core without an FPU tests far faster.
#[inline]
fn is_finite(bits: u32) -> bool {
    bits << 1 < f32::INFINITY.to_bits() << 1
}
