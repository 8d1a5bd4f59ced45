//! Predicts each row of features that the host sends, between two markers.

#![no_std]
#![no_main]

use aid_runtime::{PredictError, Prediction};
use harness::link::Link;
use harness::{Value, fail, mark};

// The host writes this file, with the model and its sizes.
include!("model.rs");

#[harness::entry]
fn main() -> ! {
    let mut features = [Value::default(); FEATURES];
    let mut link = Link::open();
    while link.input.read(&mut features) {
        mark();
        let outcome = predict(&features);
        mark();
        let Ok(prediction) = &outcome else {
            fail(c"it refused a row that the host accepts\n")
        };
        link.answer(prediction.view());
    }
    link.close()
}

#[inline(never)]
fn predict(features: &[Value; FEATURES]) -> Result<Prediction<LABELS>, PredictError> {
    #[cfg(feature = "integers")]
    return Ok(MODEL.predict_integers(features));
    #[cfg(not(feature = "integers"))]
    MODEL.predict(features)
}
