//! The choice of how a model stores its weights.

use std::fmt;
use std::str::FromStr;

use aid_runtime::{ModelFile, WeightType};

/// The type of a model's weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Weights {
    /// 32-bit floats.
    #[default]
    F32,
    /// 16-bit integers: half the flash, and no floating point.
    I16,
    /// 8-bit integers: a quarter of the flash, and no floating point.
    I8,
}

impl Weights {
    /// Every type.
    pub const ALL: &[Self] = &[Self::F32, Self::I16, Self::I8];

    /// The name on the command line, in JSON and in Rust.
    pub fn name(self) -> &'static str {
        self.in_runtime().name()
    }

    pub(super) fn in_runtime(self) -> WeightType {
        match self {
            Self::F32 => WeightType::F32,
            Self::I16 => WeightType::I16,
            Self::I8 => WeightType::I8,
        }
    }

    pub(super) fn of(file: ModelFile<'_>) -> Self {
        let same = Self::ALL
            .iter()
            .find(|weights| weights.in_runtime() == file.weights());
        *same.expect("the trainer knows every type that its runtime does")
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is no type of [`Weights`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a type of weights; choose from f32, i16, i8")]
pub struct UnknownWeights(String);

impl FromStr for Weights {
    type Err = UnknownWeights;

    fn from_str(name: &str) -> Result<Self, UnknownWeights> {
        let found = Self::ALL.iter().find(|weights| weights.name() == name);
        found.copied().ok_or_else(|| UnknownWeights(name.into()))
    }
}
