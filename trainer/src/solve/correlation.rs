//! The correlations between dense features, which all problems share for preconditioning.

use ndarray::{Array2, Axis, s};

use crate::data::Features;

/// Factorising takes d²/2 values for each lane: 32 MiB a batch at this width.
const MAX_FEATURES: usize = 1024;

/// About how many iterations take as long as one factorisation with the correlations. It has d³/6
/// steps, which wait for memory, and an iteration has 2nd.
pub(super) fn cost_in_iterations(features: &Features) -> usize {
    features.columns().pow(2) / (4 * features.rows().max(256))
}

/// The features' correlations, estimated from evenly spaced rows, with zeros on the diagonal.
/// `None` where the features are sparse, too many, or hardly correlated.
pub(super) fn correlations(features: &Features) -> Option<Array2<f32>> {
    let Features::Dense(x) = features else {
        return None;
    };
    let (n, d) = x.dim();
    if d > MAX_FEATURES {
        return None;
    }
    let step = (n / (8 * d).max(2048)).max(1);
    let mut sample = x.slice(s![..;step, ..]).to_owned();
    sample -= &sample.mean_axis(Axis(0))?;
    // Rounding leaves a constant column equal to some small number, which a second pass removes.
    sample -= &sample.mean_axis(Axis(0))?;
    let mut products = sample.t().dot(&sample);
    let norms = products.diag().mapv(f32::sqrt);
    for ((j, k), product) in products.indexed_iter_mut() {
        let correlation = *product / (norms[j] * norms[k]);
        *product = if j != k && correlation.is_finite() {
            correlation
        } else {
            0.0
        };
    }
    // This is the variance of the eigenvalues, whose mean is 1. Whitened features fall below it.
    let variance = products.iter().map(|r| r * r).sum::<f32>() / d as f32;
    (variance > 0.25).then_some(products)
}
