//! Why an update is refused.

use core::fmt;

use crate::LoadError;

/// Why a model was not stored or not withdrawn. `E` is the flash's own error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum UpdateError<E> {
    /// The region is not an even number of the flash's pages.
    Region,
    /// No upload has begun, or an error has ended it.
    NotBegun,
    /// The bytes are not a whole model that this firmware can run.
    Model(LoadError),
    /// The model has other inputs, labels or another sample rate than the built-in one.
    Schema,
    /// The model does not fit into a slot.
    TooLarge,
    /// The caller's own check has refused the model.
    NotApproved,
    /// The built-in model is active, so there is nothing to roll back.
    NoUpdate,
    /// The flash has failed.
    Flash(E),
    /// The flash does not hold what was written to it.
    NotWritten,
    /// The offset is in neither slot.
    Outside,
}

impl<E> From<LoadError> for UpdateError<E> {
    fn from(error: LoadError) -> Self {
        Self::Model(error)
    }
}

impl<E: fmt::Debug> fmt::Display for UpdateError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Region => "the slots must be an even number of whole pages inside the flash",
            Self::NotBegun => "no upload is under way; begin one",
            Self::Model(error) => return error.fmt(f),
            Self::Schema => "the model is for other inputs, labels or another sample rate",
            Self::TooLarge => "the model is larger than a slot",
            Self::NotApproved => "the firmware's own check has refused the model",
            Self::NoUpdate => "there is no update to roll back",
            Self::Flash(error) => return write!(f, "the flash has failed: {error:?}"),
            Self::NotWritten => "the flash does not hold what was written; it may be worn out",
            Self::Outside => "the offset is in neither slot",
        })
    }
}

impl<E: fmt::Debug> core::error::Error for UpdateError<E> {}
