//! Predicts each row of features that the host sends, between two markers.

#![no_std]
#![no_main]

use aid_runtime::Prediction;
use harness::link::Link;
use harness::{Value, mark};

// The host writes this file, with the model and its sizes.
include!("model.rs");

#[harness::entry]
fn main() -> ! {
    let mut features = [Value::default(); FEATURES];
    let mut link = Link::open();
    while link.input.read(&mut features) {
        mark();
        let outcome = predict(&features);
        let is_unfamiliar = FLAGS_UNFAMILIAR && is_unfamiliar(&features);
        mark();
        #[cfg(feature = "integers")]
        let prediction = &outcome;
        #[cfg(not(feature = "integers"))]
        let Ok(prediction) = &outcome else {
            harness::fail(c"it refused a row that the host accepts\n")
        };
        link.answer(prediction.view());
        if FLAGS_UNFAMILIAR {
            link.send(is_unfamiliar.into());
        }
    }
    link.close()
}

#[cfg(feature = "integers")]
#[inline(never)]
fn predict(features: &[Value; FEATURES]) -> Prediction<LABELS> {
    MODEL.predict_integers(features)
}

#[cfg(not(feature = "integers"))]
#[inline(never)]
fn predict(features: &[Value; FEATURES]) -> Result<Prediction<LABELS>, aid_runtime::PredictError> {
    MODEL.predict(features)
}

#[inline(never)]
fn is_unfamiliar(features: &[Value; FEATURES]) -> bool {
    MODEL.file().is_unfamiliar(features)
}
