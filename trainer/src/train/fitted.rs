//! Learned parameters, with the features that they take.

use std::borrow::Cow;

use crate::data::{FeaturePlan, Features, Schema, Windows};
use crate::model::{Model, ModelError, Parameters, Predictions, Weights};

/// Parameters, and the features of the training examples that they take.
#[derive(Clone)]
pub(crate) struct Fitted {
    pub parameters: Parameters,
    /// Their sorted indices; `None` for all.
    pub features: Option<Vec<usize>>,
}

impl Fitted {
    pub(super) fn on_all(parameters: Parameters) -> Self {
        let features = None;
        Self {
            parameters,
            features,
        }
    }

    /// Its own features of some examples.
    pub(crate) fn input<'f>(&self, all: &'f Features) -> Cow<'f, Features> {
        let select =
            |own: &Vec<_>| Cow::Owned(all.select_both(&Vec::from_iter(0..all.rows()), own));
        self.features.as_ref().map_or(Cow::Borrowed(all), select)
    }

    /// The plan of its own features.
    pub(super) fn plan<'p>(&self, all: &'p FeaturePlan) -> Cow<'p, FeaturePlan> {
        let select = |own: &Vec<_>| Cow::Owned(all.select(own));
        self.features.as_ref().map_or(Cow::Borrowed(all), select)
    }

    /// The same windows, with that plan.
    pub(crate) fn windows<'w>(&self, all: &'w Windows) -> Cow<'w, Windows> {
        let select = |own: &Vec<_>| Cow::Owned(all.with_plan(all.plan.select(own)));
        self.features.as_ref().map_or(Cow::Borrowed(all), select)
    }

    /// The model. `training` has all the features.
    pub(crate) fn encode(
        &self,
        schema: &Schema,
        weights: Weights,
        training: &Features,
        plan: Option<&FeaturePlan>,
    ) -> Result<Model, ModelError> {
        Model::encode(
            schema,
            &self.parameters,
            weights,
            &self.input(training),
            plan,
        )
    }

    /// What it says, in f32, of examples with all the features.
    pub(super) fn predict(
        &self,
        schema: &Schema,
        all: &Features,
    ) -> Result<Predictions, ModelError> {
        let own = self.input(all);
        Model::encode(schema, &self.parameters, Weights::F32, &own, None)?.predict_all(&own)
    }
}
