//! The default search: the C with the least held-out log-loss, found between the grid's points.

use std::array;

use pulp::Simd;
use rayon::prelude::*;

use super::batch::{Batch, Criterion};
use super::descent::Descent;
use super::lanes::{LANES, Lanes};
use super::matrix::Matrix;
use super::stopping::Tolerance;
use super::{Choice, Problem, weights_of};
use crate::folds::Split;

/// A loss this many times the best so far has turned, and larger C are not tried.
const TURNED: f64 = 1.02;

/// Chooses C for each problem, from a grid of decades. All splits of a problem share a batch, so that it can stop early.
pub(super) fn choose<S: Simd>(
    simd: S,
    matrix: &Matrix,
    problems: &[&Problem],
    splits: &[Split],
    grid: &[f64],
) -> Vec<Choice> {
    assert!(
        (1..=LANES).contains(&splits.len()),
        "a problem's splits fit one batch"
    );
    (matrix.schedule(problems.par_chunks(LANES / splits.len())))
        .flat_map_iter(|problems| choose_in_batch(simd, matrix, problems, splits, grid))
        .collect()
}

fn choose_in_batch<S: Simd>(
    simd: S,
    matrix: &Matrix,
    problems: &[&Problem],
    splits: &[Split],
    grid: &[f64],
) -> Vec<Choice> {
    let mut batch = Batch::new(matrix);
    for problem in problems {
        for Split { train, test } in splits {
            batch.push(problem, train.iter().copied(), test.iter().copied());
        }
    }
    let lanes_of = |problem: usize| problem * splits.len()..(problem + 1) * splits.len();
    let mut descent = Descent::new(simd, &batch);
    let mut curves = vec![Curve::default(); problems.len()];
    let mut failures = [0; LANES];
    let mut solve = |descent: &mut Descent<S>, c: &[Option<f64>], tolerance| {
        let c = array::from_fn(|lane| *c.get(lane / splits.len())?);
        for (count, failed) in failures.iter_mut().zip(descent.solve(c, tolerance)) {
            *count += usize::from(failed);
        }
    };

    let mut path: Vec<Vec<Lanes<S>>> = Vec::new();
    for &c in grid {
        let c: Vec<_> = curves
            .iter()
            .map(|curve| (!curve.has_turned()).then_some(c))
            .collect();
        if c.iter().all(Option::is_none) {
            break;
        }
        solve(&mut descent, &c, Tolerance::Path);
        let losses = batch.judge(descent.weights(), Criterion::LogLoss);
        for (problem, curve) in curves.iter_mut().enumerate() {
            curve
                .0
                .extend(c[problem].map(|_| losses[lanes_of(problem)].iter().sum::<f64>()));
        }
        path.push(descent.weights().to_vec());
    }

    let lowest: Vec<f64> = curves.iter().map(Curve::lowest).collect();
    descent.restart(|weights| {
        for (problem, &position) in lowest.iter().enumerate() {
            let (below, above) = (
                &path[position.floor() as usize],
                &path[position.ceil() as usize],
            );
            for lane in lanes_of(problem) {
                for ((weight, below), above) in weights.iter_mut().zip(below).zip(above) {
                    weight[lane] =
                        below[lane] + position.fract() as f32 * (above[lane] - below[lane]);
                }
            }
        }
    });
    let c_at = |position: f64| grid[position as usize] * 10_f64.powf(position.fract());
    let c: Vec<_> = lowest
        .iter()
        .map(|&position| Some(c_at(position)))
        .collect();
    solve(&mut descent, &c, Tolerance::Scores);

    let choice = |(problem, &position): (usize, &f64)| Choice {
        c: c_at(position),
        unconverged: failures[lanes_of(problem)].iter().sum(),
        inner: lanes_of(problem)
            .map(|lane| weights_of(descent.weights(), lane))
            .collect(),
    };
    lowest.iter().enumerate().map(choice).collect()
}

/// A problem's held-out loss at the first points of the grid.
#[derive(Clone, Default)]
struct Curve(Vec<f64>);

impl Curve {
    fn best(&self) -> usize {
        (0..self.0.len())
            .min_by(|&a, &b| self.0[a].total_cmp(&self.0[b]))
            .unwrap_or(0)
    }

    fn has_turned(&self) -> bool {
        self.0
            .last()
            .is_some_and(|&last| last > TURNED * self.0[self.best()])
    }

    /// The position on the grid of the vertex of the parabola through the three points nearest to
    /// the best. The logarithm of the loss is nearer to a parabola than the loss is.
    fn lowest(&self) -> f64 {
        let (best, last) = (self.best(), self.0.len() - 1);
        if last < 2 {
            return best as f64;
        }
        let middle = best.clamp(1, last - 1);
        let [before, after] = [middle - 1, middle + 1].map(|at| (self.0[at] / self.0[middle]).ln());
        let vertex = middle as f64 + 0.5 * (before - after) / (before + after);
        if before + after > 0.0 && vertex.is_finite() {
            vertex.clamp(0.0, last as f64)
        } else {
            best as f64
        }
    }
}
