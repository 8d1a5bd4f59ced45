//! Everything that training learns, before it is encoded.

use ndarray::Array2;

use crate::Method;

/// A trained member of the AID family, with m labels, d features and k inputs to the dot products.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub method: Method,
    pub scaler: Scaler,
    /// With a basis k is the number of prototypes; without one it is d.
    pub basis: Option<Basis>,
    pub independent: Layer,
    pub dependent: Option<Dependent>,
    pub decision: Decision,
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

/// One input for each prototype c: exp(−gamma · ‖z − c‖²).
#[derive(Clone, Debug)]
pub(crate) struct Basis {
    /// k × d.
    pub prototypes: Array2<f32>,
    pub gamma: f32,
}

/// One linear model for each label.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    /// m × k.
    pub weights: Array2<f32>,
    pub bias: Vec<f32>,
}

/// h²: a layer that also sees the labels.
#[derive(Clone, Debug)]
pub(crate) struct Dependent {
    pub layer: Layer,
    /// m × m: row j holds the weights with which label j sees each label, zero where it does not.
    pub label_weights: Array2<f32>,
    pub feed: Feed,
}

/// What h² is given in place of the true labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feed {
    /// 1 where h¹'s sum is above zero, whatever the thresholds of the decision.
    Answers,
    /// The sigmoid of h¹'s sum.
    Probabilities,
    /// As `Answers`; then each label that h² puts above zero joins them and h² runs again, until
    /// it adds none.
    Repeated,
}

/// How the sums of h¹ and h² become a label set.
#[derive(Clone, Debug)]
pub(crate) struct Decision {
    pub aggregation: Aggregation,
    /// For each label, what the sums of h¹ and h² must exceed. Each may be infinite. A label's
    /// margin is how far its aggregated sum is above its threshold.
    pub thresholds: Vec<[f32; 2]>,
    pub label_set: LabelSetRule,
}

/// How a label's margin follows from a = h¹ − t¹ and b = h² − t².
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aggregation {
    /// max(a, b).
    Or,
    /// min(a, b).
    And,
    /// a.
    Independent,
    /// b.
    Dependent,
    /// (1 − w) · a + w · b, for a w between 0 and 1. The thresholds are finite.
    Blend(f32),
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
}

/// A label set seen in training.
#[derive(Clone, Debug)]
pub(crate) struct KnownSet {
    /// In rising order.
    pub labels: Vec<usize>,
    pub prior: f32,
}
