//! Multinomial logistic regression: minimise ½‖W‖² − C Σ ln softmax(W xᵢ)[classᵢ].
//!
//! W has a row for each class, which starts with its bias. As in the binary models, the bias is
//! penalised as if it were the weight of a constant feature.

use ndarray::{Array1, Array2, Axis, Zip, s};

use super::lbfgs::{self, Objective};
use crate::data::Features;
use crate::folds::{self, Split};
use crate::parallel;
use crate::solve::columns::{Side, multiply};
use crate::solve::{GRID, Search};
use crate::train::{self, Fold};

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
    let moments = Moments::new(fold.train);
    let solve = |(problem, classes): (usize, &&Classes)| {
        let mut weights = moments.zero_weights(classes);
        moments.fit(fold, classes, c, FINAL_TOLERANCE, &mut weights);
        let mut logits = multiply(fold.test, Side::Plain, weights.t());
        for mut row in logits.rows_mut() {
            softmax(row.as_slice_mut().expect("rows are contiguous"), 0);
        }
        fold.progress.advance(1);
        decide(problem, logits)
    };
    parallel::map(problems.iter().enumerate(), solve)
}

/// The best C on the inner folds, by the criterion of the binary models. Where each of those draws
/// its own folds, the examples are halved once at random.
fn choose_c(fold: &Fold, problems: &[&Classes]) -> f64 {
    let splits = match fold.search {
        Search::Fixed(c) | Search::FixedOnFolds(c, _) => return c,
        Search::LogLoss(splits) | Search::Accuracy(splits) => splits.to_vec(),
        Search::Paper { seed } => {
            folds::shuffled(fold.train.rows(), 2, seed).map_or(Vec::new(), |halves| halves.splits)
        }
    };
    let mut costs = [0.0; GRID.len()];
    for split in &splits {
        let [train, test] = [&split.train, &split.test].map(|side| fold.train.select(side));
        let moments = Moments::new(&train);
        let path = |classes: &&Classes| path(fold, &moments, &test, classes, split);
        for path in parallel::map(problems, path) {
            costs = std::array::from_fn(|step| costs[step] + path[step]);
        }
    }
    GRID[train::best(costs.map(|cost| -cost))]
}

/// The cost of each C, each fit starting from the one before. Once the cost has stopped falling
/// and the log-loss shows overfitting, the larger values, which are the slow ones, are not tried.
fn path(
    fold: &Fold,
    moments: &Moments,
    test: &Features,
    classes: &Classes,
    split: &Split,
) -> [f64; GRID.len()] {
    let seen = Classes {
        of: split.train.iter().map(|&i| classes.of[i]).collect(),
        count: classes.count,
    };
    let sizes = seen.sizes();
    let mut weights = moments.zero_weights(&seen);
    let (mut last, mut least_log_loss, mut is_over) = (f64::INFINITY, f64::INFINITY, false);
    GRID.map(|c| {
        if is_over {
            return last;
        }
        moments.fit(fold, &seen, c, SEARCH_TOLERANCE, &mut weights);
        let mut logits = multiply(test, Side::Plain, weights.t());
        let (mut log_loss, mut mistakes) = (0.0, 0.0);
        for (row, &example) in logits.rows_mut().into_iter().zip(&split.test) {
            let class = classes.of[example];
            // No C could predict a class that training has not seen.
            if sizes[class] > 0.0 {
                mistakes += f64::from(train::best(&row) != class);
                log_loss += softmax(row.into_slice().expect("rows are contiguous"), class);
            }
        }
        let cost = match fold.search {
            Search::LogLoss(_) => log_loss,
            _ => mistakes,
        };
        is_over = cost >= last && log_loss > OVERFITTED * least_log_loss;
        least_log_loss = least_log_loss.min(log_loss);
        last = cost;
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
struct Moments<'a> {
    features: &'a Features,
    means: Array1<f32>,
    variances: Array1<f32>,
}

impl<'a> Moments<'a> {
    fn new(features: &'a Features) -> Self {
        let mut sums = Array2::<f64>::zeros((2, features.columns()));
        features.for_each(|k, x| {
            sums[[0, k]] += f64::from(x);
            sums[[1, k]] += f64::from(x).powi(2);
        });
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
        let loss = CrossEntropy::new(self, classes, c, fold.search.constant());
        let outcome = lbfgs::minimise(&loss, weights, tolerance);
        fold.note_unconverged(usize::from(outcome.is_err()));
    }
}

/// The objective, divided by C.
struct CrossEntropy<'a> {
    features: &'a Features,
    classes: &'a Classes,
    /// For the bias, then for each feature.
    penalties: Array1<f32>,
    /// Classes × features: what eliminating the bias from the Hessian centres each feature on.
    centres: Array2<f32>,
    /// The inverse of the diagonal that remains, with the bias first.
    scales: Array2<f32>,
}

impl<'a> CrossEntropy<'a> {
    /// The Hessian is guessed from a model that knows only the classes' sizes.
    fn new(moments: &Moments<'a>, classes: &'a Classes, c: f64, constant: f32) -> Self {
        let mut penalties = Array1::from_elem(1 + moments.features.columns(), c.recip() as f32);
        penalties[0] /= constant * constant;
        let n = moments.features.rows() as f32;
        let curvatures = classes.sizes().mapv(|size| size * (1.0 - size / n));
        let shares = curvatures.mapv(|curvature| curvature / (curvature + penalties[0]));
        let centres = &shares.view().insert_axis(Axis(1)) * &moments.means;
        let scales =
            Array2::from_shape_fn((classes.count, 1 + centres.ncols()), |(class, column)| {
                let spread = column.checked_sub(1).map_or(1.0, |k| {
                    moments.variances[k] + moments.means[k].powi(2) * (1.0 - shares[class])
                });
                (curvatures[class] * spread + penalties[column]).recip()
            });
        Self {
            features: moments.features,
            classes,
            penalties,
            centres,
            scales,
        }
    }
}

impl Objective for CrossEntropy<'_> {
    fn at(&self, weights: &Array2<f32>) -> (f64, Array2<f32>) {
        let Classes { of, count } = self.classes;
        let mut residuals = multiply(self.features, Side::Plain, weights.t());
        let blocks = residuals.as_slice_mut().expect("rows are contiguous");
        let blocks = blocks
            .chunks_mut(ROWS_AT_ONCE * count)
            .zip(of.chunks(ROWS_AT_ONCE));
        let losses = parallel::map(blocks, |(rows, classes)| {
            let each = rows.chunks_mut(*count).zip(classes).map(|(row, &class)| {
                let loss = softmax(row, class);
                row[class] -= 1.0;
                loss
            });
            each.sum::<f64>()
        });
        let loss: f64 = losses.iter().sum();
        let mut gradient =
            multiply(self.features, Side::Transposed, residuals.view()).reversed_axes();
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

/// Turns one example's logits into probabilities, and returns −ln of that of `class`.
fn softmax(logits: &mut [f32], class: usize) -> f64 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let behind = top - logits[class];
    let mut total = 0.0;
    for logit in logits.iter_mut() {
        // Below e⁻⁴⁰ nothing matters, and subnormal numbers would slow the products.
        *logit = (*logit - top).max(-40.0).exp();
        total += f64::from(*logit);
    }
    let scale = total.recip() as f32;
    logits.iter_mut().for_each(|logit| *logit *= scale);
    f64::from(behind) + total.ln()
}
