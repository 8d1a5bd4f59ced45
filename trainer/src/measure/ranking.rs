//! The measures of the order in which a method puts one example's labels.

use ndarray::ArrayView1;

use super::overlap::share;

/// One-error, coverage, ranking loss and average precision, in that order.
///
/// Labels with one score all take the lowest of their places, as in scikit-learn.
pub(super) fn measures(truth: ArrayView1<bool>, scores: ArrayView1<f32>) -> [f64; 4] {
    let positives = truth.iter().filter(|&&y| y).count();
    if positives == 0 {
        return [0.0, 0.0, 0.0, 1.0];
    }
    let mut ranked: Vec<_> = scores.iter().zip(truth).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(a.0));

    let (mut seen, mut found) = (0, 0);
    let (mut one_error, mut depth, mut swapped, mut precisions) = (false, 0, 0, 0.0);
    for tie in ranked.chunk_by(|a, b| a.0 == b.0) {
        let true_here = tie.iter().filter(|(_, y)| **y).count();
        one_error |= seen == 0 && true_here < tie.len();
        seen += tie.len();
        found += true_here;
        if true_here > 0 {
            depth = seen;
        }
        swapped += true_here * (seen - found);
        precisions += true_here as f64 * share(found, seen);
    }
    [
        f64::from(one_error),
        (depth - 1) as f64,
        share(swapped, positives * (seen - positives)),
        precisions / positives as f64,
    ]
}
