//! The runtime's errors as codes.

use core::ffi::CStr;

use crate::stream::StreamError;
use crate::{LoadError, PredictError, SelfTestError};

/// `aid_status`: zero, or an [`Error`].
pub type Status = i32;

/// The status of some work.
pub fn status(work: impl FnOnce() -> Result<(), Error>) -> Status {
    work().map_or_else(|error| error as Status, |()| 0)
}

macro_rules! errors {
    ($($name:ident = $code:literal: $text:literal,)*) => {
        /// `AID_ERROR_…`. A code never changes its meaning.
        #[derive(Clone, Copy, Debug)]
        pub enum Error {
            $($name = $code,)*
        }

        #[cfg(test)]
        pub const ERRORS: &[Error] = &[$(Error::$name,)*];

        pub fn text(status: Status) -> &'static CStr {
            match status {
                0 => c"no error",
                $($code => $text,)*
                _ => c"this is not a status of aid",
            }
        }
    };
}

errors! {
    Null = 1: c"a pointer is null",
    Misaligned = 2: c"a pointer is not aligned",
    ShortBuffer = 3: c"a buffer is too short",
    NotAModel = 4: c"the bytes are not a model",
    Version = 5: c"the model is from a newer release of aid",
    Truncated = 6: c"the model is cut short",
    Damaged = 7: c"the model is damaged",
    Weights = 8: c"the model has another type of weights",
    NotLoaded = 9: c"no model is loaded",
    InputLength = 10: c"the number of inputs is not the model's",
    NotFinite = 11: c"a feature is missing or infinite",
    Overflow = 12: c"the input is so large that a score overflows",
    NoPrediction = 13: c"there is no prediction to read",
    NoWindow = 14: c"the model takes features, not samples",
    SampleType = 15: c"the model takes the other type of sample",
    NotStarted = 16: c"the stream is not started",
    Index = 17: c"there is no such label or input",
    OtherModel = 18: c"the self-test is not this model's",
    SelfTest = 19: c"the self-test differs from the host",
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        use LoadError::*;
        match error {
            NotAModel => Self::NotAModel,
            Version(_) | UnknownSection(_) => Self::Version,
            Truncated => Self::Truncated,
            Misaligned => Self::Misaligned,
            Weights(_) => Self::Weights,
            // An engine has every part that its weights allow, and takes any sizes.
            Damaged | Malformed | TrailingBytes | Sizes { .. } | MissingPart(_) => Self::Damaged,
        }
    }
}

impl From<PredictError> for Error {
    fn from(error: PredictError) -> Self {
        use PredictError::*;
        match error {
            NotFinite(_) => Self::NotFinite,
            Overflow => Self::Overflow,
            ShortBuffer => Self::ShortBuffer,
            InputLength | SparseIndex(_) | NeedsDenseInput => Self::InputLength,
        }
    }
}

impl From<StreamError> for Error {
    fn from(error: StreamError) -> Self {
        use StreamError::*;
        match error {
            NoWindow => Self::NoWindow,
            BadPlan | Bands | Features => Self::Damaged,
            Memory => Self::ShortBuffer,
            SampleType => Self::SampleType,
            Channels => Self::InputLength,
        }
    }
}

impl From<SelfTestError> for Error {
    fn from(error: SelfTestError) -> Self {
        match error {
            SelfTestError::OtherModel => Self::OtherModel,
            SelfTestError::NeedsTagger => Self::NotStarted,
            SelfTestError::Mismatch(_) => Self::SelfTest,
        }
    }
}
