//! Takes groups of problems through the search for C and the final fit, in parallel.

use std::{array, slice};

use pulp::{Simd, WithSimd};

use super::accuracy::{self, Splits};
use super::batch::Batch;
use super::descent::Descent;
use super::lanes::LANES;
use super::matrix::Matrix;
use super::stopping::Tolerance;
use super::{Choice, Design, Fit, GRID, Linear, Problem, Search, log_loss};
use crate::Progress;

/// The arguments of [`fit`](super::fit), on their way to the code for this processor.
pub(super) struct Work<'a, 'b> {
    pub(super) design: Design<'b>,
    pub(super) problems: &'a [Problem],
    pub(super) search: Search<'a>,
    pub(super) progress: &'a dyn Progress,
}

impl WithSimd for Work<'_, '_> {
    type Output = Vec<Fit>;

    fn with_simd<S: Simd>(self, simd: S) -> Vec<Fit> {
        let matrix = &Matrix::new(&self.design, self.search.constant());
        let by_accuracy = |splits| {
            self.in_groups(simd, matrix, LANES, |group| {
                accuracy::choose(simd, matrix, group, &splits)
            })
        };
        let by_log_loss = |splits, grid| {
            let size = LANES - LANES % log_loss::problems_per_batch(splits);
            self.in_groups(simd, matrix, size, |group| {
                log_loss::choose(simd, matrix, group, splits, grid)
            })
        };
        match self.search {
            Search::Fixed(c) => {
                let fixed = Choice {
                    c,
                    unconverged: 0,
                    inner: Vec::new(),
                };
                self.in_groups(simd, matrix, LANES, |group| {
                    vec![fixed.clone(); group.len()]
                })
            }
            Search::FixedOnFolds(ref c, splits) => by_log_loss(splits, slice::from_ref(c)),
            Search::LogLoss(splits) => by_log_loss(splits, &GRID),
            Search::Paper { seed } => by_accuracy(Splits::halves(matrix.rows(), seed)),
            Search::Accuracy(splits) => by_accuracy(Splits::Given(splits)),
        }
    }
}

impl Work<'_, '_> {
    /// Solves all problems, `size` at a time, at the C that `choose` gives them.
    fn in_groups<S: Simd>(
        &self,
        simd: S,
        matrix: &Matrix,
        size: usize,
        choose: impl Fn(&[&Problem]) -> Vec<Choice> + Sync,
    ) -> Vec<Fit> {
        let constant = |problem| constant_fit(&self.design, problem, self.search);
        let mut fits: Vec<Option<Fit>> = self.problems.iter().map(constant).collect();
        let slots = self.problems.iter().zip(&mut fits);
        let mut open: Vec<_> = slots.filter(|(_, fit)| fit.is_none()).collect();
        self.progress
            .advance((self.problems.len() - open.len()) as u64);
        // A batch runs until its slowest problem is solved, so like goes with like.
        open.sort_by_cached_key(|(problem, _)| (problem.extra.is_empty(), problem.positives()));

        let solve = |group: &mut [(&Problem, &mut Option<Fit>)]| {
            let problems: Vec<&Problem> = group.iter().map(|(problem, _)| *problem).collect();
            let finished = finish(simd, matrix, &problems, &choose(&problems));
            for ((_, slot), fit) in group.iter_mut().zip(finished) {
                **slot = Some(fit);
            }
            self.progress.advance(group.len() as u64);
        };
        // The scope enters the thread pool once, and spares each small parallel loop the trip.
        rayon::scope(|_| matrix.schedule(open.chunks_mut(size), solve));
        fits.into_iter().flatten().collect()
    }
}

/// The fit of a problem whose examples are all of one class.
fn constant_fit(design: &Design, problem: &Problem, search: Search) -> Option<Fit> {
    let examples = problem.target.len();
    let sign = match problem.positives() {
        0 => -1.0,
        positives if positives == examples => 1.0,
        _ => return None,
    };
    // The odds as if half an example of each class were added.
    let log_odds = (2.0 * examples as f32 + 1.0).ln();
    let (size, c, splits) = match search {
        Search::Paper { .. } => (1.0, GRID[0], 0),
        Search::Accuracy(_) => (log_odds, GRID[0], 0),
        Search::LogLoss(splits) => (log_odds, GRID[0], splits.len()),
        Search::Fixed(c) => (log_odds, c, 0),
        Search::FixedOnFolds(c, splits) => (log_odds, c, splits.len()),
    };
    let model = Linear {
        weights: vec![0.0; design.features.columns()],
        extra: vec![0.0; problem.extra.len()],
        bias: sign * size,
    };
    Some(Fit {
        inner: vec![model.clone(); splits],
        model,
        c,
        unconverged: 0,
    })
}

/// Trains up to [`LANES`] problems on all examples, each at its chosen C.
fn finish<S: Simd>(
    simd: S,
    matrix: &Matrix,
    problems: &[&Problem],
    choices: &[Choice],
) -> Vec<Fit> {
    let (mut batch, all) = (Batch::new(matrix), Vec::from_iter(0..matrix.rows()));
    for problem in problems {
        batch.push(problem, &all, &[]);
    }
    let mut descent = Descent::new(simd, &batch);
    if choices.iter().any(|choice| !choice.inner.is_empty()) {
        // The mean of the splits' models is close to the answer.
        descent.restart(|lane| {
            let inner = &choices.get(lane)?.inner;
            let mean = move |k: usize| {
                inner.iter().map(|model| model[k]).sum::<f32>() / inner.len() as f32
            };
            Some((0..inner[0].len()).map(mean))
        });
    }
    let c = array::from_fn(|lane| Some(choices.get(lane)?.c));
    let failed = descent.solve(c, Tolerance::Tight);
    let fit = |(lane, choice): (usize, &Choice)| {
        let linear = |weights: &Vec<f32>| matrix.linear(problems[lane], weights);
        Fit {
            model: linear(&descent.model(lane)),
            c: choice.c,
            unconverged: choice.unconverged + usize::from(failed[lane]),
            inner: choice.inner.iter().map(linear).collect(),
        }
    };
    choices.iter().enumerate().map(fit).collect()
}
