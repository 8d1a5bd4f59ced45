//! The solutions are the right ones.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::process::Command;
use std::{env, fs};

use ndarray::Array1;
use pulp::Scalar;

use super::{Kind, PlainProblem, Sample, flatten, norm};
use crate::solve::batch::Batch;
use crate::solve::descent::Descent;
use crate::solve::lanes::LANES;
use crate::solve::matrix::Matrix;
use crate::solve::stopping::Tolerance;
use crate::solve::{GRID, Search};

/// The weights that `liblinear-train` finds, or `None` where it is not installed.
fn liblinear(problem: &PlainProblem, c: f64, constant: f64) -> Option<Array1<f64>> {
    let mut text = String::new();
    for (row, y) in problem.x.rows().into_iter().zip(&problem.y) {
        write!(text, "{y}").unwrap();
        // `-B` adds the last column.
        for (k, value) in (1..row.len()).zip(row) {
            write!(text, " {k}:{value}").unwrap();
        }
        text.push('\n');
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("data"), text).unwrap();
    let options = format!("-q -s 0 -B {constant} -e 1e-9 -c {c} data model");
    let Ok(output) = Command::new("liblinear-train")
        .args(options.split(' '))
        .current_dir(&folder)
        .output()
    else {
        assert!(env::var_os("CI").is_none(), "liblinear-train is missing");
        writeln!(
            io::stderr(),
            "skipped the comparison with LIBLINEAR: install liblinear-tools"
        )
        .unwrap();
        return None;
    };
    assert!(output.status.success(), "{output:?}");
    let model = fs::read_to_string(folder.path().join("model")).unwrap();
    let (header, weights) = model.split_once("\nw\n").unwrap();
    assert!(header.contains("label 1 -1"), "{header}");
    let mut weights: Array1<f64> = weights
        .split_whitespace()
        .map(|weight| weight.parse().unwrap())
        .collect();
    *weights.last_mut().unwrap() *= constant;
    Some(weights)
}

#[test]
fn weights_agree_with_liblinear() {
    for kind in [Kind::Plain, Kind::Raw, Kind::Collinear, Kind::Sparse] {
        let sample = Sample::new(kind, (301, 37), 3);
        let problems = sample.problems();
        for c in [0.001, 1.0, 100.0] {
            for (problem, fit) in problems.iter().zip(sample.fit(&problems, Search::Fixed(c))) {
                let Some(expected) = liblinear(&sample.plain(problem, &sample.all_rows()), c, 1.0)
                else {
                    return;
                };
                let error = norm(&(flatten(&fit.model) - &expected)) / norm(&expected);
                assert!(error < 1e-3, "{kind:?} at C = {c}: off by {error}");
                assert_eq!(fit.unconverged, 0);
            }
        }
    }
}

fn check_models_for_tuning(sample: &Sample) -> Option<()> {
    let (problems, splits, d) = (sample.problems(), sample.splits(), sample.x.ncols());
    for search in [
        Search::LogLoss(&splits),
        Search::FixedOnFolds(30.0, &splits),
    ] {
        for (problem, fit) in problems.iter().zip(sample.fit(&problems, search)) {
            let exact_on = |rows: &[usize]| liblinear(&sample.plain(problem, rows), fit.c, 10.0);
            let exact = exact_on(&sample.all_rows())?;
            let error = norm(&(flatten(&fit.model) - &exact)) / norm(&exact);
            assert!(error < 1e-3, "{d} features, C = {}: off by {error}", fit.c);
            assert_eq!(fit.inner.len(), splits.len());
            for (split, model) in splits.iter().zip(&fit.inner) {
                let held_out = sample.plain(problem, &split.test).x;
                let expected = held_out.dot(&exact_on(&split.train)?);
                let error = norm(&(held_out.dot(&flatten(model)) - &expected)) / norm(&expected);
                assert!(error < 0.01, "{d} features, C = {}: off by {error}", fit.c);
            }
        }
    }
    Some(())
}

#[test]
fn models_for_tuning_agree_with_liblinear_at_a_constant_of_ten() {
    for (kind, d) in [
        (Kind::Collinear, 30),
        (Kind::Collinear, 120),
        (Kind::Sparse, 30),
    ] {
        check_models_for_tuning(&Sample::new(kind, (400, d), 2));
    }
}

#[test]
fn each_solve_on_the_path_meets_liblinears_rule_on_the_true_gradient() {
    for kind in [Kind::Raw, Kind::Collinear, Kind::Sparse] {
        let sample = Sample::new(kind, (400, 50), 4);
        let mut problems = sample.problems();
        problems[0].target = (0..400).map(|row| row == 8).collect();
        let matrix = Matrix::new(&sample.design(), 1.0);
        let rows_of = |lane: usize| (lane % 2..400).step_by(2).collect::<Vec<_>>();
        let mut batch = Batch::new(&matrix);
        for (lane, problem) in problems.iter().enumerate() {
            batch.push(problem, &rows_of(lane), &[]);
        }
        let mut descent = Descent::new(Scalar, &batch);
        for c in GRID {
            assert_eq!(
                descent.solve([Some(c); LANES], Tolerance::Liblinear),
                [false; LANES]
            );
            for (lane, problem) in problems.iter().enumerate() {
                let w = flatten(&matrix.linear(problem, &descent.model(lane)));
                let plain = sample.plain(problem, &rows_of(lane));
                let positives = plain.y.iter().filter(|&&y| y > 0.0).count();
                let share = positives.min(200 - positives).max(1) as f64 / 200.0;
                let bound = 0.01 * share * norm(&plain.gradient(&(&w * 0.0), c));
                let gradient = norm(&plain.gradient(&w, c));
                assert!(
                    gradient <= bound,
                    "{kind:?} at C = {c}: {gradient} > {bound}"
                );
            }
        }
    }
}

#[test]
fn the_gradient_vanishes_over_many_rows_too() {
    let sample = Sample::new(Kind::Plain, (120_000, 4), 1);
    let problems = &sample.problems()[..1];
    let fit = &sample.fit(problems, Search::Accuracy(&sample.splits()))[0];
    let (plain, w) = (
        sample.plain(&problems[0], &sample.all_rows()),
        flatten(&fit.model),
    );
    assert!(norm(&plain.gradient(&w, fit.c)) < 1e-4 * norm(&plain.gradient(&(&w * 0.0), fit.c)));
    assert_eq!(fit.unconverged, 0);
}

#[test]
fn features_that_overflow_give_finite_weights_and_are_reported() {
    let Sample { x, labels, .. } = Sample::new(Kind::Plain, (50, 3), 2);
    let sample = Sample::with(Kind::Plain, x * 1e37, labels);
    let splits = sample.splits();
    for search in [
        Search::Fixed(1.0),
        Search::Paper { seed: 0 },
        Search::LogLoss(&splits),
    ] {
        for fit in sample.fit(&sample.problems(), search) {
            assert!(flatten(&fit.model).iter().all(|weight| weight.is_finite()));
            assert!(fit.unconverged > 0);
        }
    }
}

#[test]
fn any_positive_c_gives_a_useful_model() {
    let sample = Sample::new(Kind::Plain, (200, 5), 1);
    let problems = sample.problems();
    let plain = sample.plain(&problems[0], &sample.all_rows());
    for c in [1e-300, 1e-12, 1e12, 1e300] {
        let fit = &sample.fit(&problems, Search::Fixed(c))[0];
        let margins = plain.x.dot(&flatten(&fit.model)) * &plain.y;
        assert!(
            margins.iter().filter(|&&margin| margin > 0.0).count() > 140,
            "C = {c}"
        );
        assert_eq!(fit.unconverged, 0, "C = {c}");
    }
}
