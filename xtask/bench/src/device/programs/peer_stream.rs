//! Measures a peer's `window`, which the benchmark appends with `prepare` and the sizes.
//!
//! The input is the Hann window, and then windows of samples.

#![no_std]
#![no_main]

use harness::host::{Input, Output};
use harness::{entry, exit, mark};

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let (mut samples, mut features) = ([0_u32; CHANNELS * WINDOW], [0_u32; FEATURES]);
    input.read_slice(&mut samples[..WINDOW]);
    // SAFETY: it reads a word for each sample of a window.
    unsafe { prepare(samples.as_ptr()) };
    while input.read(&mut samples) {
        mark();
        // SAFETY: it reads the samples, and writes a word for each feature.
        unsafe { window(samples.as_ptr(), features.as_mut_ptr()) };
        mark();
        output.write(&features);
    }
    exit(0)
}
