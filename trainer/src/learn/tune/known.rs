//! Answers with the likeliest of the label sets seen in training.
//!
//! Were the labels independent, a set's log-probability would be the sum of its labels' margins,
//! up to a constant. They are not, so each set gets a prior: the log of how much more often it
//! occurs than independent labels would make it, times a trust between 0 and 1 that is tuned.

use std::collections::BTreeMap;

use ndarray::{ArrayView2, s};
use rayon::prelude::*;

use super::{Finalist, HeldOut};
use crate::learn::best;
use crate::measure::Target;
use crate::model::{Aggregation, Decision, KnownSet, LabelSetRule};

/// The device tries every set, so only the commonest are kept.
const MOST_SETS: usize = 512;

#[derive(Clone, Copy)]
struct Setting {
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
    let exact = |setting: Setting| {
        let each = held_out.folds.iter().zip(&known).flat_map(|(fold, known)| {
            let rows = s![fold.clone(), ..];
            let decision = setting.decision(known, truth.ncols());
            let tags = decision.apply(
                held_out.independent.slice(rows),
                held_out.dependent.slice(rows),
            );
            super::gains(truth.slice(rows), tags.view(), Target::ZeroOne)
        });
        each.collect::<Vec<f64>>()
    };
    let choose = |settings: Vec<Setting>| {
        let mut gains: Vec<_> = settings.par_iter().map(|&setting| exact(setting)).collect();
        let winner = best(gains.iter().map(|gains| gains.iter().sum::<f64>()));
        (gains.swap_remove(winner), settings[winner])
    };

    // One choice at a time, each from the best so far.
    let start = |&aggregation: &Aggregation| Setting {
        aggregation,
        trust: 0.5,
        threshold: 0.0,
    };
    let (_, now) = choose(aggregations.iter().map(start).collect());
    let (_, now) = choose(
        [0.5, 0.25, 0.75, 0.0, 1.0]
            .map(|trust| Setting { trust, ..now })
            .into(),
    );
    let thresholds = [0.0, -0.5, 0.5, -1.0, 1.0];
    let (gains, now) = choose(
        thresholds
            .map(|threshold| Setting { threshold, ..now })
            .into(),
    );
    let decision = now.decision(&sets(truth, |_| true), truth.ncols());
    Finalist { decision, gains }
}

impl Setting {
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
    for row in (0..truth.nrows())
        .filter(|&row| counts(row))
        .map(|row| truth.row(row))
    {
        *seen
            .entry((0..row.len()).filter(|&label| row[label]).collect())
            .or_default() += 1;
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
