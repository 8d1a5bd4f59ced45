//! One fold: learns from its training examples, and answers for the others.

use ndarray::Axis;
use serde::{Deserialize, Serialize};

use super::options::by_family;
use super::replay::Replay;
use super::{EvaluateOptions, baselines};
use crate::Progress;
use crate::data::Dataset;
use crate::folds::Split;
use crate::measure::{Tally, Target, Trace};
use crate::model::Method;
use crate::train::{
    Learner, Lesson, Member, Reach, Search, Shortfall, Subject, TrainError, Training, trigger_check,
};
use crate::window::{Faults, TriggerCheck};

/// What one method did on one fold.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// Too large to keep in a file.
    #[serde(skip)]
    pub shown: Shown,
    /// For each target, the sums that the measures follow from.
    pub tallies: Vec<Tally>,
    pub shortfall: Shortfall,
    /// Those of the tested windows.
    pub faults: Faults,
    /// For the first target, if the method gives a model.
    pub trigger: Option<TriggerCheck>,
}

/// The held-out predictions of one fold.
#[derive(Clone, Default)]
pub(crate) struct Shown {
    /// For each target.
    pub traces: Vec<Trace>,
    /// The places of their steps among the data set's.
    pub places: Vec<usize>,
    /// Which of their steps are the examples.
    pub tested: Vec<usize>,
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
    u64::from(!searched.is_empty()) * Search::steps(&options.training)
        + family
        + others.into_iter().map(steps).sum::<u64>()
}

/// What one method answered on a fold, for each target.
struct Answered {
    method: Method,
    shown: Shown,
    trigger: Option<TriggerCheck>,
    faults: Faults,
}

impl Answered {
    fn new(method: Method) -> Self {
        Self {
            method,
            shown: Shown::default(),
            trigger: None,
            faults: Faults::default(),
        }
    }

    fn add(&mut self, replay: &Replay, trace: Trace) {
        if self.shown.traces.is_empty() {
            self.faults = replay.faults();
            (self.shown.places, self.shown.tested) = (replay.places.clone(), replay.tested.clone());
        }
        self.shown.traces.push(trace);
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
    pub fn outcomes(&self, methods: &[Method]) -> Result<Vec<(Method, Outcome)>, TrainError> {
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
    fn searched(&self, members: &[Member]) -> Result<Vec<(Method, Outcome)>, TrainError> {
        let Self {
            dataset,
            split,
            options,
            ..
        } = *self;
        let subject = Subject::new(dataset, &split.train, &options.training, Reach::Budget)?;
        let search = Search::fit(&subject, members, self.progress);
        let mut answered =
            Vec::from_iter(members.iter().map(|member| Answered::new(member.method)));
        for &target in self.targets {
            let choice = search.choose(target)?;
            let training = search.dataset(&choice);
            let bank = dataset.windows.as_ref().zip(training.windows.as_ref());
            let bank = bank.map(|(all, own)| all.with_plan(own.plan.clone()));
            for (&member, answered) in members.iter().zip(&mut answered) {
                let untuned = search.member(&choice, member)?;
                let (fitted, build) = untuned.finish_within(Some(choice.target), training)?;
                let model =
                    fitted.encode(&dataset.schema, build.weights, &training.features, None)?;
                let windows = bank.as_ref().map(|bank| fitted.windows(bank));
                if answered.shown.traces.is_empty() {
                    answered.trigger = trigger_check(windows.as_deref(), &split.test, &model);
                }
                let replay = Replay::of(dataset, windows.as_deref(), &split.train, &split.test);
                answered.add(&replay, replay.run(&model)?);
            }
        }
        Ok(self.tally(answered, &search.shortfall()))
    }

    fn plain(&self, methods: &[Method]) -> Result<Vec<(Method, Outcome)>, TrainError> {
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
                    let (fitted, weights) = (untuned.finish(target), options.training.weights);
                    let model =
                        fitted.encode(&dataset.schema, weights, &training.features, None)?;
                    if own.shown.traces.is_empty() && member.method.runs_on_device() {
                        own.trigger = trigger_check(dataset.windows.as_ref(), &split.test, &model);
                    }
                    own.add(&replay, replay.run(&model)?);
                }
                answered.push(own);
            }
        }
        for target in self.targets {
            let each =
                baselines::answer(&others, &fold, &options.rivals, target.unwrap_or_default());
            (answered.iter_mut().zip(each))
                .for_each(|(answered, own)| answered.add(&replay, replay.show(own)));
        }
        Ok(self.tally(answered, &training.shortfall(fold.unconverged())))
    }

    fn tally(&self, answered: Vec<Answered>, shortfall: &Shortfall) -> Vec<(Method, Outcome)> {
        let truth = self.dataset.labels.select(Axis(0), &self.split.test);
        let outcome = |own: Answered| {
            let tally = |it: &Trace| Tally::of(truth.view(), &it.answers.select(&own.shown.tested));
            let outcome = Outcome {
                tallies: own.shown.traces.iter().map(tally).collect(),
                shown: own.shown,
                shortfall: shortfall.clone(),
                faults: own.faults,
                trigger: own.trigger,
            };
            (own.method, outcome)
        };
        answered.into_iter().map(outcome).collect()
    }
}
