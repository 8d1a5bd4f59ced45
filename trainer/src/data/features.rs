//! A matrix of features, one row an example, stored dense or sparse.

use ndarray::{Array2, Axis};

/// Compressed sparse rows, with the indices of each row in rising order.
pub(crate) type SparseRows = sprs::CsMatI<f32, u32, usize>;

/// The features of many examples. NaN marks a missing value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Features {
    /// Always in row-major order.
    Dense(Array2<f32>),
    Sparse(SparseRows),
}

/// The features of one example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Row<'a> {
    Dense(&'a [f32]),
    Sparse {
        indices: &'a [u32],
        values: &'a [f32],
    },
}

impl Features {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Dense(x) => x.nrows(),
            Self::Sparse(x) => x.rows(),
        }
    }

    pub(crate) fn columns(&self) -> usize {
        match self {
            Self::Dense(x) => x.ncols(),
            Self::Sparse(x) => x.cols(),
        }
    }

    pub(crate) fn row(&self, example: usize) -> Row<'_> {
        match self {
            Self::Dense(x) => Row::Dense(x.row(example).to_slice().expect("rows are contiguous")),
            Self::Sparse(x) => {
                let span = x.indptr().outer_inds_sz(example);
                Row::Sparse {
                    indices: &x.indices()[span.clone()],
                    values: &x.data()[span],
                }
            }
        }
    }

    pub(crate) fn get(&self, example: usize, feature: usize) -> f32 {
        match self {
            Self::Dense(x) => x[[example, feature]],
            Self::Sparse(x) => x.get(example, feature).copied().unwrap_or(0.0),
        }
    }

    /// A copy of the given examples, in the given order.
    pub(crate) fn select(&self, examples: &[usize]) -> Self {
        match self {
            Self::Dense(x) => Self::Dense(x.select(Axis(0), examples)),
            Self::Sparse(x) => {
                let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
                for &example in examples {
                    let span = x.indptr().outer_inds_sz(example);
                    indices.extend_from_slice(&x.indices()[span.clone()]);
                    values.extend_from_slice(&x.data()[span]);
                    starts.push(indices.len());
                }
                let shape = (examples.len(), x.cols());
                Self::Sparse(SparseRows::new(shape, starts, indices, values))
            }
        }
    }
}

impl Row<'_> {
    /// Calls `visit` with the index and value of each stored feature.
    pub(crate) fn for_each(self, mut visit: impl FnMut(usize, f32)) {
        match self {
            Self::Dense(values) => values.iter().enumerate().for_each(|(k, &v)| visit(k, v)),
            Self::Sparse { indices, values } => {
                (indices.iter().zip(values)).for_each(|(&k, &v)| visit(k as usize, v));
            }
        }
    }

    /// Overwrites `dense` with this row.
    pub(crate) fn write_to(self, dense: &mut [f32]) {
        dense.fill(0.0);
        self.for_each(|k, v| dense[k] = v);
    }
}
