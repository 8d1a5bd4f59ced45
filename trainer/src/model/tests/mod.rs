//! Models made up here, encoded, and run through the runtime.

mod expansions;
mod explanations;
mod floats;
mod integers;
mod loader;

use std::ops::Range;

use aid_runtime::internal::Split;
use ndarray::{Array2, Axis, array, concatenate};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::data::{Column, Encoding, Features, SparseRows};

const FEEDS: [Feed; 3] = [Feed::Answers, Feed::Repeated, Feed::Probabilities];
const AGGREGATIONS: [Aggregation; 5] = [
    Aggregation::Or,
    Aggregation::And,
    Aggregation::Independent,
    Aggregation::Dependent,
    Aggregation::Blend(0.3),
];

/// The model in `runtime/tests/models`: a pump runs hot above 60 °C, and is worn above a vibration
/// of 0.5, or of 0.4 when it is hot.
fn pump() -> (Schema, Parameters, Features) {
    let layer = |heat| Layer {
        weights: array![[heat, 0.0, 0.0], [0.0, -0.25, 1.0]],
        bias: vec![0.0, -2.0],
    };
    let parameters = Parameters {
        alarms: Vec::new(),
        clusters: Vec::new(),
        method: Method::Aid,
        scaler: Scaler {
            offset: vec![60.0, 2.0, 0.3],
            scale: vec![0.1, 1.0, 10.0],
            fill: vec![None; 3],
        },
        expansion: Expansion::default(),
        independent: layer(2.0),
        dependent: Some(Dependent {
            layer: layer(1.5),
            label_weights: array![[0.0, 0.5], [1.0, 0.0]],
            feed: Feed::Answers,
        }),
        decision: Decision {
            aggregation: Aggregation::Or,
            thresholds: vec![[0.0; 2]; 2],
            label_set: LabelSetRule::Each,
        },
    };
    let schema = schema(["temperature", "pressure", "vibration"], ["hot", "worn"]);
    let training = Features::Dense(array![[30.0, 0.0, 0.0], [90.0, 4.0, 0.6]]);
    (schema, parameters, training)
}

fn schema(
    columns: impl IntoIterator<Item: ToString>,
    labels: impl IntoIterator<Item: ToString>,
) -> Schema {
    Schema {
        columns: (columns.into_iter().map(|name| name.to_string()))
            .map(|name| Column {
                name,
                encoding: Encoding::Number,
            })
            .collect(),
        labels: labels.into_iter().map(|name| name.to_string()).collect(),
        ..Schema::default()
    }
}

fn encode(parameters: &Parameters, weights: Weights, training: &Array2<f32>) -> Model {
    let schema = schema(0..training.ncols(), 0..parameters.independent.bias.len());
    let training = Features::Dense(training.clone());
    Model::encode(&schema, parameters, weights, &training, None).unwrap()
}

fn sparse(dense: &Array2<f32>) -> Features {
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in dense.rows() {
        for (feature, &x) in row.iter().enumerate().filter(|&(_, &x)| x != 0.0) {
            indices.push(feature as u32);
            values.push(x);
        }
        starts.push(indices.len());
    }
    Features::Sparse(SparseRows::new(dense.dim(), starts, indices, values))
}

/// Makes up numbers and models from a seed.
pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    /// From `least` to `most`, evenly on a logarithmic scale.
    pub fn spread(&mut self, least: usize, most: usize) -> usize {
        let ratio = (most + 1) as f64 / least as f64;
        (least as f64 * ratio.powf(self.0.random())) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn list(&mut self, length: usize, range: Range<f32>) -> Vec<f32> {
        (0..length)
            .map(|_| self.0.random_range(range.clone()))
            .collect()
    }

    pub fn matrix(&mut self, shape: (usize, usize), range: Range<f32>) -> Array2<f32> {
        Array2::from_shape_vec(shape, self.list(shape.0 * shape.1, range)).unwrap()
    }

    /// As `matrix`, with about three cells in four zero.
    fn thin_matrix(&mut self, shape: (usize, usize), range: Range<f32>) -> Array2<f32> {
        self.matrix(shape, range)
            .mapv(|x| self.pick(&[x, 0.0, 0.0, 0.0]))
    }

    pub fn layer(&mut self, labels: usize, inputs: usize) -> Layer {
        Layer {
            weights: self.matrix((labels, inputs), -1.0..1.0),
            bias: self.list(labels, -1.5..0.5),
        }
    }

    /// AID with OR, and nothing optional.
    fn plain(&mut self, features: usize, labels: usize) -> Parameters {
        let (_, mut parameters, _) = pump();
        parameters.scaler = Scaler {
            offset: self.list(features, -1.0..1.0),
            scale: self.list(features, 0.1..0.5),
            fill: vec![None; features],
        };
        parameters.independent = self.layer(labels, features);
        parameters.dependent = Some(Dependent {
            layer: self.layer(labels, features),
            label_weights: self.matrix((labels, labels), -1.0..1.0),
            feed: Feed::Answers,
        });
        parameters.decision.thresholds = vec![[0.0; 2]; labels];
        parameters
    }

    /// Any mixture of the parts that these weights allow.
    pub fn any(&mut self, features: usize, labels: usize, weights: Weights) -> Parameters {
        let float = weights == Weights::F32;
        let mut parameters = self.plain(features, labels);
        if self.below(2) == 0 {
            parameters.scaler.offset.fill(0.0);
        }
        if self.below(3) == 0 {
            parameters.scaler.fill[0] = Some(0.75);
        }
        let mut inputs = features;
        if float && self.below(4) == 0 {
            inputs = 1 + self.below(6);
            let centres = self.matrix((inputs, features), -1.0..1.0);
            let gamma = 1.0 / features as f32;
            parameters.expansion.prototypes = Some(Prototypes { centres, gamma });
            parameters.independent = self.layer(labels, inputs);
        }
        parameters.dependent = (self.below(6) > 0).then(|| Dependent {
            layer: self.layer(labels, inputs),
            label_weights: match self.below(2) {
                0 => self.matrix((labels, labels), -1.0..1.0),
                _ => self.thin_matrix((labels, labels), -1.0..2.0),
            },
            feed: self.pick(&FEEDS[..if float { 3 } else { 2 }]),
        });
        parameters.decision = self.decision(labels);
        if parameters.dependent.is_none() {
            parameters.decision.aggregation = Aggregation::Independent;
        }
        parameters
    }

    /// As `any`, with a hidden layer, trees or both.
    fn expanded(&mut self, features: usize, labels: usize, weights: Weights) -> Parameters {
        let mut parameters = self.any(features, labels, weights);
        let (units, trees) = self.pick(&[(1, 0), (7, 0), (0, 1), (0, 3), (4, 2), (5, 3)]);
        parameters.expansion.hidden = (units > 0).then(|| self.layer(units, features));
        parameters.expansion.trees = (0..trees).map(|_| self.tree(features)).collect();
        let inputs = parameters.inputs();
        for layer in parameters.layers_mut() {
            let more = self.matrix((labels, inputs.leaves.end - inputs.direct.end), -1.0..1.0);
            layer.weights = concatenate(Axis(1), &[layer.weights.view(), more.view()]).unwrap();
        }
        parameters
    }

    fn tree(&mut self, features: usize) -> Tree {
        let count = 1 + self.below(6);
        self.tree_of(count, features)
    }

    /// Each split takes the place of a leaf of the tree so far.
    pub fn tree_of(&mut self, count: usize, features: usize) -> Tree {
        let mut splits: Vec<Split<f32>> = Vec::new();
        let mut leaves = Vec::new();
        for node in 0..count {
            if node > 0 {
                let (parent, side): (usize, usize) = leaves.swap_remove(self.below(leaves.len()));
                splits[parent].children[side] = node as u8;
            }
            leaves.extend([(node, 0), (node, 1)]);
            splits.push(Split {
                threshold: self.list(1, -0.5..0.5)[0],
                feature: self.below(features) as u16,
                children: [0; 2],
            });
        }
        for ((parent, side), leaf) in leaves.into_iter().zip(Split::LEAF..) {
            splits[parent].children[side] = leaf;
        }
        Tree(splits)
    }

    fn exclusions(&mut self, labels: usize) -> Exclusions {
        let draws = self.matrix((labels, labels), 0.0..1.0);
        let conflicts = |j: usize| {
            (0..labels)
                .filter(|&k| j != k && draws[[j.min(k), j.max(k)]] < 0.4)
                .collect()
        };
        let group = |_| (0..labels).filter(|_| self.below(2) == 0).collect();
        let mut required: Vec<Vec<_>> = (0..labels % 3).map(group).collect();
        required.retain(|group| !group.is_empty());
        Exclusions {
            conflicts: (0..labels).map(conflicts).collect(),
            required,
        }
    }

    fn decision(&mut self, labels: usize) -> Decision {
        let aggregation = self.pick(&AGGREGATIONS);
        let mut thresholds = self.list(2 * labels, -0.5..1.0).as_chunks().0.to_vec();
        let label_set = match self.below(4) {
            0 => LabelSetRule::Each,
            3 => LabelSetRule::Exclusive(self.exclusions(labels)),
            1 => LabelSetRule::AtLeastOne,
            _ => {
                let priors = self.list(5, -3.0..0.0).into_iter();
                let sets = priors.map(|prior| KnownSet {
                    labels: (0..labels).filter(|_| self.below(3) == 0).collect(),
                    prior,
                });
                LabelSetRule::BestKnown(sets.collect())
            }
        };
        if matches!(label_set, LabelSetRule::Each) && !matches!(aggregation, Aggregation::Blend(_))
        {
            thresholds[0] = [f32::INFINITY, f32::NEG_INFINITY];
        }
        Decision {
            aggregation,
            thresholds,
            label_set,
        }
    }
}
