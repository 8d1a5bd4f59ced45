//! Completes h²: its sums already hold the features, and here gain the labels.

use super::{Scores, Sum};
use crate::format::Lists;
use crate::kernel::keep_rolled;
use crate::{ModelView, Weight};

/// A model without h² repeats h¹'s sums in its place.
pub(crate) fn absent<W: Weight>(_: &ModelView<'_, W>, scores: &mut Scores<'_, W::Sum>) {
    for (second, first) in scores.dependent.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *second = *first;
    }
}

pub(crate) fn answers<W: Weight>(model: &ModelView<'_, W>, scores: &mut Scores<'_, W::Sum>) {
    for (given, &sum) in scores.margins.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *given = if sum > Sum::ZERO { Sum::ON } else { Sum::ZERO };
    }
    add_labels(model, scores);
}

pub(crate) fn probabilities<W: Weight>(model: &ModelView<'_, W>, scores: &mut Scores<'_, W::Sum>) {
    if let Some(give) = W::PROBABILITIES {
        give(scores);
    }
    add_labels(model, scores);
}

/// Each round adds the weights of the labels that have just joined, so m rounds are the most.
pub(crate) fn repeated<W: Weight>(model: &ModelView<'_, W>, scores: &mut Scores<'_, W::Sum>) {
    // Until the decision, the tags mark the labels that h² has been given.
    for (joined, &sum) in scores.tags.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *joined = u8::from(sum > Sum::ZERO);
    }
    answers(model, scores);
    loop {
        let mut any = false;
        let labels = scores.tags.iter_mut().zip(&mut *scores.margins);
        for ((joined, given), &sum) in labels.zip(&*scores.dependent) {
            keep_rolled();
            *given = Sum::ZERO;
            if *joined == 0 && sum > Sum::ZERO {
                (*joined, *given, any) = (1, Sum::ON, true);
            }
        }
        if !any {
            return;
        }
        add_labels(model, scores);
    }
}

/// Adds the weights of each label that is given as anything but zero, in the labels' order.
#[inline]
fn add_labels<W: Weight>(model: &ModelView<'_, W>, scores: &mut Scores<'_, W::Sum>) {
    if let Some(step) = model.steps.add_listed {
        return step(model, scores);
    }
    let mut rest = model.layout.label_weights;
    for &given in &*scores.margins {
        let Some(weights) = rest.split_off(..scores.dependent.len()) else {
            return;
        };
        if given != Sum::ZERO {
            for (sum, &weight) in scores.dependent.iter_mut().zip(weights) {
                keep_rolled();
                *sum = sum.plus(W::Sum::from_word(weight).times(given));
            }
        }
    }
}

/// As `add_labels`, where each label lists the labels that see it.
pub(crate) fn add_listed<W: Weight>(model: &ModelView<'_, W>, scores: &mut Scores<'_, W::Sum>) {
    let lists = Lists::new(model.layout.label_weights);
    let mut rest = lists.values;
    for (&given, targets) in scores.margins.iter().zip(lists) {
        let weights = rest.split_off(..targets.len()).unwrap_or_default();
        if given != Sum::ZERO {
            for (&target, &weight) in targets.iter().zip(weights) {
                keep_rolled();
                if let Some(sum) = scores.dependent.get_mut(usize::from(target)) {
                    *sum = sum.plus(W::Sum::from_word(weight).times(given));
                }
            }
        }
    }
}
