//! Why an input is refused.

use core::fmt;

/// Why an input has no prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PredictError {
    /// The feature with this index is infinite, or is NaN and the model has no fill for it.
    NotFinite(usize),
    /// The features are finite, but so large that a logit is not.
    Overflow,
    /// The number of features is not the model's.
    InputLength,
    /// This index of a sparse input is past the last feature, or not above the index before it.
    SparseIndex(usize),
    /// The model has an expansion, which takes dense inputs only.
    NeedsDenseInput,
    /// The work buffer is shorter than [`ModelView::work_words`](crate::ModelView::work_words).
    ShortBuffer,
}

impl fmt::Display for PredictError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(feature) => write!(f, "feature {feature} is missing or infinite"),
            Self::Overflow => f.write_str("the features are so large that a score overflows"),
            Self::InputLength => f.write_str("the number of features is not the model's"),
            Self::SparseIndex(index) => {
                write!(
                    f,
                    "the sparse index {index} is out of range or out of order"
                )
            }
            Self::NeedsDenseInput => f.write_str("an expansion takes dense inputs only"),
            Self::ShortBuffer => f.write_str("the work buffer is too short for the model"),
        }
    }
}

impl core::error::Error for PredictError {}
