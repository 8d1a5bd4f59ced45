//! Completes h²: its logits already hold the features, and here gain the labels.

use super::logit::Logit;
use super::pipeline::{Pipeline, Scores};
use super::prediction::sigmoid;
use crate::format::Lists;
use crate::kernel::keep_rolled;

/// A model without h² repeats h¹'s logits in its place.
pub(super) fn absent<S: Logit>(_: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    for (second, first) in scores.dependent.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *second = *first;
    }
}

pub(super) fn answers<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    for (given, &logit) in scores.margins.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *given = if logit > Logit::ZERO {
            Logit::ON
        } else {
            Logit::ZERO
        };
    }
    add_labels(model, scores);
}

pub(super) fn probabilities(model: &Pipeline<'_, f32>, scores: &mut Scores<'_, f32>) {
    for (given, &logit) in scores.margins.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *given = sigmoid(logit);
    }
    add_labels(model, scores);
}

/// Each round adds the weights of the labels that have just joined, so m rounds are the most.
pub(super) fn repeated<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    // Until the decision, the tags mark the labels that h² has been given.
    for (joined, &logit) in scores.tags.iter_mut().zip(&*scores.independent) {
        keep_rolled();
        *joined = u8::from(logit > Logit::ZERO);
    }
    answers(model, scores);
    loop {
        let mut any = false;
        let labels = scores.tags.iter_mut().zip(&mut *scores.margins);
        for ((joined, given), &logit) in labels.zip(&*scores.dependent) {
            keep_rolled();
            *given = Logit::ZERO;
            if *joined == 0 && logit > Logit::ZERO {
                (*joined, *given, any) = (1, Logit::ON, true);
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
fn add_labels<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    if let Some(step) = model.add_listed {
        return step(model, scores);
    }
    let mut rest = model.sections.label_weights;
    for &given in &*scores.margins {
        let Some(weights) = rest.split_off(..scores.dependent.len()) else {
            return;
        };
        if given != Logit::ZERO {
            for (logit, &weight) in scores.dependent.iter_mut().zip(weights) {
                keep_rolled();
                *logit = logit.plus(S::from_word(weight).times(given));
            }
        }
    }
}

/// As `add_labels`, where each label lists the labels that see it.
pub(super) fn add_listed<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    let lists = Lists::parse(model.sections.label_weights);
    let mut rest = lists.values;
    for (&given, targets) in scores.margins.iter().zip(lists) {
        let weights = rest.split_off(..targets.len()).unwrap_or_default();
        if given != Logit::ZERO {
            for (&target, &weight) in targets.iter().zip(weights) {
                keep_rolled();
                if let Some(logit) = scores.dependent.get_mut(usize::from(target)) {
                    *logit = logit.plus(S::from_word(weight).times(given));
                }
            }
        }
    }
}
