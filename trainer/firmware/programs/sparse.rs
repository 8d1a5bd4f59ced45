//! Predicts each list of indices and values that the host sends, between two markers.

#![no_std]
#![no_main]

use aid_runtime::{PredictError, Prediction};
use harness::link::Link;
use harness::{Value, fail, mark};

// The host writes this file, with the model and its sizes.
include!("model.rs");

#[harness::entry]
fn main() -> ! {
    let (mut count, mut buffer) = (0u32, [[0u32; 2]; PAIRS]);
    let mut link = Link::open();
    while link.input.read(&mut count) {
        let Some(pairs) = buffer.get_mut(..count as usize) else {
            fail(c"a row is longer than the buffer\n")
        };
        link.input.read_slice(pairs);
        mark();
        let outcome = predict(pairs);
        mark();
        let Ok(prediction) = &outcome else {
            fail(c"it refused a row that the host accepts\n")
        };
        link.answer(prediction.view());
    }
    link.close()
}

#[inline(never)]
fn predict(pairs: &[[u32; 2]]) -> Result<Prediction<LABELS>, PredictError> {
    let pair = |&[index, bits]: &[u32; 2]| (index as usize, bytemuck::must_cast::<_, Value>(bits));
    #[cfg(feature = "integers")]
    return MODEL.predict_sparse_integers(pairs.iter().map(pair));
    #[cfg(not(feature = "integers"))]
    MODEL.predict_sparse(pairs.iter().map(pair))
}
