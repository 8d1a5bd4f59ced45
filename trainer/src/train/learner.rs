//! Fits members of the AID family and tunes each for a target.

use ndarray::{Array2, Axis, concatenate};

use super::family::{Family, TrainedOn};
use super::tune::{self, Goal, HeldOut, LabelSets};
use super::{Fold, Lesson, Member, Training};
use crate::Method;
use crate::data::Features;
use crate::folds::Split;
use crate::measure::{Answers, Scores, Target};
use crate::model::{Aggregation, Decision, Model, ModelError, Parameters, Predictions, Weights};
use crate::parallel;
use crate::train::{Aggregate, Protocol};

const BLENDS: [Aggregation; 3] = [
    Aggregation::Blend(0.25),
    Aggregation::Blend(0.5),
    Aggregation::Blend(0.75),
];

/// The fitted binary models of some members, from which each member's parameters follow.
pub(crate) struct Learner<'a> {
    training: &'a Training<'a>,
    family: Family<'a>,
}

/// One member, with its out-of-fold logits if it is to be tuned.
pub(crate) struct Untuned<'a> {
    learner: &'a Learner<'a>,
    member: Member,
    held_out: Option<HeldOut>,
    /// What to tune on instead, where some labels are thinly spread.
    patched: Option<HeldOut>,
}

impl<'a> Learner<'a> {
    pub(crate) fn fit(
        training: &'a Training<'a>,
        fold: &Fold,
        members: &[Member],
    ) -> Result<Self, ModelError> {
        let family = Family::fit(fold, &training.preparation, members, training.options);
        let mut learner = Self { training, family };
        if Lesson::Answers.is_for_any(members) {
            let br = Member::of(Method::Br).expect("BR is a member");
            let own = learner.run(br, TrainedOn::Everything, &training.features)?;
            learner.family.learn_from(fold, own.tags.view());
        }
        Ok(learner)
    }

    /// One of the members that were fitted.
    pub(crate) fn member(&self, member: Member) -> Result<Untuned<'_>, ModelError> {
        let (training, mut held_out, mut patched) = (self.training, None, None);
        if training.options.protocol == Protocol::Tuned && !training.inner.is_empty() {
            let held_out = held_out.insert(self.held_out(member)?);
            let is_capped = !training.options.false_alarm_caps.is_empty();
            let is_thin = training.thin.contains(&true);
            if is_capped || is_thin {
                let own = self.run(member, TrainedOn::Everything, &training.features)?;
                let refitted =
                    [own.independent, own.dependent].map(|logits| self.in_fold_order(&logits));
                held_out.refitted = is_capped.then(|| refitted.clone());
                patched = is_thin.then(|| self.patch(held_out.clone(), refitted));
            }
        }
        Ok(Untuned {
            learner: self,
            member,
            held_out,
            patched,
        })
    }

    /// Gives the thinly spread labels the final model's logits. Their held-out logits come from
    /// models that hardly saw them, and would drag every threshold to the end of the grid.
    fn patch(&self, mut held_out: HeldOut, refitted: [Array2<f32>; 2]) -> HeldOut {
        let logits = [&mut held_out.independent, &mut held_out.dependent];
        for (logits, own) in logits.into_iter().zip(refitted) {
            for label in (0..own.ncols()).filter(|&label| self.training.thin[label]) {
                logits.column_mut(label).assign(&own.column(label));
            }
        }
        held_out
    }

    /// Puts a row for each training example in the order in which the inner folds test them.
    fn in_fold_order<T: Clone>(&self, rows: &Array2<T>) -> Array2<T> {
        let tested = self.training.inner.iter().flat_map(|split| &split.test);
        rows.select(Axis(0), &Vec::from_iter(tested.copied()))
    }

    fn run(
        &self,
        member: Member,
        trained_on: TrainedOn,
        features: &Features,
    ) -> Result<Predictions, ModelError> {
        let parameters = self.family.parameters(member, trained_on);
        let schema = self.training.schema;
        Model::encode(schema, &parameters, Weights::F32, features, None)?.predict_all(features)
    }

    fn held_out(&self, member: Member) -> Result<HeldOut, ModelError> {
        let inner = &self.training.inner;
        let logits = parallel::map(inner.iter().enumerate(), |(fold, split)| {
            let unseen = self.training.features.select(&split.test);
            let predicted = self.run(member, TrainedOn::InnerFold(fold), &unseen)?;
            Ok([predicted.independent, predicted.dependent])
        });
        let logits: Vec<[Array2<f32>; 2]> =
            logits.into_iter().collect::<Result<_, ModelError>>()?;
        let [independent, dependent] = [0, 1].map(|model| {
            let parts: Vec<_> = logits.iter().map(|logits| logits[model].view()).collect();
            concatenate(Axis(0), &parts).expect("every fold has the same labels")
        });
        let folds = inner.iter().scan(0, |end, split| {
            *end += split.test.len();
            Some(*end - split.test.len()..*end)
        });
        Ok(HeldOut {
            independent,
            dependent,
            truth: self.in_fold_order(&self.training.labels),
            folds: folds.collect(),
            refitted: None,
        })
    }
}

impl Untuned<'_> {
    /// The parameters for a target, or without one those of the default: only thresholds, for F1.
    pub(crate) fn tune(&self, optimize: Option<Target>) -> Parameters {
        let family = &self.learner.family;
        let mut parameters = family.parameters(self.member, TrainedOn::Everything);
        let goal = self.goal(optimize);
        match self.patched.as_ref().or(self.held_out.as_ref()) {
            Some(held_out) => parameters.decision = tune::decide(held_out, &goal),
            None => parameters.decision.aggregation = goal.aggregations[0],
        }
        if parameters.decision.aggregation == Aggregation::Independent {
            parameters.dependent = None;
        }
        parameters
    }

    /// How the decision of `parameters` does on the held-out logits.
    pub(crate) fn inner_scores(&self, parameters: &Parameters) -> Option<Scores> {
        let held_out = self.held_out.as_ref()?;
        let tags = held_out.tags(&parameters.decision, ..);
        let mut scores = Scores::default();
        scores.add_fold(held_out.truth.view(), &Answers { tags, scores: None });
        Some(scores)
    }

    /// The model of each inner fold under `decision`, with the examples that it has not seen.
    pub(crate) fn inner_models(&self, decision: &Decision) -> Vec<(Parameters, Vec<usize>)> {
        let Learner { training, family } = self.learner;
        let splits = self.held_out.iter().flat_map(|_| &training.inner);
        let model = |(fold, split): (usize, &Split)| {
            let mut parameters = family.parameters(self.member, TrainedOn::InnerFold(fold));
            parameters.decision = decision.clone();
            (parameters, split.test.clone())
        };
        splits.enumerate().map(model).collect()
    }

    fn goal(&self, optimize: Option<Target>) -> Goal {
        use Aggregation::{And, Dependent, Independent, Or};
        let (schema, options) = (self.learner.training.schema, self.learner.training.options);
        // BR and stacking are defined by their answer, so only the aggregating members have a
        // choice.
        let aggregations = match (self.member.aggregation, options.aggregate, optimize) {
            (Or, Some(Aggregate::And), _) => vec![And],
            (Or, Some(Aggregate::Independent), _) => vec![Independent],
            (Or, Some(Aggregate::Dependent), _) => vec![Dependent],
            (Or, Some(Aggregate::Blend), _) => BLENDS.into(),
            (Or, None, Some(_)) => [&[Or, Independent, Dependent, And], &BLENDS[..]].concat(),
            (own, ..) => vec![own],
        };
        let cap = |name: &String| {
            let caps = options.false_alarm_caps.iter();
            let own = caps.filter(|cap| cap.label.as_ref().is_none_or(|label| label == name));
            own.map(|cap| cap.rate).reduce(f64::min)
        };
        Goal {
            target: optimize.unwrap_or(Target::F1),
            aggregations,
            label_sets: optimize.map_or(LabelSets::Separately, |_| LabelSets::Together),
            caps: schema.labels.iter().map(cap).collect(),
        }
    }
}
