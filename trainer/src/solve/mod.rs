//! L2-regularised logistic regression, many problems at once.
//!
//! Each problem minimises ½‖w‖² + C Σ ln(1 + exp(−yᵢ w·xᵢ)), with the bias as the weight of a
//! constant feature, as LIBLINEAR's `-s 0 -B 1` does. Problems share their matrix, so sixteen of
//! them make a [`batch`], one in each SIMD lane, and every feature that is loaded serves them all.
//!
//! [`accuracy`] and [`log_loss`] search for C. They drive the optimiser in [`descent`], which sees
//! the data only through [`loss`], whose time goes to [`kernels`].

mod accuracy;
mod batch;
pub(crate) mod columns;
mod correlation;
mod curve;
mod descent;
mod history;
mod kernels;
mod lanes;
mod log_loss;
mod loss;
mod matrix;
mod precondition;
mod stopping;
#[cfg(test)]
mod tests;

use std::array;

use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use self::accuracy::Splits;
use self::batch::Batch;
use self::descent::Descent;
use self::lanes::LANES;
use self::matrix::Matrix;
use self::stopping::Tolerance;
use crate::Progress;
use crate::data::Features;
use crate::folds::Split;

/// The values of C that a search tries, a decade apart.
pub(crate) const GRID: [f64; 7] = [1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3];

/// The columns that problems draw on.
#[derive(Clone, Copy)]
pub(crate) struct Design<'a> {
    /// Used by every problem. No NaN.
    pub(crate) features: &'a Features,
    /// Examples × columns that a problem may add to the features. There may be none.
    pub(crate) extra: ArrayView2<'a, f32>,
}

/// One binary problem.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) target: Vec<bool>,
    /// Its columns of [`Design::extra`].
    pub(crate) extra: Vec<usize>,
}

/// How each problem gets its C.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Search<'a> {
    Fixed(f64),
    /// A fixed C, with a model for each of these splits too.
    FixedOnFolds(f64, &'a [Split]),
    /// By accuracy in five repeats of stratified two-fold cross-validation.
    Paper {
        seed: u64,
    },
    /// By log-loss on these splits, of which there are 1 to 16.
    LogLoss(&'a [Split]),
    /// By accuracy on these splits.
    Accuracy(&'a [Split]),
}

/// A linear model, which says yes above zero.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Linear {
    pub(crate) weights: Vec<f32>,
    /// In the order of [`Problem::extra`].
    pub(crate) extra: Vec<f32>,
    pub(crate) bias: f32,
}

/// A solved problem.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fit {
    /// Trained on all examples.
    pub(crate) model: Linear,
    pub(crate) c: f64,
    /// The solves, those of the search included, that missed their tolerance.
    pub(crate) unconverged: usize,
    /// Under [`Search::LogLoss`] and [`Search::FixedOnFolds`], the model of each split at the chosen C.
    pub(crate) inner: Vec<Linear>,
}

/// What a search found for one problem.
struct Choice {
    c: f64,
    unconverged: usize,
    inner: Vec<Vec<f32>>,
}

impl Choice {
    fn fixed(c: f64) -> Self {
        Self {
            c,
            unconverged: 0,
            inner: Vec::new(),
        }
    }
}

/// Solves the problems, and advances `progress` by one for each.
///
/// A problem's result depends neither on the number of threads nor on the other problems.
pub(crate) fn fit(
    design: &Design,
    problems: &[Problem],
    search: &Search,
    progress: &dyn Progress,
) -> Vec<Fit> {
    Arch::new().dispatch(Work {
        design: *design,
        problems,
        search: *search,
        progress,
    })
}

/// The arguments of [`fit`], on their way to the code for this processor.
struct Work<'a, 'b> {
    design: Design<'b>,
    problems: &'a [Problem],
    search: Search<'a>,
    progress: &'a dyn Progress,
}

impl WithSimd for Work<'_, '_> {
    type Output = Vec<Fit>;

    fn with_simd<S: Simd>(self, simd: S) -> Vec<Fit> {
        let Self {
            design,
            problems,
            search,
            progress,
        } = self;
        let mut fits: Vec<Option<Fit>> = (problems.iter())
            .map(|problem| constant_fit(&design, problem, search))
            .collect();
        let mut open: Vec<_> = problems
            .iter()
            .zip(&mut fits)
            .filter(|(_, fit)| fit.is_none())
            .collect();
        progress.advance((problems.len() - open.len()) as u64);
        // A batch runs until its slowest problem is solved, so like goes with like.
        open.sort_by_cached_key(|(problem, _)| (problem.extra.is_empty(), problem.positives()));

        let matrix = Matrix::new(&design);
        let splits = match search {
            Search::Paper { seed } => Splits::halves(matrix.rows(), seed),
            Search::Accuracy(splits) | Search::LogLoss(splits) => Splits::Given(splits),
            Search::Fixed(_) | Search::FixedOnFolds(..) => Splits::Given(&[]),
        };
        let group_size = match search {
            Search::LogLoss(splits) | Search::FixedOnFolds(_, splits) => {
                LANES - LANES % log_loss::problems_per_batch(splits)
            }
            _ => LANES,
        };
        // The scope enters the thread pool once, and spares each small parallel loop the trip.
        rayon::scope(|_| {
            matrix
                .schedule(open.par_chunks_mut(group_size))
                .for_each(|group| {
                    let problems: Vec<&Problem> =
                        group.iter().map(|(problem, _)| *problem).collect();
                    let choices = match search {
                        Search::Fixed(c) => problems.iter().map(|_| Choice::fixed(c)).collect(),
                        Search::LogLoss(splits) => {
                            log_loss::choose(simd, &matrix, &problems, splits, &GRID)
                        }
                        Search::FixedOnFolds(c, splits) => {
                            log_loss::choose(simd, &matrix, &problems, splits, &[c])
                        }
                        Search::Paper { .. } | Search::Accuracy(_) => {
                            accuracy::choose(simd, &matrix, &problems, &splits)
                        }
                    };
                    let finished = finish(simd, &matrix, &problems, &choices);
                    for ((_, slot), fit) in group.iter_mut().zip(finished) {
                        **slot = Some(fit);
                    }
                    progress.advance(group.len() as u64);
                });
        });
        fits.into_iter().flatten().collect()
    }
}

impl Problem {
    fn positives(&self) -> usize {
        self.target.iter().filter(|&&class| class).count()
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
    let mut batch = Batch::new(matrix);
    for problem in problems {
        batch.push(problem, 0..matrix.rows(), []);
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
    let failed = descent.solve(
        array::from_fn(|lane| Some(choices.get(lane)?.c)),
        Tolerance::Tight,
    );
    let fit = |(lane, (problem, choice)): (usize, (&&Problem, &Choice))| Fit {
        model: matrix.linear(problem, &descent.model(lane)),
        c: choice.c,
        unconverged: choice.unconverged + usize::from(failed[lane]),
        inner: choice
            .inner
            .iter()
            .map(|weights| matrix.linear(problem, weights))
            .collect(),
    };
    problems.iter().zip(choices).enumerate().map(fit).collect()
}
