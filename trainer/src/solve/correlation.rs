//! The correlations between dense features, which all problems share for preconditioning.

use ndarray::{Array2, Axis, s};

use crate::data::Features;

/// Factorising takes d²/2 values for each lane: 32 MiB a batch at this width.
const MAX_FEATURES: usize = 1024;

/// Two features with a correlation above this are near copies.
const NEAR_COPY: f32 = 0.98;

pub(super) struct Correlations {
    /// With zeros on the diagonal.
    pub(super) between: Array2<f32>,
    /// The iterations that a solve should take before it pays for a factorisation.
    pub(super) delay: usize,
}

/// The features' correlations, estimated from evenly spaced rows. `None` where the features are
/// sparse, too many, or hardly correlated.
pub(super) fn correlations(features: &Features) -> Option<Correlations> {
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
        let counts = j != k && correlation.is_finite();
        *product = if counts { correlation } else { 0.0 };
    }
    // This is the variance of the eigenvalues, whose mean is 1. Whitened features fall below it.
    let variance = products.iter().map(|r| r * r).sum::<f32>() / d as f32;
    // A factorisation has d³/6 steps, which wait for memory, and an iteration has 2nd. Waiting
    // until the iterations have cost as much bounds the loss either way, and every solve takes a
    // few.
    let cost = d * d / (4 * n.max(256));
    // But near copies hide the gap from a diagonal preconditioner, and a solve would end too soon.
    let has_copies = products.iter().any(|r| r.abs() > NEAR_COPY);
    let delay = if has_copies && cost <= 64 {
        0
    } else {
        cost.saturating_sub(4)
    };
    (has_copies || variance > 0.25).then_some(Correlations {
        between: products,
        delay,
    })
}
