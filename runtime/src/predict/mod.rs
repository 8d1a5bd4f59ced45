//! The way from features to tags: dot products, h²'s labels, then the decision.

pub(crate) mod basis;
pub(crate) mod decision;
pub(crate) mod dependent;
mod float;
pub(crate) mod integer;
mod sum;

pub use integer::MISSING;
pub(crate) use sum::Sum;

use crate::format::Layout;
use crate::kernel::Scratch;
use crate::{ModelView, PredictError};

/// A step that works on the sums.
pub(crate) type Step<W> = fn(&ModelView<'_, W>, &mut Scores<'_, <W as Arithmetic>::Sum>);
/// Replaces the scaled value of each missing feature.
pub(crate) type FillStep = fn(&Layout<'_>, &[f32], &mut [f32]);
/// Gives the sums of scaled features through the radial basis.
pub(crate) type BasisStep = fn(&Layout<'_>, &[f32], &mut [u32]);
/// Gives the levels of integer features, some of which have an exponent or a fill.
pub(crate) type LevelStep = for<'s> fn(&Layout<'_>, &[i32], Scratch<'s>) -> &'s [u32];

/// What differs between the types of weights. It cannot be named outside the crate, which seals
/// [`Weight`](crate::Weight).
pub trait Arithmetic: Copy + 'static {
    type Sum: Sum;

    const PROBABILITIES: Option<fn(&mut Scores<'_, Self::Sum>)> = None;
    const FILL: Option<FillStep> = None;
    const BASIS: Option<BasisStep> = None;
    const LEVELS: Option<LevelStep> = None;

    /// Writes the bias plus the dot product of each row to `sums`.
    fn dense(
        layout: &Layout<'_>,
        steps: (Option<FillStep>, Option<BasisStep>),
        features: &[f32],
        scratch: Scratch<'_>,
        sums: &mut [u32],
    ) -> Result<(), PredictError>;

    /// As `dense`, with the same bits, from the features that are not zero.
    fn sparse(
        layout: &Layout<'_>,
        features: impl Iterator<Item = (usize, f32)>,
        sums: &mut [u32],
    ) -> Result<(), PredictError>;
}

/// What a prediction works out for each label, in four rows of words. The tags are bytes, at the
/// start of theirs. Until then the rows also take the padding of the last panel.
pub struct Scores<'a, S> {
    pub independent: &'a mut [S],
    pub dependent: &'a mut [S],
    /// Until the decision, what h² is given for each label.
    pub margins: &'a mut [S],
    /// The code of each label's [`Source`](crate::Source), or zero where the label is off.
    pub tags: &'a mut [u8],
}

/// The number of words in [`Scores`] for each label.
pub(crate) const SCORE_WORDS: usize = 4;

impl<'a, S: Sum> Scores<'a, S> {
    pub(crate) fn new(mut words: &'a mut [u32]) -> Self {
        let labels = words.len() / SCORE_WORDS;
        let mut next = || words.split_off_mut(..labels).unwrap_or_default();
        Self {
            independent: bytemuck::must_cast_slice_mut(next()),
            dependent: bytemuck::must_cast_slice_mut(next()),
            margins: bytemuck::must_cast_slice_mut(next()),
            tags: bytemuck::must_cast_slice_mut(next())
                .get_mut(..labels)
                .unwrap_or_default(),
        }
    }
}

/// Passes on the pairs of a sparse input, for as long as their indices rise and are in range.
fn in_order<T>(
    layout: &Layout<'_>,
    pairs: impl Iterator<Item = (usize, T)>,
) -> impl Iterator<Item = Result<(usize, T), PredictError>> {
    let mut allowed = 0..layout.features;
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
fn fill(fills: &[u32], feature: usize) -> Option<u32> {
    let fill = fills.get(feature).copied();
    fill.filter(|&word| word != crate::format::NO_FILL)
}
