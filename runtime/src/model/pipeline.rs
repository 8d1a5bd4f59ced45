//! The steps that one model takes, and the memory that they work in.

use super::logit::Logit;
use crate::format::Sections;
use crate::kernel::{Scratch, hidden_if_many};

/// A step that works on the logits.
pub(super) type Step<S> = fn(&Pipeline<'_, S>, &mut Scores<'_, S>);
/// Replaces the scaled value of each missing feature.
pub(super) type FillStep = fn(&Sections<'_>, &[f32], &mut [f32]);
/// Gives the logits of scaled features through prototypes.
pub(super) type ExpandStep = fn(&Sections<'_>, &[f32], &mut [u32]);
/// Adds the terms of an expansion to the logits, from the bits of scaled features or from levels.
pub(super) type TermStep = fn(&Sections<'_>, &[u32], &mut [u32]);
/// Gives the levels of integer features, some of which have an exponent or a fill.
pub(super) type LevelStep = for<'s> fn(&Sections<'_>, &[i32], Scratch<'s>) -> &'s [u32];

/// A model's numbers, and its parts in the order of a prediction.
#[derive(Clone, Copy)]
pub struct Pipeline<'a, S> {
    pub sections: Sections<'a>,
    pub fill: Option<FillStep>,
    pub levels: Option<LevelStep>,
    pub expand: Option<ExpandStep>,
    pub terms: Option<TermStep>,
    pub feed: Step<S>,
    pub add_listed: Option<Step<S>>,
    pub aggregate: Step<S>,
    pub rule: Option<Step<S>>,
}

impl<S> Pipeline<'_, S> {
    /// Adds what the hidden layer and the trees have to say.
    #[inline]
    pub(super) fn add_terms(&self, inputs: &[u32], logits: &mut [u32]) {
        if let Some(step) = self.terms {
            step(&self.sections, inputs, logits);
        }
    }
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

/// The words of [`Scores`], for the steps to work in.
#[inline(always)]
pub(crate) fn words<const M: usize>(scores: &mut [[u32; M]; SCORE_WORDS]) -> &mut [u32] {
    hidden_if_many::<M, _>(scores.as_flattened_mut())
}

impl<'a, S: Logit> Scores<'a, S> {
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
