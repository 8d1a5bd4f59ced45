//! Multinomial logistic regression: minimise ½‖W‖² − C Σ ln softmax(Wᵀxᵢ)[classᵢ].
//!
//! As in the binary models, the bias is the weight of a constant feature, and is penalised too.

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
/// The search ends at a loss this many times the best: larger C only overfit more, and slowly.
const PAST_THE_BEST: f64 = 1.02;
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
        let mut sums = columns::multiply(fold.test, weights.view());
        for mut row in sums.rows_mut() {
            softmax(row.as_slice_mut().expect("rows are contiguous"), 0);
        }
        fold.progress.advance(1);
        decide(problem, sums)
    };
    problems.par_iter().enumerate().map(solve).collect()
}

/// The C with the least log-loss on the inner folds, or on two random halves where each binary
/// model draws folds of its own.
fn choose_c(fold: &Fold, problems: &[&Classes]) -> f64 {
    let splits = match fold.search() {
        Search::Fixed(c) | Search::FixedOnFolds(c, _) => return c,
        Search::LogLoss(splits) | Search::Accuracy(splits) => splits.to_vec(),
        Search::Paper { seed } => {
            folds::shuffled(fold.train.rows(), 2, seed).map_or(Vec::new(), |halves| halves.splits)
        }
    };
    let mut losses = [0.0; GRID.len()];
    for split in &splits {
        let (train, test) = (
            fold.train.select(&split.train),
            fold.train.select(&split.test),
        );
        let examples = Examples::new(&train);
        let paths = problems
            .par_iter()
            .map(|classes| path(fold, &examples, &test, classes, split));
        for path in paths.collect::<Vec<_>>() {
            losses = std::array::from_fn(|step| losses[step] + path[step]);
        }
    }
    GRID[learn::best(losses.map(|loss| -loss))]
}

/// The held-out log-loss at each C, each fit starting from the one before.
fn path(
    fold: &Fold,
    examples: &Examples,
    test: &Features,
    classes: &Classes,
    split: &Split,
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
    let (mut last, mut best) = (0.0, f64::INFINITY);
    GRID.map(|c| {
        if last > PAST_THE_BEST * best {
            return last;
        }
        examples.fit(fold, &seen, c, SEARCH_TOLERANCE, &mut weights);
        let mut sums = columns::multiply(test, weights.view());
        let held_out = sums.rows_mut().into_iter().zip(&split.test);
        // No C could predict a class that training has not seen.
        let known = held_out
            .map(|(row, &example)| (row, classes.of[example]))
            .filter(|(_, class)| sizes[*class] > 0.0);
        last = known
            .map(|(row, class)| softmax(row.into_slice().expect("rows are contiguous"), class))
            .sum();
        best = best.min(last);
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
        Array2::zeros((1 + self.features.columns(), classes.count))
    }

    fn fit(
        &self,
        fold: &Fold,
        classes: &Classes,
        c: f64,
        tolerance: f64,
        weights: &mut Array2<f32>,
    ) {
        let outcome = lbfgs::minimise(&Loss::new(self, classes, c), weights, tolerance);
        fold.note_unconverged(usize::from(outcome.is_err()));
    }
}

/// The objective, divided by C.
struct Loss<'a> {
    features: &'a Features,
    classes: &'a Classes,
    penalty: f32,
    /// Features × classes: what eliminating the bias from the Hessian centres each feature on.
    centres: Array2<f32>,
    /// The inverse of the diagonal that remains, with the bias first.
    scales: Array2<f32>,
}

impl<'a> Loss<'a> {
    /// The Hessian is guessed from a model that knows only the classes' sizes.
    fn new(examples: &Examples<'a>, classes: &'a Classes, c: f64) -> Self {
        let penalty = c.recip() as f32;
        let n = examples.features.rows() as f32;
        let curvatures = classes.sizes().mapv(|size| size * (1.0 - size / n));
        let shares = curvatures.mapv(|curvature| curvature / (curvature + penalty));
        let centres = &examples.means.view().insert_axis(Axis(1)) * &shares;
        let scales = Array2::from_shape_fn((1 + centres.nrows(), classes.count), |(row, class)| {
            let spread = row.checked_sub(1).map_or(1.0, |k| {
                examples.variances[k] + examples.means[k].powi(2) * (1.0 - shares[class])
            });
            (curvatures[class] * spread + penalty).recip()
        });
        Self {
            features: examples.features,
            classes,
            penalty,
            centres,
            scales,
        }
    }
}

impl Objective for Loss<'_> {
    fn at(&self, weights: &Array2<f32>) -> (f64, Array2<f32>) {
        let Classes { of, count } = self.classes;
        let mut residuals = columns::multiply(self.features, weights.view());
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
        let mut gradient = columns::transposed(self.features, residuals.view());
        gradient.scaled_add(self.penalty, weights);
        let squares = weights.fold(0.0, |sum, &w| sum + f64::from(w).powi(2));
        (loss + f64::from(self.penalty) * squares / 2.0, gradient)
    }

    fn precondition(&self, direction: &mut Array2<f32>) {
        let (mut bias, mut rest) = direction.multi_slice_mut((s![0, ..], s![1.., ..]));
        let mut shift = Array1::zeros(bias.len());
        let features = rest.rows_mut().into_iter().zip(self.centres.rows());
        for ((row, centres), scales) in features.zip(self.scales.rows().into_iter().skip(1)) {
            Zip::from(row)
                .and(centres)
                .and(scales)
                .and(&bias)
                .and(&mut shift)
                .for_each(|v, centre, scale, bias, shift| {
                    *v = (*v - centre * bias) * scale;
                    *shift += centre * *v;
                });
        }
        bias *= &self.scales.row(0);
        bias -= &shift;
        // Adding the same to every class changes only the penalty, which is least at a sum of zero.
        for mut row in direction.rows_mut() {
            row -= row.sum() / row.len() as f32;
        }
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
