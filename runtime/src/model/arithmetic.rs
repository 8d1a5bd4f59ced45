//! What the dot products of every type of weights have in common.

use super::PredictError;
use super::logit::Logit;
use super::pipeline::{ExpandStep, FillStep, LevelStep, Pipeline, Step};
use crate::format::{NO_FILL, Sections, WeightType};
use crate::kernel::{Panels, Scratch};

/// What differs between the types of weights. It cannot be named outside the crate, which seals
/// [`Weight`](crate::Weight).
pub trait Arithmetic: Copy + 'static {
    type Logit: Logit;

    const STORED: WeightType;
    const PROBABILITIES: Option<Step<Self::Logit>> = None;
    const FILL: Option<FillStep> = None;
    const PROTOTYPES: Option<ExpandStep> = None;
    const LEVELS: Option<LevelStep> = None;

    /// Writes the bias plus the dot product of each row to `logits`.
    fn dense(
        model: &Pipeline<'_, Self::Logit>,
        features: &[f32],
        scratch: Scratch<'_>,
        logits: &mut [u32],
    ) -> Result<(), PredictError>;

    /// As `dense`, with the same bits, from the features that are not zero.
    fn sparse(
        sections: &Sections<'_>,
        features: impl Iterator<Item = (usize, f32)>,
        logits: &mut [u32],
    ) -> Result<(), PredictError>;

    /// Writes each row's logit. Here and below, `inputs` holds the bits of scaled features, or
    /// levels two to a word.
    fn layer(panels: Panels<'_>, inputs: &[u32], logits: &mut [u32]);

    /// Turns the logits of hidden units into the inputs that they give.
    fn rectified(logits: &mut [u32]) -> &[u32];

    /// Whether one input is above a threshold of the same kind.
    fn is_above(inputs: &[u32], input: usize, threshold: u32) -> Option<bool>;
}

/// Passes on the pairs of a sparse input, for as long as their indices are sorted and in range.
pub(super) fn in_order<T>(
    sections: &Sections<'_>,
    pairs: impl Iterator<Item = (usize, T)>,
) -> impl Iterator<Item = Result<(usize, T), PredictError>> {
    let mut allowed = 0..sections.features;
    pairs.map(move |(index, value)| {
        if !allowed.contains(&index) {
            return Err(PredictError::SparseIndex(index));
        }
        allowed.start = index + 1;
        Ok((index, value))
    })
}

/// The scaled value that stands in for a missing feature, if the model has one.
#[inline]
pub(super) fn fill(fills: &[u32], feature: usize) -> Option<u32> {
    let fill = fills.get(feature).copied();
    fill.filter(|&word| word != NO_FILL)
}
