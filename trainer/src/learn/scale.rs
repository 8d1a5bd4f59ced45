//! Learns how to fill and scale each feature, and does it.

use ndarray::Array2;

use crate::data::{Features, SparseRows};
use crate::model::Scaler;
use crate::options::Protocol;

/// Learns a scaler from training examples. `filled` marks the features that may be missing.
///
/// Dense features are standardised. Sparse ones are only divided by their largest size, so that
/// zero stays zero; but a measurement that is set in most rows is standardised even among them,
/// as its mean may dwarf its spread.
pub(super) fn learn(features: &Features, filled: &[bool], protocol: Protocol) -> Scaler {
    let mut scaler = Scaler {
        offset: Vec::new(),
        scale: Vec::new(),
        fill: Vec::new(),
    };
    for (column, &filled) in summarise(features).iter().zip(filled) {
        let is_measurement = column.graded && 2 * column.nonzero > features.rows();
        let (offset, size) = match (protocol, features) {
            (Protocol::Paper, _) => (0.0, 1.0),
            (_, Features::Sparse(_)) if !is_measurement => (0.0, column.largest),
            _ => (column.mean, column.deviation),
        };
        // A constant feature says nothing, whatever it reads later.
        let scale = Some((1.0 / size) as f32).filter(|scale| scale.is_finite());
        scaler.offset.push(offset as f32);
        scaler.scale.push(scale.unwrap_or(0.0));
        scaler.fill.push(filled.then_some(column.mean as f32));
    }
    scaler
}

/// For each feature, whether any example lacks it.
pub(super) fn incomplete(features: &Features) -> Vec<bool> {
    let mut incomplete = vec![false; features.columns()];
    for example in 0..features.rows() {
        features
            .row(example)
            .for_each(|k, x| incomplete[k] |= x.is_nan());
    }
    incomplete
}

/// The features as the runtime's dot products will see them.
pub(super) fn apply(scaler: &Scaler, features: &Features) -> Features {
    match features {
        Features::Dense(x) => {
            let mut z: Array2<f32> = x.clone();
            for mut row in z.rows_mut() {
                (row.iter_mut().enumerate()).for_each(|(k, x)| *x = scaler.apply(k, *x));
            }
            Features::Dense(z)
        }
        Features::Sparse(x) => {
            let centred = (0..)
                .zip(&scaler.offset)
                .filter(|&(_, &offset)| offset != 0.0);
            let centred: Vec<(u32, f32)> = centred.map(|(k, _)| (k, 0.0)).collect();
            let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
            let mut entries = Vec::new();
            for example in 0..x.rows() {
                // A centred feature is stored even where it is zero; a stored value comes first.
                features
                    .row(example)
                    .for_each(|k, x| entries.push((k as u32, x)));
                entries.extend_from_slice(&centred);
                entries.sort_by_key(|&(k, _)| k);
                entries.dedup_by_key(|&mut (k, _)| k);
                for (k, x) in entries.drain(..) {
                    indices.push(k);
                    values.push(scaler.apply(k as usize, x));
                }
                starts.push(indices.len());
            }
            Features::Sparse(SparseRows::new(x.shape(), starts, indices, values))
        }
    }
}

/// One feature over the examples that have it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    mean: f64,
    pub deviation: f64,
    largest: f64,
    nonzero: usize,
    missing: usize,
    /// Whether it takes values other than 0 and 1.
    graded: bool,
}

/// Two passes, so that a large mean does not cancel a small spread.
pub(crate) fn summarise(features: &Features) -> Vec<Summary> {
    let mut columns = vec![Summary::default(); features.columns()];
    let present = |column: &Summary| features.rows() - column.missing;
    for example in 0..features.rows() {
        features.row(example).for_each(|k, x| {
            let column = &mut columns[k];
            if x.is_nan() {
                column.missing += 1;
            } else if x != 0.0 {
                column.mean += f64::from(x);
                column.largest = column.largest.max(f64::from(x.abs()));
                column.nonzero += 1;
                column.graded |= x != 1.0;
            }
        });
    }
    for column in &mut columns {
        column.mean /= present(column).max(1) as f64;
        column.deviation = (present(column) - column.nonzero) as f64 * column.mean.powi(2);
    }
    for example in 0..features.rows() {
        features.row(example).for_each(|k, x| {
            if x != 0.0 && !x.is_nan() {
                columns[k].deviation += (f64::from(x) - columns[k].mean).powi(2);
            }
        });
    }
    for column in &mut columns {
        column.deviation = (column.deviation / present(column).max(1) as f64).sqrt();
    }
    columns
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn scaled(features: &Features, protocol: Protocol) -> Vec<Vec<f32>> {
        let z = apply(&learn(features, &incomplete(features), protocol), features);
        let row = |example| {
            let mut row = vec![0.0; z.columns()];
            z.row(example).write_to(&mut row);
            row
        };
        (0..z.rows()).map(row).collect()
    }

    #[test]
    fn dense_features_are_standardised_and_constant_ones_silenced() {
        let x = Features::Dense(array![[1e6 - 2.0, 0.1], [1e6 + 2.0, 0.1]]);
        assert_eq!(scaled(&x, Protocol::Tuned), [[-1.0, 0.0], [1.0, 0.0]]);
        assert_eq!(learn(&x, &[false; 2], Protocol::Tuned).scale, [0.5, 0.0]);
    }

    #[test]
    fn the_papers_protocol_only_fills() {
        let x = Features::Dense(array![[2.0, 7.0], [f32::NAN, 8.0], [4.0, 9.0]]);
        assert_eq!(
            scaled(&x, Protocol::Paper),
            [[2.0, 7.0], [3.0, 8.0], [4.0, 9.0]]
        );
        assert_eq!(
            learn(&x, &incomplete(&x), Protocol::Paper).fill,
            [Some(3.0), None]
        );
    }

    #[test]
    fn sparse_features_stay_sparse_but_a_measurement_among_them_is_centred() {
        // The measurement reads 0, 4, 4, 4, 8 and the count 0, 0, 0, 2, 8.
        let (indices, values) = (vec![0, 0, 0, 1, 0, 1], vec![4.0, 4.0, 4.0, 2.0, 8.0, 8.0]);
        let x = Features::Sparse(SparseRows::new(
            (5, 2),
            vec![0, 0, 1, 2, 4, 6],
            indices,
            values,
        ));
        let z = scaled(&x, Protocol::Tuned);
        let end = 2.5_f32.sqrt();
        for (row, expected) in
            z.iter()
                .zip([[-end, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.25], [end, 1.0]])
        {
            assert!(
                (row[0] - expected[0]).abs() < 1e-6 && row[1] == expected[1],
                "{z:?}"
            );
        }
    }
}
