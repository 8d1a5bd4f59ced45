//! The `f32` kernels for a Cortex-M with an FPU.
//!
//! A multiplication and an addition take one cycle each, where a fused one takes three and would
//! round differently. `vldm` loads n words in n + 1 cycles. Each kernel names the FPU, as
//! link-time optimisation assembles it without the target's features.

pub mod fourier;
mod model;
mod moments;

pub use model::{product_f32, scale_all};
pub use moments::{add_run, sqrt};
