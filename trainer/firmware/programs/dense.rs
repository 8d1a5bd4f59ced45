//! Predicts each row of features that the host sends, between two markers.

#![no_std]
#![no_main]

use aid_runtime::Prediction;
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
        let prediction = predict(&features);
        mark();
        link.answer(prediction.view());
    }
    link.close()
}

#[inline(never)]
fn predict(features: &[Value; FEATURES]) -> Prediction<LABELS> {
    #[cfg(feature = "integers")]
    let outcome = Ok::<_, ()>(MODEL.predict_integers(features));
    #[cfg(not(feature = "integers"))]
    let outcome = MODEL.predict(features);
    outcome.unwrap_or_else(|_| fail(c"it refused a row that the host accepts\n"))
}
