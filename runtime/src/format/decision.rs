//! The section that says how logits become tags.

use super::WeightType;

/// What h² is given in place of the true labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Feed {
    /// 1 where h¹'s logit is above zero, whatever the thresholds of the decision.
    Answers = 1,
    /// The sigmoid of h¹'s logit.
    Probabilities = 2,
    /// As `Answers`; then each label that h² puts above zero joins them and h² runs again, until
    /// it adds none.
    Repeated = 3,
}

/// How a label's margin follows from a = h¹ − t¹ and b = h² − t².
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregation<Share = f32> {
    /// max(a, b).
    Or,
    /// min(a, b).
    And,
    /// a.
    Independent,
    /// b.
    Dependent,
    /// (1 − w) · a + w · b, for a w between 0 and 1. The thresholds are finite.
    Blend(Share),
}

impl<Share> Aggregation<Share> {
    /// The same, with its share as another kind of number.
    pub fn map<T>(self, convert: impl FnOnce(Share) -> T) -> Aggregation<T> {
        match self {
            Self::Or => Aggregation::Or,
            Self::And => Aggregation::And,
            Self::Independent => Aggregation::Independent,
            Self::Dependent => Aggregation::Dependent,
            Self::Blend(share) => Aggregation::Blend(convert(share)),
        }
    }
}

/// How the margins become a label set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Rule {
    /// The labels whose margins are above zero.
    Each = 0,
    /// As `Each`, but in place of no label, the first with the largest margin.
    AtLeastOne = 1,
    /// The first known set with the largest sum of its prior and its labels' margins.
    BestKnown = 2,
    /// As `Each`, but no two labels that exclude each other, and one of each required group.
    Exclusive = 3,
}

/// The contents of the section. A word that stands for a logit is of the weights' kind of number.
pub struct Decision<'a> {
    /// `None` without h².
    pub feed: Option<Feed>,
    /// With the bits of its share.
    pub aggregation: Aggregation<u32>,
    /// How the margins become a label set.
    pub rule: Rule,
    /// Whether an `f32` feature of zero is still zero when scaled.
    pub keeps_zeros: bool,
    /// The bits of the log-odds of an integer logit of 1.
    pub unit: u32,
    /// For each label, what the logits of h¹ and h² must exceed.
    pub thresholds: &'a [[u32; 2]],
}

impl<'a> Decision<'a> {
    pub(super) const fn words(labels: usize) -> usize {
        3 + 2 * labels
    }

    #[inline(always)]
    pub(super) const fn parse(
        words: &'a [u32],
        weights: WeightType,
        known_sets: &[u32],
    ) -> Option<Self> {
        let (&[choices, share, unit], thresholds) = some!(words.split_first_chunk());
        let [feed, aggregation, rule, keeps_zeros] = choices.to_le_bytes();
        Some(Self {
            feed: match feed {
                0 => None,
                1 => Some(Feed::Answers),
                2 if matches!(weights, WeightType::F32) => Some(Feed::Probabilities),
                3 => Some(Feed::Repeated),
                _ => return None,
            },
            aggregation: match aggregation {
                0 => Aggregation::Or,
                1 => Aggregation::And,
                2 => Aggregation::Independent,
                3 => Aggregation::Dependent,
                4 => Aggregation::Blend(share),
                _ => return None,
            },
            rule: match rule {
                0 => Rule::Each,
                1 => Rule::AtLeastOne,
                2 if !known_sets.is_empty() => Rule::BestKnown,
                3 if !known_sets.is_empty() => Rule::Exclusive,
                _ => return None,
            },
            keeps_zeros: keeps_zeros != 0,
            unit,
            thresholds: thresholds.as_chunks().0,
        })
    }

    /// Appends the section's words.
    pub fn emit(&self, out: &mut impl Extend<u32>) {
        let (aggregation, share) = match self.aggregation {
            Aggregation::Or => (0, 0),
            Aggregation::And => (1, 0),
            Aggregation::Independent => (2, 0),
            Aggregation::Dependent => (3, 0),
            Aggregation::Blend(share) => (4, share),
        };
        let feed = self.feed.map_or(0, |feed| feed as u8);
        let choices = [feed, aggregation, self.rule as u8, self.keeps_zeros.into()];
        out.extend([u32::from_le_bytes(choices), share, self.unit]);
        out.extend(self.thresholds.as_flattened().iter().copied());
    }
}
