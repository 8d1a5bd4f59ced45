//! Cuts recordings into windows.
//!
//! The features themselves come from [`aid_runtime::stream`], the code that the device runs.

mod bank;
mod builder;
mod clock;
mod counts;
mod cut;
mod cutter;
mod debounce;
mod error;
mod extract;
mod faults;
mod grids;
mod info;
mod labels;
mod limits;
mod options;
mod scales;
mod survey;
#[cfg(test)]
mod tests;
mod trigger;

pub use aid_runtime::stream::FaultKind;
pub(crate) use bank::bank;
pub(crate) use clock::Boundary;
pub(crate) use cut::Cut;
pub(crate) use cutter::Cutter;
pub(crate) use debounce::{Entry, Sequence, Verdict};
pub use error::WindowError;
pub(crate) use extract::{HostSample, extract};
pub(crate) use faults::Faults;
pub(crate) use grids::grids;
pub use info::{AlarmInfo, ChannelLimits, WindowInfo, WindowInfo as Outline};
pub(crate) use limits::trained_plan;
pub use options::{Bands, WindowOptions};
pub(crate) use scales::Fractions;
pub(crate) use trigger::TriggerCheck;

pub use crate::data::shared::{Feature, Labelling};
