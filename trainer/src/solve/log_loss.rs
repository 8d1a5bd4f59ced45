//! The default search: the C with the least held-out log-loss.
//!
//! It climbs the grid until the loss turns, tries one more C beside the best, and interpolates.

use std::array;
use std::ops::Range;

use pulp::Simd;

use super::batch::{Batch, Criterion};
use super::curve::{Candidate, ValidationCurve};
use super::descent::Descent;
use super::lanes::LANES;
use super::matrix::Matrix;
use super::stopping::Tolerance;
use super::{Choice, Problem};
use crate::folds::Split;

/// How many problems share a batch. All splits of a problem are in one, so that it can stop early.
pub(super) fn problems_per_batch(splits: &[Split]) -> usize {
    assert!(
        (1..=LANES).contains(&splits.len()),
        "a problem's splits must fit one batch"
    );
    LANES / splits.len()
}

/// Chooses each problem's C from within the range of `grid`.
pub(super) fn choose<S: Simd>(
    simd: S,
    matrix: &Matrix,
    problems: &[&Problem],
    splits: &[Split],
    grid: &[f64],
) -> Vec<Choice> {
    let choices = matrix.schedule(problems.chunks(problems_per_batch(splits)), |problems| {
        let mut batch = Batch::new(matrix);
        for problem in problems {
            for Split { train, test } in splits {
                batch.push(problem, train, test);
            }
        }
        let search = BatchSearch {
            descent: Descent::new(simd, &batch),
            batch: &batch,
            splits: splits.len(),
            curves: problems
                .iter()
                .map(|_| ValidationCurve::default())
                .collect(),
            failures: [0; LANES],
        };
        search.run(grid)
    });
    choices.into_iter().flatten().collect()
}

struct BatchSearch<'a, S> {
    batch: &'a Batch<'a>,
    descent: Descent<'a, S>,
    splits: usize,
    /// One for each problem.
    curves: Vec<ValidationCurve>,
    failures: [usize; LANES],
}

impl<S: Simd> BatchSearch<'_, S> {
    fn run(mut self, grid: &[f64]) -> Vec<Choice> {
        for &c in grid {
            let climbing = self.for_each_curve(|curve| (!curve.has_turned()).then_some(c));
            self.try_out(&climbing);
        }
        let beside = self.for_each_curve(ValidationCurve::next_to_try);
        self.start_near(&beside);
        self.try_out(&beside);

        let lowest = self.for_each_curve(|curve| Some(curve.lowest()));
        self.start_near(&lowest);
        self.solve(&lowest, Tolerance::Scores);
        let choice = |(problem, c)| Choice {
            c,
            unconverged: self.failures[self.lanes_of(problem)].iter().sum(),
            inner: self.models_of(problem),
        };
        let chosen = lowest.into_iter().flatten();
        chosen.enumerate().map(choice).collect()
    }

    /// A C for each problem, or `None` for one that is to rest.
    fn for_each_curve(&self, c: impl Fn(&ValidationCurve) -> Option<f64>) -> Vec<Option<f64>> {
        self.curves.iter().map(c).collect()
    }

    fn lanes_of(&self, problem: usize) -> Range<usize> {
        problem * self.splits..(problem + 1) * self.splits
    }

    fn models_of(&self, problem: usize) -> Vec<Vec<f32>> {
        self.lanes_of(problem)
            .map(|lane| self.descent.model(lane))
            .collect()
    }

    fn start_near(&mut self, c: &[Option<f64>]) {
        self.descent.restart(|lane| {
            let (problem, split) = (lane / self.splits, lane % self.splits);
            let c = (*c.get(problem)?)?;
            Some(self.curves[problem].interpolate(c, split))
        });
    }

    fn solve(&mut self, c: &[Option<f64>], tolerance: Tolerance) {
        let c = array::from_fn(|lane| *c.get(lane / self.splits)?);
        let failed = self.descent.solve(c, tolerance);
        for (count, failed) in self.failures.iter_mut().zip(failed) {
            *count += usize::from(failed);
        }
    }

    /// Adds a point to the curve of each problem that has a C.
    fn try_out(&mut self, c: &[Option<f64>]) {
        if c.iter().all(Option::is_none) {
            return;
        }
        self.solve(c, Tolerance::Path);
        let losses = self.batch.judge(self.descent.weights(), Criterion::LogLoss);
        for (problem, &c) in c.iter().enumerate() {
            if let Some(c) = c {
                let loss = losses[self.lanes_of(problem)].iter().sum();
                let models = self.models_of(problem);
                self.curves[problem].insert(Candidate { c, loss, models });
            }
        }
    }
}
