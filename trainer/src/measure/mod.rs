//! How good a set of answers is.
//!
//! A [`Measure`] names one figure, and [`Scores`] holds all of them for one method. No figure is
//! ever NaN: where a ratio would be 0/0, its documentation gives the value that it takes.

mod curve;
mod events;
mod labels;
mod names;
mod overlap;
mod ranking;
mod scores;
#[cfg(test)]
mod tests;
mod trace;

use ndarray::{Array2, Axis};

pub(crate) use curve::Point;
pub use events::Events;
pub(crate) use events::{Course, Episodes};
pub use labels::LabelScores;
pub use names::{Measure, Target, UnknownMeasure};
pub(crate) use overlap::Overlap;
pub use scores::Scores;
pub(crate) use scores::Tally;
pub(crate) use trace::{Confusion, Step, Trace};
pub use trace::{GroupScores, Unfamiliar};

/// What a method says of some examples. Both matrices are examples × labels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answers {
    pub tags: Array2<bool>,
    /// From 0 to 1, higher for a likelier label. `None` from a method that cannot rank labels.
    pub scores: Option<Array2<f32>>,
}

impl Answers {
    /// Those for some of the examples.
    pub fn select(&self, examples: &[usize]) -> Self {
        Self {
            tags: self.tags.select(Axis(0), examples),
            scores: self
                .scores
                .as_ref()
                .map(|all| all.select(Axis(0), examples)),
        }
    }
}
