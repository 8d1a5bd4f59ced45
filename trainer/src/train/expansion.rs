//! Learns the expansion, and gives the solver its inputs.
//!
//! A radial basis is whitened for the solver (Nyström's method). With K the kernel among the
//! prototypes and K = L·Lᵀ, the solver sees φ = L⁻¹·k for an example's kernel values k. Its penalty
//! ‖w‖² is then that of the full kernel machine. As w·φ = (L⁻ᵀ·w)·k, the whitening folds into the
//! weights and the device computes k alone.

use ndarray::{Array2, Axis, s};

use super::{TrainOptions, kmeans, scale};
use crate::data::Features;
use crate::model::{Expansion, Prototypes};
use crate::{cancel, parallel};

/// Added to K's diagonal. It bounds the folded weights, which the device sums in f32, when two
/// prototypes nearly coincide.
const RIDGE: f64 = 1e-4;

/// An expansion as the solver sees it.
pub(super) enum Expander {
    None,
    Prototypes(Whitened),
}

impl Expander {
    pub fn learn(scaled: &Features, options: &TrainOptions) -> Self {
        match options.basis {
            0 => Self::None,
            size => Self::Prototypes(Whitened::learn(scaled, size, options.seed)),
        }
    }

    /// The solver's inputs for each example.
    pub fn apply(&self, scaled: Features) -> Features {
        match self {
            Self::None => scaled,
            Self::Prototypes(whitened) => whitened.apply(&scaled),
        }
    }

    /// Turns rows of weights on the solver's inputs into weights on the device's.
    pub fn fold_into(&self, weights: Array2<f32>) -> Array2<f32> {
        match self {
            Self::None => weights,
            Self::Prototypes(whitened) => whitened.fold_into(&weights),
        }
    }

    /// What the device computes.
    pub fn expansion(&self) -> Expansion {
        let prototypes = match self {
            Self::None => None,
            Self::Prototypes(whitened) => Some(whitened.basis.clone()),
        };
        Expansion {
            prototypes,
            ..Expansion::default()
        }
    }
}

pub(super) struct Whitened {
    basis: Prototypes,
    /// L⁻¹.
    whitening: Array2<f32>,
}

impl Whitened {
    /// Learns at most `size` prototypes from scaled training features.
    fn learn(scaled: &Features, size: usize, seed: u64) -> Self {
        // The total variance: d for standardised features.
        let columns = scale::summarise(scaled).into_iter();
        let variance: f64 = columns.map(|column| column.deviation.powi(2)).sum();
        let gamma = if variance > 0.0 { variance } else { 1.0 }.recip() as f32;
        let centres = kmeans::centres(scaled, size, seed);
        let basis = Prototypes { centres, gamma };
        let among = kernel_values(&basis, &Features::Dense(basis.centres.clone()));
        let among = among.mapv(f64::from) + RIDGE * Array2::eye(among.nrows());
        let whitening = inverse_cholesky(&among).mapv(|value| value as f32);
        Self { basis, whitening }
    }

    /// φ for each example.
    fn apply(&self, scaled: &Features) -> Features {
        let whitened = kernel_values(&self.basis, scaled).dot(&self.whitening.t());
        Features::Dense(whitened.as_standard_layout().into_owned())
    }

    /// Turns rows of weights on φ into weights on k.
    fn fold_into(&self, weights: &Array2<f32>) -> Array2<f32> {
        let folded = weights.dot(&self.whitening);
        folded.as_standard_layout().into_owned()
    }
}

fn kernel_values(basis: &Prototypes, scaled: &Features) -> Array2<f32> {
    let size = basis.centres.nrows();
    let mut values = vec![0.0; scaled.rows() * size];
    parallel::map(values.chunks_mut(size).enumerate(), |(example, out)| {
        basis.apply(&scaled.row(example).to_vec(scaled.columns()), out);
    });
    Array2::from_shape_vec((scaled.rows(), size), values).expect("a row for each example")
}

/// L⁻¹ for the lower triangular L with L·Lᵀ = `matrix`.
fn inverse_cholesky(matrix: &Array2<f64>) -> Array2<f64> {
    let size = matrix.nrows();
    let mut lower = Array2::<f64>::zeros((size, size));
    let mut inverse = Array2::<f64>::eye(size);
    for i in 0..size {
        cancel::check();
        for j in 0..=i {
            let rest = matrix[[i, j]] - lower.slice(s![i, ..j]).dot(&lower.slice(s![j, ..j]));
            // No exact pivot is below the ridge; one that is has only rounding errors in it.
            lower[[i, j]] = if j < i {
                rest / lower[[j, j]]
            } else {
                rest.max(RIDGE).sqrt()
            };
        }
        let (above, mut below) = inverse.view_mut().split_at(Axis(0), i);
        let mut row = below.row_mut(0);
        for (j, earlier) in above.rows().into_iter().enumerate() {
            row.scaled_add(-lower[[i, j]], &earlier);
        }
        row /= lower[[i, i]];
    }
    inverse
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn dense(features: Features) -> Array2<f32> {
        let Features::Dense(x) = features else {
            panic!("kernel values are dense")
        };
        x
    }

    #[test]
    fn with_every_example_a_prototype_dot_products_are_the_kernel() {
        // The two variances are 1 and 2/3, so gamma is 3/5.
        let x = array![[0.0, 0.0], [1.5_f32.sqrt(), 1.0], [-(1.5_f32.sqrt()), 2.0]];
        let features = Features::Dense(x.clone());
        let phi = dense(Whitened::learn(&features, 3, 0).apply(&features));
        for ((i, j), product) in phi.dot(&phi.t()).indexed_iter() {
            let distance = (&x.row(i) - &x.row(j)).pow2().sum();
            assert!(
                (product - (-0.6 * distance).exp()).abs() < 1e-3,
                "{i} {j}: {product}"
            );
        }
    }

    #[test]
    fn folded_weights_give_the_same_logits_from_plain_kernel_values() {
        let features = Features::Dense(Array2::from_shape_fn((30, 3), |(i, k)| {
            ((i * 7 + k * k) % 11) as f32
        }));
        let whitened = Whitened::learn(&features, 4, 0);
        let weights = array![[1.0, -2.0, 0.5, 3.0]];
        let trained = dense(whitened.apply(&features)).dot(&weights.t());
        let deployed =
            kernel_values(&whitened.basis, &features).dot(&whitened.fold_into(&weights).t());
        assert!((trained - deployed).iter().all(|error| error.abs() < 1e-4));
    }
}
