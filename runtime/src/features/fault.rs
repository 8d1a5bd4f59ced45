//! The checks of a sensor's health.

use core::fmt;

use super::arithmetic::{Levels, Sample};
use crate::format::window::{Header, Record};

/// Something wrong with a sensor in one window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Fault {
    /// The index of the first channel at fault. A fault that holds the tags comes before one that
    /// is only reported.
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

impl Fault {
    /// Whether it leaves every label as it is, under a plan that tolerates these bits.
    #[inline]
    pub(crate) fn holds(self, tolerated: u8) -> bool {
        self.kind.bit() & !tolerated != 0
    }
}

/// Checks the next channel, and gives the window's fault so far.
pub(super) fn diagnose<S: Sample>(
    so_far: Option<Fault>,
    header: &Header,
    (channel, record): (usize, &Record),
    &[.., least, greatest]: &Levels<S>,
    present: u32,
) -> Option<Fault> {
    let checks = header.checks(record);
    let [low, high] = checks.range;
    let worse = |first: Option<Fault>, kind| {
        let (next, tolerated) = (Fault { channel, kind }, header.tolerated);
        let stays = first.filter(|first| first.holds(tolerated) || !next.holds(tolerated));
        stays.or(Some(next))
    };
    let mut fault = so_far;
    if checks.unused {
        return fault;
    }
    if present == 0 {
        return worse(fault, FaultKind::Missing);
    }
    if checks.watched && least == greatest {
        fault = worse(fault, FaultKind::Stuck);
    }
    if least < S::from_bytes(low) || greatest > S::from_bytes(high) {
        fault = worse(fault, FaultKind::OutOfRange);
    }
    fault
}
