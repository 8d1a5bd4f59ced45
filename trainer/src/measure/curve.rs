//! A label's precision and recall at every threshold, in memory that does not grow with the data.

use super::overlap::share;

/// Thresholds are evenly spaced in log-odds, which keeps detail among confident scores.
const STEPS_PER_UNIT: f32 = 8.0;
/// Reaches log-odds of ±16, about where an f32 probability becomes 1.
const BINS: usize = 256;

/// How many false and true examples have a score between each two thresholds.
#[derive(Clone, Debug)]
pub(super) struct Curve(Vec<[usize; 2]>);

/// The results of saying yes from one threshold up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub recall: f64,
    pub precision: f64,
}

impl Default for Curve {
    fn default() -> Self {
        Self(vec![[0; 2]; BINS])
    }
}

impl Curve {
    pub(super) fn add<'a>(&mut self, examples: impl Iterator<Item = (&'a bool, &'a f32)>) {
        for (&truth, &score) in examples {
            let log_odds = (score / (1.0 - score)).ln();
            let bin = (log_odds * STEPS_PER_UNIT + (BINS / 2) as f32) as usize;
            self.0[bin.min(BINS - 1)][usize::from(truth)] += 1;
        }
    }

    /// From the highest threshold to the lowest; empty for a label that is never true.
    pub(super) fn points(&self) -> Vec<Point> {
        let positives: usize = self.0.iter().map(|bin| bin[1]).sum();
        let (mut hits, mut answered) = (0, 0);
        let filled = self.0.iter().rev().filter(|bin| **bin != [0, 0]);
        let points = filled.map(|[wrong, right]| {
            hits += right;
            answered += wrong + right;
            Point {
                recall: share(hits, positives),
                precision: share(hits, answered),
            }
        });
        points.filter(|_| positives > 0).collect()
    }
}
