//! The matrix that all problems share: the features, the extra columns, and a constant column.

use std::sync::OnceLock;

use pulp::Simd;

use super::correlation::{Correlations, correlations};
use super::kernels::{Products, Term};
use super::lanes::{Lanes, vectorised};
use super::{Design, Linear, Problem};
use crate::data::{Features, SparseRows};
use crate::parallel;

/// From this many rows on, a batch takes 20 MB, and its stripes alone keep the threads busy.
const TALL: usize = 100_000;

/// A [`Design`] made ready for products. A vector of weights holds the bias first, then the
/// features, then the extra columns; it may end before those when no problem of a batch has any.
pub(super) struct Matrix<'a> {
    features: &'a Features,
    extra: SparseRows,
    /// The value of the column whose weight gives the bias, as LIBLINEAR's `-B`.
    pub(super) constant: f32,
    correlations: OnceLock<Option<Correlations>>,
}

impl<'a> Matrix<'a> {
    pub(super) fn new(design: &Design<'a>, constant: f32) -> Self {
        Self {
            features: design.features,
            extra: SparseRows::csr_from_dense(design.extra, 0.0),
            constant,
            correlations: OnceLock::new(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.features.rows()
    }

    /// The position of the first extra column's weight.
    pub(super) fn shared_width(&self) -> usize {
        1 + self.features.columns()
    }

    pub(super) fn full_width(&self) -> usize {
        self.shared_width() + self.extra.cols()
    }

    /// The features that are stored, which is what a product costs.
    pub(super) fn stored(&self) -> usize {
        self.features.stored()
    }

    /// Makes each of `batches` a task of its own, or runs them in turn where the matrix is tall, so
    /// that memory does not grow with the number of threads.
    pub(super) fn schedule<T: Send, R: Send>(
        &self,
        batches: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        match self.rows() < TALL {
            true => parallel::map(batches, work),
            false => batches.map(work).collect(),
        }
    }

    /// The correlations between the features, where they are worth preconditioning with.
    pub(super) fn correlations(&self) -> Option<&Correlations> {
        let estimate = || correlations(self.features);
        self.correlations.get_or_init(estimate).as_ref()
    }

    /// out = X v, over the given rows.
    pub(super) fn multiply<S: Simd>(&self, rows: &[u32], v: &[Lanes<S>], out: &mut [Lanes<S>]) {
        let (shared, extra) = v.split_at(self.shared_width());
        let simd = v[0].simd();
        vectorised!(
            simd,
            out.fill(shared[0] * Lanes::splat(simd, self.constant))
        );
        match self.features {
            Features::Dense(x) => x.multiply(simd, rows, &shared[1..], out),
            Features::Sparse(x) => x.multiply(simd, rows, &shared[1..], out),
        }
        if !extra.is_empty() {
            self.extra.multiply(simd, rows, extra, out);
        }
    }

    /// out = T(X)ᵀ u, over the given rows.
    pub(super) fn transposed<S: Simd, T: Term>(
        &self,
        rows: &[u32],
        u: &[Lanes<S>],
        out: &mut [Lanes<S>],
    ) {
        let simd = out[0].simd();
        vectorised!(simd, {
            let mut sum = Lanes::zero(simd);
            out.fill(sum);
            for &u in u {
                sum += u;
            }
            out[0] = sum * T::of(Lanes::splat(simd, self.constant));
        });
        let (shared, extra) = out.split_at_mut(self.shared_width());
        match self.features {
            Features::Dense(x) => x.accumulate::<S, T>(simd, rows, u, &mut shared[1..]),
            Features::Sparse(x) => x.accumulate::<S, T>(simd, rows, u, &mut shared[1..]),
        }
        if !extra.is_empty() {
            self.extra.accumulate::<S, T>(simd, rows, u, extra);
        }
    }

    /// A problem's model, from its vector of weights.
    pub(super) fn linear(&self, problem: &Problem, weights: &[f32]) -> Linear {
        let (shared, extra) = weights.split_at(self.shared_width());
        Linear {
            weights: shared[1..].to_vec(),
            extra: problem.extra.iter().map(|&k| extra[k]).collect(),
            bias: shared[0] * self.constant,
        }
    }
}
