//! The matrix that all problems share: the features, the extra columns, and a constant column.

use std::sync::OnceLock;

use pulp::Simd;
use rayon::prelude::*;

use super::correlation::{Correlations, correlations};
use super::kernels::{Products, Term};
use super::lanes::{Lanes, vectorised};
use super::{Design, Linear, Penalty, Problem};
use crate::data::{Features, SparseRows};

/// From this many rows on, a batch takes 20 MB, and its stripes alone keep the threads busy.
const TALL: usize = 100_000;

/// A [`Design`] made ready for products. A vector of weights holds the bias first, then the
/// features, then the extra columns; it may end before those when no problem of a batch has any.
pub(super) struct Matrix<'a> {
    features: &'a Features,
    extra: SparseRows,
    /// The value of the column whose weight gives the bias.
    constant: f32,
    penalty: Penalty,
    correlations: OnceLock<Option<Correlations>>,
}

impl<'a> Matrix<'a> {
    pub(super) fn new(design: &Design<'a>) -> Self {
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in design.extra.rows() {
            for (k, &value) in (0..).zip(row).filter(|&(_, &value)| value != 0.0) {
                indices.push(k);
                values.push(value);
            }
            starts.push(indices.len());
        }
        Self {
            features: design.features,
            constant: 1.0,
            penalty: design.penalty,
            correlations: OnceLock::new(),
            extra: SparseRows::new(design.extra.dim(), starts, indices, values),
        }
    }

    /// Replaces the column of ones, as LIBLINEAR's `-B` does.
    pub(super) fn with_constant(self, constant: f32) -> Self {
        Self { constant, ..self }
    }

    pub(super) fn constant(&self) -> f32 {
        self.constant
    }

    pub(super) fn penalty(&self) -> Penalty {
        self.penalty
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
        match self.features {
            Features::Dense(x) => x.len(),
            Features::Sparse(x) => x.nnz(),
        }
    }

    /// Makes each of `batches` a task of its own, or runs them in turn where the matrix is tall, so
    /// that memory does not grow with the number of threads.
    pub(super) fn schedule<I: IndexedParallelIterator>(
        &self,
        batches: I,
    ) -> impl ParallelIterator<Item = I::Item> + use<I> {
        let in_turn = if self.rows() < TALL { 1 } else { usize::MAX };
        batches.with_max_len(1).with_min_len(in_turn)
    }

    /// The correlations between the features, where they are worth preconditioning with.
    pub(super) fn correlations(&self) -> Option<&Correlations> {
        (self
            .correlations
            .get_or_init(|| correlations(self.features)))
        .as_ref()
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
