//! A checked view of a model's window section.

use super::StreamError;
use crate::format::window::WindowSection;
use crate::format::{MAX_FEATURES, ModelFile, WeightType};

/// How a model turns samples into features: the window, the stride, the features and their limits.
///
/// Every method is `const`, so the plan of a built-in model is known at compile time.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    pub(crate) section: WindowSection<'a>,
}

/// Whether a model's windows must start where they did in training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Trigger {
    /// Windows may start anywhere.
    NotNeeded = 0,
    /// The model scores worse on shifted windows: restart the stream at the start of each cycle.
    Needed = 1,
    /// The log had no room for shifted windows, so training could not tell.
    Unknown = 2,
}

/// The 8-byte words of each part of the memory for a list of features.
pub(crate) struct ListSizes {
    pub samples: usize,
    pub gaps: usize,
    pub features: usize,
    pub powers: usize,
    pub scratch: usize,
}

/// The same for a grid.
pub(crate) struct Sizes {
    pub sums: usize,
    pub levels: usize,
    pub counts: usize,
    pub features: usize,
    pub backlog: usize,
    pub powers: usize,
    pub history: usize,
    pub scratch: usize,
}

impl<'a> Plan<'a> {
    /// The plan of a model.
    ///
    /// # Errors
    /// [`StreamError::NoWindow`] if it has none, and [`StreamError::BadPlan`] if it is unsound.
    pub const fn of(file: ModelFile<'a>) -> Result<Self, StreamError> {
        let Some(section) = file.window_section() else {
            return Err(StreamError::NoWindow);
        };
        match WindowSection::parse(section) {
            Some(section) => Self::within(section, file),
            None => Err(StreamError::BadPlan),
        }
    }

    /// The same, given the file's window section.
    #[inline(always)]
    pub(crate) const fn within(
        section: WindowSection<'a>,
        file: ModelFile<'_>,
    ) -> Result<Self, StreamError> {
        let integer_weights = !matches!(file.weights(), WeightType::F32);
        match Self::checked(section) {
            Some(plan)
                if plan.features() == file.features()
                    && (integer_weights || !plan.is_integer()) =>
            {
                Ok(plan)
            }
            _ => Err(StreamError::BadPlan),
        }
    }

    /// A plan that is not yet in a model, for the trainer.
    #[doc(hidden)]
    pub const fn from_bytes(section: &'a [u8]) -> Result<Self, StreamError> {
        if let Some(section) = WindowSection::parse(section)
            && let Some(plan) = Self::checked(section)
        {
            return Ok(plan);
        }
        Err(StreamError::BadPlan)
    }

    #[inline(always)]
    const fn checked(section: WindowSection<'a>) -> Option<Self> {
        let plan = Self { section };
        // This keeps every size in bytes within 32 bits.
        let fits = match section.list() {
            Some(list) => {
                list.features <= MAX_FEATURES
                    && list.rows <= plan.channels() + 1
                    && list.rows * plan.window() < 1 << 28
            }
            None if section.header.listed => false,
            None => (plan.backlog_rows() + section.cosines.len()) / 2 * plan.channels() < 1 << 27,
        };
        if fits { Some(plan) } else { None }
    }

    /// The number of values in one sample.
    pub const fn channels(&self) -> usize {
        self.section.header.channels as usize
    }

    /// The number of samples in a window.
    pub const fn window(&self) -> usize {
        self.section.header.window as usize
    }

    /// The number of samples from the start of one window to the start of the next.
    pub const fn stride(&self) -> usize {
        self.section.header.stride as usize
    }

    /// The samples a second that the model was trained on, if training knew.
    pub const fn rate(&self) -> Option<f32> {
        match self.section.header.rate.to_bits() {
            0 => None,
            _ => Some(self.section.header.rate),
        }
    }

    /// The number of features of one window, over all channels.
    #[inline(always)]
    pub const fn features(&self) -> usize {
        if let Some(list) = self.section.list() {
            return list.features;
        }
        let each = self.section.header.statistic_count()
            + self.section.header.segments as usize
            + self.bands() * self.section.header.slices as usize;
        each * self.channels()
    }

    /// The number of frequency bands of each channel; 0 where the features are listed one by one.
    pub const fn bands(&self) -> usize {
        match self.section.header.listed {
            true => 0,
            false => self.section.header.bands as usize,
        }
    }

    /// Whether samples and features are `i32`. If not, they are `f32`.
    pub const fn is_integer(&self) -> bool {
        self.section.header.arithmetic == 1
    }

    /// Whether windows must start where they did in training.
    pub const fn trigger(&self) -> Trigger {
        match self.section.header.trigger {
            0 => Trigger::NotNeeded,
            1 => Trigger::Needed,
            _ => Trigger::Unknown,
        }
    }

    /// After how many windows in a row a label turns on, and after how many off. A model with a cap
    /// on false alarms an hour has counts of its own for each label instead.
    pub const fn debounce(&self) -> (u8, u8) {
        (self.section.header.on_after, self.section.header.off_after)
    }

    /// The number of `u64` words that a [`Stream`](crate::stream::Stream) of this plan needs.
    pub const fn memory_words(&self) -> usize {
        if let Some(list) = self.section.list() {
            let sizes = self.list_sizes(list.rows);
            return sizes.samples + sizes.gaps + sizes.features + sizes.powers + sizes.scratch;
        }
        let sizes = self.sizes();
        let accumulator = sizes.sums + sizes.levels + sizes.counts + sizes.features;
        accumulator + sizes.backlog + sizes.powers + sizes.history + sizes.scratch
    }

    #[doc(hidden)]
    pub const fn section(&self) -> WindowSection<'a> {
        self.section
    }

    /// How many samples two windows in a row share.
    pub(crate) const fn overlap(&self) -> usize {
        self.window().saturating_sub(self.stride())
    }

    /// The shared samples and the newest one; none where windows share nothing.
    pub(crate) const fn backlog_rows(&self) -> usize {
        match self.overlap() {
            0 => 0,
            shared => shared + 1,
        }
    }

    #[inline(always)]
    pub(crate) const fn list_sizes(&self, rows: usize) -> ListSizes {
        let bins = self.section.cosines.len() / 2;
        ListSizes {
            samples: (rows * self.window()).div_ceil(2),
            gaps: (rows * self.overlap()).div_ceil(64),
            features: self.features().div_ceil(2),
            powers: if self.is_integer() { bins } else { bins / 2 },
            scratch: bins,
        }
    }

    #[inline(always)]
    pub(crate) const fn sizes(&self) -> Sizes {
        let channels = self.channels();
        // A sum takes two 4-byte numbers in integer arithmetic, and one in f32.
        let sum = 1 + self.is_integer() as usize;
        Sizes {
            sums: 2 * sum * channels,
            levels: 2 * channels,
            counts: channels,
            features: self.features().div_ceil(2),
            backlog: (self.backlog_rows() * channels).div_ceil(2),
            powers: (self.bands() * sum * channels).div_ceil(2),
            history: self.section.cosines.len() / 2 * channels,
            scratch: self.section.cosines.len() / 2,
        }
    }
}
