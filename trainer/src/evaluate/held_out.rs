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
use crate::model::{Method, ModelError};
use crate::train::{Learner, Lesson, Member, Search, Shortfall, Subject, Training, trigger_check};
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
    let (searched, plain) = options.by_search(methods);
    let (members, others) = by_family(&plain);
    let learned = |lesson| members.iter().any(|member| member.lesson == Some(lesson));
    let layers = [
        !members.is_empty(),
        learned(Lesson::Truth),
        learned(Lesson::Answers),
    ];
    let family = (labels * layers.into_iter().filter(|&fitted| fitted).count()) as u64;
    let steps = |method| baselines::steps(method, labels, &options.rivals);
    u64::from(!searched.is_empty()) * Search::STEPS
        + family
        + others.into_iter().map(steps).sum::<u64>()
}

/// What one method answered on a fold, for each target.
struct Answered {
    method: Method,
    answers: Vec<Answers>,
    trigger: Option<TriggerCheck>,
    faults: usize,
}

impl Answered {
    fn new(method: Method) -> Self {
        Self {
            method,
            answers: Vec::new(),
            trigger: None,
            faults: 0,
        }
    }

    fn add(&mut self, replay: &Replay, answers: Answers) {
        if self.answers.is_empty() {
            self.faults = replay.faults();
        }
        self.answers.push(replay.shown(answers));
    }
}

/// The work of one outer fold.
pub(super) struct HoldOut<'a> {
    pub dataset: &'a Dataset,
    pub split: &'a Split,
    pub options: &'a EvaluateOptions,
    pub targets: &'a [Option<Target>],
    pub progress: &'a dyn Progress,
}

impl HoldOut<'_> {
    /// The outcome of each of `methods`, which share what they can.
    pub fn outcomes(&self, methods: &[Method]) -> Result<Vec<(Method, Outcome)>, ModelError> {
        let ((searched, plain), mut outcomes) = (self.options.by_search(methods), Vec::new());
        if !searched.is_empty() {
            outcomes.extend(self.searched(&searched)?);
        }
        if !plain.is_empty() {
            outcomes.extend(self.plain(&plain)?);
        }
        Ok(outcomes)
    }

    /// Repeats the whole search, from the bank of features on, with the training examples alone.
    fn searched(&self, members: &[Member]) -> Result<Vec<(Method, Outcome)>, ModelError> {
        let Self {
            dataset,
            split,
            options,
            ..
        } = *self;
        let subject = Subject::new(dataset, &split.train, &options.training);
        let search = Search::fit(&subject, members, self.progress);
        let bank = dataset
            .windows
            .as_ref()
            .zip(subject.dataset.windows.as_ref());
        let bank = bank.map(|(all, own)| all.with_plan(own.plan.clone()));
        let mut answered =
            Vec::from_iter(members.iter().map(|member| Answered::new(member.method)));
        for &target in self.targets {
            let choice = search.choose(target)?;
            for (&member, answered) in members.iter().zip(&mut answered) {
                let fitted = search.member(&choice, member)?.tune(Some(choice.target));
                let (weights, training) = (options.training.weights, &subject.dataset.features);
                let model = fitted.encode(&dataset.schema, weights, training, None)?;
                let windows = bank.as_ref().map(|bank| fitted.windows(bank));
                if answered.answers.is_empty() {
                    answered.trigger = trigger_check(windows.as_deref(), &split.test, &model);
                }
                let replay = Replay::of(dataset, windows.as_deref(), &split.train, &split.test);
                answered.add(&replay, model.predict_all(&replay.features)?.into());
            }
        }
        Ok(self.tally(answered, &search.shortfall()))
    }

    fn plain(&self, methods: &[Method]) -> Result<Vec<(Method, Outcome)>, ModelError> {
        let Self {
            dataset,
            split,
            options,
            ..
        } = *self;
        let (members, others) = by_family(methods);
        let training = Training::new(dataset, &split.train, &options.training);
        let replay = Replay::new(dataset, &split.train, &split.test);
        let prepared = match others[..] {
            [] => replay.features.select(&[]),
            _ => training.prepare(&replay.features),
        };
        let fold = training.fold(&prepared, self.progress);

        let mut answered = Vec::from_iter(others.iter().copied().map(Answered::new));
        if !members.is_empty() {
            let learner = Learner::fit(&training, &fold, &members)?;
            for member in members {
                let (untuned, mut own) = (learner.member(member)?, Answered::new(member.method));
                for &target in self.targets {
                    let (fitted, weights) = (untuned.tune(target), options.training.weights);
                    let model =
                        fitted.encode(&dataset.schema, weights, &training.features, None)?;
                    if own.answers.is_empty() && member.method.runs_on_device() {
                        own.trigger = trigger_check(dataset.windows.as_ref(), &split.test, &model);
                    }
                    own.add(&replay, model.predict_all(&replay.features)?.into());
                }
                answered.push(own);
            }
        }
        for target in self.targets {
            let each =
                baselines::answer(&others, &fold, &options.rivals, target.unwrap_or_default());
            (answered.iter_mut().zip(each)).for_each(|(answered, own)| answered.add(&replay, own));
        }
        Ok(self.tally(answered, &training.shortfall(fold.unconverged())))
    }

    fn tally(&self, answered: Vec<Answered>, shortfall: &Shortfall) -> Vec<(Method, Outcome)> {
        let truth = self.dataset.labels.select(Axis(0), &self.split.test);
        let outcome = |Answered {
                           method,
                           answers,
                           trigger,
                           faults,
                       }| {
            let outcome = Outcome {
                tallies: answers
                    .iter()
                    .map(|own| Tally::of(truth.view(), own))
                    .collect(),
                answers,
                shortfall: shortfall.clone(),
                faults,
                trigger,
            };
            (method, outcome)
        };
        answered.into_iter().map(outcome).collect()
    }
}
