//! The results of single labels, and their means.

use super::Overlap;

/// How well one label was found, or a mean of that over the labels.
///
/// A label that is never true and never given has no score, and stays out of the means. One that
/// is just one of the two has a precision, recall and F1 of 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelScores {
    /// How often the label is true. In a mean, the sum over the labels.
    pub support: usize,
    /// The share of the examples given the label that have it.
    pub precision: f64,
    /// The share of the examples with the label that were given it.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The share of the examples without the label that were given it.
    pub false_alarms: f64,
    /// If not, the precision, recall and F1 are 0 and mean nothing.
    pub is_scored: bool,
}

impl LabelScores {
    pub(super) fn of(label: Overlap) -> Self {
        Self::macro_mean(&[label])
    }

    pub(super) fn micro_mean(labels: &[Overlap]) -> Self {
        Self::of(labels.iter().fold(Overlap::default(), |sum, &l| sum + l))
    }

    pub(crate) fn macro_mean(labels: &[Overlap]) -> Self {
        let scored = labels
            .iter()
            .filter(|label| label.truth + label.answered > 0);
        let count = scored.clone().count();
        let mean = |measure: fn(Overlap) -> f64| {
            scored.clone().fold(0.0, |sum, &label| sum + measure(label)) / count.max(1) as f64
        };
        Self {
            support: labels.iter().map(|label| label.truth).sum(),
            precision: mean(Overlap::precision),
            recall: mean(Overlap::recall),
            f1: mean(Overlap::f1),
            false_alarms: mean(Overlap::false_alarms),
            is_scored: count > 0,
        }
    }

    pub(crate) fn scored_f1(self) -> Option<f64> {
        self.is_scored.then_some(self.f1)
    }
}
