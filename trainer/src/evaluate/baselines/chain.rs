//! Classifier chains (Read and others, 2009), in which each label's model sees the labels before
//! it, and their probabilistic reading (Dembczyński and others, 2010).

use std::sync::Arc;

use ndarray::Array2;

use super::{BaselineOptions, best_set, sigmoid};
use crate::data::Row;
use crate::measure::{Answers, Target};
use crate::parallel;
use crate::solve::Fit;
use crate::train::{Fold, Task};

/// A binary model for each label, in the order in which they answer.
pub(super) struct Chain(Vec<(Task, Arc<Fit>)>);

impl Chain {
    /// One chain for each order. All links go to the solver at once, as it is fastest on many.
    pub(super) fn fit_all(fold: &Fold, orders: &[Vec<usize>]) -> Vec<Self> {
        let link = |order: &[usize], place: usize| {
            // Sorted, so that links which see the same labels are one task, and BR's or AID's too.
            let mut sees = order[..place].to_vec();
            sees.sort_unstable();
            let label = order[place];
            Task { label, sees }
        };
        let mut tasks = Vec::new();
        for order in orders {
            tasks.extend((0..order.len()).map(|place| link(order, place)));
        }
        let fits = fold.fit(&tasks);
        let mut links = tasks.into_iter().zip(fits);
        let chain = |order: &Vec<usize>| Self(links.by_ref().take(order.len()).collect());
        orders.iter().map(chain).collect()
    }

    /// Each label's logit, when each link takes the answers before it as true.
    fn greedy_logits(&self, example: Row) -> Vec<f32> {
        let mut logits = vec![0.0; self.0.len()];
        for (task, fit) in &self.0 {
            let labels = label_term(task, fit, |label| logits[label] > 0.0);
            logits[task.label] = super::feature_logit(&fit.model, example) + labels;
        }
        logits
    }
}

/// What the labels for which `holds` add to a link's logit.
fn label_term(task: &Task, fit: &Fit, holds: impl Fn(usize) -> bool) -> f32 {
    let seen = task.sees.iter().zip(&fit.model.extra);
    seen.filter(|&(&label, _)| holds(label))
        .map(|(_, weight)| weight)
        .sum()
}

/// One row of `answer`'s for each test example.
fn for_each_example<T: Send>(fold: &Fold, answer: impl Fn(Row) -> Vec<T> + Sync) -> Array2<T> {
    let rows = parallel::map(0..fold.test.rows(), |example| {
        answer(fold.test.row(example))
    });
    let cells = rows.into_iter().flatten();
    let shape = (fold.test.rows(), fold.labels.ncols());
    Array2::from_shape_vec(shape, cells.collect()).expect("one cell for each label")
}

pub(super) fn cc(fold: &Fold, chain: &Chain) -> Answers {
    super::by_sign(for_each_example(fold, |example| {
        chain.greedy_logits(example)
    }))
}

/// ECC*: every chain learns from all the training examples, with no bagging.
pub(super) fn ecc(fold: &Fold, chains: &[Chain], options: &BaselineOptions) -> Answers {
    let votes = for_each_example(fold, |example| {
        let mut votes = vec![0.0; fold.labels.ncols()];
        for chain in chains {
            for (votes, logit) in votes.iter_mut().zip(chain.greedy_logits(example)) {
                *votes += f32::from(logit > 0.0);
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
    /// For each link, what each path up to it adds to its logit.
    label_terms: Vec<Vec<f32>>,
}

impl<'a> Tree<'a> {
    fn new(chain: &'a Chain) -> Self {
        let (mut sets, mut label_terms) = (vec![0], Vec::new());
        for (task, fit) in &chain.0 {
            let after = |set: &usize| label_term(task, fit, |label| set >> label & 1 == 1);
            label_terms.push(sets.iter().map(after).collect());
            let with_label: Vec<_> = sets.iter().map(|set| set | 1 << task.label).collect();
            sets.extend(with_label);
        }
        Self {
            chain,
            sets,
            label_terms,
        }
    }

    /// Adds `weight` times the probability of each label set, by the product rule.
    fn add_joint(&self, example: Row, weight: f64, joint: &mut [f64]) {
        let mut paths = vec![weight; self.sets.len()];
        for ((_, fit), label_terms) in self.chain.0.iter().zip(&self.label_terms) {
            let features = super::feature_logit(&fit.model, example);
            let (without, with) = paths.split_at_mut(label_terms.len());
            for ((without, with), labels) in without.iter_mut().zip(with).zip(label_terms) {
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
        assert!(
            chain
                .greedy_logits(example)
                .iter()
                .all(|&logit| logit > 0.0)
        );
        assert_eq!(best_set::choose(&joint, Target::ZeroOne), 0b00);
    }
}
