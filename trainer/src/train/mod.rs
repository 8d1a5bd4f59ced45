//! From training examples to a model: scale, expand, fit, tune.
//!
//! All that is learned here is learned from the [`Training`] examples alone, so that an outer fold
//! can be scored on the rest.

mod budget;
pub(crate) mod clusters;
mod error;
mod expansion;
mod family;
mod fitted;
mod fold;
mod kmeans;
mod learner;
mod limits;
mod options;
mod prune;
mod replace;
mod run;
mod scale;
mod search;
mod training;
mod tune;
mod untuned;
mod warnings;

pub use budget::{Budget, Replacement};
pub(crate) use error::MAX_ENUMERATED_LABELS;
pub use error::{OptionsError, Refusal, TrainError};
pub(crate) use family::{Lesson, Member};
pub(crate) use fitted::Fitted;
pub(crate) use fold::{Fold, Task};
pub(crate) use learner::Learner;
pub use options::{Aggregate, CapUnit, FalseAlarmCap, Fill, Protocol, Rounds, TrainOptions};
pub use run::{Trained, train};
pub(crate) use run::{check, examples_for, trigger_check};
pub(crate) use scale::summarise;
pub use search::{Candidate, Choice, WindowChoice};
pub(crate) use search::{Reach, Search, Subject};
pub(crate) use training::{Shortfall, Training};
pub(crate) use untuned::Untuned;
pub(crate) use warnings::warnings;

/// The place of the first of the largest values.
pub(crate) fn best<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> usize {
    let larger = |best: (usize, T), next: (usize, T)| if next.1 > best.1 { next } else { best };
    let best = values.into_iter().enumerate().reduce(larger);
    best.map_or(0, |(place, _)| place)
}
