//! One fold: learns from its training examples, and answers for the others.

use ndarray::Axis;
use serde::{Deserialize, Serialize};

use super::options::by_family;
use super::replay::Replay;
use super::{EvaluateOptions, baselines};
use crate::Progress;
use crate::data::Dataset;
use crate::folds::Split;
use crate::measure::{Answers, Tally, Target};
use crate::model::{Method, Model, ModelError};
use crate::train::{Learner, Lesson, Shortfall, Training, trigger_check};
use crate::window::TriggerCheck;

/// What one method did on one fold.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// For each target, the held-out predictions. They are too large to keep in a file.
    #[serde(skip)]
    pub answers: Vec<Answers>,
    /// For each target, the sums that the measures follow from.
    pub tallies: Vec<Tally>,
    pub shortfall: Shortfall,
    /// How many of the tested windows have a sensor fault.
    pub faults: usize,
    /// For the first target, if the method gives a model.
    pub trigger: Option<TriggerCheck>,
}

/// How far one fold moves the progress bar, at most.
pub(super) fn steps(labels: usize, methods: &[Method], options: &EvaluateOptions) -> u64 {
    let (members, others) = by_family(methods);
    let learned = |lesson| members.iter().any(|member| member.lesson == Some(lesson));
    let layers = [
        !members.is_empty(),
        learned(Lesson::Truth),
        learned(Lesson::Answers),
    ];
    let family = (labels * layers.into_iter().filter(|&fitted| fitted).count()) as u64;
    let steps = |method| baselines::steps(method, labels, &options.rivals);
    family + others.into_iter().map(steps).sum::<u64>()
}

/// The outcome of each of `methods`, which share their binary models.
pub(super) fn hold_out(
    dataset: &Dataset,
    split: &Split,
    methods: &[Method],
    options: &EvaluateOptions,
    targets: &[Option<Target>],
    progress: &dyn Progress,
) -> Result<Vec<(Method, Outcome)>, ModelError> {
    let (members, others) = by_family(methods);
    let training = Training::new(dataset, &split.train, &options.training);
    let replay = Replay::new(dataset, &split.train, &split.test);
    let prepared = match others[..] {
        [] => replay.features.select(&[]),
        _ => training.prepare(&replay.features),
    };
    let fold = training.fold(&prepared, progress);

    let mut answered: Vec<_> = others
        .iter()
        .map(|&method| (method, Vec::new(), None))
        .collect();
    if !members.is_empty() {
        let learner = Learner::fit(&training, &fold, &members)?;
        for member in members {
            let (untuned, mut answers, mut trigger) = (learner.member(member)?, Vec::new(), None);
            for &target in targets {
                let (parameters, weights) = (untuned.tune(target), options.training.weights);
                let model = Model::encode(
                    &dataset.schema,
                    &parameters,
                    weights,
                    &training.features,
                    None,
                )?;
                if answers.is_empty() && member.method.runs_on_device() {
                    trigger = trigger_check(dataset, &split.test, &model);
                }
                answers.push(replay.shown(model.predict_all(&replay.features)?.into()));
            }
            answered.push((member.method, answers, trigger));
        }
    }
    for target in targets {
        let each = baselines::answer(&others, &fold, &options.rivals, target.unwrap_or_default());
        for ((_, answers, _), own) in answered.iter_mut().zip(each) {
            answers.push(replay.shown(own));
        }
    }

    let truth = dataset.labels.select(Axis(0), &split.test);
    let outcomes = answered.into_iter().map(|(method, answers, trigger)| {
        let outcome = Outcome {
            tallies: answers
                .iter()
                .map(|own| Tally::of(truth.view(), own))
                .collect(),
            answers,
            shortfall: training.shortfall(&fold),
            faults: replay.faults(),
            trigger,
        };
        (method, outcome)
    });
    Ok(outcomes.collect())
}
