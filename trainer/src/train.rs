//! Trains one model on all the examples.

use std::ops::Add;

use crate::dataset::Dataset;
use crate::folds::{self, FoldError, Split};
use crate::learn::{Learner, Member, Training};
use crate::measure::Scores;
use crate::model::{Model, ModelError, Parameters, Weights};
use crate::options::{OptionsError, TrainOptions};
use crate::rivals::Refusal;
use crate::window::TriggerCheck;
use crate::{Method, Notice, Progress, caution, escape};

/// A model, and what training found out on the way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, ready to save.
    pub model: Model,
    /// Its scores in the inner folds. They are a little kind, as C and the thresholds were chosen
    /// on the same folds, and they are taken before debouncing: [`evaluate`](crate::evaluate())
    /// gives scores to rely on.
    pub inner_scores: Option<Scores>,
    /// For integer weights, how many decisions on the training examples differ from those of the
    /// f32 model. There is one decision for each example and label.
    pub changed_decisions: Option<usize>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Why training or evaluation could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The options make no sense.
    #[error(transparent)]
    Options(#[from] OptionsError),
    /// A false-alarm cap names a label that the data lacks.
    #[error("--max-false-alarms names {}, which is not a label; `aid inspect` lists them", escape::quoted(.0))]
    UnknownLabel(String),
    /// A method cannot handle the data.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The examples cannot be split into folds.
    #[error(transparent)]
    Folds(#[from] FoldError),
    /// The model could not be encoded or run.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Trains `br`, `aid` or `aid-p`. See the [crate's example](crate).
///
/// On one kind of processor, the same data and options give the same bytes on any number of threads.
pub fn train(
    dataset: &Dataset,
    method: Method,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Trained, TrainError> {
    let member = Member::of(method).filter(|_| method.runs_on_device());
    let member = member.ok_or(OptionsError::Baseline(method))?;
    options.check_alone(method)?;
    check(dataset, method, options)?;
    let dataset = dataset.for_weights(options.weights);
    let mut notices = caution::data(&dataset, options.seed);

    let everything: Vec<usize> = (0..dataset.examples()).collect();
    let learned = learn(&dataset, &everything, member, options, progress)?;
    notices.extend(learned.notices);
    let trigger = trigger_check(&dataset, learned.inner_models, member, options, progress)?;
    notices.extend(trigger.as_ref().and_then(TriggerCheck::notice));
    let window = dataset.window_section(&everything, trigger.as_ref());

    let encode = |weights| {
        let (schema, features) = (&dataset.schema, &dataset.features);
        Model::encode(
            schema,
            &learned.parameters,
            weights,
            features,
            window.as_deref(),
        )
    };
    let model = encode(options.weights)?;
    let mut changed_decisions = None;
    if options.weights != Weights::F32 {
        let before = encode(Weights::F32)?.predict_all(&dataset.features)?.tags;
        let after = model.predict_all(&dataset.features)?.tags;
        changed_decisions = Some(before.iter().zip(&after).filter(|(a, b)| a != b).count());
    }
    Ok(Trained {
        model,
        inner_scores: learned.inner_scores,
        changed_decisions,
        notices,
    })
}

struct Learned {
    parameters: Parameters,
    inner_scores: Option<Scores>,
    /// Each with the examples that it has not seen.
    inner_models: Vec<(Parameters, Vec<usize>)>,
    notices: Vec<Notice>,
}

fn learn(
    dataset: &Dataset,
    examples: &[usize],
    member: Member,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Learned, ModelError> {
    let models = dataset.schema.labels.len() * (1 + usize::from(member.lesson.is_some()));
    progress.begin("training", models as u64);
    let training = Training::new(dataset, examples, options);
    let no_test = dataset.features.select(&[]);
    let fold = training.fold(&no_test, progress);
    let learner = Learner::fit(&training, &fold, &[member])?;
    let untuned = learner.member(member)?;
    let parameters = untuned.tune(options.optimize);
    Ok(Learned {
        inner_scores: untuned.inner_scores(&parameters),
        inner_models: untuned.inner_models(&parameters.decision),
        notices: training.notices(&fold),
        parameters,
    })
}

/// Scores shifted windows on models that have not seen them: on its own training windows, any
/// model would seem to need a trigger.
fn trigger_check(
    dataset: &Dataset,
    mut models: Vec<(Parameters, Vec<usize>)>,
    member: Member,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Option<TriggerCheck>, ModelError> {
    if !dataset.could_need_trigger() {
        return Ok(None);
    }
    // The paper's protocol keeps no inner models, so one is trained for the purpose.
    if models.is_empty()
        && let Ok(mut thirds) =
            folds::split(&dataset.layout, dataset.labels.view(), 3, options.seed)
    {
        let Split { train, test } = thirds.splits.swap_remove(0);
        models.push((
            learn(dataset, &train, member, options, progress)?.parameters,
            test,
        ));
    }
    let mut checks = Vec::new();
    for (parameters, unseen) in models {
        let model = Model::encode(
            &dataset.schema,
            &parameters,
            Weights::F32,
            &dataset.features,
            None,
        )?;
        checks.extend(dataset.trigger_check(&unseen, &model));
    }
    Ok(checks.into_iter().reduce(Add::add))
}

/// Checks that the options suit the method and the data.
pub(crate) fn check(
    dataset: &Dataset,
    method: Method,
    options: &TrainOptions,
) -> Result<(), TrainError> {
    options.check_for(method)?;
    let mut capped = options
        .false_alarm_caps
        .iter()
        .filter_map(|cap| cap.label.as_ref());
    match capped.find(|&label| !dataset.schema.labels.contains(label)) {
        Some(label) => Err(TrainError::UnknownLabel(label.clone())),
        None => Ok(()),
    }
}
