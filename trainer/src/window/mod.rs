//! Cuts a sensor log into windows.
//!
//! The features themselves come from [`aid_runtime::stream`], the code that the device runs.

mod clock;
mod cut;
mod debounce;
mod draft;
mod error;
mod extractor;
mod log;
mod names;
mod options;
mod outline;
mod tally;
#[cfg(test)]
mod tests;
mod trigger;

pub(crate) use clock::{Clock, Seam, agree};
pub(crate) use cut::{Cut, Windows};
pub use error::WindowError;
pub(crate) use extractor::Extractor;
pub(crate) use log::Log;
pub(crate) use names::feature_names;
pub use options::{Bands, Feature, Labelling, WindowOptions};
pub use outline::Outline;
pub(crate) use outline::{fits, plan};
pub(crate) use tally::{Tally, flagged_notice};
pub(crate) use trigger::TriggerCheck;
