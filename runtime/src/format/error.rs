//! Why a model is refused.

use core::fmt;

use super::{Part, WeightType};

/// Why some bytes cannot be used as a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes do not start as a model does.
    NotAModel,
    /// The model has this format version, which this release does not read.
    Version(u16),
    /// The bytes end before the model does.
    Truncated,
    /// More bytes follow the model.
    TrailingBytes,
    /// The bytes are not at an address that is a multiple of four.
    Misaligned,
    /// The checksum does not match.
    Damaged,
    /// The checksum matches, yet the contents break the rules of the format.
    Malformed,
    /// The model needs a section with this id, which this release does not know.
    UnknownSection(u8),
    /// The model has this type of weights, and the firmware expects another.
    Weights(WeightType),
    /// The model has these sizes, and the firmware expects others.
    Sizes {
        /// The model's number of features.
        features: usize,
        /// The model's number of labels.
        labels: usize,
    },
    /// The model needs this part, and the firmware was built without it.
    MissingPart(Part),
}

impl LoadError {
    /// The message without its figures, which is all that a compile error can show.
    pub(crate) const fn summary(self) -> &'static str {
        match self {
            Self::NotAModel => "this is not a model; `aid train` writes one",
            Self::Version(_) | Self::UnknownSection(_) => {
                "the model is from a newer release of aid; update, or train it with this one"
            }
            Self::Truncated => "the model is cut short; copy it again",
            Self::TrailingBytes => "other bytes follow the model; pass the model alone",
            Self::Misaligned => "the model must be at an address that is a multiple of four",
            Self::Damaged => "the model is damaged, as its checksum shows; copy it again",
            Self::Malformed => "the model breaks the rules of the format; train it again",
            Self::Weights(_) => "the firmware expects another type of weights than the model has",
            Self::Sizes { .. } => "the firmware expects other sizes than the model has",
            Self::MissingPart(_) => "the firmware was built without a part that the model needs",
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.summary())?;
        match self {
            Self::Version(version) => write!(f, " (format version {version})"),
            Self::UnknownSection(id) => write!(f, " (section {id})"),
            Self::Weights(weights) => write!(f, " ({weights})"),
            Self::Sizes { features, labels } => {
                write!(f, " ({features} features, {labels} labels)")
            }
            Self::MissingPart(part) => write!(f, " (Part::{part:?})"),
            _ => Ok(()),
        }
    }
}

impl core::error::Error for LoadError {}
