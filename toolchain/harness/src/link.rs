//! The board's side of `aid emulate`. All numbers are little-endian words.
//!
//! The input starts with a word that is 1 if the stack is to be measured; the program's own records
//! follow. The output is each example's sums and tags, then the stack's depth and lowest address.

use core::hint::black_box;

use aid_runtime::PredictionView;

use crate::exit;
use crate::host::{Input, Output};
use crate::stack::Painted;

/// Its calls take less stack than any prediction, so the deepest point is that of one.
pub struct Link {
    pub input: Input,
    output: Output,
    painted: Option<Painted>,
}

impl Link {
    #[inline(always)]
    pub fn open() -> Self {
        let (mut input, output, mut measure) = (Input::open(), Output::open(), 0u32);
        input.read(&mut measure);
        let mut painted = None;
        if measure == 1 {
            painted = Some(Painted::below_here());
        }
        Self {
            input,
            output,
            painted,
        }
    }

    /// Sends the bits of the sums, and then a word for each label that is 1 if it is on.
    #[inline(always)]
    pub fn answer(&mut self, prediction: PredictionView<'_>) {
        // With known lengths, these loops would be unrolled and counted as the model's flash.
        for &sum in black_box(prediction.sum_bits()) {
            self.send(sum);
        }
        for label in 0..black_box(prediction.labels()) {
            self.send(prediction.has(label).into());
        }
    }

    #[inline(never)]
    pub fn send(&mut self, word: u32) {
        self.output.write(&[word]);
    }

    #[inline(always)]
    pub fn close(mut self) -> ! {
        if let Some(painted) = &self.painted {
            let (used, lowest) = (painted.used(), painted.lowest());
            self.send(used);
            self.send(lowest);
        }
        exit(0)
    }
}
