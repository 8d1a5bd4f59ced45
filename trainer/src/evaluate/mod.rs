//! Scores methods by cross-validation, and a saved model on held-out examples.

mod advice;
pub(crate) mod baselines;
mod cross_validation;
mod evaluation;
mod held_out;
mod options;
mod replay;

pub(crate) use self::cross_validation::{CrossValidation, Memo};
pub use self::evaluation::Evaluation;
pub(crate) use self::held_out::Outcome;
pub use self::options::EvaluateOptions;
use crate::Progress;
use crate::data::Dataset;
use crate::measure::{Scores, Target};
use crate::model::Model;
use crate::train::TrainError;

const STAGE: &str = "cross-validating";

/// Cross-validates all of training: each outer fold learns its own scaler, C and thresholds, and
/// is then answered by the runtime. See the [crate's example](crate).
pub fn evaluate(
    dataset: &Dataset,
    options: &EvaluateOptions,
    progress: &dyn Progress,
) -> Result<Evaluation, TrainError> {
    let (folds, target) = (
        CrossValidation::new(dataset, options.clone())?,
        options.training.optimize,
    );
    Ok(folds.run(&[target], &(), STAGE, progress)?.remove(0))
}

/// As [`evaluate`] with each of `targets` in turn as `optimize`, for little more than the cost of
/// one: the binary models are the same for every target.
pub fn evaluate_targets(
    dataset: &Dataset,
    options: &EvaluateOptions,
    targets: &[Target],
    progress: &dyn Progress,
) -> Result<Vec<Evaluation>, TrainError> {
    let mut options = options.clone();
    options.training.optimize = targets.first().copied();
    let targets: Vec<_> = targets.iter().copied().map(Some).collect();
    CrossValidation::new(dataset, options)?.run(&targets, &(), STAGE, progress)
}

/// The scores alone of [`Evaluation::of_model`].
pub fn evaluate_model(model: &Model, dataset: &Dataset) -> Result<Scores, TrainError> {
    Ok(Evaluation::of_model(model, dataset)?.results.remove(0).1)
}
