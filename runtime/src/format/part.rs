//! The names of the steps that a model may ask of firmware.

use super::{Aggregation, Feed, Rule};

/// A step of prediction that only some models take. `aid inspect` lists those of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Part {
    /// A label is on if h¹ or h² says so.
    Or,
    /// A label is on if both h¹ and h² say so.
    And,
    /// h¹ decides alone.
    Independent,
    /// h² decides alone.
    Dependent,
    /// A weighted mean of h¹ and h² decides.
    Blend,
    /// h² is given h¹'s answers.
    Answers,
    /// h² is given h¹'s probabilities. For `f32` weights only.
    Probabilities,
    /// h² is given h¹'s answers, and then its own until it adds no label.
    Repeated,
    /// h² sees only some of the labels, whose weights are stored as lists.
    Pruned,
    /// The likeliest label stands in for an empty answer.
    AtLeastOne,
    /// The answer is the best of the label sets seen in training.
    BestKnown,
    /// Missing features are filled.
    Fills,
    /// An integer model has features that are not whole numbers, or too large for an `i32`.
    Fractions,
    /// The features pass through a radial basis. For `f32` weights only.
    Basis,
    /// The features also pass through a hidden layer.
    Hidden,
    /// The features also pass through trees.
    Trees,
    /// Some labels are never given together, or one of some labels is always given.
    Exclusive,
}

impl Part {
    pub(crate) const ALL: [Self; 17] = {
        use Part::*;
        [
            Or,
            And,
            Independent,
            Dependent,
            Blend,
            Answers,
            Probabilities,
            Repeated,
            Pruned,
            AtLeastOne,
            BestKnown,
            Fills,
            Fractions,
            Basis,
            Hidden,
            Trees,
            Exclusive,
        ]
    };

    pub(crate) const fn feed(feed: Feed) -> Self {
        match feed {
            Feed::Answers => Self::Answers,
            Feed::Probabilities => Self::Probabilities,
            Feed::Repeated => Self::Repeated,
        }
    }

    pub(crate) const fn aggregation(aggregation: Aggregation<u32>) -> Self {
        match aggregation {
            Aggregation::Or => Self::Or,
            Aggregation::And => Self::And,
            Aggregation::Independent => Self::Independent,
            Aggregation::Dependent => Self::Dependent,
            Aggregation::Blend(_) => Self::Blend,
        }
    }

    pub(crate) const fn rule(rule: Rule) -> Option<Self> {
        match rule {
            Rule::Each => None,
            Rule::AtLeastOne => Some(Self::AtLeastOne),
            Rule::BestKnown => Some(Self::BestKnown),
            Rule::Exclusive => Some(Self::Exclusive),
        }
    }
}
