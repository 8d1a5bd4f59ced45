//! The three types of weights.

use super::arithmetic::Arithmetic;
use super::integer::Packed;
use crate::format::WeightType;

/// `f32`, `i16` or `i8`: the type of a model's weights. Firmware links the code of that type alone.
pub trait Weight: Arithmetic {
    /// The same, as a value.
    const TYPE: WeightType = Self::STORED;
}

/// `i16` or `i8`: weights that predict from integers, with no floating point at all.
pub trait IntegerWeight: Weight + Arithmetic<Logit = i32> + Packed {}

impl Weight for f32 {}

impl Weight for i16 {}

impl Weight for i8 {}

impl IntegerWeight for i16 {}

impl IntegerWeight for i8 {}
