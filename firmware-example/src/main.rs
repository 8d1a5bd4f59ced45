//! Reads a sensor, and logs each label as it turns on and off.

#![no_std]
#![no_main]

mod model;
mod platform;
mod sensor;

use aid_runtime::stream::{Event, Tagged, Tagger};
use aid_runtime::{ModelFile, memory_for};
use defmt::{error, info, warn};

use crate::model::{LABELS, MODEL};
use crate::platform::{Outcome, entry, halt};
use crate::sensor::{Recording, Sensor};

#[entry]
fn main() -> ! {
    // Put your own driver here.
    let sensor = Recording::new();
    halt(run(sensor))
}

fn run(mut sensor: impl Sensor) -> Outcome {
    // The compiler has checked the file. This checks what has reached the flash, so it must not be
    // worked out while compiling too.
    if let Err(cause) = ModelFile::from_bytes(core::hint::black_box(MODEL.file().bytes())) {
        error!(
            "the model cannot be used ({}); flash the firmware again",
            cause
        );
        return Outcome::Failed;
    }
    let mut memory = memory_for!(MODEL);
    let mut tagger = match Tagger::new(&MODEL, &mut memory) {
        Ok(tagger) => tagger,
        Err(cause) => {
            error!("the tagger cannot start ({})", cause);
            return Outcome::Failed;
        }
    };

    let mut windows = 0;
    // A model that needs a trigger also needs `tagger.restart()` at the start of each cycle.
    while let Some(sample) = sensor.read() {
        match tagger.push(&sample) {
            Ok(None) => {}
            Ok(Some(window)) => {
                windows += 1;
                report(windows, &window);
            }
            Err(cause) => warn!("a window was lost ({})", cause),
        }
    }
    info!("the samples ended after {} windows", windows);
    Outcome::Finished
}

fn report(number: u32, window: &Tagged<LABELS>) {
    if let Some(fault) = window.fault {
        let channel = MODEL.file().input_names().nth(fault.channel);
        warn!(
            "window {}: {=str} is {}",
            number,
            channel.unwrap_or("?"),
            fault.kind
        );
    }
    let name = |label| MODEL.file().label_names().nth(label).unwrap_or("?");
    for event in window.events() {
        match event {
            Event::On(label) => info!("window {}: {=str} on", number, name(label)),
            Event::Off(label) => info!("window {}: {=str} off", number, name(label)),
        }
    }
}
