//! The seven members of the AID family: one learner with three choices.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::expansion::Expander;
use super::training::Preparation;
use super::{Fold, Task};
use crate::Method;
use crate::model::{Aggregation, Decision, Dependent, Feed, LabelSetRule, Layer, Parameters};
use crate::solve::{Fit, Linear};
use crate::train::Rounds;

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
    /// h¹ alone.
    pub(super) const BR: Self = Self {
        method: Method::Br,
        lesson: None,
        feed: Feed::Answers,
        aggregation: Aggregation::Independent,
    };

    /// h¹, and h² on the true labels.
    pub(super) const AID: Self = Self {
        method: Method::Aid,
        lesson: Some(Lesson::Truth),
        feed: Feed::Answers,
        aggregation: Aggregation::Or,
    };

    pub(crate) fn of(method: Method) -> Option<Self> {
        use Aggregation::{Dependent, Or};
        let (lesson, feed, aggregation) = match method {
            Method::Br => return Some(Self::BR),
            Method::Aid => return Some(Self::AID),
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

    /// Makes parameters that were fitted for another member of the same lesson this one's.
    pub(super) fn adopt(self, parameters: &mut Parameters, rounds: Rounds) {
        parameters.method = self.method;
        parameters.decision.aggregation = self.aggregation;
        parameters.dependent.take_if(|_| self.lesson.is_none());
        if let Some(dependent) = &mut parameters.dependent {
            dependent.feed = match rounds {
                Rounds::Once => self.feed,
                Rounds::UntilStable => Feed::Repeated,
            };
        }
    }
}

/// The binary models of one fold, which all members share.
pub(super) struct Family<'a> {
    preparation: &'a Preparation,
    independent: Fits,
    on_truth: Fits,
    on_answers: Fits,
}

/// One model for each label, or none if no member needs them.
#[derive(Default)]
struct Fits {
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
    /// Fits h¹, and an h² for each list of true labels that it `sees`, all in one call, as the
    /// solver is fastest so.
    pub(super) fn fit(fold: &Fold, preparation: &'a Preparation, sees: &[Vec<usize>]) -> Self {
        let labels = fold.labels.ncols();
        let tasks = Task::of_both(labels, sees);
        let fits = fold.fit(&tasks);
        Self::of(preparation, labels, tasks, fits)
    }

    /// Takes models that were fitted for [`Task::of_both`].
    pub(super) fn of(
        preparation: &'a Preparation,
        labels: usize,
        mut tasks: Vec<Task>,
        mut fits: Vec<Arc<Fit>>,
    ) -> Self {
        let on_truth = Fits {
            tasks: tasks.split_off(labels),
            fits: fits.split_off(labels),
        };
        Self {
            preparation,
            independent: Fits { tasks, fits },
            on_truth,
            on_answers: Fits::default(),
        }
    }

    /// Fits h² on h¹'s `answers` for the training examples.
    pub(super) fn learn_from(&mut self, fold: &Fold, answers: ArrayView2<bool>) {
        let labels = answers.ncols();
        let tasks = Task::of_both(0, &vec![(0..labels).collect(); labels]);
        let fits = fold.fit_seeing(answers, &tasks);
        self.on_answers = Fits { tasks, fits };
    }

    /// A member as the paper has it, with thresholds of zero.
    pub(super) fn parameters(&self, member: Member, trained_on: TrainedOn) -> Parameters {
        let expander = &self.preparation.expander;
        let fitted = member.lesson.map(|lesson| match lesson {
            Lesson::Truth => &self.on_truth,
            Lesson::Answers => &self.on_answers,
        });
        let dependent = fitted
            .filter(|fitted| !fitted.fits.is_empty())
            .map(|fitted| Dependent {
                layer: fitted.layer(trained_on, expander),
                label_weights: fitted.label_weights(trained_on),
                feed: member.feed,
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
            alarms: Vec::new(),
            clusters: Vec::new(),
        }
    }
}

impl Fits {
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
