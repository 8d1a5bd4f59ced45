//! The inner loops. Each is in [`plain`] for any target; some cores have a tuned twin.

pub(crate) mod plain;
mod scratch;

pub(crate) use plain::{levels, product_f32, product_i8, product_i16, scale_all as scale};
pub use scratch::Scratch;
