//! Pads a recording that is shorter than a window, as firmware does: by repeating its last sample.

use crate::data::{Place, Row};
use crate::read::Record;

/// The latest row of a recording that has not yet filled a window.
pub(super) struct Tail {
    sample: Vec<f32>,
    group: Option<String>,
    recording: Option<String>,
    time: Option<f64>,
    time_text: Option<String>,
    number: usize,
    place: Place,
}

impl Tail {
    pub fn of(record: &Record, channels: usize) -> Self {
        let mut sample = vec![0.0; channels];
        record.row.write_to(&mut sample);
        Self {
            sample,
            group: record.group.map(String::from),
            recording: record.recording.map(String::from),
            time: record.time,
            time_text: record.time_text.map(String::from),
            number: record.number,
            place: record.place.clone(),
        }
    }

    pub fn record(&self) -> Record<'_> {
        Record {
            row: Row::Dense(&self.sample),
            labels: None,
            group: self.group.as_deref(),
            recording: self.recording.as_deref(),
            time: self.time,
            time_text: self.time_text.as_deref(),
            number: self.number,
            rows: 1,
            time_scale: 1.0,
            starts_recording: false,
            place: self.place.clone(),
        }
    }
}
