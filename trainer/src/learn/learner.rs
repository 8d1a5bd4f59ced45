//! Fits members of the AID family and tunes each for a target.

use ndarray::{Array2, Axis, concatenate};
use rayon::prelude::*;

use super::family::{Family, TrainedOn};
use super::tune::{self, Goal, HeldOut, LabelSets};
use super::{Fold, Lesson, Member, Training};
use crate::Method;
use crate::data::Features;
use crate::folds::Split;
use crate::measure::{Answers, Scores, Target};
use crate::model::{Aggregation, Decision, Model, ModelError, Parameters, Predictions, Weights};
use crate::options::{Aggregate, Protocol};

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

/// One member, with its out-of-fold sums if it is to be tuned.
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
        if members
            .iter()
            .any(|member| member.lesson == Some(Lesson::Answers))
        {
            let br = Member::of(Method::Br).expect("BR is a member");
            let own = learner.run(br, TrainedOn::Everything, &training.features)?;
            learner.family.learn_from(fold, own.tags.view());
        }
        Ok(learner)
    }

    /// One of the members that were fitted.
    pub(crate) fn member(&self, member: Member) -> Result<Untuned<'_>, ModelError> {
        let Training {
            options,
            inner,
            thin,
            ..
        } = self.training;
        let tuned = options.protocol == Protocol::Tuned && !inner.is_empty();
        let held_out = tuned.then(|| self.held_out(member)).transpose()?;
        let patched = held_out.as_ref().filter(|_| thin.contains(&true));
        let patched = patched.map(|held_out| self.patch(held_out.clone(), member));
        Ok(Untuned {
            learner: self,
            member,
            patched: patched.transpose()?,
            held_out,
        })
    }

    /// Gives the thinly spread labels the final model's sums. Their held-out sums come from models
    /// that hardly saw them, and would drag every threshold to the end of the grid.
    fn patch(&self, mut held_out: HeldOut, member: Member) -> Result<HeldOut, ModelError> {
        let refitted = held_out.refitted.clone();
        let refitted = refitted.map_or_else(|| self.refitted(member), Ok)?;
        let sums = [&mut held_out.independent, &mut held_out.dependent];
        for (sums, own) in sums.into_iter().zip(refitted) {
            for label in (0..own.ncols()).filter(|&label| self.training.thin[label]) {
                sums.column_mut(label).assign(&own.column(label));
            }
        }
        Ok(held_out)
    }

    /// The final model's sums for its own examples, in the order of the inner folds.
    fn refitted(&self, member: Member) -> Result<[Array2<f32>; 2], ModelError> {
        let own = self.run(member, TrainedOn::Everything, &self.training.features)?;
        let tested = self.training.inner.iter().flat_map(|split| &split.test);
        let examples: Vec<usize> = tested.copied().collect();
        Ok([own.independent, own.dependent].map(|sums| sums.select(Axis(0), &examples)))
    }

    fn run(
        &self,
        member: Member,
        trained_on: TrainedOn,
        features: &Features,
    ) -> Result<Predictions, ModelError> {
        let parameters = self.family.parameters(member, trained_on);
        let model = Model::encode(
            self.training.schema,
            &parameters,
            Weights::F32,
            features,
            None,
        )?;
        model.predict_all(features)
    }

    fn held_out(&self, member: Member) -> Result<HeldOut, ModelError> {
        let Training {
            features,
            labels,
            inner,
            ..
        } = self.training;
        let sums = inner.par_iter().enumerate().map(|(fold, split)| {
            let sums = self.run(
                member,
                TrainedOn::InnerFold(fold),
                &features.select(&split.test),
            )?;
            Ok([sums.independent, sums.dependent])
        });
        let sums: Vec<[Array2<f32>; 2]> = sums.collect::<Result<_, ModelError>>()?;
        let [independent, dependent] = [0, 1].map(|model| {
            let parts: Vec<_> = sums.iter().map(|sums| sums[model].view()).collect();
            concatenate(Axis(0), &parts).expect("every fold has the same labels")
        });
        let (mut examples, mut folds) = (Vec::new(), Vec::new());
        for split in inner {
            folds.push(examples.len()..examples.len() + split.test.len());
            examples.extend_from_slice(&split.test);
        }
        let truth = labels.select(Axis(0), &examples);
        let is_capped = !self.training.options.false_alarm_caps.is_empty();
        Ok(HeldOut {
            refitted: is_capped.then(|| self.refitted(member)).transpose()?,
            independent,
            dependent,
            truth,
            folds,
        })
    }
}

impl Untuned<'_> {
    /// The parameters for a target, or without one those of the default: only thresholds, for F1.
    pub(crate) fn tune(&self, optimize: Option<Target>) -> Parameters {
        let mut parameters = self
            .learner
            .family
            .parameters(self.member, TrainedOn::Everything);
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

    /// How the decision of `parameters` does on the held-out sums.
    pub(crate) fn inner_scores(&self, parameters: &Parameters) -> Option<Scores> {
        let HeldOut {
            independent,
            dependent,
            truth,
            ..
        } = self.held_out.as_ref()?;
        let tags = parameters
            .decision
            .apply(independent.view(), dependent.view());
        let mut scores = Scores::default();
        scores.add_fold(truth.view(), &Answers { tags, scores: None });
        Some(scores)
    }

    /// The model of each inner fold under `decision`, with the examples that it has not seen.
    pub(crate) fn inner_models(&self, decision: &Decision) -> Vec<(Parameters, Vec<usize>)> {
        let Learner { training, family } = self.learner;
        let splits = self
            .held_out
            .iter()
            .flat_map(|_| &training.inner)
            .enumerate();
        let model = |(fold, split): (usize, &Split)| {
            let mut parameters = family.parameters(self.member, TrainedOn::InnerFold(fold));
            parameters.decision = decision.clone();
            (parameters, split.test.clone())
        };
        splits.map(model).collect()
    }

    fn goal(&self, optimize: Option<Target>) -> Goal {
        use Aggregation::{And, Dependent, Independent, Or};
        let Training {
            schema, options, ..
        } = self.learner.training;
        // BR and stacking are defined by their answer, so only the aggregating members have a choice.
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
