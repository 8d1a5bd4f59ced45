//! The integer kernels for cores with the DSP extension: the Cortex-M4, M7 and M33.
//!
//! `smlad` does two multiply-adds in a cycle, and `ldm` loads n words in n + 1. The functions are
//! naked because they need all fourteen registers, and inline assembly is allowed twelve.

/// Makes the assembler take DSP instructions for a target that leaves them optional.
#[cfg(optional_dsp)]
macro_rules! assembler {
    () => {
        ".cpu cortex-m33"
    };
}

#[cfg(not(optional_dsp))]
macro_rules! assembler {
    () => {
        ""
    };
}

pub mod fourier;
mod model;

pub use model::{levels, product_i8, product_i16};
