//! The checks of a sensor's health.

use core::fmt;

use bytemuck::must_cast;

use super::Sample;
use crate::format::window::{Record, Tolerance};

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

/// Checks the next channel by its least and greatest value, if it has any, and updates the
/// window's fault.
#[inline(never)]
pub(super) fn diagnose<S: Sample>(
    fault: &mut Option<Fault>,
    tolerance: Tolerance,
    (channel, record): (usize, &Record),
    extremes: Option<[S; 2]>,
) {
    use FaultKind::{Missing, OutOfRange, Stuck};
    let checks = tolerance.checks(record);
    let [low, high] = checks.range.map(must_cast::<u32, S>);
    let kind = match extremes {
        _ if checks.unused => return,
        None => Missing,
        Some([least, greatest]) => {
            let is_stuck = checks.watched && least == greatest;
            // Of the two, the one that holds the tags, or else the first.
            match least < low || greatest > high {
                true if !is_stuck => OutOfRange,
                true if tolerance.faults & (Stuck.bit() | OutOfRange.bit()) == Stuck.bit() => {
                    OutOfRange
                }
                _ if is_stuck => Stuck,
                _ => return,
            }
        }
    };
    let (next, tolerated) = (Fault { channel, kind }, tolerance.faults);
    if fault.is_none_or(|first| !first.holds(tolerated) && next.holds(tolerated)) {
        *fault = Some(next);
    }
}
