//! Answers with the likeliest of the label sets seen in training.
//!
//! Were the labels independent, a set's log-probability would be the sum of its labels' margins,
//! up to a constant. They are not, so each set gets a prior: the log of how much more often it
//! occurs than independent labels would make it, times a trust between 0 and 1 that is tuned.

use std::collections::BTreeMap;

use ndarray::{ArrayView2, s};

use super::{Finalist, HeldOut};
use crate::measure::Target;
use crate::model::{Aggregation, Decision, KnownSet, LabelSetRule};
use crate::parallel;
use crate::train::best;

/// The device tries every set, so only the commonest are kept.
const MOST_SETS: usize = 512;

#[derive(Clone, Copy)]
struct Variant {
    aggregation: Aggregation,
    trust: f32,
    threshold: f32,
}

/// The best decision of this kind.
pub(super) fn search(held_out: &HeldOut, aggregations: &[Aggregation]) -> Finalist {
    let truth = held_out.truth.view();
    // An example must not be helped by its own set, so each fold picks from the others' sets.
    let others = |fold: &std::ops::Range<usize>| sets(truth, |row| !fold.contains(&row));
    let known: Vec<Vec<KnownSet>> = held_out.folds.iter().map(others).collect();
    let exact = |variant: Variant| {
        let each = held_out.folds.iter().zip(&known).flat_map(|(fold, known)| {
            let tags = held_out.tags(&variant.decision(known, truth.ncols()), fold.clone());
            super::gains(
                truth.slice(s![fold.clone(), ..]),
                tags.view(),
                Target::ZeroOne,
            )
        });
        each.collect::<Vec<f64>>()
    };
    let choose = |variants: &[Variant]| {
        let mut gains = parallel::map(variants.iter().copied(), exact);
        let winner = best(gains.iter().map(|gains| gains.iter().sum::<f64>()));
        (gains.swap_remove(winner), variants[winner])
    };

    // One choice at a time, each from the best so far.
    let start = |&aggregation: &Aggregation| Variant {
        aggregation,
        trust: 0.5,
        threshold: 0.0,
    };
    let (_, now) = choose(&Vec::from_iter(aggregations.iter().map(start)));
    let (_, now) = choose(&[0.5, 0.25, 0.75, 0.0, 1.0].map(|trust| Variant { trust, ..now }));
    let thresholds = [0.0, -0.5, 0.5, -1.0, 1.0];
    let (gains, now) = choose(&thresholds.map(|threshold| Variant { threshold, ..now }));
    let decision = now.decision(&sets(truth, |_| true), truth.ncols());
    Finalist { decision, gains }
}

impl Variant {
    fn decision(self, known: &[KnownSet], labels: usize) -> Decision {
        let trusted = |set: &KnownSet| KnownSet {
            labels: set.labels.clone(),
            prior: self.trust * set.prior,
        };
        Decision {
            aggregation: self.aggregation,
            thresholds: vec![[self.threshold; 2]; labels],
            label_set: LabelSetRule::BestKnown(known.iter().map(trusted).collect()),
        }
    }
}

/// The commonest sets of the rows that `counts` accepts, commonest first, at full trust.
fn sets(truth: ArrayView2<bool>, counts: impl Fn(usize) -> bool) -> Vec<KnownSet> {
    let mut seen = BTreeMap::<Vec<usize>, usize>::new();
    let mut tallies = vec![[1.0_f32; 2]; truth.ncols()];
    for (_, row) in truth.outer_iter().enumerate().filter(|&(at, _)| counts(at)) {
        let set = (0..row.len()).filter(|&label| row[label]).collect();
        *seen.entry(set).or_default() += 1;
        (tallies.iter_mut().zip(row)).for_each(|(tally, &y)| tally[usize::from(y)] += 1.0);
    }
    let log_odds = |&label: &usize| libm::logf(tallies[label][1] / tallies[label][0]);
    let mut seen: Vec<_> = seen.into_iter().collect();
    seen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let known = |(labels, count): (Vec<usize>, usize)| KnownSet {
        prior: libm::logf(count as f32) - labels.iter().map(log_odds).sum::<f32>(),
        labels,
    };
    seen.into_iter().take(MOST_SETS).map(known).collect()
}
