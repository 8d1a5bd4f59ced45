//! The thresholds that are tried, and margins reduced to where they lie among them.

use std::iter::zip;

use ndarray::{Array2, ArrayView2};

use crate::measure::Overlap;
use crate::train::best;

/// The thresholds run from −5 to 5: probabilities from 0.7% to 99.3%.
pub(super) const STEPS: usize = 81;
const STEPS_A_UNIT: f32 = 8.0;
const LOWEST: f32 = -5.0;

/// A value for each step.
pub(super) type PerStep = [f64; STEPS];

pub(super) fn threshold(step: usize) -> f32 {
    LOWEST + step as f32 / STEPS_A_UNIT
}

/// For each margin, how many thresholds it is above. A label is given at each step below its level.
pub(super) struct Levels {
    pub levels: Array2<u8>,
    /// For each example, the label with the largest margin.
    pub likeliest: Vec<usize>,
}

impl Levels {
    pub(super) fn of(margins: ArrayView2<f32>) -> Self {
        // Counted from the top, so that the cast, which rounds down, rounds the level up.
        let below = |margin: f32| (STEPS as f32 - (margin - LOWEST) * STEPS_A_UNIT) as u8;

        Self {
            levels: margins.mapv(|margin| (STEPS as u8).saturating_sub(below(margin))),
            likeliest: margins.outer_iter().map(best).collect(),
        }
    }

    /// The F1 of one label at each step.
    pub(super) fn f1_of_label(&self, truth: ArrayView2<bool>, label: usize) -> PerStep {
        let mut counts = [[0; 2]; STEPS + 1];
        for (&level, &y) in zip(self.levels.column(label), truth.column(label)) {
            counts[usize::from(level)][usize::from(y)] += 1;
        }
        let mut overlap = nothing_given(counts.iter().map(|[_, yes]| yes).sum(), truth.nrows());
        let mut curve = [0.0; STEPS];
        for step in (0..STEPS).rev() {
            let [no, yes] = counts[step + 1];
            overlap.hits += yes;
            overlap.answered += no + yes;
            curve[step] = overlap.f1();
        }
        curve
    }
}

/// An empty answer, where `truth` of `size` things are true.
pub(super) fn nothing_given(truth: usize, size: usize) -> Overlap {
    Overlap {
        truth,
        size,
        ..Overlap::default()
    }
}

/// The answer with one more label in it, which `truth` says is right or wrong.
pub(super) fn with(overlap: Overlap, truth: bool) -> Overlap {
    Overlap {
        hits: overlap.hits + usize::from(truth),
        answered: overlap.answered + 1,
        ..overlap
    }
}

/// Blurs a curve over a quarter of a unit. The final model's logits differ from the inner models'
/// by about that much, so a narrower peak is luck that will not carry over.
pub(super) fn smooth(curve: &PerStep) -> PerStep {
    const WEIGHTS: [f64; 9] = [1.0, 2.0, 4.0, 6.0, 7.0, 6.0, 4.0, 2.0, 1.0];
    std::array::from_fn(|step| {
        let near = |k: usize| curve[(step + k).saturating_sub(WEIGHTS.len() / 2).min(STEPS - 1)];
        let sum: f64 = (0..WEIGHTS.len()).map(|k| WEIGHTS[k] * near(k)).sum();
        sum / WEIGHTS.iter().sum::<f64>()
    })
}
