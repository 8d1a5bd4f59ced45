//! Where the samples come from.

use crate::model::{CHANNELS, Value};

/// One reading of each channel, in the order and the units of the training log. If the model has
/// `SCALES`, each is times its scale, and rounded.
pub type Sample = [Value; CHANNELS];

/// Implement this for a real driver.
pub trait Sensor {
    /// Waits for the next sample, which must come at the rate of the training log. `None` ends the
    /// program.
    fn read(&mut self) -> Option<Sample>;
}

/// Stands in for a sensor by playing samples from flash.
pub struct Recording {
    /// Little-endian values, sample after sample.
    rest: &'static [[u8; size_of::<Value>()]],
}

impl Recording {
    pub fn new() -> Self {
        let (rest, _) = include_bytes!("recording.bin").as_chunks();
        Self { rest }
    }
}

impl Sensor for Recording {
    fn read(&mut self) -> Option<Sample> {
        let (sample, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(sample.map(Value::from_le_bytes))
    }
}
