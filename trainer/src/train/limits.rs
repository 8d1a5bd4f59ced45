//! Holds models to a budget, and to the firmware that they are an update for.

use aid_runtime::internal::Axis;
use ndarray::Array2;

use super::{Aggregate, Budget, CapUnit, Fitted, Member, TrainError, TrainOptions};
use crate::cost::Footprint;
use crate::data::{Dataset, FeaturePlan, Features, Schema};
use crate::model::{
    Aggregation, Alarm, Decision, Dependent, Exclusions, Expansion, Feed, LabelSetRule, Layer,
    Method, Model, ModelError, Parameters, Scaler, Weights,
};

/// The size of a model does not depend on its examples, so a few serve for a trial.
const EXAMPLES: usize = 8;

/// A type of weights, and what a model takes with it.
#[derive(Clone, Copy)]
pub(crate) struct Build {
    pub weights: Weights,
    /// `None` without a board.
    pub footprint: Option<Footprint>,
}

/// Finds the widest weights with which a model of these examples is within the options' limits.
pub(super) fn build(
    fitted: &Fitted,
    dataset: &Dataset,
    options: &TrainOptions,
) -> Result<Build, TrainError> {
    if options.budget.is_none() && options.replaces.is_none() {
        let (weights, footprint) = (options.weights, None);
        return Ok(Build { weights, footprint });
    }
    let plan = dataset.windows.as_ref().map(|it| fitted.plan(&it.plan));
    let encode =
        |weights| fitted.encode(&dataset.schema, weights, &dataset.features, plan.as_deref());
    let (model, footprint) = widest(options, options.budget, encode)?;
    if let Some(why) = options
        .replaces
        .as_ref()
        .and_then(|old| old.refusal(&model))
    {
        return Err(TrainError::NoUpdate(why));
    }
    match options.budget.zip(footprint) {
        Some((budget, least)) if !budget.admits(&least) => Err(TrainError::NothingFits { least }),
        _ => Ok(Build {
            weights: model.weights(),
            footprint,
        }),
    }
}

/// The model in the first of the options' weights that fit, or else in those that come nearest.
fn widest(
    options: &TrainOptions,
    budget: Option<Budget>,
    encode: impl Fn(Weights) -> Result<Model, ModelError>,
) -> Result<(Model, Option<Footprint>), ModelError> {
    let mut nearest: Option<(Model, Option<Footprint>, f64)> = None;
    for weights in options.weight_types() {
        let model = match encode(weights) {
            Err(ModelError::FloatOnly(_)) if nearest.is_some() => break,
            other => other?,
        };
        let footprint = budget.map(|budget| Footprint::of(&model, budget.board));
        let load = budget
            .zip(footprint)
            .map_or(0.0, |(budget, own)| budget.load(&own));
        if load <= 1.0 {
            return Ok((model, footprint));
        }
        if nearest.as_ref().is_none_or(|&(.., least)| load < least) {
            nearest = Some((model, footprint, load));
        }
    }
    let (model, footprint, _) = nearest.expect("there is a type of weights");
    Ok((model, footprint))
}

/// Weighs models before they are tuned, or even fitted.
pub(super) struct Gauge<'a> {
    schema: &'a Schema,
    options: &'a TrainOptions,
    plan: Option<&'a FeaturePlan>,
    examples: Features,
    /// The largest rule that tuning may choose, but for one that it can do without.
    rule: LabelSetRule,
}

impl<'a> Gauge<'a> {
    pub fn new(
        dataset: &'a Dataset,
        options: &'a TrainOptions,
        exclusions: Option<&Exclusions>,
    ) -> Self {
        let rule = exclusions
            .cloned()
            .map_or(LabelSetRule::AtLeastOne, LabelSetRule::Exclusive);
        Self {
            schema: &dataset.schema,
            options,
            plan: dataset.windows.as_ref().map(|it| &it.plan),
            examples: dataset
                .features
                .select(&Vec::from_iter(0..dataset.examples().min(EXAMPLES))),
            rule,
        }
    }

    /// The same for the features of another plan.
    pub fn with_plan<'p>(&self, plan: &'p FeaturePlan) -> Gauge<'p>
    where
        'a: 'p,
    {
        let shape = (EXAMPLES, plan.features.len());
        Gauge {
            plan: Some(plan),
            examples: Features::Dense(Array2::from_shape_fn(shape, |(example, _)| example as f32)),
            rule: self.rule.clone(),
            ..*self
        }
    }

    /// The number of these features, or of all.
    pub fn features(&self, features: Option<&[usize]>) -> usize {
        features.map_or(self.examples.columns(), <[_]>::len)
    }

    /// A model of these features, or of all, with weights that mean nothing.
    pub fn sketch(&self, features: Option<&[usize]>, expansion: Expansion) -> Fitted {
        let (count, labels) = (self.features(features), self.schema.labels.len());
        let parameters = Parameters {
            method: Method::Aid,
            scaler: Scaler {
                offset: vec![0.0; count],
                scale: vec![1.0; count],
                fill: vec![None; count],
            },
            independent: Layer::uniform(labels, expansion.inputs(count).leaves.end),
            expansion,
            dependent: None,
            decision: Decision {
                aggregation: Aggregation::Independent,
                thresholds: vec![[0.0; 2]; labels],
                label_set: LabelSetRule::Each,
            },
            alarms: Vec::new(),
            clusters: Vec::new(),
        };
        let features = features.map(<[_]>::to_vec);
        Fitted {
            parameters,
            features,
        }
    }

    /// Whether the model will be within `budget`, and within any room of the firmware.
    pub fn admits(&self, budget: Option<Budget>, fitted: &Fitted) -> bool {
        let room = self
            .options
            .replaces
            .as_ref()
            .filter(|old| old.room.is_some());
        if room.is_none() && budget.is_none_or(|budget| !budget.has_limits()) {
            return true;
        }
        self.finished(budget, fitted)
            .is_ok_and(|(model, footprint)| {
                budget
                    .zip(footprint)
                    .is_none_or(|(budget, own)| budget.admits(&own))
                    && room.is_none_or(|old| old.refusal(&model).is_none())
            })
    }

    /// What the model will take in the widest weights that `budget` admits.
    pub fn footprint(&self, budget: Budget, fitted: &Fitted) -> Result<Footprint, ModelError> {
        let (_, footprint) = self.finished(Some(budget), fitted)?;
        Ok(footprint.expect("there is a board"))
    }

    /// With all that the options add after the fit. An h² that they do not ask for must make do
    /// with what is left.
    fn finished(
        &self,
        budget: Option<Budget>,
        fitted: &Fitted,
    ) -> Result<(Model, Option<Footprint>), ModelError> {
        let (mut fitted, options, labels) =
            (fitted.clone(), self.options, self.schema.labels.len());
        let parameters = &mut fitted.parameters;
        let aggregate = options.aggregate.unwrap_or(Aggregate::Independent);
        let aggregation = aggregate.aggregations()[0];
        parameters.dependent = (aggregation != Aggregation::Independent).then(|| Dependent {
            layer: parameters.independent.clone(),
            label_weights: Array2::ones((labels, labels)),
            feed: Feed::Answers,
        });
        Member::AID.adopt(parameters, options.rounds);
        (
            parameters.decision.aggregation,
            parameters.decision.label_set,
        ) = (aggregation, self.rule.clone());
        if options
            .false_alarm_caps
            .iter()
            .any(|cap| cap.unit == CapUnit::PerHour)
        {
            let (release, on_after, off_after) = (0.0, 1, 1);
            parameters.alarms = vec![
                Alarm {
                    release,
                    on_after,
                    off_after
                };
                labels
            ];
        }
        if options.unfamiliar.is_some() {
            parameters.clusters = vec![0; 1 + Axis::WORDS * parameters.scaler.scale.len()];
        }
        let plan = self.plan.map(|plan| fitted.plan(plan));
        widest(options, budget, |weights| {
            fitted.encode(self.schema, weights, &self.examples, plan.as_deref())
        })
    }
}
