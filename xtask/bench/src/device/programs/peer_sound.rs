//! Measures a peer's cepstra of each frame of some sound. The benchmark appends the sizes.
//!
//! The input is the peer's tables, and then the samples.

#![no_std]
#![no_main]

use harness::host::{Input, Output};
use harness::{entry, exit, mark};

unsafe extern "C" {
    fn prepare(tables: *const u32);
    fn cepstra(samples: *mut f32, cepstra: *mut f32);
}

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let mut tables = [0_u32; FRAME + (COEFFICIENTS + 2) * BANDS];
    let (mut samples, mut features) = ([0.0; FRAMES * FRAME], [0.0; FRAMES * COEFFICIENTS]);
    input.read(&mut tables);
    input.read(&mut samples);
    // SAFETY: the three have the sizes that the peer was compiled with, and outlive its calls.
    unsafe {
        prepare(tables.as_ptr());
        mark();
        cepstra(samples.as_mut_ptr(), features.as_mut_ptr());
        mark();
    }
    output.write(&features);
    exit(0)
}
