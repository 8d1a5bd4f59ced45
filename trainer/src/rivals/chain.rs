//! Classifier chains (Read and others, 2009), in which each label's model sees the labels before
//! it, and their probabilistic reading (Dembczyński and others, 2010).

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::{RivalOptions, best_set, sigmoid};
use crate::data::Row;
use crate::learn::{Fold, Task};
use crate::measure::{Answers, Target};
use crate::solve::Fit;

/// A binary model for each label, in the order in which they answer.
pub(super) struct Chain(Vec<(Task, Arc<Fit>)>);

impl Chain {
    /// One chain for each order. All links go to the solver at once, as it is fastest on many.
    pub(super) fn fit_all(fold: &Fold, orders: &[Vec<usize>]) -> Vec<Self> {
        let link = |order: &[usize], place: usize| {
            // Sorted, so that links which see the same labels are one task, and BR's or AID's too.
            let mut sees = order[..place].to_vec();
            sees.sort_unstable();
            Task {
                label: order[place],
                sees,
            }
        };
        let tasks = orders
            .iter()
            .flat_map(|order| (0..order.len()).map(|place| link(order, place)));
        let tasks: Vec<_> = tasks.collect();
        let fits = fold.fit(&tasks);
        let mut links = tasks.into_iter().zip(fits);
        orders
            .iter()
            .map(|order| Self(links.by_ref().take(order.len()).collect()))
            .collect()
    }

    /// Each label's sum, when each link takes the answers before it as true.
    fn greedy_sums(&self, example: Row) -> Vec<f32> {
        let mut sums = vec![0.0; self.0.len()];
        for (task, fit) in &self.0 {
            let labels = label_sum(task, fit, |label| sums[label] > 0.0);
            sums[task.label] = super::feature_sum(&fit.model, example) + labels;
        }
        sums
    }
}

/// What the labels for which `holds` add to a link's sum.
fn label_sum(task: &Task, fit: &Fit, holds: impl Fn(usize) -> bool) -> f32 {
    let seen = task.sees.iter().zip(&fit.model.extra);
    seen.filter(|&(&label, _)| holds(label))
        .map(|(_, weight)| weight)
        .sum()
}

/// One row of `answer`'s for each test example.
fn for_each_example<T: Send>(fold: &Fold, answer: impl Fn(Row) -> Vec<T> + Sync) -> Array2<T> {
    let examples = (0..fold.test.rows()).into_par_iter();
    let cells = examples
        .flat_map_iter(|example| answer(fold.test.row(example)))
        .collect();
    Array2::from_shape_vec((fold.test.rows(), fold.labels.ncols()), cells)
        .expect("one cell for each label")
}

pub(super) fn cc(fold: &Fold, chain: &Chain) -> Answers {
    super::by_sign(for_each_example(fold, |example| chain.greedy_sums(example)))
}

/// ECC*: every chain learns from all the training examples, with no bagging.
pub(super) fn ecc(fold: &Fold, chains: &[Chain], options: &RivalOptions) -> Answers {
    let votes = for_each_example(fold, |example| {
        let mut votes = vec![0.0; fold.labels.ncols()];
        for chain in chains {
            for (votes, sum) in votes.iter_mut().zip(chain.greedy_sums(example)) {
                *votes += f32::from(sum > 0.0);
            }
        }
        votes
    });
    super::by_vote(votes / chains.len() as f32, options)
}

/// The best set for `target` under the mean of the chains' joint distributions. A label's score is
/// its marginal probability.
pub(super) fn pcc(fold: &Fold, chains: &[Chain], target: Target) -> Answers {
    let trees: Vec<_> = chains.iter().map(Tree::new).collect();
    let cells = for_each_example(fold, |example| {
        let mut joint = vec![0.0; 1 << fold.labels.ncols()];
        for tree in &trees {
            tree.add_joint(example, 1.0 / trees.len() as f64, &mut joint);
        }
        let set = best_set::choose(&joint, target);
        let marginals = best_set::marginals(&joint).into_iter().enumerate();
        marginals
            .map(|(label, p)| (set >> label & 1 == 1, p as f32))
            .collect()
    });
    Answers {
        tags: cells.mapv(|cell| cell.0),
        scores: Some(cells.mapv(|cell| cell.1)),
    }
}

/// Every path through a chain, with all that does not depend on the example.
struct Tree<'a> {
    chain: &'a Chain,
    /// The label set of each path, as a bit mask. The first 2ʲ are the paths up to link j.
    sets: Vec<usize>,
    /// For each link, what each path up to it adds to its sum.
    label_sums: Vec<Vec<f32>>,
}

impl<'a> Tree<'a> {
    fn new(chain: &'a Chain) -> Self {
        let (mut sets, mut label_sums) = (vec![0], Vec::new());
        for (task, fit) in &chain.0 {
            let after = |set: &usize| label_sum(task, fit, |label| set >> label & 1 == 1);
            label_sums.push(sets.iter().map(after).collect());
            let with_label: Vec<_> = sets.iter().map(|set| set | 1 << task.label).collect();
            sets.extend(with_label);
        }
        Self {
            chain,
            sets,
            label_sums,
        }
    }

    /// Adds `weight` times the probability of each label set, by the product rule.
    fn add_joint(&self, example: Row, weight: f64, joint: &mut [f64]) {
        let mut paths = vec![weight; self.sets.len()];
        for ((_, fit), label_sums) in self.chain.0.iter().zip(&self.label_sums) {
            let features = super::feature_sum(&fit.model, example);
            let (without, with) = paths.split_at_mut(label_sums.len());
            for ((without, with), labels) in without.iter_mut().zip(with).zip(label_sums) {
                *with = *without * f64::from(sigmoid(features + labels));
                *without -= *with;
            }
        }
        for (&set, p) in self.sets.iter().zip(paths) {
            joint[set] += p;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::Linear;

    /// Label 1 from the feature, then label 0 from the feature and label 1.
    fn chain() -> Chain {
        let link = |label, sees, weight: f32, extra| {
            let model = Linear {
                weights: vec![weight.ln()],
                extra,
                bias: 0.0,
            };
            let fit = Fit {
                model,
                c: 1.0,
                unconverged: 0,
                inner: Vec::new(),
            };
            (Task { label, sees }, Arc::new(fit))
        };
        Chain(vec![
            link(1, vec![], 1.5, vec![]),
            link(0, vec![1], 1.0 / 9.0, vec![11.0f32.ln()]),
        ])
    }

    #[test]
    fn the_joint_follows_the_product_rule_and_its_mode_need_not_be_the_greedy_path() {
        // Label 1 has odds 3:2. Label 0 has 1:9 without it and 11:9 with it.
        let (chain, example, mut joint) = (chain(), Row::Dense(&[1.0]), [0.0; 4]);
        Tree::new(&chain).add_joint(example, 1.0, &mut joint);
        for (p, by_hand) in joint
            .iter()
            .zip([0.4 * 0.9, 0.4 * 0.1, 0.6 * 0.45, 0.6 * 0.55])
        {
            assert!((p - by_hand).abs() < 1e-6, "{joint:?}");
        }
        assert!(chain.greedy_sums(example).iter().all(|&sum| sum > 0.0));
        assert_eq!(best_set::choose(&joint, Target::ZeroOne), 0b00);
    }
}
