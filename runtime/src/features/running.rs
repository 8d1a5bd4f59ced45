//! What a running stream keeps of its plan.

use super::Plan;
use crate::format::window::{Band, Number, Record, Tolerance};

/// Half the size of a [`Plan`], which a Cortex-M0 would also need `memcpy` to move.
#[derive(Clone, Copy)]
pub(crate) struct RunningPlan<'a> {
    pub window: usize,
    pub stride: usize,
    /// One for each channel.
    pub records: &'a [Record],
    pub bands: &'a [Band],
    pub cosines: &'a [Number],
    pub tolerance: Tolerance,
}

impl<'a> RunningPlan<'a> {
    #[inline(always)]
    pub fn of(plan: &Plan<'a>) -> Self {
        Self {
            window: plan.window(),
            stride: plan.stride(),
            records: plan.section.records,
            bands: plan.section.bands,
            cosines: plan.section.cosines,
            tolerance: plan.section.header.tolerance(),
        }
    }

    #[inline(always)]
    pub fn channels(&self) -> usize {
        self.records.len()
    }

    /// How many samples two windows in a row share.
    #[inline(always)]
    pub fn overlap(&self) -> usize {
        self.window.saturating_sub(self.stride)
    }
}
