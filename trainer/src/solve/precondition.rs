//! A first guess at the inverse Hessian, which undoes the features' offsets and scales.
//!
//! Eliminating the bias from the Hessian centres every column on its mean, weighted by the
//! examples' curvature. Of what remains (the Schur complement) only the diagonal is kept.

use pulp::Simd;

use super::lanes::{Lanes, dot, vectorised};
use super::loss::Loss;

pub(super) struct Preconditioner<S> {
    simd: S,
    /// Each column's weighted mean; zero for the bias itself.
    means: Vec<Lanes<S>>,
    /// The inverse of the diagonal; zero for the columns that a lane does not use.
    scales: Vec<Lanes<S>>,
}

impl<S: Simd> Preconditioner<S> {
    pub(super) fn new(simd: S, width: usize) -> Self {
        let zeros = vec![Lanes::zero(simd); width];
        Self {
            simd,
            means: zeros.clone(),
            scales: zeros,
        }
    }

    /// Fits the Hessian of `loss + ½ penalty ‖w‖²` at the current weights. `used` is one for the
    /// columns that a lane uses and zero for the others.
    pub(super) fn refresh(&mut self, loss: &mut Loss<S>, penalty: Lanes<S>, used: &[Lanes<S>]) {
        loss.hessian_parts(&mut self.means, &mut self.scales);
        let simd = self.simd;
        let (k_floor, k_mix) = (1e-5, 1.0);
        vectorised!(simd, {
            let bias_scale = Lanes::splat(simd, 1.0) / (self.means[0] + penalty);
            for ((mean, scale), &used) in self.means.iter_mut().zip(&mut self.scales).zip(used) {
                let (sum, squares) = (*mean, *scale);
                *mean = sum * bias_scale;
                // The difference is only rounding noise where the mean dwarfs the spread.
                let spread = (squares - sum * *mean).max(squares * Lanes::splat(simd, k_floor));
                *scale = used / (spread * Lanes::splat(simd, k_mix) + penalty);
            }
            (self.means[0], self.scales[0]) = (Lanes::zero(simd), bias_scale);
        });
    }

    /// v ← factor · M⁻¹ v
    pub(super) fn apply(&self, factor: Lanes<S>, v: &mut [Lanes<S>]) {
        vectorised!(self.simd, {
            let bias = -v[0];
            for ((v, &mean), &scale) in v.iter_mut().zip(&self.means).zip(&self.scales) {
                *v = mean.mul_add(bias, *v) * (scale * factor);
            }
            v[0] = v[0] - dot(self.simd, &self.means, v);
        });
    }

    /// vᵀ M⁻¹ v
    pub(super) fn weigh(&self, v: &[Lanes<S>]) -> Lanes<S> {
        vectorised!(self.simd, {
            let (bias, mut sum) = (-v[0], Lanes::zero(self.simd));
            for ((&v, &mean), &scale) in v.iter().zip(&self.means).zip(&self.scales) {
                let centred = mean.mul_add(bias, v);
                sum += centred * centred * scale;
            }
            sum
        })
    }
}
