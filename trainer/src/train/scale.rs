//! Learns how to fill and scale each feature, and does it.

use crate::data::Features;
use crate::model::Scaler;
use crate::train::Protocol;

/// Learns a scaler from training examples. `filled` marks the features that may be missing.
///
/// Dense features are standardised. Sparse ones are only divided by their largest size, so that
/// zero stays zero; but a measurement that is set in most rows is standardised even among them,
/// as its mean may dwarf its spread.
pub(super) fn learn(features: &Features, filled: &[bool], protocol: Protocol) -> Scaler {
    let learn = |(column, &filled): (&ColumnStats, &bool)| {
        let is_measurement = column.graded && 2 * column.nonzero > features.rows();
        let (offset, size) = match (protocol, features) {
            (Protocol::Paper, _) => (0.0, 1.0),
            (_, Features::Sparse(_)) if !is_measurement => (0.0, column.largest),
            _ => (column.mean, column.deviation),
        };
        // A constant feature says nothing, whatever it reads later.
        let scale = Some((1.0 / size) as f32).filter(|scale| scale.is_finite());
        let fill = filled.then_some(column.mean as f32);
        (offset as f32, scale.unwrap_or(0.0), fill)
    };
    let (offset, scale, fill) = summarise(features).iter().zip(filled).map(learn).collect();
    Scaler {
        offset,
        scale,
        fill,
    }
}

/// For each feature, whether any example lacks it.
pub(super) fn incomplete(features: &Features) -> Vec<bool> {
    let mut incomplete = vec![false; features.columns()];
    features.for_each(|k, x| incomplete[k] |= x.is_nan());
    incomplete
}

/// The features as the runtime's dot products will see them.
pub(super) fn apply(scaler: &Scaler, features: &Features) -> Features {
    match features {
        Features::Dense(x) => {
            let mut z = x.clone();
            for mut row in z.rows_mut() {
                (row.iter_mut().enumerate()).for_each(|(k, x)| *x = scaler.apply(k, *x));
            }
            Features::Dense(z)
        }
        Features::Sparse(x) => {
            let centred = (0..x.cols() as u32).filter(|&k| scaler.offset[k as usize] != 0.0);
            let centred: Vec<_> = centred.map(|k| (k, 0.0)).collect();
            let row = |example| {
                // A centred feature is stored even where it is zero; a stored value comes first.
                let (stored, mut row) = (features.row(example), Vec::new());
                stored.for_each(|k, x| row.push((k as u32, x)));
                row.extend_from_slice(&centred);
                row.sort_by_key(|&(k, _)| k);
                row.dedup_by_key(|&mut (k, _)| k);
                row.into_iter()
                    .map(|(k, x)| (k, scaler.apply(k as usize, x)))
            };
            Features::sparse(x.cols(), (0..x.rows()).map(row))
        }
    }
}

/// One feature over the examples that have it.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColumnStats {
    mean: f64,
    pub deviation: f64,
    largest: f64,
    nonzero: usize,
    missing: usize,
    /// Whether it takes values other than 0 and 1.
    graded: bool,
}

/// Two passes, so that a large mean does not cancel a small spread.
pub(crate) fn summarise(features: &Features) -> Vec<ColumnStats> {
    let mut columns = vec![ColumnStats::default(); features.columns()];
    let present = |column: &ColumnStats| features.rows() - column.missing;
    features.for_each(|k, x| {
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
    for column in &mut columns {
        column.mean /= present(column).max(1) as f64;
        column.deviation = (present(column) - column.nonzero) as f64 * column.mean.powi(2);
    }
    features.for_each(|k, x| {
        if x != 0.0 && !x.is_nan() {
            columns[k].deviation += (f64::from(x) - columns[k].mean).powi(2);
        }
    });
    for column in &mut columns {
        column.deviation = (column.deviation / present(column).max(1) as f64).sqrt();
    }
    columns
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::data::SparseRows;

    fn scaled(features: &Features, protocol: Protocol) -> Vec<Vec<f32>> {
        let z = apply(&learn(features, &incomplete(features), protocol), features);
        (0..z.rows())
            .map(|i| z.row(i).to_vec(z.columns()))
            .collect()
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
        let x = array![[0.0, 0.0], [4.0, 0.0], [4.0, 0.0], [4.0, 2.0], [8.0, 8.0]];
        let x = Features::Sparse(SparseRows::csr_from_dense(x.view(), 0.0));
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
