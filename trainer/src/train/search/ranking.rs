//! Ranks a log's features by what they are worth beside the others.

use ndarray::Axis;
use rand::rngs::ChaCha8Rng;

use super::forest::Forest;
use super::network::Network;
use crate::train::Training;

/// The trees that rank, and how many features those that are kept may split on.
const RANKING_TREES: usize = 16;
const FEATURES_OF_TREES: usize = 36;

/// The features in two orders, the best first. A network finds those that tell much together, and
/// trees those that tell it by a threshold.
pub(super) struct Ranking {
    by_network: Vec<usize>,
    by_trees: Vec<usize>,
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

    /// The sorted indices of so many features, from each order in turn, and the places among them
    /// of those for trees.
    pub fn best(&self, size: usize) -> (Vec<usize>, Vec<usize>) {
        let of_trees = self.by_trees.iter().take(FEATURES_OF_TREES);
        let (mut of_trees, mut chosen) = (of_trees.copied(), Vec::new());
        for of_network in self.by_network.iter().copied() {
            for feature in of_trees.next().into_iter().chain([of_network]) {
                if chosen.len() < size && !chosen.contains(&feature) {
                    chosen.push(feature);
                }
            }
        }
        chosen.sort_unstable();
        let places = self
            .by_trees
            .iter()
            .filter_map(|feature| chosen.binary_search(feature).ok());
        let for_trees = places.take(FEATURES_OF_TREES).collect();
        (chosen, for_trees)
    }
}
