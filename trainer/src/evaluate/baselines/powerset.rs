//! Label powerset, with one class for each label set seen in training, and RAkEL (Tsoumakas and
//! Vlahavas, 2007), which lets powersets of a few labels vote.

use std::collections::{HashMap, HashSet};

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

use super::BaselineOptions;
use super::multinomial::{self, Classes};
use crate::measure::Answers;
use crate::train::{Fold, best};

/// RAkEL's subsets are random, so this many of them stand for all in the search for C.
const SEARCHED_SUBSETS: usize = 16;

/// The label sets that occur, as classes.
struct Powerset {
    classes: Classes,
    /// Classes × labels.
    sets: Array2<bool>,
}

impl Powerset {
    fn new(labels: ArrayView2<bool>) -> Self {
        let (mut known, mut firsts) = (HashMap::new(), Vec::new());
        let class_of = |(example, set)| {
            *known.entry(set).or_insert_with(|| {
                firsts.push(example);
                firsts.len() - 1
            })
        };
        let of = labels.outer_iter().enumerate().map(class_of).collect();
        let count = firsts.len();
        Self {
            classes: Classes { of, count },
            sets: labels.select(Axis(0), &firsts),
        }
    }

    /// The likeliest label set of each example.
    fn likeliest(&self, probabilities: &Array2<f32>) -> Array2<bool> {
        let classes: Vec<_> = probabilities.outer_iter().map(best).collect();
        self.sets.select(Axis(0), &classes)
    }
}

/// A label's score is the summed probability of the sets that hold it.
pub(super) fn lp(fold: &Fold) -> Answers {
    let powerset = Powerset::new(fold.labels);
    let decide = |_, probabilities: Array2<f32>| {
        let marginals = probabilities.dot(&powerset.sets.mapv(f32::from));
        Answers {
            tags: powerset.likeliest(&probabilities),
            scores: Some(marginals.clamp(0.0, 1.0)),
        }
    };
    multinomial::predict(fold, &[&powerset.classes], 1, decide).remove(0)
}

/// A label's score is its share of the votes. One that is in no subset gets none.
pub(super) fn rakel(fold: &Fold, options: &BaselineOptions, random: &mut ChaCha8Rng) -> Answers {
    let m = fold.labels.ncols();
    let subsets = draw_subsets(m, options, random);
    let powerset = |subset: &Vec<usize>| Powerset::new(fold.labels.select(Axis(1), subset).view());
    let powersets: Vec<_> = subsets.iter().map(powerset).collect();
    let problems: Vec<_> = powersets.iter().map(|powerset| &powerset.classes).collect();
    let decide = |model: usize, probabilities| powersets[model].likeliest(&probabilities);
    let ballots = multinomial::predict(fold, &problems, SEARCHED_SUBSETS, decide);

    let mut votes = Array2::<f32>::zeros((fold.test.rows(), m));
    let mut voters = Array1::<f32>::zeros(m);
    for (subset, ballot) in subsets.iter().zip(ballots) {
        for (&label, ballot) in subset.iter().zip(ballot.columns()) {
            votes
                .column_mut(label)
                .zip_mut_with(&ballot, |sum, &yes| *sum += f32::from(yes));
            voters[label] += 1.0;
        }
    }
    super::by_vote(votes / voters.mapv(|count| count.max(1.0)), options)
}

/// How many models RAkEL has on `m` labels: as many as asked for, or C(m, k) if that is less.
pub(super) fn subset_count(m: usize, options: &BaselineOptions) -> usize {
    let asked = options.subsets.map_or(2 * m, usize::from);
    let k = options.subset_size.get().min(m);
    // C(m, i) rises up to i = m / 2, so a product that has reached the cap may stay there.
    let ways = (0..k.min(m - k)).fold(1, |ways: u128, i| {
        (ways * (m - i) as u128 / (i + 1) as u128).min(asked as u128)
    });
    ways as usize
}

fn draw_subsets(m: usize, options: &BaselineOptions, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
    let mut drawn = HashSet::new();
    let draws = std::iter::repeat_with(|| {
        let mut subset = index::sample(random, m, options.subset_size.get().min(m)).into_vec();
        subset.sort_unstable();
        subset
    });
    let new = draws.filter(|subset| drawn.insert(subset.clone()));
    new.take(subset_count(m, options)).collect()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn rakel_draws_twice_the_labels_or_every_subset_and_none_twice() {
        for (m, size, expected) in [
            (1, 3, 1),
            (3, 3, 1),
            (4, 3, 4),
            (5, 3, 10),
            (6, 3, 12),
            (900, 450, 1800),
            (900, 899, 900),
        ] {
            let options = BaselineOptions {
                subset_size: size.try_into().unwrap(),
                ..BaselineOptions::default()
            };
            let subsets = draw_subsets(m, &options, &mut ChaCha8Rng::seed_from_u64(0));
            assert_eq!(subsets.len(), expected, "{m} labels");
            assert_eq!(subsets.iter().collect::<HashSet<_>>().len(), expected);
            assert!(subsets.iter().all(|subset| subset.len() == m.min(size)));
        }
    }
}
