//! Learns what is familiar: clusters of the training examples, and how far from them others lie.

use aid_runtime::internal::{Axis, Clusters};
use ndarray::{Array2, ArrayView1};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

use super::{Protocol, kmeans, scale};
use crate::data::Features;
use crate::folds::Split;
use crate::parallel;

/// So many examples settle the centres and the spreads.
const SAMPLE: usize = 128 * Clusters::CENTRES;

/// The coordinates to one spread. A feature then saturates at 2,048 spreads.
const RESOLUTION: f64 = 16.0;

/// The least spread, in standard deviations over all examples: a feature that is constant in each
/// cluster would otherwise drown out the rest.
const LEAST_SPREAD: f32 = 0.01;

/// The section of a model that flags about `rate` of the examples like these.
///
/// The limit comes from examples that the centres had not seen, as new ones lie further out.
pub(crate) fn learn(features: &Features, splits: &[Split], rate: f64, seed: u64) -> Vec<u32> {
    let all = Vec::from_iter(0..features.rows());
    let axes = axes(features, &all, seed);
    let mut distances = match splits {
        [] => distances(&axes, features, &all),
        _ => parallel::map(splits, |Split { train, test }| {
            distances(&self::axes(features, train, seed), features, test)
        })
        .concat(),
    };
    distances.sort_unstable();
    // A new example is above the k-th of n with a probability of 1 − k / (n + 1).
    let k = ((distances.len() + 1) as f64 * (1.0 - rate)).ceil() as usize;
    // A saturated distance must stay above the limit.
    let limit = distances[k.clamp(1, distances.len()) - 1].min(u32::MAX - 1);
    let mut section = Vec::new();
    Clusters { limit, axes: &axes }.emit(&mut section);
    section
}

fn distances(axes: &[[u32; Axis::WORDS]], features: &Features, examples: &[usize]) -> Vec<u32> {
    let (clusters, mut row) = (Clusters { limit: 0, axes }, vec![0.0; features.columns()]);
    let nearest = |&example: &usize| {
        features.row(example).write_to(&mut row);
        clusters
            .distances(&row)
            .into_iter()
            .fold(u32::MAX, u32::min)
    };
    examples.iter().map(nearest).collect()
}

/// k-means on standardised features. Each is then scaled by its spread within the clusters.
fn axes(features: &Features, examples: &[usize], seed: u64) -> Vec<[u32; Axis::WORDS]> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let drawn = index::sample(random, examples.len(), examples.len().min(SAMPLE));
    let sample = Features::Dense(features.to_dense(drawn.iter().map(|i| examples[i])));
    let scaler = scale::learn(&sample, &vec![true; sample.columns()], Protocol::Tuned);
    let scaled = scale::apply(&scaler, &sample);
    let centres = kmeans::centres(&scaled, Clusters::CENTRES, seed);
    let scaled = scaled.to_dense(0..scaled.rows());
    let owners = kmeans::nearest(scaled.view(), centres.view());
    let residuals: Array2<f32> = scaled - centres.select(ndarray::Axis(0), &owners);
    let axis = |feature: usize| {
        let (mean, own) = (scaler.offset[feature], residuals.column(feature));
        let within = (own.dot(&own) / own.len() as f32).sqrt().max(LEAST_SPREAD);
        let deviation = match scaler.scale[feature] {
            // Any clear change of a constant is new.
            0.0 => 0.1 * mean.abs().max(1e-3),
            scale => 1.0 / scale,
        };
        let centres = centres.column(feature).mapv(|z| mean + z * deviation);
        axis(
            mean,
            f64::from(within) * f64::from(deviation),
            centres.view(),
        )
        .emit()
    };
    (0..features.columns()).map(axis).collect()
}

fn axis(mean: f32, spread: f64, centres: ArrayView1<f32>) -> Axis {
    // A spread is 16 to 32 fixed-point steps, unless the mean would then overflow.
    let size = f64::from(mean.abs()).max(spread);
    let exponent = (4 - libm::ilogb(spread)).min(29 - libm::ilogb(size));
    let exponent = exponent.clamp(i8::MIN.into(), i8::MAX.into());
    let mut axis = Axis {
        exponent: exponent as i8,
        origin: libm::scalbn(mean.into(), exponent).round() as i32,
        gain: (65536.0 * RESOLUTION / libm::scalbn(spread, exponent)) as u16,
        centres: [0; _],
    };
    axis.centres =
        std::array::from_fn(|k| axis.coordinate(centres[k % centres.len()]).unwrap_or(0));
    axis
}
