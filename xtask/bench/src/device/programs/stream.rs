//! Measures a tagger over one window at a time: by single pushes, and then by blocks. The benchmark
//! appends the sizes.

#![no_std]
#![no_main]

use aid_runtime::stream::{Tagged, Tagger};
use aid_runtime::{Model, include_model, memory_for};
use harness::host::{Input, Output};
use harness::{Value, entry, exit, fail, mark};

static MODEL: Model<FEATURES, LABELS, Weight> = include_model!("model.aid");

type Ours<'a> = Tagger<'a, Value, CHANNELS, FEATURES, LABELS, Weight>;
type Sums = [u32; 2 * LABELS];

static mut SAMPLES: [[Value; CHANNELS]; WINDOW] = [[0 as Value; CHANNELS]; WINDOW];

fn keep(window: Tagged<LABELS>, sums: &mut Sums) {
    sums.copy_from_slice(window.prediction.sum_bits());
}

/// A call of its own for each sample, as from an interrupt.
#[inline(never)]
fn push(tagger: &mut Ours, sample: &[Value; CHANNELS], sums: &mut Sums) {
    if let Ok(Some(window)) = tagger.push(sample) {
        keep(window, sums);
    }
}

#[inline(never)]
fn push_block(tagger: &mut Ours, mut block: &[[Value; CHANNELS]], sums: &mut Sums) {
    while let Ok(Some(window)) = tagger.push_block(&mut block) {
        keep(window, sums);
    }
}

#[entry]
fn main() -> ! {
    // SAFETY: this is the one use, and `main` runs once.
    let samples = unsafe { &mut *&raw mut SAMPLES };
    let mut memory = memory_for!(MODEL);
    let Ok(mut tagger) = Tagger::new(&MODEL, &mut memory) else {
        fail(c"it refused the model's window\n")
    };
    let (mut input, mut output, mut sums) = (Input::open(), Output::open(), [[0; _]; 2]);
    while input.read(samples) {
        mark();
        for sample in &*samples {
            push(&mut tagger, sample, &mut sums[0]);
        }
        mark();
        for block in samples.chunks(BLOCK) {
            push_block(&mut tagger, block, &mut sums[1]);
        }
        mark();
        output.write(&sums);
    }
    exit(0)
}
