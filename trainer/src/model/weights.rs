//! The choice of how a model stores its weights.

use aid_runtime::{ModelFile, WeightType};
use strum::{Display, EnumString, VariantArray};

/// The type of a model's weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, VariantArray, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[strum(parse_err_ty = UnknownWeights, parse_err_fn = UnknownWeights::new)]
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
    pub const ALL: &[Self] = Self::VARIANTS;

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

/// A name that is no type of [`Weights`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a type of weights; choose from f32, i16, i8")]
pub struct UnknownWeights(String);

impl UnknownWeights {
    fn new(name: &str) -> Self {
        Self(name.into())
    }
}
