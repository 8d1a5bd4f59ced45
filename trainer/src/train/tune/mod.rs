//! Chooses how the logits of h¹ and h² become a label set, from out-of-fold logits alone.
//!
//! Freedom is handed out in steps, each of which the data must earn. All labels first share one
//! aggregation and one threshold ([`shared`]). A label leaves that threshold only on evidence of
//! its own ([`single`]). For 0/1 loss, picking among the label sets of the training data competes
//! with the result ([`known`]).

pub(super) mod alarms;
mod grid;
mod known;
mod shared;
mod single;
#[cfg(test)]
mod tests;

use std::iter::zip;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, Slice, Zip};

use crate::measure::{Overlap, Target};
use crate::model::{Aggregation, Decision, Exclusions, LabelSetRule};
use grid::Levels;

/// The logits that the inner models gave for examples that they had not seen.
#[derive(Clone)]
pub(super) struct HeldOut {
    pub independent: Array2<f32>,
    pub dependent: Array2<f32>,
    pub truth: Array2<bool>,
    /// The rows of each inner fold.
    pub folds: Vec<Range<usize>>,
    /// The final model's logits for the same examples, where false alarms are capped. Its weights
    /// can be larger than the inner models', so a cap that held for them alone could fail.
    pub refitted: Option<[Array2<f32>; 2]>,
}

/// What to tune for, and what may be chosen.
pub(super) struct Goal {
    pub target: Target,
    /// The first wins a tie.
    pub aggregations: Vec<Aggregation>,
    pub label_sets: LabelSets,
    /// For each label.
    pub caps: Vec<Caps>,
    /// What every answer must hold to.
    pub exclusions: Option<Exclusions>,
}

/// The most false alarms that one label may have.
#[derive(Clone, Copy, Default)]
pub(super) struct Caps {
    pub share: Option<f64>,
    pub per_hour: Option<f64>,
}

impl Caps {
    pub fn is_any(self) -> bool {
        self.share.is_some() || self.per_hour.is_some()
    }
}

impl Goal {
    /// The rule that holds to the exclusions, and asks for nothing more.
    pub fn plain_rule(&self) -> LabelSetRule {
        self.rule(Empty::Allowed)
    }

    fn rule(&self, empty: Empty) -> LabelSetRule {
        let Some(mut exclusions) = self.exclusions.clone() else {
            return match empty {
                Empty::Allowed => LabelSetRule::Each,
                Empty::Replaced => LabelSetRule::AtLeastOne,
            };
        };
        // A label given in place of none would get past its cap.
        let is_free = |group: &Vec<usize>| group.iter().all(|&label| !self.caps[label].is_any());
        exclusions.required.retain(is_free);
        if empty == Empty::Replaced && exclusions.required.is_empty() {
            exclusions.required.push((0..self.caps.len()).collect());
        }
        LabelSetRule::Exclusive(exclusions)
    }
}

/// Whether the labels of one example may be decided together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LabelSets {
    Separately,
    Together,
}

/// What an example gets when no margin is above zero.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Empty {
    Allowed,
    Replaced,
}

/// An aggregation, and by how much h²'s threshold is above h¹'s.
#[derive(Clone, Copy)]
struct Combiner {
    aggregation: Aggregation,
    gap: f32,
}

/// A decision, and the gain of each example out of fold; for macro F1, that of each label.
struct Finalist {
    decision: Decision,
    gains: Vec<f64>,
}

pub(super) fn decide(held_out: &HeldOut, goal: &Goal) -> Decision {
    let is_alone = |&&aggregation: &&_| aggregation == Aggregation::Independent;
    let (alone, joined): (Vec<_>, Vec<_>) = goal.aggregations.iter().partition(is_alone);
    if alone.is_empty() || joined.is_empty() {
        return best_among(held_out, goal, &goal.aggregations).decision;
    }
    // The best of many ways to use h² flatters it, and it doubles the model. So it must beat h¹
    // alone by a standard error.
    let [alone, joined] = [alone, joined].map(|among| best_among(held_out, goal, &among));
    let changes = zip(&joined.gains, &alone.gains).map(|(with, without)| with - without);
    let error = changes.clone().map(|x| x * x).sum::<f64>().sqrt();
    if changes.sum::<f64>() > error {
        joined.decision
    } else {
        alone.decision
    }
}

fn best_among(held_out: &HeldOut, goal: &Goal, aggregations: &[Aggregation]) -> Finalist {
    // A label given in place of none, or as part of a set, would get past its cap.
    let together =
        goal.label_sets == LabelSets::Together && !goal.caps.iter().any(|caps| caps.is_any());
    let rules = match together {
        true => &[Empty::Allowed, Empty::Replaced][..],
        false => &[Empty::Allowed],
    };
    let finalist = |(&empty, (combiner, start)): (&Empty, (Combiner, usize))| {
        let levels = Levels::of(held_out.margins(combiner).view());
        let mut steps =
            single::thresholds(&levels, held_out.truth.view(), start, goal.target, empty);
        // Where one of some labels is always given, only their differences count, and thresholds
        // that were tuned for each alone would tilt those.
        for &label in goal
            .exclusions
            .iter()
            .flat_map(|it| it.required.iter().flatten())
        {
            steps[label] = start;
        }
        let threshold = |(label, step): (usize, usize)| {
            let cap = goal.caps[label].share;
            let least = cap.map_or(f32::MIN, |cap| {
                held_out.least_threshold(combiner, label, cap)
            });
            combiner.thresholds(grid::threshold(step).max(least))
        };
        let decision = Decision {
            aggregation: combiner.aggregation,
            thresholds: steps.into_iter().enumerate().map(threshold).collect(),
            label_set: goal.rule(empty),
        };
        let tags = held_out.tags(&decision, ..);
        let gains = gains(held_out.truth.view(), tags.view(), goal.target);
        Finalist { decision, gains }
    };
    let starts = shared::search(held_out, goal.target, aggregations, rules);
    let mut finalists: Vec<_> = rules.iter().zip(starts).map(finalist).collect();
    if together && goal.target == Target::ZeroOne {
        finalists.push(known::search(held_out, aggregations));
    }
    let total = |finalist: &Finalist| finalist.gains.iter().sum::<f64>();
    finalists.swap_remove(super::best(finalists.iter().map(total)))
}

impl HeldOut {
    /// What `decision` answers for some of the examples.
    pub(super) fn tags(&self, decision: &Decision, rows: impl Into<Slice>) -> Array2<bool> {
        let rows = rows.into();
        let [independent, dependent] =
            [&self.independent, &self.dependent].map(|logits| logits.slice_axis(Axis(0), rows));
        decision.apply(independent, dependent)
    }

    /// The margins at a threshold of zero.
    fn margins(&self, combiner: Combiner) -> Array2<f32> {
        let logits = Zip::from(&self.independent).and(&self.dependent);
        logits.map_collect(|&a, &b| combiner.margin(a, b))
    }

    /// The lowest threshold at which at most `cap` of the examples without `label` are given it.
    fn least_threshold(&self, combiner: Combiner, label: usize, cap: f64) -> f32 {
        let least = |[first, second]: [&Array2<f32>; 2]| {
            let cells = (0..self.truth.nrows()).map(|row| [row, label]);
            let without = cells.filter(|&cell| !self.truth[cell]);
            let mut margins =
                Vec::from_iter(without.map(|at| combiner.margin(first[at], second[at])));
            margins.sort_by(|a, b| b.total_cmp(a));
            let allowed = (cap * margins.len() as f64) as usize;
            margins.get(allowed).copied().map_or(f32::MIN, just_above)
        };
        let refitted = self.refitted.iter().map(|logits| least(logits.each_ref()));
        refitted.fold(least([&self.independent, &self.dependent]), f32::max)
    }
}

impl Combiner {
    fn margin(self, independent: f32, dependent: f32) -> f32 {
        self.aggregation.margin(independent, dependent - self.gap)
    }

    fn thresholds(self, shared: f32) -> [f32; 2] {
        [shared, shared + self.gap]
    }
}

/// The step up covers the rounding of thresholds that are subtracted in another order.
fn just_above(margin: f32) -> f32 {
    margin + 1e-5 * (1.0 + margin.abs())
}

/// The target's measure of each example's answer, from 0 for the worst to 1; for macro F1, that of
/// each label's.
fn gains(truth: ArrayView2<bool>, tags: ArrayView2<bool>, target: Target) -> Vec<f64> {
    let axis = Axis(usize::from(target == Target::MacroF1));
    let sets = truth.axis_iter(axis).zip(tags.axis_iter(axis));
    sets.map(|(y, h)| Overlap::of(y, h).gain(target)).collect()
}
