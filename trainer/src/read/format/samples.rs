//! Formats that hold numbers and a rate, and no text: WAV, and Edge Impulse's JSON and CBOR.

use super::{Cells, Field, Header, Naming, Type};
use crate::data::Place;
use crate::read::error::Cause;

/// The name of the clock that the rate gives.
const CLOCK: &str = "time (s)";

/// Gives one value of each channel at a time.
pub(super) trait Decoder {
    /// Overwrites `sample` with the next one, unless the recording has ended.
    fn next(&mut self, sample: &mut [f32]) -> Result<bool, Cause>;

    /// What was amiss with the recording's length, once it has ended.
    fn doubt(&self) -> Option<&'static str> {
        None
    }
}

/// An open recording.
pub(super) struct Samples {
    pub format: String,
    pub channels: Vec<String>,
    /// In Hz.
    pub rate: f64,
    pub decoder: Box<dyn Decoder + Send>,
}

impl Samples {
    /// The channels, and then the clock.
    pub fn header(&self, place: &Place) -> Header {
        let channels = self.channels.iter().map(|it| Field::new(it, Type::Sample));
        let fields = channels.chain([Field::new(CLOCK, Type::Clock)]).collect();
        let mut header = Header::new(place, &self.format, fields, Naming::Channels);
        header.rate = Some(self.rate);
        header
    }

    pub fn row(&mut self, cells: &mut Cells) -> Result<bool, Cause> {
        cells.start(0);
        cells.samples.resize(self.channels.len(), 0.0);
        self.decoder.next(&mut cells.samples)
    }
}
