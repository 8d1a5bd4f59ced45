//! A matrix of features, one row an example, stored dense or sparse.

use ndarray::{Array2, Axis};

/// Compressed sparse rows, with the indices of each row sorted.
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
    /// Sparse features from each example's indices and values, sorted by index.
    pub(crate) fn sparse(
        columns: usize,
        rows: impl Iterator<Item: IntoIterator<Item = (u32, f32)>>,
    ) -> Self {
        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            entries.extend(row);
            starts.push(entries.0.len());
        }
        let shape = (starts.len() - 1, columns);
        Self::Sparse(SparseRows::new(shape, starts, entries.0, entries.1))
    }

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

    /// The values that take memory.
    pub(crate) fn stored(&self) -> usize {
        match self {
            Self::Dense(x) => x.len(),
            Self::Sparse(x) => x.nnz(),
        }
    }

    #[inline]
    pub(crate) fn row(&self, example: usize) -> Row<'_> {
        match self {
            Self::Dense(x) => {
                let values = x.as_slice().expect("rows are contiguous");
                Row::Dense(&values[example * x.ncols()..][..x.ncols()])
            }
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
                let row = |&example: &usize| {
                    let stored = x.indptr().outer_inds_sz(example);
                    stored.map(|at| (x.indices()[at], x.data()[at]))
                };
                Self::sparse(x.cols(), examples.iter().map(row))
            }
        }
    }

    /// A dense copy of the given examples' given features.
    pub(crate) fn select_both(&self, examples: &[usize], features: &[usize]) -> Self {
        let value = |(i, k): (usize, usize)| self.get(examples[i], features[k]);
        Self::Dense(Array2::from_shape_fn(
            (examples.len(), features.len()),
            value,
        ))
    }

    /// A dense copy of the given examples.
    pub(crate) fn to_dense(&self, examples: impl ExactSizeIterator<Item = usize>) -> Array2<f32> {
        let mut dense = Array2::zeros((examples.len(), self.columns()));
        for (example, mut row) in examples.zip(dense.rows_mut()) {
            self.row(example).for_each(|k, x| row[k] = x);
        }
        dense
    }

    /// Calls `visit` with the column and value of each stored feature, example by example.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize, f32)) {
        (0..self.rows()).for_each(|example| self.row(example).for_each(&mut visit));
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

    pub(crate) fn to_vec(self, width: usize) -> Vec<f32> {
        let mut dense = vec![0.0; width];
        self.write_to(&mut dense);
        dense
    }

    /// Overwrites `dense` with this row.
    pub(crate) fn write_to(self, dense: &mut [f32]) {
        dense.fill(0.0);
        self.for_each(|k, v| dense[k] = v);
    }
}
