//! Measures a peer's trees on each example of the input. The benchmark appends the sizes.

#![no_std]
#![no_main]

use harness::host::{Input, Output};
use harness::{entry, exit, mark};

unsafe extern "C" {
    fn forest_predict_proba(features: *const i16, count: usize, out: *mut f32, classes: usize);
}

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let (mut features, mut shares) = ([0_i16; FEATURES], [0.0; LABELS]);
    while input.read(&mut features) {
        mark();
        // SAFETY: it is told the length of both.
        unsafe { forest_predict_proba(features.as_ptr(), FEATURES, shares.as_mut_ptr(), LABELS) };
        mark();
        output.write(&shares);
    }
    exit(0)
}
