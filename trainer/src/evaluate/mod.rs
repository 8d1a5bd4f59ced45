//! Scores methods by cross-validation, and a saved model on held-out examples.

pub(crate) mod baselines;
mod cross_validation;
mod held_out;
mod options;
mod replay;

pub use self::cross_validation::Evaluation;
pub(crate) use self::cross_validation::{CrossValidation, Memo};
pub(crate) use self::held_out::Outcome;
pub use self::options::EvaluateOptions;
use self::replay::Replay;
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

/// Scores a model on examples that [`Dataset::read_for`] has read for it.
pub fn evaluate_model(model: &Model, dataset: &Dataset) -> Result<Scores, TrainError> {
    let everything: Vec<usize> = (0..dataset.examples()).collect();
    let replay = Replay::new(dataset, &[], &everything);
    let answers = replay.shown(model.predict_all(&replay.features)?.into());
    let mut scores = Scores::default();
    scores.add_fold(dataset.labels.view(), &answers);
    Ok(scores)
}
