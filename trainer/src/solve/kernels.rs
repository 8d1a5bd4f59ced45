//! Products of some rows of a matrix with a batch of vectors. Nearly all the time is spent here.
//!
//! Every sum runs in an order that does not depend on which rows were chosen, so rows that only
//! other lanes use add exact zeros.

use ndarray::Array2;
use pulp::Simd;

use super::lanes::{LANES, Lanes, vectorised};
use crate::data::SparseRows;

/// What a transposed product takes from each element of the matrix.
pub(super) trait Term: Copy {
    fn of<S: Simd>(x: Lanes<S>) -> Lanes<S>;
}

/// The element itself.
#[derive(Clone, Copy)]
pub(super) struct Plain;

/// The element's square.
#[derive(Clone, Copy)]
pub(super) struct Squared;

impl Term for Plain {
    #[inline(always)]
    fn of<S: Simd>(x: Lanes<S>) -> Lanes<S> {
        x
    }
}

impl Term for Squared {
    #[inline(always)]
    fn of<S: Simd>(x: Lanes<S>) -> Lanes<S> {
        x * x
    }
}

/// A matrix that a batch can be multiplied with.
pub(super) trait Products {
    /// outᵢ += Σₖ x[rowsᵢ, k] vₖ
    fn multiply<S: Simd>(&self, simd: S, rows: &[u32], v: &[Lanes<S>], out: &mut [Lanes<S>]);

    /// outₖ += Σᵢ T(x[rowsᵢ, k]) uᵢ
    fn accumulate<S: Simd, T: Term>(
        &self,
        simd: S,
        rows: &[u32],
        u: &[Lanes<S>],
        out: &mut [Lanes<S>],
    );
}

/// Whether eight rows' sums leave registers to spare. Otherwise a tile has four rows.
const fn fits_eight_rows<S: Simd>() -> bool {
    8 * (LANES / S::F32_LANES) < S::REGISTER_COUNT
}

impl Products for Array2<f32> {
    fn multiply<S: Simd>(&self, simd: S, rows: &[u32], v: &[Lanes<S>], out: &mut [Lanes<S>]) {
        let x = self.as_slice().expect("features are in row-major order");
        let done = match const { fits_eight_rows::<S>() } {
            true => multiply_tiles::<S, 8>(simd, x, rows, v, out),
            false => multiply_tiles::<S, 4>(simd, x, rows, v, out),
        };
        multiply_tiles::<S, 1>(simd, x, &rows[done..], v, &mut out[done..]);
    }

    fn accumulate<S: Simd, T: Term>(
        &self,
        simd: S,
        rows: &[u32],
        u: &[Lanes<S>],
        out: &mut [Lanes<S>],
    ) {
        let x = self.as_slice().expect("features are in row-major order");
        let done = match const { fits_eight_rows::<S>() } {
            true => accumulate_tiles::<S, T, 8>(simd, x, rows, u, out),
            false => accumulate_tiles::<S, T, 4>(simd, x, rows, u, out),
        };
        accumulate_tiles::<S, T, 1>(simd, x, &rows[done..], &u[done..], out);
    }
}

#[inline(always)]
fn tile<'a, const R: usize>(x: &'a [f32], rows: &[u32; R], width: usize) -> [&'a [f32]; R] {
    let mut tile = [&x[..width]; R];
    for at in 0..R {
        tile[at] = &x[rows[at] as usize * width..][..width];
    }
    tile
}

/// Multiplies the rows that fill whole tiles of `R`, and returns their number.
fn multiply_tiles<S: Simd, const R: usize>(
    simd: S,
    x: &[f32],
    rows: &[u32],
    v: &[Lanes<S>],
    out: &mut [Lanes<S>],
) -> usize {
    vectorised!(simd, {
        let (v, width) = (v, v.len());
        for (rows, out) in rows
            .as_chunks::<R>()
            .0
            .iter()
            .zip(out.as_chunks_mut::<R>().0)
        {
            let tile = tile(x, rows, width);
            let mut sums = *out;
            for k in 0..width {
                for at in 0..R {
                    sums[at] = Lanes::splat(simd, tile[at][k]).mul_add(v[k], sums[at]);
                }
            }
            *out = sums;
        }
    });
    rows.len() / R * R
}

/// Accumulates the rows that fill whole tiles of `R`, and returns their number.
fn accumulate_tiles<S: Simd, T: Term, const R: usize>(
    simd: S,
    x: &[f32],
    rows: &[u32],
    u: &[Lanes<S>],
    out: &mut [Lanes<S>],
) -> usize {
    vectorised!(simd, {
        let (width, out) = (out.len(), out);
        for (rows, &u) in rows.as_chunks::<R>().0.iter().zip(u.as_chunks::<R>().0) {
            let tile = tile(x, rows, width);
            for k in 0..width {
                let mut sum = out[k];
                for at in 0..R {
                    sum = T::of(Lanes::splat(simd, tile[at][k])).mul_add(u[at], sum);
                }
                out[k] = sum;
            }
        }
    });
    rows.len() / R * R
}

impl Products for SparseRows {
    fn multiply<S: Simd>(&self, simd: S, rows: &[u32], v: &[Lanes<S>], out: &mut [Lanes<S>]) {
        let starts = self.proper_indptr();
        vectorised!(simd, {
            let (starts, indices, values, v) = (&*starts, self.indices(), self.data(), v);
            for (&row, out) in rows.iter().zip(out) {
                let span = starts[row as usize]..starts[row as usize + 1];
                let (indices, indices_left) = indices[span.clone()].as_chunks::<4>();
                let (values, values_left) = values[span].as_chunks::<4>();
                let mut sums = [Lanes::zero(simd); 4];
                for (k, x) in indices.iter().zip(values) {
                    for at in 0..4 {
                        sums[at] = Lanes::splat(simd, x[at]).mul_add(v[k[at] as usize], sums[at]);
                    }
                }
                let mut sum = *out;
                for (&k, &x) in indices_left.iter().zip(values_left) {
                    sum = Lanes::splat(simd, x).mul_add(v[k as usize], sum);
                }
                *out = sum + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
            }
        });
    }

    fn accumulate<S: Simd, T: Term>(
        &self,
        simd: S,
        rows: &[u32],
        u: &[Lanes<S>],
        out: &mut [Lanes<S>],
    ) {
        let starts = self.proper_indptr();
        vectorised!(simd, {
            let (starts, indices, values, out) = (&*starts, self.indices(), self.data(), out);
            for (&row, &u) in rows.iter().zip(u) {
                let span = starts[row as usize]..starts[row as usize + 1];
                for (&k, &x) in indices[span.clone()].iter().zip(&values[span]) {
                    let sum = &mut out[k as usize];
                    *sum = T::of(Lanes::splat(simd, x)).mul_add(u, *sum);
                }
            }
        });
    }
}
