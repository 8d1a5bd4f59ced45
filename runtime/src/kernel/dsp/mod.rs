//! The integer kernels for cores with the DSP extension: the Cortex-M4, M7 and M33.
//!
//! `smlad` does two multiply-adds in a cycle, and `ldm` loads n words in n + 1. The functions are
//! naked because they need all fourteen registers, and inline assembly is allowed twelve.

#[macro_use]
mod encoding;
pub mod fourier;
mod model;
mod moments;
mod trees;

pub use model::{levels, product_i8, product_i16};
pub use moments::follow_run;
pub use trees::add_leaves;
