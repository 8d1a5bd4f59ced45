//! Why a stream is refused.

use core::fmt;

/// Why a stream cannot start, or cannot take a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StreamError {
    /// The model was trained on a table of features, without a window.
    NoWindow,
    /// The window section is no plan, or does not fit the rest of the model.
    BadPlan,
    /// The memory is too small for the plan.
    Memory,
    /// The samples are f32 and the plan is integer, or the other way round.
    SampleType,
    /// The sample does not have one value for each of the plan's channels.
    Channels,
    /// The plan has frequency bands, and the stream was built without them.
    Bands,
    /// The plan has a kind of feature that the stream was built without.
    Features,
}

impl StreamError {
    pub(crate) const fn message(self) -> &'static str {
        match self {
            Self::NoWindow => "the model takes features, not samples; train it with a window",
            Self::BadPlan => "the model's window section is damaged",
            Self::Memory => "the stream's memory is too small for the model",
            Self::SampleType => "the model takes the other type of sample, f32 or i32",
            Self::Channels => "the model takes another number of channels",
            Self::Bands => "the model needs frequency bands, which this stream lacks",
            Self::Features => "the model needs a kind of feature that this stream lacks",
        }
    }
}

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for StreamError {}
