//! The checks of a sensor's health.

use core::fmt;

use super::arithmetic::{Levels, Sample};
use crate::format::window::Record;

/// A reason not to trust the tags of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Fault {
    /// The index of the first channel at fault. Where the features are listed, a missing one comes
    /// before any other.
    pub channel: usize,
    /// What is wrong with it.
    pub kind: FaultKind,
}

/// What can be wrong with a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FaultKind {
    /// It had no value in the whole window.
    Missing,
    /// It never changed, though it did in every window of training.
    Stuck,
    /// It left its training range by more than half of that range.
    OutOfRange,
}

impl FaultKind {
    /// Its bit among those that a plan tolerates.
    #[doc(hidden)]
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing",
            Self::Stuck => "stuck",
            Self::OutOfRange => "out of range",
        })
    }
}

pub(super) fn diagnose<S: Sample>(
    record: &Record,
    levels: &Levels<S>,
    present: u32,
) -> Option<FaultKind> {
    let (&[_, low, high, [_, watched, ..]], &[.., least, greatest]) = (record, levels);
    if present == 0 {
        Some(FaultKind::Missing)
    } else if watched != 0 && least == greatest {
        Some(FaultKind::Stuck)
    } else if least < S::from_bytes(low) || greatest > S::from_bytes(high) {
        Some(FaultKind::OutOfRange)
    } else {
        None
    }
}
