//! ML-kNN (Zhang and Zhou, 2007): Bayes' rule on how many neighbours carry a label.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::neighbours::Votes;
use crate::measure::Answers;

pub(super) fn answer(votes: &Votes, labels: ArrayView2<bool>, smoothing: f64) -> Answers {
    let columns = votes.train.columns().into_iter().zip(labels.columns());
    let posteriors: Vec<_> = columns
        .map(|(counts, truth)| posteriors(counts, truth, votes.k, smoothing))
        .collect();
    let posterior = Array2::from_shape_fn(votes.test.dim(), |(example, label)| {
        posteriors[label][votes.test[[example, label]] as usize]
    });
    Answers {
        tags: posterior.mapv(|p| p > 0.5),
        scores: Some(posterior.mapv(|p| p as f32)),
    }
}

/// The probability of one label, given that 0, 1, … or k neighbours carry it.
fn posteriors(
    counts: ArrayView1<u32>,
    truth: ArrayView1<bool>,
    k: usize,
    smoothing: f64,
) -> Vec<f64> {
    let mut seen = [vec![0.0; k + 1], vec![0.0; k + 1]];
    for (&count, &y) in counts.iter().zip(truth) {
        seen[usize::from(y)][count as usize] += 1.0;
    }
    let [no, yes] = seen.map(|seen| {
        let examples: f64 = seen.iter().sum();
        let prior = (smoothing + examples) / (2.0 * smoothing + truth.len() as f64);
        let likelihood = |times| (smoothing + times) / (smoothing * (k + 1) as f64 + examples);
        Vec::from_iter(seen.iter().map(|times| prior * likelihood(times)))
    });
    let posterior = |(no, yes): (f64, f64)| yes / (no + yes).max(f64::MIN_POSITIVE);
    no.into_iter().zip(yes).map(posterior).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_posterior_is_as_by_hand() {
        // Priors 3/5 and 2/5. With one vote the likelihoods are 3/4 and 1/3; with none 1/4 and 2/3.
        let p = posteriors(
            array![1, 1, 0].view(),
            array![true, true, false].view(),
            1,
            1.0,
        );
        assert!(
            (p[0] - 9.0 / 25.0).abs() < 1e-12 && (p[1] - 27.0 / 35.0).abs() < 1e-12,
            "{p:?}"
        );
    }
}
