//! The searches choose the right C, and the same one every time.

use std::slice;

use ndarray::Array2;
use rayon::ThreadPoolBuilder;

use super::{Kind, Sample, flatten};
use crate::solve::accuracy::halve;
use crate::solve::{Problem, Search};

#[test]
fn results_depend_neither_on_the_threads_nor_on_the_other_problems() {
    for (kind, shape) in [
        (Kind::Raw, (3000, 41)),
        (Kind::Collinear, (200, 90)),
        (Kind::Sparse, (5000, 130)),
    ] {
        let sample = Sample::new(kind, shape, 9);
        let (problems, splits) = (sample.problems(), sample.splits());
        for search in [Search::Paper { seed: 3 }, Search::LogLoss(&splits)] {
            let on = |threads| {
                let pool = ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap();
                pool.install(|| sample.fit(&problems, search))
            };
            let fits = on(1);
            assert_eq!(fits, on(3));
            for at in [2, 15] {
                assert_eq!(
                    sample.fit(slice::from_ref(&problems[at]), search)[0],
                    fits[at]
                );
            }
        }
    }
}

#[test]
fn log_loss_finds_a_c_as_good_as_a_fine_grid_does() {
    for kind in [Kind::Plain, Kind::Collinear, Kind::Sparse] {
        let sample = Sample::new(kind, (300, 60), 3);
        let (problems, splits) = (sample.problems(), sample.splits());
        let held_out_losses = |search| -> Vec<f64> {
            let fits = problems.iter().zip(sample.fit(&problems, search));
            fits.map(|(problem, fit)| {
                let models = splits.iter().zip(&fit.inner);
                models
                    .map(|(split, model)| sample.plain(problem, &split.test).loss(&flatten(model)))
                    .sum()
            })
            .collect()
        };
        let found = held_out_losses(Search::LogLoss(&splits));
        for step in -9..=9 {
            let c = 10_f64.powf(f64::from(step) / 3.0);
            for (found, other) in found
                .iter()
                .zip(held_out_losses(Search::FixedOnFolds(c, &splits)))
            {
                assert!(
                    *found < 1.02 * other,
                    "{kind:?}: {found}, but {other} at C = {c}"
                );
            }
        }
    }
}

/// One feature that separates a label of the given share by its sign.
fn separable(size: f32, one_in: usize) -> Sample {
    let labels = Array2::from_shape_fn((200, 1), |(row, _)| f32::from(row % one_in == 0));
    Sample::with(Kind::Plain, labels.mapv(|y| size * (2.0 * y - 1.0)), labels)
}

#[test]
fn the_smallest_c_wins_a_tie() {
    let sample = separable(1.0, 2);
    for search in [
        Search::Paper { seed: 0 },
        Search::Accuracy(&sample.splits()),
    ] {
        assert_eq!(sample.fit(&sample.problems(), search)[0].c, 0.001);
    }
}

#[test]
fn accuracy_takes_a_large_c_where_a_small_one_only_learns_the_majority() {
    // With a quarter positive, a score of zero for the positives needs a weight of about 0.69 /
    // 0.02 and gets C · 100 · ¼ · 2 · 0.02 · ½ = C / 2 from the 100 examples of a half. So C > 69.
    let sample = separable(0.02, 4);
    assert_eq!(
        sample.fit(&sample.problems(), Search::Paper { seed: 0 })[0].c,
        100.0
    );
}

#[test]
fn a_large_useless_feature_does_not_hide_what_a_large_c_gains() {
    let Sample { x, labels, .. } = separable(0.02, 4);
    let x = Array2::from_shape_fn((200, 2), |(row, k)| match k {
        0 => x[[row, 0]],
        _ => 1000.0 + (row * row % 97) as f32,
    });
    let sample = Sample::with(Kind::Plain, x, labels);
    let fit = &sample.fit(&sample.problems(), Search::Paper { seed: 0 })[0];
    assert!(fit.c >= 100.0 && fit.unconverged == 0, "{fit:?}");
}

#[test]
fn halves_share_out_each_class_evenly() {
    for (examples, positives) in [(2, 1), (7, 1), (7, 6), (10, 3), (11, 4), (100, 50)] {
        let target: Vec<bool> = (0..examples).map(|row| row < positives).collect();
        let order: Vec<usize> = (0..examples).rev().collect();
        let halves = halve(&order, &target);
        for class in [false, true] {
            let [a, b] = halves
                .each_ref()
                .map(|half| half.iter().filter(|&&row| target[row] == class).count());
            assert!(
                a.abs_diff(b) <= 1,
                "{examples} with {positives}: {halves:?}"
            );
        }
        assert!(halves[0].len().abs_diff(halves[1].len()) <= 1);
        let mut all = halves.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..examples));
    }
}

#[test]
fn labels_with_no_few_or_only_positives_follow_the_majority() {
    let sample = Sample::new(Kind::Plain, (60, 3), 1);
    let splits = sample.splits();
    let problem = |positives| Problem {
        target: (0..60).map(|row| row < positives).collect(),
        extra: Vec::new(),
    };
    let problems = [0, 1, 2, 59, 60].map(problem);
    for search in [
        Search::Paper { seed: 0 },
        Search::LogLoss(&splits),
        Search::Fixed(1.0),
    ] {
        let fits = sample.fit(&problems, search);
        for (fit, majority) in fits.iter().zip([-1.0, -1.0, -1.0, 1.0, 1.0]) {
            assert_eq!((fit.model.bias.signum(), fit.unconverged), (majority, 0));
            assert_eq!(fit.inner.len(), fits[1].inner.len());
        }
        assert_eq!(fits[0].model.weights, [0.0; 3]);
    }
}

#[test]
fn without_features_the_bias_is_the_log_odds() {
    let labels = separable(1.0, 4).labels;
    for kind in [Kind::Plain, Kind::Sparse] {
        let sample = Sample::with(kind, Array2::zeros((200, 0)), labels.clone());
        let bias = sample.fit(&sample.problems(), Search::Fixed(1e6))[0]
            .model
            .bias;
        assert!((bias + 3_f32.ln()).abs() < 1e-3, "{bias}");
    }
}
