//! L2-regularised logistic regression, many problems at once.
//!
//! Each problem minimises ½‖w‖² + C Σ ln(1 + exp(−yᵢ w·xᵢ)), with the bias as the weight of a
//! constant feature, as LIBLINEAR's `-s 0 -B` does.
//! Problems share their matrix, so sixteen of them make a [`batch`], one in each SIMD lane, and
//! every feature that is loaded serves them all.
//!
//! [`work`] shares out the problems. [`accuracy`] and [`log_loss`] search for C. They drive the
//! optimiser in [`descent`], which sees the data only through [`loss`], whose time goes to
//! [`kernels`].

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
mod work;

use ndarray::{ArrayView2, aview2};
use pulp::Arch;

use self::work::Work;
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

impl<'a> Design<'a> {
    /// The features alone.
    pub(crate) fn of(features: &'a Features) -> Self {
        Self {
            features,
            extra: aview2::<_, 0>(&[]),
        }
    }
}

/// One binary problem.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) target: Vec<bool>,
    /// Its columns of [`Design::extra`].
    pub(crate) extra: Vec<usize>,
}

impl Problem {
    fn positives(&self) -> usize {
        self.target.iter().filter(|&&class| class).count()
    }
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

impl Search<'_> {
    /// The value of the constant feature. The paper has 1. At 10 the bias is penalised a hundredth
    /// as much as a weight, so a rare label can have both a small C and its true odds.
    pub(crate) fn constant(self) -> f32 {
        match self {
            Self::Fixed(_) | Self::Paper { .. } | Self::Accuracy(_) => 1.0,
            Self::FixedOnFolds(..) | Self::LogLoss(_) => 10.0,
        }
    }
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
    /// Under [`Search::LogLoss`] and [`Search::FixedOnFolds`], the model of each split at the
    /// chosen C.
    pub(crate) inner: Vec<Linear>,
}

/// What a search found for one problem.
#[derive(Clone)]
struct Choice {
    c: f64,
    unconverged: usize,
    inner: Vec<Vec<f32>>,
}

/// Solves the problems, and advances `progress` by one for each.
///
/// A problem's result depends neither on the number of threads nor on the other problems.
pub(crate) fn fit(
    design: &Design,
    problems: &[Problem],
    search: Search,
    progress: &dyn Progress,
) -> Vec<Fit> {
    Arch::new().dispatch(Work {
        design: *design,
        problems,
        search,
        progress,
    })
}
