//! Learns a hidden layer together with the logistic regressions that read it, by Adam.
//!
//! Each regression reads the features too, so the units need only learn what a plane cannot. Noise
//! on the features and dropout of the units keep it from learning the recordings by heart.

use std::iter::zip;
use std::slice::ChunksExactMut;

use aid_runtime::internal::sigmoid;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, s};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::combine::side_by_side;
use crate::cancel;
use crate::model::{Layer, Parameters};

/// Unless a budget allows fewer.
pub(super) const UNITS: usize = 24;
const BATCH: usize = 64;
/// Training draws this many times the number of examples, within the bounds of [`STEPS`].
const EPOCHS: usize = 16;
const STEPS: (usize, usize) = (750, 4000);
/// The first step's size. It falls to zero in a straight line.
const RATE: f32 = 0.01;
/// The deviation of the noise on each scaled feature.
const NOISE: f32 = 0.6;
/// Drawing each value of noise afresh would cost more than the products. So an example takes a run
/// of values from one of so many offsets into a table.
const OFFSETS: usize = 1 << 14;
const DROPOUT: f32 = 0.2;
const WEIGHT_DECAY: f32 = 1e-3;
/// The group lasso: the penalty on the length of all of one feature's weights.
const LASSO: f32 = 5e-3;

/// A matrix that is being learned, with Adam's running means of its gradient and the square of that.
struct Weights {
    values: Array2<f32>,
    gradient: Array2<f32>,
    means: [Array2<f32>; 2],
}

impl Weights {
    fn new(values: Array2<f32>) -> Self {
        let zeros = Array2::zeros(values.dim());
        Self {
            means: [zeros.clone(), zeros.clone()],
            gradient: zeros,
            values,
        }
    }

    /// Takes the gradient of the loss from a layer's inputs and the errors of its outputs.
    fn blame(&mut self, inputs: ArrayView2<f32>, errors: ArrayView2<f32>) {
        general_mat_mul(
            1.0 / BATCH as f32,
            &inputs.t(),
            &errors,
            0.0,
            &mut self.gradient,
        );
    }

    /// `lasso` pulls each row of weights towards zero as a whole.
    fn step(&mut self, rate: f32, decay: f32, lasso: f32) {
        let [first, second] = self.means.each_mut().map(rows_mut);
        let rows = rows_mut(&mut self.values).zip(rows_mut(&mut self.gradient));
        for ((values, gradient), (first, second)) in rows.zip(first.zip(second)) {
            let length = values.iter().map(|w| w * w).sum::<f32>().sqrt();
            let decay = decay + lasso / (length + 1e-3);
            for ((value, gradient), (first, second)) in
                zip(zip(values, gradient), zip(first, second))
            {
                let gradient = *gradient + decay * *value;
                *first += 0.1 * (gradient - *first);
                // The constant keeps an idle weight's mean from becoming subnormal, which is slow.
                *second += 0.01 * (gradient * gradient + 1e-16 - *second);
                *value -= rate * *first / second.sqrt();
            }
        }
    }
}

/// As slices, whose loops the compiler turns into vector instructions in any build.
fn rows_mut(matrix: &mut Array2<f32>) -> ChunksExactMut<'_, f32> {
    let width = matrix.ncols().max(1);
    matrix
        .as_slice_mut()
        .expect("rows are contiguous")
        .chunks_exact_mut(width)
}

/// A *row* is h¹ or h² of one label.
pub(super) struct Network {
    /// Features × (units, then rows).
    of_features: Weights,
    /// 1 × (units, then rows).
    biases: Weights,
    /// Units × rows.
    of_units: Weights,
    /// Labels × rows of h², and whether each of those may be other than zero.
    of_labels: (Weights, Array2<f32>),
}

impl Network {
    /// With an h² for each list of labels that it `sees`.
    pub fn fit(
        scaled: ArrayView2<f32>,
        labels: ArrayView2<bool>,
        (units, sees): (usize, &[Vec<usize>]),
        random: &mut ChaCha8Rng,
    ) -> Self {
        let mut network = Self::new(scaled.ncols(), units, labels, sees, random);
        network.train(scaled, labels, 0.0, random);
        network
    }

    /// For each feature, the length of its weights under a penalty that drives most to zero.
    pub fn importances(
        scaled: ArrayView2<f32>,
        labels: ArrayView2<bool>,
        random: &mut ChaCha8Rng,
    ) -> Vec<f32> {
        let mut network = Self::new(scaled.ncols(), UNITS, labels, &[], random);
        network.train(scaled, labels, LASSO, random);
        let weights = network.of_features.values.outer_iter();
        weights.map(|own| own.dot(&own).sqrt()).collect()
    }

    fn new(
        features: usize,
        units: usize,
        labels: ArrayView2<bool>,
        sees: &[Vec<usize>],
        random: &mut ChaCha8Rng,
    ) -> Self {
        let (examples, count) = labels.dim();
        let rows = count + sees.len();
        let of_features =
            Array2::from_shape_fn((features, units + rows), |(_, output)| {
                match output < units {
                    true => noise((features as f32).sqrt().recip(), random),
                    false => 0.0,
                }
            });
        let log_odds = |(_, output): (usize, usize)| {
            output.checked_sub(units).map_or(0.0, |row| {
                let positives = labels.column(row % count).iter().filter(|&&y| y).count();
                libm::logf((positives as f32 + 0.5) / ((examples - positives) as f32 + 0.5))
            })
        };
        let is_seen = |(label, row): (usize, usize)| f32::from(sees[row].contains(&label));
        let seen = Array2::from_shape_fn((count, sees.len()), is_seen);
        Self {
            of_features: Weights::new(of_features),
            biases: Weights::new(Array2::from_shape_fn((1, units + rows), log_odds)),
            of_units: Weights::new(Array2::from_shape_simple_fn((units, rows), || {
                noise(0.1, random)
            })),
            of_labels: (Weights::new(Array2::zeros(seen.dim())), seen),
        }
    }

    fn train(
        &mut self,
        scaled: ArrayView2<f32>,
        labels: ArrayView2<bool>,
        lasso: f32,
        random: &mut ChaCha8Rng,
    ) {
        let (examples, features) = scaled.dim();
        let steps = (EPOCHS * examples / BATCH).clamp(STEPS.0, STEPS.1);
        // The lasso takes longer to drive the idle features' weights to zero.
        let steps = if lasso > 0.0 { 2 * steps } else { steps };
        let noises = Vec::from_iter((0..OFFSETS + features).map(|_| noise(NOISE, random)));
        let (mut x, mut y) = (
            Array2::zeros((BATCH, features)),
            Array2::zeros((BATCH, labels.ncols())),
        );
        for step in 0..steps {
            cancel::check();
            for (x, y) in zip(rows_mut(&mut x), rows_mut(&mut y)) {
                let (example, offset) = (
                    random.random_range(0..examples),
                    random.random_range(0..OFFSETS),
                );
                let own = scaled.row(example).to_slice().expect("rows are contiguous");
                for (x, (z, noise)) in zip(x, zip(own, &noises[offset..])) {
                    *x = z + noise;
                }
                zip(y, labels.row(example)).for_each(|(y, &truth)| *y = truth.into());
            }
            self.take_gradients(&x, &y, random);
            // Adam's correction for means that start at zero.
            let warm = |keep: f32| 1.0 - libm::powf(keep, step as f32 + 1.0);
            let rate = RATE * (1.0 - step as f32 / steps as f32) * warm(0.99).sqrt() / warm(0.9);
            self.biases.step(rate, 0.0, 0.0);
            self.of_features.step(rate, WEIGHT_DECAY, lasso);
            self.of_units.step(rate, WEIGHT_DECAY, 0.0);
            self.of_labels.0.step(rate, WEIGHT_DECAY, 0.0);
        }
    }

    fn take_gradients(&mut self, x: &Array2<f32>, y: &Array2<f32>, random: &mut ChaCha8Rng) {
        let labels = y.ncols();
        // Each output's value, which is then replaced by the derivative of the loss.
        let mut outputs = x.dot(&self.of_features.values) + &self.biases.values;
        let (mut at_units, mut errors) = outputs
            .view_mut()
            .split_at(Axis(1), self.of_units.values.nrows());
        let gates = at_units.map(|&sum| {
            let is_open = sum > 0.0 && random.random::<f32>() >= DROPOUT;
            f32::from(is_open) / (1.0 - DROPOUT)
        });
        let units = &gates * &at_units;
        general_mat_mul(1.0, &units, &self.of_units.values, 1.0, &mut errors);
        let (of_labels, seen) = &mut self.of_labels;
        general_mat_mul(
            1.0,
            y,
            &of_labels.values,
            1.0,
            &mut errors.slice_mut(s![.., labels..]),
        );
        for mut layer in errors.axis_chunks_iter_mut(Axis(1), labels) {
            layer.zip_mut_with(y, |logit, truth| {
                *logit = sigmoid(logit.clamp(-30.0, 30.0)) - truth
            });
        }
        self.of_units.blame(units.view(), errors.view());
        of_labels.blame(y.view(), errors.slice(s![.., labels..]));
        of_labels.gradient *= &*seen;
        // The units learn for h¹ alone, so that BR has the same ones.
        let of_units = self.of_units.values.slice(s![.., ..labels]);
        at_units.assign(&(errors.slice(s![.., ..labels]).dot(&of_units.t()) * gates));
        self.of_features.blame(x.view(), outputs.view());
        self.biases.gradient = outputs.sum_axis(Axis(0)).insert_axis(Axis(0)) / BATCH as f32;
    }

    /// `like` with this network in place of its weights.
    pub fn into_parameters(self, like: &Parameters) -> Parameters {
        let (mut parameters, labels) = (like.clone(), like.independent.bias.len());
        let units = self.of_units.values.nrows();
        let (of_features, biases) = (self.of_features.values.t(), self.biases.values.row(0));
        let weights = side_by_side(of_features.slice(s![units.., ..]), self.of_units.values.t());
        for (layer, first) in parameters.layers_mut().zip([0, labels]) {
            layer.weights = weights.slice(s![first..first + labels, ..]).to_owned();
            layer.bias = biases
                .slice(s![units + first..units + first + labels])
                .to_vec();
        }
        if let Some(dependent) = &mut parameters.dependent {
            dependent.label_weights = self.of_labels.0.values.t().to_owned();
        }
        parameters.expansion.hidden = Some(Layer {
            weights: of_features.slice(s![..units, ..]).to_owned(),
            bias: biases.slice(s![..units]).to_vec(),
        });
        parameters
    }
}

/// Uniform, with this deviation.
fn noise(deviation: f32, random: &mut ChaCha8Rng) -> f32 {
    deviation * 12.0_f32.sqrt() * (random.random::<f32>() - 0.5)
}
