//! Everything that training learns, before it is encoded.

use aid_runtime::internal as runtime;
use ndarray::{Array2, ArrayView1, ArrayView2};

use super::{Exclusions, Expansion, Inputs, Layer, Method};

pub(crate) use runtime::{Aggregation, Alarm, Feed};

/// A trained member of the AID family, with m labels, d features and k inputs to the dot products.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub method: Method,
    pub scaler: Scaler,
    pub expansion: Expansion,
    pub independent: Layer,
    pub dependent: Option<Dependent>,
    pub decision: Decision,
    /// For each label or for none. An infinite release means no hysteresis.
    pub alarms: Vec<Alarm<f32>>,
    /// The section of that name, or nothing.
    pub clusters: Vec<u32>,
}

/// z = (x − offset) · scale, in f32, after a missing x has been replaced by its fill.
#[derive(Clone, Debug)]
pub(crate) struct Scaler {
    /// All zero for sparse data, which must stay sparse.
    pub offset: Vec<f32>,
    pub scale: Vec<f32>,
    /// `None` where a missing value is an error.
    pub fill: Vec<Option<f32>>,
}

/// h²: a layer that also sees the labels.
#[derive(Clone, Debug)]
pub(crate) struct Dependent {
    pub layer: Layer,
    /// m × m: row j holds the weights with which label j sees each label, zero where it does not.
    pub label_weights: Array2<f32>,
    pub feed: Feed,
}

/// How the logits of h¹ and h² become a label set.
#[derive(Clone, Debug)]
pub(crate) struct Decision {
    pub aggregation: Aggregation,
    /// For each label, what the logits of h¹ and h² must exceed. Each may be infinite. A label's
    /// margin is how far its aggregated logit is above its threshold.
    pub thresholds: Vec<[f32; 2]>,
    pub label_set: LabelSetRule,
}

/// How the margins become a label set.
#[derive(Clone, Debug)]
pub(crate) enum LabelSetRule {
    /// The labels whose margins are above zero.
    Each,
    /// As `Each`, but in place of no label, the first with the largest margin.
    AtLeastOne,
    /// The first of these sets with the largest sum of its prior and its labels' margins.
    BestKnown(Vec<KnownSet>),
    /// The best label of each required group, then by falling margin those that nothing rules out.
    Exclusive(Exclusions),
}

/// A label set seen in training.
#[derive(Clone, Debug)]
pub(crate) struct KnownSet {
    /// Sorted.
    pub labels: Vec<usize>,
    pub prior: f32,
}

impl Scaler {
    /// That of the features with these indices.
    pub(crate) fn select(&self, features: &[usize]) -> Self {
        let each = |&k: &usize| (self.offset[k], self.scale[k], self.fill[k]);
        let (offset, scale, fill) = features.iter().map(each).collect();
        Self {
            offset,
            scale,
            fill,
        }
    }

    /// The scaled value of a feature, with the bits that the runtime gives it.
    #[inline]
    pub(crate) fn apply(&self, feature: usize, x: f32) -> f32 {
        let x = if x.is_nan() {
            self.fill[feature].unwrap_or(x)
        } else {
            x
        };
        runtime::scale(x, self.offset[feature], self.scale[feature])
    }
}

impl Decision {
    /// The tags that the runtime gives for these logits of h¹ and h², examples × labels.
    pub(crate) fn apply(
        &self,
        independent: ArrayView2<f32>,
        dependent: ArrayView2<f32>,
    ) -> Array2<bool> {
        let mut tags = Array2::default(independent.dim());
        let (mut margins, mut codes) = (Vec::new(), Vec::new());
        let exclusions = match &self.label_set {
            LabelSetRule::Exclusive(exclusions) => Some(exclusions.emit()),
            _ => None,
        };
        for (example, mut tags) in tags.rows_mut().into_iter().enumerate() {
            margins.clear();
            margins.extend(self.thresholds.iter().enumerate().map(|(label, [t1, t2])| {
                let at = [example, label];
                self.aggregation
                    .margin(independent[at] - t1, dependent[at] - t2)
            }));
            if let LabelSetRule::BestKnown(sets) = &self.label_set {
                let totals = sets.iter().map(|set| {
                    runtime::set_score(set.prior, set.labels.iter().map(|&label| margins[label]))
                });
                let best = runtime::first_largest(totals).map(|best| &sets[best].labels);
                best.into_iter()
                    .flatten()
                    .for_each(|&label| tags[label] = true);
                continue;
            }
            codes.clear();
            codes.extend(margins.iter().map(|&margin| u8::from(margin > 0.0)));
            if let Some(section) = &exclusions {
                runtime::apply_exclusions(section, &margins, &mut codes);
            }
            (tags.iter_mut().zip(&codes)).for_each(|(tag, &code)| *tag = code != 0);
            if let LabelSetRule::AtLeastOne = self.label_set
                && let Some(best) = runtime::first_largest(margins.iter().copied())
            {
                tags[best] = true;
            }
        }
        tags
    }
}

impl Parameters {
    pub(crate) fn inputs(&self) -> Inputs {
        self.expansion.inputs(self.scaler.scale.len())
    }

    /// h¹, then h² if there is one.
    pub(crate) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        let dependent = self
            .dependent
            .iter_mut()
            .map(|dependent| &mut dependent.layer);
        [&mut self.independent].into_iter().chain(dependent)
    }

    /// The weights and bias of each row: h¹'s for every label, then h²'s.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (ArrayView1<'_, f32>, f32)> {
        let dependent = self.dependent.iter().map(|dependent| &dependent.layer);
        let layers = [&self.independent].into_iter().chain(dependent);
        layers.flat_map(|layer| layer.weights.outer_iter().zip(layer.bias.iter().copied()))
    }
}
