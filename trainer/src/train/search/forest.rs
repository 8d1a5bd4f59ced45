//! Grows extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), each for all the labels.
//!
//! A split tries one random threshold for each of some features. That needs no sorting, and makes
//! the trees differ enough for their leaves to be good inputs together. The threshold lies between
//! the values of two examples, and not anywhere in the range: a kettle's 2 kW would leave no chance
//! to a threshold that finds a lamp.

use aid_runtime::internal::Split;
use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, index};

use crate::cancel;
use crate::model::Tree;
use crate::train::best;

/// The share of the features that a split tries, and the least number.
const TRIED: (f32, usize) = (0.15, 4);

/// A tree of so few leaves learns no more from more examples.
const MOST_EXAMPLES: usize = 16_384;

/// The size of a full tree in a model with so many logits.
pub(super) fn bytes_of_tree(leaves: usize, rows: usize) -> usize {
    leaves * (size_of::<[u32; 2]>() + rows)
}

pub(super) struct Forest {
    pub trees: Vec<Tree>,
    /// For each feature, the gain of all the splits on it.
    pub importances: Vec<f32>,
}

struct Grower<'a> {
    /// The features that may be split on, and a row of values for each.
    features: &'a [usize],
    columns: Array2<f32>,
    /// The labels of each example, and the number of its label set.
    labels: Vec<Vec<usize>>,
    sets: Vec<u32>,
    /// For each label, one over its variance: a rare label counts as much as a common one.
    weights: Vec<f32>,
}

struct Leaf {
    /// Those with the same label set stand together.
    examples: Vec<u32>,
    /// The split that leads to it, and on which side.
    parent: Option<(usize, usize)>,
    best: Option<Cut>,
}

#[derive(Clone, Copy)]
struct Cut {
    column: usize,
    threshold: f32,
    /// How far it lowers the weighted sum of squares of the labels.
    gain: f32,
}

impl Forest {
    /// Up to `count` trees of up to so many `leaves`, that split on `features`. There are none where no split gains anything.
    pub fn grow(
        scaled: ArrayView2<f32>,
        labels: ArrayView2<bool>,
        features: &[usize],
        (count, leaves): (usize, usize),
        random: &mut ChaCha8Rng,
    ) -> Self {
        let examples = scaled.nrows();
        let grower = Grower::new(scaled, labels, features);
        let mut importances = vec![0.0; scaled.ncols()];
        let grow = |_| {
            let sample = index::sample(random, examples, examples.min(MOST_EXAMPLES));
            let mut sample = Vec::from_iter(sample.into_iter().map(|example| example as u32));
            sample.sort_by_key(|&example| (grower.sets[example as usize], example));
            grower.tree(sample, leaves, &mut importances, random)
        };
        let trees = (0..count)
            .map(grow)
            .filter(|tree| !tree.0.is_empty())
            .collect();
        Self { trees, importances }
    }
}

impl<'a> Grower<'a> {
    fn new(scaled: ArrayView2<f32>, truth: ArrayView2<bool>, features: &'a [usize]) -> Self {
        let (examples, all) = (truth.nrows(), 0..truth.ncols());
        let of = |example| Vec::from_iter(all.clone().filter(|&label| truth[[example, label]]));
        let labels: Vec<_> = (0..examples).map(of).collect();
        let mut distinct = labels.clone();
        distinct.sort();
        distinct.dedup();
        let weight = |label| {
            let share = truth.column(label).iter().filter(|&&y| y).count() as f32 / examples as f32;
            1.0 / (share * (1.0 - share)).max(1e-3)
        };
        Self {
            features,
            columns: Array2::from_shape_fn((features.len(), examples), |(k, i)| {
                scaled[[i, features[k]]]
            }),
            sets: labels
                .iter()
                .map(|own| distinct.partition_point(|set| set < own) as u32)
                .collect(),
            labels,
            weights: all.clone().map(weight).collect(),
        }
    }

    /// Splits the leaf that gains most, until there are enough.
    fn tree(
        &self,
        examples: Vec<u32>,
        most: usize,
        importances: &mut [f32],
        random: &mut ChaCha8Rng,
    ) -> Tree {
        let mut leaf = |examples: Vec<u32>, parent| Leaf {
            best: self.best_cut(&examples, random),
            examples,
            parent,
        };
        let (mut leaves, mut splits) = (vec![leaf(examples, None)], Vec::<Split<f32>>::new());
        while leaves.len() < most {
            cancel::check();
            let place = best(leaves.iter().map(|leaf| leaf.best.map(|cut| cut.gain)));
            let Some(Cut {
                column,
                threshold,
                gain,
            }) = leaves[place].best
            else {
                break;
            };
            let (
                Leaf {
                    examples, parent, ..
                },
                node,
            ) = (leaves.swap_remove(place), splits.len());
            if let Some((parent, side)) = parent {
                splits[parent].children[side] = node as u8;
            }
            importances[self.features[column]] += gain;
            splits.push(Split {
                threshold,
                feature: self.features[column] as u16,
                children: [0; 2],
            });
            let (above, below) = examples
                .iter()
                .partition(|&&i| self.columns[[column, i as usize]] > threshold);
            leaves.extend([leaf(below, Some((node, 0))), leaf(above, Some((node, 1)))]);
        }
        for (leaf, number) in leaves.iter().zip(Split::LEAF..) {
            if let Some((parent, side)) = leaf.parent {
                splits[parent].children[side] = number;
            }
        }
        Tree(splits)
    }

    fn best_cut(&self, examples: &[u32], random: &mut ChaCha8Rng) -> Option<Cut> {
        let runs = examples.chunk_by(|&a, &b| self.sets[a as usize] == self.sets[b as usize]);
        let runs: Vec<_> = runs
            .map(|run| (run.len(), &self.labels[run[0] as usize]))
            .collect();
        runs.get(1)?;
        let (count, mut totals) = (examples.len() as f32, vec![0.0; self.weights.len()]);
        for &(length, labels) in &runs {
            labels
                .iter()
                .for_each(|&label| totals[label] += length as f32);
        }
        let columns = Vec::from_iter(0..self.features.len());
        let tried = (TRIED.0 * columns.len() as f32).ceil() as usize;
        let tried = Vec::from_iter(columns.sample(random, tried.max(TRIED.1)).copied());
        let (mut values, mut sums) = (Vec::new(), totals.clone());
        let cut = |column: usize| {
            let all = self
                .columns
                .row(column)
                .to_slice()
                .expect("rows are contiguous");
            values.clear();
            values.extend(examples.iter().map(|&example| all[example as usize]));
            let [one, other] = [(); 2].map(|()| values[random.random_range(0..values.len())]);
            let threshold = one + random.random::<f32>() * (other - one);
            let (mut rest, mut above) = (&values[..], 0.0);
            sums.fill(0.0);
            for &(length, labels) in &runs {
                let own = rest.split_off(..length).unwrap_or_default().iter();
                let own = own.fold(0_u32, |n, &x| n.wrapping_add((x > threshold).into())) as f32;
                labels.iter().for_each(|&label| sums[label] += own);
                above += own;
            }
            let excess = |((sum, total), weight): ((&f32, &f32), &f32)| {
                weight * (sum - total * above / count).powi(2)
            };
            let excess: f32 = sums
                .iter()
                .zip(&totals)
                .zip(&self.weights)
                .map(excess)
                .sum();
            // With every example on one side this is NaN.
            let gain = excess * count / (above * (count - above));
            (gain > 0.0 && gain.is_finite()).then_some(Cut {
                column,
                threshold,
                gain,
            })
        };
        tried
            .into_iter()
            .filter_map(cut)
            .max_by(|a, b| a.gain.total_cmp(&b.gain))
    }
}
