//! A first guess M at the Hessian, which undoes the features' offsets, scales and correlations.
//!
//! Eliminating the bias from the Hessian centres every column on its mean, weighted by the
//! examples' curvature. Of what remains (the Schur complement), the diagonal is exact. The rest is
//! taken to be zero, or to follow the features' plain correlations. M is kept as L D Lᵀ.

use ndarray::Array2;
use pulp::Simd;

use super::lanes::{LANES, Lanes, add_scaled, dot, vectorised};
use super::loss::{Loss, spread};

/// Correlations are shrunk by this share, so that copies of a column leave M positive definite.
const SHRINKAGE: f32 = 1e-3;

pub(super) struct Preconditioner<'a, S> {
    simd: S,
    correlations: Option<&'a Array2<f32>>,
    /// What each lane multiplies the correlations with: zero until it uses them.
    trust: Lanes<S>,
    /// Each column's weighted mean, which is L's column for the bias; zero for the bias itself.
    means: Vec<Lanes<S>>,
    /// L's row for each feature, up to the diagonal. Empty without correlations.
    lower: Vec<Vec<Lanes<S>>>,
    /// D⁻¹; zero for the columns that a lane does not use.
    scales: Vec<Lanes<S>>,
    scratch: Vec<Lanes<S>>,
}

impl<'a, S: Simd> Preconditioner<'a, S> {
    pub(super) fn new(simd: S, width: usize) -> Self {
        let zeros = vec![Lanes::zero(simd); width];
        Self {
            simd,
            correlations: None,
            trust: Lanes::zero(simd),
            means: zeros.clone(),
            lower: Vec::new(),
            scales: zeros.clone(),
            scratch: zeros,
        }
    }

    /// Lets these lanes use the features' correlations, from the next refresh on.
    pub(super) fn use_correlations(&mut self, correlations: &'a Array2<f32>, lanes: [bool; LANES]) {
        self.correlations = Some(correlations);
        for lane in (0..LANES).filter(|&lane| lanes[lane]) {
            self.trust[lane] = 1.0 - SHRINKAGE;
        }
    }

    /// Fits the Hessian of `loss + ½ penalty ‖w‖²` at the current weights. `used` is one for
    /// the columns that a lane uses and zero for the others.
    pub(super) fn refresh(&mut self, loss: &mut Loss<S>, penalty: Lanes<S>, used: &[Lanes<S>]) {
        let (simd, spreads) = (self.simd, &mut self.scratch);
        loss.hessian_parts(&mut self.means, spreads);
        vectorised!(simd, {
            let bias_scale = Lanes::splat(simd, 1.0) / (self.means[0] + penalty);
            for k in 1..used.len() {
                let (sum, squares) = (self.means[k], spreads[k]);
                self.means[k] = sum * bias_scale;
                spreads[k] = spread(squares, sum, self.means[k]);
                self.scales[k] = used[k] / (spreads[k] + penalty);
            }
            (self.means[0], self.scales[0]) = (Lanes::zero(simd), bias_scale);
        });
        if let Some(correlations) = self.correlations {
            self.factorise(correlations, penalty);
        }
    }

    /// Cholesky's method without square roots, on the features' block of M.
    fn factorise(&mut self, correlations: &Array2<f32>, penalty: Lanes<S>) {
        let simd = self.simd;
        let (deviations, scales) = (&mut self.scratch[1..], &mut self.scales[1..]);
        self.lower.resize(correlations.nrows(), Vec::new());
        vectorised!(simd, {
            for j in 0..self.lower.len() {
                let spread = deviations[j];
                deviations[j] = spread.sqrt();
                let shrunk = deviations[j] * self.trust;
                let (above, rest) = self.lower.split_at_mut(j);
                let row = &mut rest[0];
                row.clear();
                row.reserve_exact(j);
                for (k, above) in above.iter().enumerate() {
                    let entry = Lanes::splat(simd, correlations[[j, k]]) * shrunk * deviations[k];
                    row.push(entry - dot(simd, row, above));
                }
                let mut explained = Lanes::zero(simd);
                for (entry, &scale) in row.iter_mut().zip(&*scales) {
                    explained += *entry * scale * *entry;
                    *entry = *entry * scale;
                }
                let left = (spread - explained).max(spread * Lanes::splat(simd, SHRINKAGE));
                scales[j] = Lanes::splat(simd, 1.0) / (left + penalty);
            }
        });
    }

    /// v ← factor · M⁻¹ v
    pub(super) fn apply(&mut self, factor: Lanes<S>, v: &mut [Lanes<S>]) {
        self.solve_lower(v);
        vectorised!(self.simd, {
            for ((v, &solved), &scale) in v.iter_mut().zip(&self.scratch).zip(&self.scales) {
                *v = solved * scale * factor;
            }
            for (j, row) in self.lower.iter().enumerate().rev() {
                let known = v[1 + j];
                add_scaled(&mut v[1..], -known, row);
            }
            v[0] = v[0] - dot(self.simd, &self.means, v);
        });
    }

    /// vᵀ M⁻¹ v
    pub(super) fn weigh(&mut self, v: &[Lanes<S>]) -> Lanes<S> {
        self.solve_lower(v);
        vectorised!(self.simd, {
            let mut sum = Lanes::zero(self.simd);
            for (&solved, &scale) in self.scratch.iter().zip(&self.scales) {
                sum += solved * scale * solved;
            }
            sum
        })
    }

    /// scratch ← L⁻¹ v
    fn solve_lower(&mut self, v: &[Lanes<S>]) {
        let (simd, out) = (self.simd, &mut self.scratch[..]);
        vectorised!(simd, {
            let bias = -v[0];
            for ((out, &v), &mean) in out.iter_mut().zip(v).zip(&self.means) {
                *out = mean.mul_add(bias, v);
            }
            for (j, row) in self.lower.iter().enumerate() {
                out[1 + j] = out[1 + j] - dot(simd, row, &out[1..][..j]);
            }
        });
    }
}
