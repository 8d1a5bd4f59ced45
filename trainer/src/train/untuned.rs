//! One member's models before their decision, and the tuning of that for a target.

use ndarray::{Array2, Axis, concatenate};

use super::family::TrainedOn;
use super::limits::{self, Build};
use super::tune::{self, Caps, Goal, HeldOut, LabelSets, alarms};
use super::{Aggregate, CapUnit, Fitted, Member, Protocol, TrainError, Training, clusters};
use crate::data::Dataset;
use crate::folds::Split;
use crate::measure::{Answers, Scores, Target};
use crate::model::{Aggregation, Decision, Exclusions, ModelError, Parameters};
use crate::parallel;

/// What a decision does without, to be smaller or to need fewer parts.
#[derive(Clone, Copy)]
enum Thrift {
    None,
    /// h², unless the options ask for it.
    Dependent,
    /// Any rule for label sets but the exclusions.
    LabelSets,
    Both,
}

/// Gives the final model, or that of an inner fold.
type Models<'a> = Box<dyn Fn(TrainedOn) -> Fitted + Sync + 'a>;

/// One member, with its out-of-fold logits if it is to be tuned.
pub(crate) struct Untuned<'a> {
    training: &'a Training<'a>,
    member: Member,
    models: Models<'a>,
    exclusions: Option<&'a Exclusions>,
    held_out: Option<HeldOut>,
    /// What to tune on instead, where some labels are thinly spread.
    patched: Option<HeldOut>,
}

impl<'a> Untuned<'a> {
    pub(super) fn new(
        training: &'a Training<'a>,
        member: Member,
        models: Models<'a>,
        exclusions: Option<&'a Exclusions>,
    ) -> Result<Self, ModelError> {
        let mut untuned = Self {
            training,
            member,
            models,
            exclusions,
            held_out: None,
            patched: None,
        };
        if training.options.protocol == Protocol::Tuned && !training.inner.is_empty() {
            let mut held_out = untuned.hold_out()?;
            let is_capped = !training.options.false_alarm_caps.is_empty();
            let is_thin = training.thin.contains(&true);
            if is_capped || is_thin {
                let own = untuned
                    .model(TrainedOn::Everything)
                    .predict(training.schema, &training.features)?;
                let refitted =
                    [own.independent, own.dependent].map(|logits| untuned.in_fold_order(&logits));
                held_out.refitted = is_capped.then(|| refitted.clone());
                untuned.patched = is_thin.then(|| untuned.patch(held_out.clone(), refitted));
            }
            untuned.held_out = Some(held_out);
        }
        Ok(untuned)
    }

    fn model(&self, trained_on: TrainedOn) -> Fitted {
        let mut fitted = (self.models)(trained_on);
        self.member
            .adopt(&mut fitted.parameters, self.training.options.rounds);
        fitted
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

    /// The reverse.
    fn in_log_order(&self, logits: &Array2<f32>) -> Array2<f32> {
        let tested = Vec::from_iter(self.training.inner.iter().flat_map(|split| &split.test));
        let mut rows = Vec::from_iter(0..tested.len());
        rows.sort_by_key(|&row| tested[row]);
        logits.select(Axis(0), &rows)
    }

    fn log(&self, held_out: &HeldOut) -> Option<alarms::Log<'_>> {
        let (windows, places) = self.training.log.as_ref()?;
        Some(alarms::Log {
            windows,
            places,
            truth: self.training.labels.view(),
            logits: [&held_out.independent, &held_out.dependent].map(|it| self.in_log_order(it)),
        })
    }

    fn hold_out(&self) -> Result<HeldOut, ModelError> {
        let Training { inner, schema, .. } = self.training;
        let logits = parallel::map(inner.iter().enumerate(), |(fold, split)| {
            let unseen = self.training.features.select(&split.test);
            let predicted = self
                .model(TrainedOn::InnerFold(fold))
                .predict(schema, &unseen)?;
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

    /// The final model: [tuned](Self::tune), with a log's alarms and with its clusters.
    pub(crate) fn finish(&self, optimize: Option<Target>) -> Fitted {
        self.finish_with(optimize, Thrift::None)
    }

    /// The same with the freest decision that is within the options' limits. `dataset` has the
    /// training examples.
    pub(crate) fn finish_within(
        &self,
        optimize: Option<Target>,
        dataset: &Dataset,
    ) -> Result<(Fitted, Build), TrainError> {
        let attempt = |thrift| {
            let fitted = self.finish_with(optimize, thrift);
            limits::build(&fitted, dataset, self.training.options).map(|build| (fitted, build))
        };
        let thrifts = [Thrift::Dependent, Thrift::LabelSets, Thrift::Both];
        (thrifts.into_iter()).fold(attempt(Thrift::None), |outcome, thrift| match outcome {
            Err(TrainError::NothingFits { .. } | TrainError::NoUpdate(_)) => attempt(thrift),
            other => other,
        })
    }

    fn finish_with(&self, optimize: Option<Target>, thrift: Thrift) -> Fitted {
        let mut goal = self.goal(optimize);
        if matches!(thrift, Thrift::Dependent | Thrift::Both)
            && self.training.options.aggregate.is_none()
        {
            goal.aggregations = vec![Aggregation::Independent];
        }
        if matches!(thrift, Thrift::LabelSets | Thrift::Both) {
            goal.label_sets = LabelSets::Separately;
        }
        let (mut fitted, training) = (self.decide(goal), self.training);
        let held_out = self.patched.as_ref().or(self.held_out.as_ref());
        if let Some(refitted) = held_out.and_then(|it| it.refitted.as_ref())
            && let Some(log) = held_out.and_then(|it| self.log(it))
        {
            let (refitted, parameters) = (
                refitted.each_ref().map(|it| self.in_log_order(it)),
                &mut fitted.parameters,
            );
            parameters.alarms =
                alarms::tune(&log, &refitted, &self.caps(), &mut parameters.decision);
        }
        if let Some(rate) = training.options.unfamiliar {
            let (features, seed) = (fitted.input(&training.features), training.options.seed);
            fitted.parameters.clusters = clusters::learn(&features, &training.inner, rate, seed);
        }
        fitted
    }

    /// The model with its decision for a target, or without one that of the default: only
    /// thresholds, for F1.
    pub(super) fn tune(&self, optimize: Option<Target>) -> Fitted {
        self.decide(self.goal(optimize))
    }

    fn decide(&self, mut goal: Goal) -> Fitted {
        let mut fitted = self.model(TrainedOn::Everything);
        let parameters = &mut fitted.parameters;
        if parameters.dependent.is_none() {
            goal.aggregations = vec![Aggregation::Independent];
        }
        match self.patched.as_ref().or(self.held_out.as_ref()) {
            Some(held_out) => parameters.decision = tune::decide(held_out, &goal),
            None => {
                parameters.decision.aggregation = goal.aggregations[0];
                parameters.decision.label_set = goal.plain_rule();
            }
        }
        if parameters.decision.aggregation == Aggregation::Independent {
            parameters.dependent = None;
        }
        fitted
    }

    /// How a decision does on the held-out logits of single examples.
    pub(super) fn inner_scores(&self, decision: &Decision) -> Option<Scores> {
        let held_out = self.held_out.as_ref()?;
        Some(scores(&held_out.truth, held_out.tags(decision, ..)))
    }

    /// The same for a finished model, and so for a log after debouncing.
    pub(super) fn shown_scores(&self, parameters: &Parameters) -> Option<Scores> {
        let Some(log) = self.log(self.held_out.as_ref()?) else {
            return self.inner_scores(&parameters.decision);
        };
        Some(scores(
            &self.training.labels,
            log.shown(&parameters.decision, &parameters.alarms),
        ))
    }

    /// The model of each inner fold under `decision`, with the examples that it has not seen.
    pub(crate) fn inner_models(&self, decision: &Decision) -> Vec<(Fitted, Vec<usize>)> {
        let splits = self.held_out.iter().flat_map(|_| &self.training.inner);
        let model = |(fold, split): (usize, &Split)| {
            let mut fitted = self.model(TrainedOn::InnerFold(fold));
            fitted.parameters.decision = decision.clone();
            (fitted, split.test.clone())
        };
        splits.enumerate().map(model).collect()
    }

    fn caps(&self) -> Vec<Caps> {
        let Training {
            schema, options, ..
        } = self.training;
        let caps = |label: &String| Caps {
            share: options.cap(label, CapUnit::Share),
            per_hour: options.cap(label, CapUnit::PerHour),
        };
        schema.labels.iter().map(caps).collect()
    }

    fn goal(&self, optimize: Option<Target>) -> Goal {
        use Aggregate::{And, Blend, Dependent, Independent, Or};
        let options = self.training.options;
        // BR and stacking are defined by their answer, so only the aggregating members have a
        // choice.
        let aggregations = match (self.member.aggregation, options.aggregate, optimize) {
            (Aggregation::Or, Some(asked), _) => asked.aggregations().to_vec(),
            (Aggregation::Or, None, Some(_)) => [Or, Independent, Dependent, And, Blend]
                .map(Aggregate::aggregations)
                .concat(),
            (own, ..) => vec![own],
        };
        Goal {
            target: optimize.unwrap_or(Target::F1),
            aggregations,
            label_sets: optimize.map_or(LabelSets::Separately, |_| LabelSets::Together),
            caps: self.caps(),
            exclusions: self.exclusions.cloned(),
        }
    }
}

fn scores(truth: &Array2<bool>, tags: Array2<bool>) -> Scores {
    let mut scores = Scores::default();
    scores.add_fold(truth.view(), &Answers { tags, scores: None });
    scores
}
