//! The correlations between dense features, which all problems share for preconditioning.

use ndarray::{Array2, Axis, s};

use crate::data::Features;

/// Factorising takes d²/2 values for each lane: 32 MiB a batch at this width.
const MAX_FEATURES: usize = 1024;

/// The features' correlations, estimated from evenly spaced rows, with zeros on the diagonal.
/// `None` where using them would cost more than it saves.
pub(super) fn correlations(features: &Features) -> Option<Array2<f32>> {
    let Features::Dense(x) = features else {
        return None;
    };
    let (n, d) = x.dim();
    // A factorisation takes d³/6 steps and an iteration 2nd, so this allows it 20 iterations' time.
    if d > MAX_FEATURES || d * d > 240 * n.max(256) {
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
