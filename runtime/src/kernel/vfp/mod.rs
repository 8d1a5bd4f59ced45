//! The `f32` kernels for a Cortex-M with an FPU.
//!
//! A multiplication and an addition take one cycle each, where a fused one takes three and would
//! round differently. `vldm` loads n words in n + 1 cycles.
//!
//! No kernel is a naked function. Link-time optimisation assembles those without the target's
//! features, and a directive that names the FPU cannot be undone.

/// Assembly that starts with some values in registers. Like a C function, it may change r0 to r3,
/// r12, lr and s0 to s15, and must restore the others.
macro_rules! fpu_asm {
    ($($register:tt = $value:expr),+; $($line:expr),+ $(,)?) => {
        core::arch::asm!(
            $($line,)+
            $(in($register) $value,)+
            lateout("r0") _, lateout("r1") _, lateout("r2") _, lateout("r3") _,
            lateout("r12") _, lateout("lr") _,
            lateout("d0") _, lateout("d1") _, lateout("d2") _, lateout("d3") _,
            lateout("d4") _, lateout("d5") _, lateout("d6") _, lateout("d7") _,
        )
    };
}

pub mod fourier;
mod model;
mod moments;

pub use model::{product_f32, scale_all};
pub use moments::{add_run, sqrt};
