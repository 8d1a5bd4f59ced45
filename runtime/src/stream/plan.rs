//! A checked view of a model's window section.

use super::StreamError;
use super::layout::{Band, Channel, Header, Number};
use crate::{ModelFile, WeightType};

/// How a model turns samples into features: the window, the stride, the features and their limits.
///
/// Every method is `const`, so the plan of a built-in model is known at compile time.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    pub(super) header: Header,
    pub(super) channels: &'a [Channel],
    pub(super) bands: &'a [Band],
    /// cos(2πk / frame) for each k below the frame's length.
    pub(super) cosines: &'a [Number],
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

/// The 8-byte words of each part of a stream's memory.
pub(super) struct Parts {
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
        let integer_weights = !matches!(file.weights(), WeightType::F32);
        match Self::parse(section) {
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
        match Self::parse(section) {
            Some(plan) => Ok(plan),
            None => Err(StreamError::BadPlan),
        }
    }

    const fn parse(section: &'a [u8]) -> Option<Self> {
        let Some((header, body)) = section.split_first_chunk() else {
            return None;
        };
        let header = Header::from_bytes(header);
        let (numbers, []) = body.as_chunks::<4>() else {
            return None;
        };
        let Some((channels, _)) = numbers.split_at_checked(4 * header.channels as usize) else {
            return None;
        };
        let Some((_, rest)) = body.split_at_checked(4 * channels.len()) else {
            return None;
        };
        let Some((bands, cosines)) = rest.split_at_checked(4 * header.bands as usize) else {
            return None;
        };
        let plan = Self {
            header,
            channels: channels.as_chunks().0,
            bands: bands.as_chunks().0.as_chunks().0,
            cosines: cosines.as_chunks().0,
        };
        // The last condition keeps every size in bytes within 32 bits.
        let sound = header.is_sound()
            && plan.cosines.len() == header.frame as usize
            && (plan.backlog_rows() + plan.cosines.len()) / 2 * plan.channels() < 1 << 27;
        if sound { Some(plan) } else { None }
    }

    /// The number of values in one sample.
    pub const fn channels(&self) -> usize {
        self.header.channels as usize
    }

    /// The number of samples in a window.
    pub const fn window(&self) -> usize {
        self.header.window as usize
    }

    /// The number of samples from the start of one window to the start of the next.
    pub const fn stride(&self) -> usize {
        self.header.stride as usize
    }

    /// The samples a second that the model was trained on, if training knew.
    pub const fn rate(&self) -> Option<f32> {
        match self.header.rate.to_bits() {
            0 => None,
            _ => Some(self.header.rate),
        }
    }

    /// The number of features of one window, over all channels.
    pub const fn features(&self) -> usize {
        let each = self.header.statistic_count() + self.header.segments as usize + self.bands();
        each * self.channels()
    }

    /// The number of frequency bands of each channel.
    pub const fn bands(&self) -> usize {
        self.header.bands as usize
    }

    /// Whether samples and features are `i32`. If not, they are `f32`.
    pub const fn is_integer(&self) -> bool {
        self.header.arithmetic == 1
    }

    /// Whether windows must start where they did in training.
    pub const fn trigger(&self) -> Trigger {
        match self.header.trigger {
            0 => Trigger::NotNeeded,
            1 => Trigger::Needed,
            _ => Trigger::Unknown,
        }
    }

    /// After how many windows in a row a label turns on, and after how many off.
    pub const fn debounce(&self) -> (u8, u8) {
        (self.header.on_after, self.header.off_after)
    }

    /// The number of `u64` words that a [`Stream`](super::Stream) of this plan needs.
    pub const fn memory_words(&self) -> usize {
        let parts = self.parts();
        let summary = parts.sums + parts.levels + parts.counts + parts.features;
        summary + parts.backlog + parts.powers + parts.history + parts.scratch
    }

    #[doc(hidden)]
    pub const fn header(&self) -> &Header {
        &self.header
    }

    #[doc(hidden)]
    pub const fn band_bins(&self) -> &'a [Band] {
        self.bands
    }

    /// How many samples two windows in a row share.
    pub(super) const fn overlap(&self) -> usize {
        self.window().saturating_sub(self.stride())
    }

    /// The shared samples and the newest one; none where windows share nothing.
    pub(super) const fn backlog_rows(&self) -> usize {
        match self.overlap() {
            0 => 0,
            shared => shared + 1,
        }
    }

    pub(super) const fn parts(&self) -> Parts {
        let channels = self.channels();
        // A sum takes two 4-byte numbers in integer arithmetic, and one in f32.
        let sum = 1 + self.is_integer() as usize;
        Parts {
            sums: 2 * sum * channels,
            levels: 2 * channels,
            counts: channels,
            features: self.features().div_ceil(2),
            backlog: (self.backlog_rows() * channels).div_ceil(2),
            powers: (self.bands() * sum * channels).div_ceil(2),
            history: self.cosines.len() / 2 * channels,
            scratch: self.cosines.len() / 2,
        }
    }
}
