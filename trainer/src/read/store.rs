//! A matrix that grows by rows.

use ndarray::Array2;

use crate::data::{Features, Row, SparseRows};

pub(super) enum Store {
    Dense(Vec<f32>),
    Sparse {
        starts: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f32>,
    },
    /// It has all its rows already.
    Whole(Array2<f32>),
}

impl Store {
    pub fn dense(capacity: usize) -> Self {
        Self::Dense(Vec::with_capacity(capacity))
    }

    pub fn sparse(capacity: usize) -> Self {
        Self::Sparse {
            starts: vec![0],
            indices: Vec::with_capacity(capacity),
            values: Vec::with_capacity(capacity),
        }
    }

    pub fn push(&mut self, row: Row, width: usize) {
        match (self, row) {
            (Self::Dense(values), Row::Dense(row)) => values.extend_from_slice(row),
            (Self::Dense(values), row) => {
                let start = values.len();
                values.resize(start + width, 0.0);
                row.write_to(&mut values[start..]);
            }
            (
                Self::Sparse {
                    starts,
                    indices,
                    values,
                },
                row,
            ) => {
                row.for_each(|input, value| {
                    if value != 0.0 {
                        indices.push(input as u32);
                        values.push(value);
                    }
                });
                starts.push(values.len());
            }
            (Self::Whole(_), _) => {}
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Dense(values) => 4 * values.len(),
            Self::Sparse { values, .. } => 8 * values.len(),
            Self::Whole(matrix) => 4 * matrix.len(),
        }
    }

    pub fn finish(self, shape: (usize, usize)) -> Features {
        match self {
            Self::Dense(values) => {
                let matrix = Array2::from_shape_vec(shape, values);
                Features::Dense(matrix.expect("each row has every input"))
            }
            Self::Sparse {
                starts,
                indices,
                values,
            } => Features::Sparse(SparseRows::new(shape, starts, indices, values)),
            Self::Whole(matrix) => Features::Dense(matrix),
        }
    }
}
