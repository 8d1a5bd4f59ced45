//! Reads the features of one example after another, and logs the tags of each.

#![no_std]
#![no_main]

mod model;
mod platform;
mod sensor;

use aid_runtime::ModelFile;
use defmt::{error, info, warn};

use crate::model::{Label, MODEL, SELF_TEST};
use crate::platform::{Outcome, entry, halt};
use crate::sensor::{Recording, Sensor};

#[entry]
fn main() -> ! {
    // Put your own source of features here.
    halt(run(Recording::new()))
}

fn run(mut sensor: impl Sensor) -> Outcome {
    // `black_box` makes this a check of the flash, and not one that the compiler works out.
    if let Err(cause) = ModelFile::from_bytes(core::hint::black_box(MODEL.file().bytes())) {
        error!("the model is not whole ({}); flash it again", cause);
        return Outcome::Failed;
    }
    if let Err(cause) = MODEL.self_test(&SELF_TEST) {
        error!("the self-test has failed ({})", cause);
        return Outcome::Failed;
    }

    let mut rows = 0;
    while let Some(features) = sensor.read() {
        rows += 1;
        match MODEL.predict(&features) {
            Ok(prediction) => {
                for tag in prediction.ranked() {
                    info!("row {}: {=str}", rows, Label::ALL[tag.label].name());
                }
            }
            Err(cause) => warn!("row {} has no tags ({})", rows, cause),
        }
    }
    info!("the input ended after {} rows", rows);
    Outcome::Finished
}
