//! The solver's products for any number of columns, as the multinomial model needs them.
//!
//! X is the features after a column of ones, so a matrix of weights has the biases in row 0.

use ndarray::{Array2, ArrayView2, Axis, ShapeBuilder, azip};
use pulp::{Arch, Simd, WithSimd};

use super::Design;
use super::kernels::Plain;
use super::lanes::{LANES, Lanes};
use super::matrix::Matrix;
use crate::data::Features;
use crate::parallel;

/// The product of `side` and `columns`.
pub(crate) fn multiply(features: &Features, side: Side, columns: ArrayView2<f32>) -> Array2<f32> {
    Arch::new().dispatch(Product {
        features,
        side,
        columns,
    })
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    /// X, which gives a product in row-major order.
    Plain,
    /// Xᵀ, which gives one in column-major order.
    Transposed,
}

struct Product<'a, 'b> {
    features: &'a Features,
    side: Side,
    columns: ArrayView2<'b, f32>,
}

impl WithSimd for Product<'_, '_> {
    type Output = Array2<f32>;

    fn with_simd<S: Simd>(self, simd: S) -> Array2<f32> {
        let (features, side, columns) = (self.features, self.side, self.columns);
        let matrix = Matrix::new(&Design::of(features), 1.0);
        let rows: Vec<u32> = (0..).take(features.rows()).collect();
        let height = match side {
            Side::Plain => features.rows(),
            Side::Transposed => 1 + features.columns(),
        };
        let shape = (height, columns.ncols());
        let mut product = Array2::zeros(shape.set_f(matches!(side, Side::Transposed)));
        let batches = columns.axis_chunks_iter(Axis(1), LANES);
        let batches = batches.zip(product.axis_chunks_iter_mut(Axis(1), LANES));
        parallel::map(batches, |(columns, mut product)| {
            let mut batch = vec![Lanes::zero(simd); columns.nrows()];
            for (lane, column) in columns.columns().into_iter().enumerate() {
                azip!((lanes in &mut batch, &value in column) lanes[lane] = value);
            }
            let mut out = vec![Lanes::zero(simd); height];
            match side {
                Side::Plain => matrix.multiply(&rows, &batch, &mut out),
                Side::Transposed => matrix.transposed::<S, Plain>(&rows, &batch, &mut out),
            }
            for (lane, column) in product.columns_mut().into_iter().enumerate() {
                azip!((value in column, lanes in &out) *value = lanes[lane]);
            }
        });
        product
    }
}
