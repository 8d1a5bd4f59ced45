//! The dot products of a model with integer weights. Nothing here uses floating point.
//!
//! A feature becomes a fixed-point number, then a level from 0 to 32,767 within its range.

use core::cell::Cell;
use core::hint::black_box;

use super::PredictError;
use super::arithmetic::{Arithmetic, fill, in_order};
use super::pipeline::{LevelStep, Pipeline};
use crate::format::{MISSING, Sections, WeightType};
use crate::kernel::{self, PANEL, Panels, Scratch, plain};

/// How integer weights are packed into a panel.
pub trait Packed: Copy + 'static {
    /// The type, as a value.
    const PACKED: WeightType;

    /// The weights of one input, for each row of the panel.
    fn weights(panel: &[u32], input: usize) -> [i32; PANEL];

    /// Writes each row's logit.
    fn product(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]);
}

impl Packed for i16 {
    const PACKED: WeightType = WeightType::I16;

    #[inline]
    fn weights(panel: &[u32], input: usize) -> [i32; PANEL] {
        let pair = panel.as_chunks().0.get(input / 2);
        pair.map_or([0; PANEL], |pair| plain::unpack_i16(pair, input % 2))
    }

    #[inline]
    fn product(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
        kernel::product_i16(panels, levels, logits);
    }
}

impl Packed for i8 {
    const PACKED: WeightType = WeightType::I8;

    #[inline]
    fn weights(panel: &[u32], input: usize) -> [i32; PANEL] {
        let pair = panel.as_chunks().0.get(input / 2);
        pair.map_or([0; PANEL], |pair| plain::unpack_i8(pair, input % 2))
    }

    #[inline]
    fn product(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
        kernel::product_i8(panels, levels, logits);
    }
}

impl<W: Packed> Arithmetic for W {
    type Logit = i32;

    const STORED: WeightType = W::PACKED;
    const LEVELS: Option<LevelStep> = Some(levels_one_by_one);

    fn dense(
        model: &Pipeline<'_, i32>,
        features: &[f32],
        scratch: Scratch<'_>,
        logits: &mut [u32],
    ) -> Result<(), PredictError> {
        let (sections, mut outcome) = (&model.sections, Ok(()));
        let levels = black_box(features).iter().enumerate().map(|(feature, &x)| {
            let level = x.level(sections, feature);
            outcome = outcome.and(level.map(drop));
            level.unwrap_or_default()
        });
        let levels = scratch.pack(levels);
        W::product(sections.panels, levels, logits);
        model.add_terms(levels, logits);
        outcome
    }

    fn sparse(
        sections: &Sections<'_>,
        features: impl Iterator<Item = (usize, f32)>,
        logits: &mut [u32],
    ) -> Result<(), PredictError> {
        sparse::<W, f32>(sections, features, logits)
    }

    #[inline]
    fn layer(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
        W::product(panels, levels, logits);
    }

    #[inline]
    fn rectified(logits: &mut [u32]) -> &[u32] {
        let cells = Cell::from_mut(&mut *logits).as_slice_of_cells();
        for (unit, logit) in cells.iter().enumerate() {
            kernel::keep_rolled();
            let level = logit.replace(0).cast_signed().clamp(0, i16::MAX.into());
            if let Some(pair) = cells.get(unit / 2) {
                pair.set(pair.get() | level.cast_unsigned() << (16 * (unit % 2)));
            }
        }
        logits.get(..logits.len().div_ceil(2)).unwrap_or_default()
    }

    #[inline]
    fn is_above(levels: &[u32], input: usize, threshold: u32) -> Option<bool> {
        let level = bytemuck::must_cast_slice::<_, u16>(levels).get(input);
        level.map(|&level| u32::from(level) > threshold)
    }
}

/// Starts from the dot products of an input of zeros, and adds how far each feature is from it.
pub(crate) fn sparse<W: Packed, X: IntoLevel>(
    sections: &Sections<'_>,
    features: impl Iterator<Item = (usize, X)>,
    logits: &mut [u32],
) -> Result<(), PredictError> {
    if sections.is_expanded() {
        return Err(PredictError::NeedsDenseInput);
    }
    let (logits, _) = bytemuck::must_cast_slice_mut::<_, i32>(logits).as_chunks_mut::<PANEL>();
    let (origin, _) = bytemuck::must_cast_slice(sections.origin).as_chunks();
    logits
        .iter_mut()
        .zip(origin)
        .for_each(|(logits, origin)| *logits = *origin);
    for pair in in_order(sections, features) {
        let (feature, x) = pair?;
        let signed = |level| i32::from(level as i16);
        let step = signed(x.level(sections, feature)?) - signed(level_of(sections, feature, 0));
        for (logits, panel) in logits.iter_mut().zip(sections.panels.iter()) {
            plain::add_products(logits, W::weights(panel, feature), step);
        }
    }
    for (logits, panel) in logits.iter_mut().zip(sections.panels.iter()) {
        if let Some(tail) = panel.last_chunk() {
            *logits = plain::finish(*logits, tail);
        }
    }
    Ok(())
}

/// A number that an integer model can read.
pub trait IntoLevel: Copy {
    /// The level of this value of a feature.
    fn level(self, sections: &Sections<'_>, feature: usize) -> Result<u16, PredictError>;
}

impl IntoLevel for f32 {
    #[inline]
    fn level(self, sections: &Sections<'_>, feature: usize) -> Result<u16, PredictError> {
        const INFINITY: u32 = f32::INFINITY.to_bits() << 1;
        let level = match self.to_bits() << 1 {
            ..INFINITY => {
                let fixed = fixed_point(self, exponent(sections, feature));
                Some(level_of(sections, feature, fixed))
            }
            INFINITY => None,
            _ => fill(sections.fills, feature).map(|level| level as u16),
        };
        level.ok_or(PredictError::NotFinite(feature))
    }
}

impl IntoLevel for i32 {
    #[inline]
    fn level(self, sections: &Sections<'_>, feature: usize) -> Result<u16, PredictError> {
        if self == MISSING
            && let Some(level) = fill(sections.fills, feature)
        {
            return Ok(level as u16);
        }
        let shift = exponent(sections, feature).into();
        Ok(level_of(
            sections,
            feature,
            shifted(self < 0, self.unsigned_abs(), shift),
        ))
    }
}

fn levels_one_by_one<'s>(
    sections: &Sections<'_>,
    features: &[i32],
    scratch: Scratch<'s>,
) -> &'s [u32] {
    let level = |(feature, x): (usize, &i32)| x.level(sections, feature).unwrap_or_default();
    scratch.pack(black_box(features).iter().enumerate().map(level))
}

#[inline]
fn exponent(sections: &Sections<'_>, feature: usize) -> i8 {
    sections.exponents.get(feature).copied().unwrap_or_default()
}

#[inline]
fn level_of(sections: &Sections<'_>, feature: usize, fixed: i32) -> u16 {
    let range = sections
        .scaler
        .get(feature.wrapping_mul(3)..)
        .and_then(<[u32]>::first_chunk);
    range.map_or(0, |range| plain::level(fixed, range))
}

/// x · 2^exponent for a finite x, rounded half away from zero and saturated. It works on the
/// bits, so that a core without an FPU needs no routine for floats.
#[inline]
pub fn fixed_point(x: f32, exponent: i8) -> i32 {
    let bits = x.to_bits();
    let (mantissa, biased) = match (bits & 0x7F_FFFF, (bits >> 23) as u8) {
        (fraction, 0) => (fraction, 1),
        (fraction, biased) => (fraction | 1 << 23, biased),
    };
    let shift = i32::from(biased) - 150 + i32::from(exponent);
    shifted(x.is_sign_negative(), mantissa, shift)
}

/// ±magnitude · 2^shift, rounded half away from zero and saturated.
#[inline]
pub(super) fn shifted(negative: bool, magnitude: u32, shift: i32) -> i32 {
    const LIMIT: u32 = i32::MAX as u32;
    let places = shift.unsigned_abs();
    let magnitude = if shift < 0 {
        magnitude.unbounded_shr(places - 1).div_ceil(2)
    } else if magnitude > LIMIT.unbounded_shr(places) {
        LIMIT
    } else {
        magnitude.unbounded_shl(places)
    } as i32;
    if negative {
        magnitude.wrapping_neg()
    } else {
        magnitude
    }
}
