//! Multinomial logistic regression: minimise ½‖W‖² − C Σ ln softmax(W xᵢ)[classᵢ].
//!
//! W has a row for each class, which starts with its bias. As in the binary models, the bias is
//! penalised as if it were the weight of a constant feature.

use ndarray::{Array1, Array2, Axis, Zip, s};
use rayon::prelude::*;

use super::lbfgs::{self, Objective};
use crate::data::Features;
use crate::folds::{self, Split};
use crate::learn::{self, Fold};
use crate::solve::{GRID, Search, columns};

const FINAL_TOLERANCE: f64 = 1e-6;
/// Enough to tell values of C apart that differ tenfold.
const SEARCH_TOLERANCE: f64 = 1e-4;
/// A held-out log-loss this many times the least one is more than noise.
const OVERFITTED: f64 = 1.02;
/// Rows are summed in blocks of a fixed size, so that any number of threads gives the same bits.
const ROWS_AT_ONCE: usize = 2048;

/// The class of each training example.
pub(super) struct Classes {
    pub of: Vec<usize>,
    pub count: usize,
}

/// For each of `problems`, what `decide` makes of its class probabilities on the test examples.
///
/// All problems share one C, chosen on the first `sample` of them.
pub(super) fn predict<T: Send>(
    fold: &Fold,
    problems: &[&Classes],
    sample: usize,
    decide: impl Fn(usize, Array2<f32>) -> T + Sync,
) -> Vec<T> {
    let c = choose_c(fold, &problems[..sample.min(problems.len())]);
    let examples = Examples::new(fold.train);
    let solve = |(problem, classes): (usize, &&Classes)| {
        let mut weights = examples.zero_weights(classes);
        examples.fit(fold, classes, c, FINAL_TOLERANCE, &mut weights);
        let mut sums = columns::multiply(fold.test, weights.t());
        for mut row in sums.rows_mut() {
            softmax(row.as_slice_mut().expect("rows are contiguous"), 0);
        }
        fold.progress.advance(1);
        decide(problem, sums)
    };
    problems.par_iter().enumerate().map(solve).collect()
}

/// What held-out examples make of one C.
#[derive(Clone, Copy)]
struct Trial {
    log_loss: f64,
    mistakes: f64,
}

/// The best C on the inner folds, by the criterion of the binary models. Where each of those draws
/// its own folds, the examples are halved once at random.
fn choose_c(fold: &Fold, problems: &[&Classes]) -> f64 {
    let (splits, cost): (_, fn(Trial) -> f64) = match fold.search() {
        Search::Fixed(c) | Search::FixedOnFolds(c, _) => return c,
        Search::LogLoss(splits) => (splits.to_vec(), |trial| trial.log_loss),
        Search::Accuracy(splits) => (splits.to_vec(), |trial| trial.mistakes),
        Search::Paper { seed } => {
            let halves = folds::shuffled(fold.train.rows(), 2, seed);
            (halves.map_or(Vec::new(), |halves| halves.splits), |trial| {
                trial.mistakes
            })
        }
    };
    let mut costs = [0.0; GRID.len()];
    for split in &splits {
        let (train, test) = (
            fold.train.select(&split.train),
            fold.train.select(&split.test),
        );
        let examples = Examples::new(&train);
        let paths = problems
            .par_iter()
            .map(|classes| path(fold, &examples, &test, classes, split, cost));
        for path in paths.collect::<Vec<_>>() {
            costs = std::array::from_fn(|step| costs[step] + path[step]);
        }
    }
    GRID[learn::best(costs.map(|cost| -cost))]
}

/// The cost of each C, each fit starting from the one before. Once the cost has stopped falling
/// and the log-loss shows overfitting, the larger values, which are the slow ones, are not tried.
fn path(
    fold: &Fold,
    examples: &Examples,
    test: &Features,
    classes: &Classes,
    split: &Split,
    cost: fn(Trial) -> f64,
) -> [f64; GRID.len()] {
    let seen = Classes {
        of: split
            .train
            .iter()
            .map(|&example| classes.of[example])
            .collect(),
        count: classes.count,
    };
    let sizes = seen.sizes();
    let mut weights = examples.zero_weights(&seen);
    let (mut last, mut least_log_loss, mut is_over) = (f64::INFINITY, f64::INFINITY, false);
    GRID.map(|c| {
        if is_over {
            return last;
        }
        examples.fit(fold, &seen, c, SEARCH_TOLERANCE, &mut weights);
        let mut sums = columns::multiply(test, weights.t());
        let mut trial = Trial {
            log_loss: 0.0,
            mistakes: 0.0,
        };
        for (row, &example) in sums.rows_mut().into_iter().zip(&split.test) {
            let class = classes.of[example];
            // No C could predict a class that training has not seen.
            if sizes[class] > 0.0 {
                trial.mistakes += f64::from(learn::best(&row) != class);
                trial.log_loss += softmax(row.into_slice().expect("rows are contiguous"), class);
            }
        }
        is_over = cost(trial) >= last && trial.log_loss > OVERFITTED * least_log_loss;
        least_log_loss = least_log_loss.min(trial.log_loss);
        last = cost(trial);
        last
    })
}

impl Classes {
    fn sizes(&self) -> Array1<f32> {
        let mut sizes = Array1::zeros(self.count);
        self.of.iter().for_each(|&class| sizes[class] += 1.0);
        sizes
    }
}

/// Training features, with the mean and variance of each.
struct Examples<'a> {
    features: &'a Features,
    means: Array1<f32>,
    variances: Array1<f32>,
}

impl<'a> Examples<'a> {
    fn new(features: &'a Features) -> Self {
        let mut sums = Array2::<f64>::zeros((2, features.columns()));
        for example in 0..features.rows() {
            features.row(example).for_each(|k, x| {
                sums[[0, k]] += f64::from(x);
                sums[[1, k]] += f64::from(x).powi(2);
            });
        }
        sums /= features.rows() as f64;
        let variances = &sums.row(1) - sums.row(0).pow2();
        Self {
            features,
            means: sums.row(0).mapv(|mean| mean as f32),
            variances: variances.mapv(|variance| variance.max(0.0) as f32),
        }
    }

    fn zero_weights(&self, classes: &Classes) -> Array2<f32> {
        Array2::zeros((classes.count, 1 + self.features.columns()))
    }

    fn fit(
        &self,
        fold: &Fold,
        classes: &Classes,
        c: f64,
        tolerance: f64,
        weights: &mut Array2<f32>,
    ) {
        let outcome = lbfgs::minimise(
            &Loss::new(self, classes, c, fold.search().constant()),
            weights,
            tolerance,
        );
        fold.note_unconverged(usize::from(outcome.is_err()));
    }
}

/// The objective, divided by C.
struct Loss<'a> {
    features: &'a Features,
    classes: &'a Classes,
    /// For the bias, then for each feature.
    penalties: Array1<f32>,
    /// Classes × features: what eliminating the bias from the Hessian centres each feature on.
    centres: Array2<f32>,
    /// The inverse of the diagonal that remains, with the bias first.
    scales: Array2<f32>,
}

impl<'a> Loss<'a> {
    /// The Hessian is guessed from a model that knows only the classes' sizes.
    fn new(examples: &Examples<'a>, classes: &'a Classes, c: f64, constant: f32) -> Self {
        let mut penalties = Array1::from_elem(1 + examples.features.columns(), c.recip() as f32);
        penalties[0] /= constant * constant;
        let n = examples.features.rows() as f32;
        let curvatures = classes.sizes().mapv(|size| size * (1.0 - size / n));
        let shares = curvatures.mapv(|curvature| curvature / (curvature + penalties[0]));
        let centres = &shares.view().insert_axis(Axis(1)) * &examples.means;
        let scales =
            Array2::from_shape_fn((classes.count, 1 + centres.ncols()), |(class, column)| {
                let spread = column.checked_sub(1).map_or(1.0, |k| {
                    examples.variances[k] + examples.means[k].powi(2) * (1.0 - shares[class])
                });
                (curvatures[class] * spread + penalties[column]).recip()
            });
        Self {
            features: examples.features,
            classes,
            penalties,
            centres,
            scales,
        }
    }
}

impl Objective for Loss<'_> {
    fn at(&self, weights: &Array2<f32>) -> (f64, Array2<f32>) {
        let Classes { of, count } = self.classes;
        let mut residuals = columns::multiply(self.features, weights.t());
        let blocks = residuals.as_slice_mut().expect("rows are contiguous");
        let blocks = blocks
            .par_chunks_mut(ROWS_AT_ONCE * count)
            .zip(of.par_chunks(ROWS_AT_ONCE));
        let losses = blocks.map(|(rows, classes)| {
            let each = rows.chunks_mut(*count).zip(classes).map(|(row, &class)| {
                let loss = softmax(row, class);
                row[class] -= 1.0;
                loss
            });
            each.sum::<f64>()
        });
        let loss: f64 = losses.collect::<Vec<_>>().iter().sum();
        let mut gradient = columns::transposed(self.features, residuals.view()).reversed_axes();
        let pull = weights * &self.penalties;
        gradient += &pull;
        let penalty = Zip::from(weights)
            .and(&pull)
            .fold(0.0, |sum, &w, &pull| sum + f64::from(w) * f64::from(pull));
        (loss + penalty / 2.0, gradient)
    }

    fn precondition(&self, direction: &mut Array2<f32>) {
        let guesses = self.centres.rows().into_iter().zip(self.scales.rows());
        for (mut class, (centres, scales)) in direction.rows_mut().into_iter().zip(guesses) {
            let bias = class[0];
            class.slice_mut(s![1..]).scaled_add(-bias, &centres);
            class *= &scales;
            class[0] -= class.slice(s![1..]).dot(&centres);
        }
        // Adding the same to every class changes only the penalty, which is least at a sum of zero.
        *direction -= &(direction.sum_axis(Axis(0)) / self.classes.count as f32);
    }
}

/// Turns one example's sums into probabilities, and returns −ln of that of `class`.
fn softmax(sums: &mut [f32], class: usize) -> f64 {
    let top = sums.iter().copied().fold(f32::MIN, f32::max);
    let behind = top - sums[class];
    let mut total = 0.0;
    for sum in sums.iter_mut() {
        // Below e⁻⁴⁰ nothing matters, and subnormal numbers would slow the products.
        *sum = (*sum - top).max(-40.0).exp();
        total += f64::from(*sum);
    }
    let scale = total.recip() as f32;
    sums.iter_mut().for_each(|sum| *sum *= scale);
    f64::from(behind) + total.ln()
}
