//! The inner loops. Each is in [`plain`] for any target, and some cores have a tuned twin that
//! gives the same bits. `build.rs` chooses.

#[cfg(kernels = "dsp")]
mod dsp;
pub(crate) mod fourier;
mod panels;
pub mod plain;
mod scalar;
mod scratch;
#[cfg(kernels = "thumb1")]
mod thumb1;
#[cfg(kernels = "vfp")]
mod vfp;

pub use panels::{PANEL, Panels};
pub use scalar::quotient;
pub(crate) use scalar::{
    narrow_quotient, normalised, rotate, sqrt, third, times, whole_root, wide_product, word,
};
pub use scratch::Scratch;
pub(crate) use scratch::{clear, cleared, copied, copy};

#[cfg(kernels = "dsp")]
pub use dsp::{levels, product_i8, product_i16};
#[cfg(not(any(kernels = "dsp", kernels = "thumb1")))]
pub use plain::{levels, product_i8, product_i16};
#[cfg(kernels = "thumb1")]
pub use thumb1::{levels, product_i8, product_i16};

#[cfg(not(kernels = "thumb1"))]
pub use plain::run_sums;
#[cfg(kernels = "thumb1")]
pub use thumb1::run_sums;

#[cfg(not(kernels = "vfp"))]
pub use plain::{product_f32, scale_all};
#[cfg(kernels = "vfp")]
pub use vfp::{product_f32, scale_all};

#[cfg(kernels = "dsp")]
pub(crate) use dsp::{add_leaves, follow_run, fourier::KERNELS as INTEGER_FOURIER};
#[cfg(kernels = "thumb1")]
pub(crate) use thumb1::fourier::KERNELS as INTEGER_FOURIER;
#[cfg(kernels = "vfp")]
pub(crate) use vfp::{add_run, fourier::KERNELS as FLOAT_FOURIER};
#[cfg(not(any(kernels = "dsp", kernels = "thumb1")))]
pub(crate) const INTEGER_FOURIER: fourier::Kernels = fourier::Kernels::NONE;
#[cfg(not(kernels = "vfp"))]
pub(crate) const FLOAT_FOURIER: fourier::Kernels = fourier::Kernels::NONE;

/// The most samples that are added to a window's sums at once.
pub const RUN: usize = 15;

/// Whether this build has the kernels for Thumb-1, for the DSP extension and for an FPU. A test
/// asks, lest it compare the plain kernels with themselves.
pub const KERNELS: [bool; 3] = [
    cfg!(kernels = "thumb1"),
    cfg!(kernels = "dsp"),
    cfg!(kernels = "vfp"),
];

/// Stops the compiler from unrolling the loop around it, or turning it into a call of `memcpy`.
/// For a Cortex-M it does so to every loop, which triples the code of those that run a few turns.
///
/// A short loop of a known length is unrolled even so. A built-in model's lengths are all known,
/// so the slower paths hide them with [`black_box`](core::hint::black_box).
#[inline(always)]
pub(crate) fn keep_rolled() {
    // SAFETY: there is no instruction.
    #[cfg(target_arch = "arm")]
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// The same on the smallest cores alone.
#[inline(always)]
pub(crate) fn keep_rolled_on_thumb1() {
    if cfg!(kernels = "thumb1") {
        keep_rolled();
    }
}

/// The most labels whose loops the compiler may unroll. With more, that would cost kilobytes.
pub const UNROLLED_LABELS: usize = 8;

/// A count or a slice for `M` labels, hidden from the compiler if they are many. The smallest cores
/// are built for size, and there a known length gives the shorter code.
#[inline(always)]
pub(crate) fn hidden_if_many<const M: usize, T>(value: T) -> T {
    match M > UNROLLED_LABELS && !cfg!(kernels = "thumb1") {
        true => core::hint::black_box(value),
        false => value,
    }
}
