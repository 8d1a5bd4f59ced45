//! Measures each of `PRODUCTS`, which the benchmark appends.
//!
//! The input is a word that chooses between counting and measuring the stack, then for each
//! product its weights and its inputs.

#![no_std]
#![no_main]

use harness::host::{Input, Output};
use harness::stack::Painted;
use harness::{entry, exit, mark};

/// Weights, inputs and sums, of whichever types the product takes.
type Product = unsafe extern "C" fn(*const u32, *const u32, *mut u64);

#[entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let mut measure_stack = 0_u32;
    input.read(&mut measure_stack);

    let (mut weights, mut inputs) = ([0_u32; ROWS * FEATURES], [0_u64; FEATURES]);
    for product in core::hint::black_box(PRODUCTS) {
        input.read(&mut weights);
        input.read(&mut inputs);
        let mut sums = [0_u64; ROWS];
        let painted = (measure_stack != 0).then(Painted::below_here);
        mark();
        // SAFETY: each buffer has room for the widest type that a product keeps in it.
        unsafe { product(weights.as_ptr(), inputs.as_ptr().cast(), sums.as_mut_ptr()) };
        mark();
        match painted {
            Some(painted) => output.write(&[painted.used()]),
            None => output.write(&sums),
        }
    }
    exit(0)
}
