//! The results of single labels, and their means.

use super::Overlap;

/// How well one label was found, or a mean of that over the labels.
///
/// Precision, recall and F1 are 1 for a label that is never true and never given, and 0 for one
/// that is just one of the two.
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
}

impl LabelScores {
    pub(super) fn of(label: Overlap) -> Self {
        Self {
            support: label.truth,
            precision: label.precision(),
            recall: label.recall(),
            f1: label.f1(),
            false_alarms: label.false_alarms(),
        }
    }

    pub(super) fn micro_mean(labels: &[Overlap]) -> Self {
        Self::of(labels.iter().fold(Overlap::default(), |sum, &l| sum + l))
    }

    pub(super) fn macro_mean(labels: &[Overlap]) -> Self {
        let mean = |measure: fn(Overlap) -> f64| {
            labels.iter().copied().map(measure).sum::<f64>() / labels.len().max(1) as f64
        };
        Self {
            support: labels.iter().map(|label| label.truth).sum(),
            precision: mean(Overlap::precision),
            recall: mean(Overlap::recall),
            f1: mean(Overlap::f1),
            false_alarms: mean(Overlap::false_alarms),
        }
    }
}
