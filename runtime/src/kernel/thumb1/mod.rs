//! The integer kernels for the Cortex-M0, M0+ and M23.
//!
//! Only eight registers can be multiplied or loaded, and the compiler spills. Here the four dot
//! products, or the halves of a root, stay in the high registers.

mod division;
pub mod fourier;
mod model;
mod moments;

pub use division::quotient;
pub use model::{levels, product_i8, product_i16};
pub use moments::run_sums;
