//! The three types of weights.

use core::fmt;

use crate::format::PANEL;
use crate::predict::Arithmetic;
use crate::predict::integer::Packed;

/// The type of a model's weights, as a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WeightType {
    /// 32-bit floats.
    #[default]
    F32,
    /// 16-bit integers: half the flash, and no floating point.
    I16,
    /// 8-bit integers: a quarter of the flash, and no floating point.
    I8,
}

impl WeightType {
    /// The name in Rust and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::I16 => "i16",
            Self::I8 => "i8",
        }
    }

    /// The words in a panel with this many inputs, with its biases and any multipliers.
    pub(crate) const fn panel_words(self, inputs: usize) -> usize {
        match self {
            Self::F32 => PANEL * inputs + PANEL,
            Self::I16 => PANEL * inputs.div_ceil(2) + 2 * PANEL,
            Self::I8 => PANEL / 2 * inputs.div_ceil(2) + 2 * PANEL,
        }
    }
}

impl fmt::Display for WeightType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// `f32`, `i16` or `i8`: the type of a model's weights. Firmware links the code of that type alone.
pub trait Weight: Arithmetic {
    /// The same, as a value.
    const TYPE: WeightType;
}

/// `i16` or `i8`: weights that predict from integers, with no floating point at all.
pub trait IntegerWeight: Weight + Arithmetic<Sum = i32> + Packed {}

impl Weight for f32 {
    const TYPE: WeightType = WeightType::F32;
}

impl Weight for i16 {
    const TYPE: WeightType = WeightType::I16;
}

impl Weight for i8 {
    const TYPE: WeightType = WeightType::I8;
}

impl IntegerWeight for i16 {}

impl IntegerWeight for i8 {}
