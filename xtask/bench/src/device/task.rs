//! The models and inputs that every program is measured on.

use aid_trainer::dataset::Dataset;
use aid_trainer::model::{Model, Weights};
use aid_trainer::{Aggregate, Method, TrainOptions, train};
use anyhow::Result;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub const FEATURES: usize = 72;
pub const LABELS: usize = 6;
/// The rows of h¹ and of h², each over every feature.
pub const MULTIPLY_ADDS: usize = 2 * LABELS * FEATURES;

/// AID, trained with each type of weights on simulated 12-bit counts.
pub struct Task {
    models: Vec<Model>,
    /// Examples that training did not see.
    pub inputs: Vec<[f32; FEATURES]>,
}

impl Task {
    pub fn simulate() -> Result<Self> {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut example = || {
            // Two labels on average, as in the emotions set. Each raises every sixth feature.
            let labels: [bool; LABELS] = std::array::from_fn(|_| random.random_bool(1.0 / 3.0));
            let features: [f32; FEATURES] = std::array::from_fn(|feature| {
                let raised = if labels[feature % LABELS] { 600 } else { 0 };
                (raised + random.random_range(0..3496)) as f32
            });
            (features, labels)
        };
        let names = |kind, count| (0..count).map(|n| format!("{kind}{n}")).collect::<Vec<_>>();
        let examples = (0..300).map(|_| example());
        let dataset = Dataset::from_examples(&names("x", FEATURES), &names("y", LABELS), examples)?;
        let models = Weights::ALL.iter().map(|&weights| {
            let mut options = TrainOptions::default();
            (options.c, options.weights) = (Some(0.1), weights);
            options.aggregate = Some(Aggregate::Or);
            Ok(train(&dataset, Method::Aid, &options, &())?.model)
        });
        Ok(Self {
            models: models.collect::<Result<_>>()?,
            inputs: (0..8).map(|_| example().0).collect(),
        })
    }

    pub fn model(&self, weights: Weights) -> &Model {
        let model = self.models.iter().find(|model| model.weights() == weights);
        model.expect("there is one of each type")
    }
}
