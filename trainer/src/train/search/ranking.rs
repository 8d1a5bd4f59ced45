//! Ranks a log's features by what they are worth beside the others.

use ndarray::Axis;
use rand::rngs::ChaCha8Rng;

use super::forest::Forest;
use super::network::Network;
use crate::train::Training;

/// The trees that rank with their leaves, and how many features those that are kept may split on.
const RANKING_TREES: (usize, usize) = (16, 32);
const FEATURES_OF_TREES: usize = 36;

/// The features in two orders, the best first. A network finds those that tell much together, and
/// trees those that tell it by a threshold.
pub(super) struct Ranking {
    by_network: Vec<usize>,
    by_trees: Vec<usize>,
}

/// Some of the best features.
pub(super) struct Best {
    /// Their sorted indices. There is at least one.
    pub features: Vec<usize>,
    /// The places among them of those for trees.
    pub for_trees: Vec<usize>,
    /// Whether none was passed over to fit.
    pub is_whole: bool,
}

impl Ranking {
    pub fn of(training: &Training, examples: &[usize], random: &mut ChaCha8Rng) -> Self {
        let scaled = training.prepared.to_dense(examples.iter().copied());
        let (labels, all) = (
            training.labels.select(Axis(0), examples),
            Vec::from_iter(0..scaled.ncols()),
        );
        let order = |worth: Vec<f32>| {
            let mut order = all.clone();
            // A constant feature keeps what weights it started with.
            let key = |k: usize| {
                if training.preparation.scaler.scale[k] == 0.0 {
                    -1.0
                } else {
                    worth[k]
                }
            };
            order.sort_by(|&a, &b| key(b).total_cmp(&key(a)));
            order
        };
        let (scaled, labels) = (scaled.view(), labels.view());
        Self {
            by_network: order(Network::importances(scaled, labels, random)),
            by_trees: order(Forest::grow(scaled, labels, &all, RANKING_TREES, random).importances),
        }
    }

    /// Up to so many features, from each order in turn. One that `admits` refuses beside the better
    /// ones is passed over, so the best decide which channels and which code a budget is spent on.
    pub fn best(&self, size: usize, admits: &dyn Fn(&[usize]) -> bool) -> Best {
        let mut features = self.take(size, &|_| true);
        let is_whole = admits(&features);
        if !is_whole {
            features = self.take(size, admits);
            features.extend(features.is_empty().then_some(0));
        }
        let places =
            (self.by_trees.iter()).filter_map(|feature| features.binary_search(feature).ok());
        let for_trees = places.take(FEATURES_OF_TREES).collect();
        Best {
            features,
            for_trees,
            is_whole,
        }
    }

    fn take(&self, size: usize, admits: &dyn Fn(&[usize]) -> bool) -> Vec<usize> {
        let of_trees = self.by_trees.iter().take(FEATURES_OF_TREES);
        let (mut of_trees, mut chosen) = (of_trees.copied(), Vec::new());
        for of_network in self.by_network.iter().copied() {
            for feature in of_trees.next().into_iter().chain([of_network]) {
                if let (true, Err(place)) = (chosen.len() < size, chosen.binary_search(&feature)) {
                    chosen.insert(place, feature);
                    if !admits(&chosen) {
                        chosen.remove(place);
                    }
                }
            }
        }
        chosen
    }
}
