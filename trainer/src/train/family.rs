//! The seven members of the AID family: one learner with three choices.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::expansion::Expander;
use super::training::Preparation;
use super::{Fold, Task, prune};
use crate::Method;
use crate::model::{Aggregation, Decision, Dependent, Feed, LabelSetRule, Layer, Parameters};
use crate::solve::{Fit, Linear};
use crate::train::{Rounds, TrainOptions};

/// The three choices.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub method: Method,
    /// What h² is trained on, if there is an h².
    pub lesson: Option<Lesson>,
    /// What h² is given when predicting.
    feed: Feed,
    /// The answer, unless another is chosen for a target.
    pub aggregation: Aggregation,
}

/// What h² sees of the labels in training.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lesson {
    /// The true values of the other labels.
    Truth,
    /// h¹'s answers on its own training examples, for all labels.
    Answers,
}

impl Lesson {
    pub(super) fn is_for_any(self, members: &[Member]) -> bool {
        members.iter().any(|member| member.lesson == Some(self))
    }
}

impl Member {
    pub(crate) fn of(method: Method) -> Option<Self> {
        use Aggregation::{Dependent, Independent, Or};
        let (lesson, feed, aggregation) = match method {
            Method::Br => (None, Feed::Answers, Independent),
            Method::Aid => (Some(Lesson::Truth), Feed::Answers, Or),
            Method::AidP => (Some(Lesson::Truth), Feed::Probabilities, Or),
            Method::AidYp => (Some(Lesson::Answers), Feed::Answers, Or),
            Method::Sta => (Some(Lesson::Answers), Feed::Answers, Dependent),
            Method::StaY => (Some(Lesson::Truth), Feed::Answers, Dependent),
            Method::StaP => (Some(Lesson::Answers), Feed::Probabilities, Dependent),
            _ => return None,
        };
        Some(Self {
            method,
            lesson,
            feed,
            aggregation,
        })
    }
}

/// The binary models of one fold, which all members share.
pub(super) struct Family<'a> {
    preparation: &'a Preparation,
    rounds: Rounds,
    independent: Fitted,
    on_truth: Fitted,
    on_answers: Fitted,
}

/// One model for each label, or none if no member needs them.
#[derive(Default)]
struct Fitted {
    tasks: Vec<Task>,
    fits: Vec<Arc<Fit>>,
}

/// Which of the models of a [`Fit`] to take.
#[derive(Clone, Copy)]
pub(super) enum TrainedOn {
    Everything,
    InnerFold(usize),
}

impl<'a> Family<'a> {
    /// Fits what `members` need of the true labels, all in one call, as the solver is fastest so.
    pub(super) fn fit(
        fold: &Fold,
        preparation: &'a Preparation,
        members: &[Member],
        options: &TrainOptions,
    ) -> Self {
        let labels = fold.labels.ncols();
        let mut tasks = Vec::from_iter((0..labels).map(Task::alone));
        if Lesson::Truth.is_for_any(members) {
            tasks.extend(tasks_seeing(prune::related(fold.labels, options.prune)));
        }
        let mut fits = fold.fit(&tasks);
        let on_truth = Fitted {
            tasks: tasks.split_off(labels),
            fits: fits.split_off(labels),
        };
        Self {
            preparation,
            rounds: options.rounds,
            independent: Fitted { tasks, fits },
            on_truth,
            on_answers: Fitted::default(),
        }
    }

    /// Fits h² on h¹'s `answers` for the training examples.
    pub(super) fn learn_from(&mut self, fold: &Fold, answers: ArrayView2<bool>) {
        let labels = answers.ncols();
        let tasks = tasks_seeing(vec![(0..labels).collect(); labels]);
        let fits = fold.fit_seeing(answers, &tasks);
        self.on_answers = Fitted { tasks, fits };
    }

    /// A member as the paper has it, with thresholds of zero.
    pub(super) fn parameters(&self, member: Member, trained_on: TrainedOn) -> Parameters {
        let expander = &self.preparation.expander;
        let dependent = member.lesson.map(|lesson| {
            let fitted = match lesson {
                Lesson::Truth => &self.on_truth,
                Lesson::Answers => &self.on_answers,
            };
            Dependent {
                layer: fitted.layer(trained_on, expander),
                label_weights: fitted.label_weights(trained_on),
                feed: match self.rounds {
                    Rounds::Once => member.feed,
                    Rounds::UntilStable => Feed::Repeated,
                },
            }
        });
        Parameters {
            method: member.method,
            scaler: self.preparation.scaler.clone(),
            expansion: expander.expansion(),
            independent: self.independent.layer(trained_on, expander),
            dependent,
            decision: Decision {
                aggregation: member.aggregation,
                thresholds: vec![[0.0; 2]; self.independent.fits.len()],
                label_set: LabelSetRule::Each,
            },
        }
    }
}

fn tasks_seeing(seen: Vec<Vec<usize>>) -> Vec<Task> {
    let task = |(label, sees)| Task { label, sees };
    seen.into_iter().enumerate().map(task).collect()
}

impl Fitted {
    fn model(&self, label: usize, trained_on: TrainedOn) -> &Linear {
        match trained_on {
            TrainedOn::Everything => &self.fits[label].model,
            TrainedOn::InnerFold(fold) => &self.fits[label].inner[fold],
        }
    }

    fn layer(&self, trained_on: TrainedOn, expander: &Expander) -> Layer {
        let model = |label| self.model(label, trained_on);
        let shape = (self.fits.len(), model(0).weights.len());
        let weights = Array2::from_shape_fn(shape, |(label, k)| model(label).weights[k]);
        Layer {
            weights: expander.fold_into(weights),
            bias: (0..shape.0).map(|label| model(label).bias).collect(),
        }
    }

    fn label_weights(&self, trained_on: TrainedOn) -> Array2<f32> {
        let mut weights = Array2::zeros((self.tasks.len(), self.tasks.len()));
        for Task { label, sees } in &self.tasks {
            for (&seen, &weight) in sees.iter().zip(&self.model(*label, trained_on).extra) {
                weights[[*label, seen]] = weight;
            }
        }
        weights
    }
}
