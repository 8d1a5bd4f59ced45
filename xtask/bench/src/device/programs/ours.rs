//! Measures `answer`, which the benchmark appends with `open` and the types that they name.
//!
//! The input is a word that chooses between counting and measuring the stack, then examples.
//! Nothing here clears or copies a buffer, lest it hide the code that the runtime needs for that.

#![no_std]
#![no_main]
#![allow(unused, reason = "each subject uses only a part")]

use core::hint::black_box;

use aid_runtime::{LoadError, Model, ModelFile, Part, Parts, Prediction, include_model};
use harness::host::{Input, Output};
use harness::stack::Painted;
use harness::{entry, exit, mark};

static MODEL: Tagger = include_model!("model.aid");
const FILE: ModelFile = MODEL.file();

static mut BUFFERS: (Example, Sums) = ([0 as _; _], [0; _]);

/// Makes the compiler work out all of a prediction, and keeps its last sum for the host to check.
#[inline(always)]
fn keep<const M: usize>(prediction: &Prediction<M>, sums: &mut Sums) {
    sums[2 * M - 1] = black_box(prediction).sum_bits()[2 * M - 1];
}

#[inline(never)]
fn called<R>(function: impl FnOnce() -> R) -> R {
    function()
}

#[entry]
fn main() -> ! {
    // SAFETY: this is the one use, and `main` runs once.
    let (example, sums) = unsafe { &mut *&raw mut BUFFERS };
    let (mut input, mut output) = (Input::open(), Output::open());
    let mut measure_stack = 0_u32;
    input.read(&mut measure_stack);

    let paint = || (measure_stack != 0).then(Painted::below_here);
    let painted = paint();
    let opened = called(open);
    if let Some(painted) = painted {
        output.write(&[painted.used()]);
    }
    while input.read(example) {
        let painted = paint();
        mark();
        called(|| answer(&opened, example, sums));
        mark();
        match painted {
            Some(painted) => output.write(&[painted.used()]),
            None => output.write(sums),
        }
    }
    exit(0)
}
