//! From the logits of h¹ and h² to a margin for each label, and from the margins to a label set.

use super::logit::Logit;
use super::pipeline::{Pipeline, Scores};
use super::prediction::Source;
use crate::format::{Aggregation, Lists, Sections};
use crate::kernel::keep_rolled;

impl<S: Logit> Aggregation<S> {
    /// A label's margin, from how far each of its logits is above its threshold.
    #[inline]
    pub fn margin(self, a: S, b: S) -> S {
        match self {
            Self::Or if b > a => b,
            Self::And if b < a => b,
            Self::Or | Self::And | Self::Independent => a,
            Self::Dependent => b,
            Self::Blend(share) => S::blend(share, a, b),
        }
    }
}

/// The prior of a label set plus the margins of its labels, added in order.
#[inline]
pub fn set_score<S: Logit>(prior: S, margins: impl Iterator<Item = S>) -> S::Total {
    margins
        .inspect(|_| keep_rolled())
        .fold(prior.total(), |total, margin| margin.add_to(total))
}

/// The position of the first of the largest values, passing over any NaN.
#[inline]
pub fn first_largest<T: PartialOrd + Copy>(values: impl Iterator<Item = T>) -> Option<usize> {
    key_of_first_largest(values.enumerate())
}

#[inline]
pub(super) fn key_of_first_largest<T: PartialOrd + Copy>(
    entries: impl Iterator<Item = (usize, T)>,
) -> Option<usize> {
    let mut best = None;
    for (position, value) in entries {
        keep_rolled();
        let is_number = value.partial_cmp(&value).is_some();
        if best.map_or(is_number, |(_, largest)| value > largest) {
            best = Some((position, value));
        }
    }
    best.map(|(position, _)| position)
}

/// Inlined with a known aggregation, so that each of the five is a loop with no choice in it.
#[inline(always)]
fn aggregate<S: Logit>(
    aggregation: Aggregation<S>,
    sections: &Sections<'_>,
    scores: &mut Scores<'_, S>,
) {
    let logits = scores.independent.iter().zip(&*scores.dependent);
    let results = scores.margins.iter_mut().zip(&mut *scores.tags);
    for (((first, second), thresholds), (result, tag)) in
        logits.zip(sections.thresholds).zip(results)
    {
        keep_rolled();
        let a = first.minus(S::from_word(thresholds[0]));
        let b = second.minus(S::from_word(thresholds[1]));
        *result = aggregation.margin(a, b);
        *tag = match aggregation {
            Aggregation::Or => Source::code(a > S::ZERO, b > S::ZERO),
            Aggregation::Independent => Source::code(a > S::ZERO, false),
            Aggregation::Dependent => Source::code(false, b > S::ZERO),
            _ if *result > S::ZERO => Source::code(a > S::ZERO, b > S::ZERO),
            _ => 0,
        };
    }
}

pub(super) fn or<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    aggregate(Aggregation::Or, &model.sections, scores);
}

pub(super) fn and<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    aggregate(Aggregation::And, &model.sections, scores);
}

pub(super) fn independent<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    aggregate(Aggregation::Independent, &model.sections, scores);
}

pub(super) fn dependent<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    aggregate(Aggregation::Dependent, &model.sections, scores);
}

pub(super) fn blend<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    if let Aggregation::Blend(share) = model.sections.aggregation {
        aggregate(
            Aggregation::Blend(Logit::from_word(share)),
            &model.sections,
            scores,
        );
    }
}

pub(super) fn at_least_one<S: Logit>(_: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    // If any label is on, then so is the one with the largest margin.
    let best = first_largest(scores.margins.iter().copied());
    if let Some(tag @ 0) = best.and_then(|label| scores.tags.get_mut(label)) {
        *tag = Source::LabelSet as u8;
    }
}

pub(super) fn best_known<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    let mut sets = Lists::parse(model.sections.known_sets);
    let totals = sets.values.iter().zip(sets.clone()).map(|(&prior, set)| {
        let margins = set
            .iter()
            .filter_map(|&label| scores.margins.get(usize::from(label)));
        set_score(S::from_word(prior), margins.copied())
    });
    let best = first_largest(totals).and_then(|best| sets.nth(best));
    let mut set = best.unwrap_or_default();
    for (label, tag) in scores.tags.iter_mut().enumerate() {
        keep_rolled();
        match set {
            [next, rest @ ..] if usize::from(*next) == label => {
                set = rest;
                if *tag == 0 {
                    *tag = Source::LabelSet as u8;
                }
            }
            _ => *tag = 0,
        }
    }
}
