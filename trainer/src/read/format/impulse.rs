//! One recording in Edge Impulse's data acquisition format, as JSON or CBOR.

use std::vec;

use serde::Deserialize;

use super::samples::{Decoder, Samples};
use crate::read::error::Cause;
use crate::read::input::{self, Bytes};
use crate::read::limits;

#[derive(Deserialize)]
struct Document {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: Reading,
    sensors: Vec<Sensor>,
    values: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
}

/// A recording of one sensor may leave out the brackets.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a number or a list of numbers")]
enum Sample {
    Several(Vec<Reading>),
    One(Reading),
}

/// Whole or not, and NaN if it is missing.
#[derive(Deserialize)]
#[serde(from = "Number")]
struct Reading(f64);

#[derive(Deserialize)]
#[serde(untagged)]
enum Number {
    Plain(Option<f64>),
    /// How serde_json gives a number once another crate turns on its `arbitrary_precision`.
    Json(serde_json::Number),
}

impl From<Number> for Reading {
    fn from(number: Number) -> Self {
        let value = match number {
            Number::Plain(value) => value,
            Number::Json(value) => value.as_f64(),
        };
        Self(value.unwrap_or(f64::NAN))
    }
}

/// A map whose first key is `payload`, `protected` or `signature`.
pub(super) fn is_cbor(magic: &[u8]) -> bool {
    let keys = [b"\x67payl", b"\x69prot", b"\x69sign"];
    matches!(magic, [0xa1..=0xbf, key @ ..] if keys.iter().any(|own| key.starts_with(*own)))
}

/// Whether a file that starts so is a recording, and not some other JSON.
pub(in crate::read) fn recognises(start: &[u8]) -> bool {
    let has_payload = || memchr::memmem::find(start, b"\"payload\"").is_some();
    is_cbor(start) || super::is_json(start) && has_payload()
}

pub(super) fn open_json(bytes: Bytes) -> Result<Samples, Cause> {
    let text = input::read_text(bytes, "the recording", limits::DOCUMENT_BYTES)?;
    if !recognises(text.as_bytes()) {
        return Err(Cause::Foreign("JSON, and no Edge Impulse recording"));
    }
    samples(serde_json::from_str(&text).map_err(invalid)?, "JSON")
}

pub(super) fn open_cbor(bytes: Bytes) -> Result<Samples, Cause> {
    let bytes = input::read_all(bytes, "the recording", limits::DOCUMENT_BYTES)?;
    let document = ciborium::from_reader(&bytes[..]).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, message) => invalid(message),
        _ => invalid("its CBOR is damaged or cut short"),
    });
    samples(document?, "CBOR")
}

fn invalid(cause: impl ToString) -> Cause {
    Cause::Impulse(cause.to_string())
}

fn samples(Document { payload }: Document, encoding: &str) -> Result<Samples, Cause> {
    let (rate, width) = (1000.0 / payload.interval_ms.0, payload.sensors.len());
    if !((rate as f32).is_normal() && rate > 0.0) {
        return Err(invalid("`interval_ms` gives no rate"));
    }
    if !(1..=limits::FEATURES).contains(&width) {
        return Err(invalid(format!("it has {width} sensors")));
    }
    let mut values = Vec::new();
    for (index, sample) in payload.values.iter().enumerate() {
        let own = match sample {
            Sample::One(value) => std::slice::from_ref(value),
            Sample::Several(values) => values,
        };
        if own.len() != width {
            let (row, found) = (index + 1, own.len());
            return Err(invalid(format!(
                "row {row} has {found} values for {width} sensors"
            )));
        }
        values.extend(own.iter().map(|reading| reading.0 as f32));
    }
    Ok(Samples {
        format: format!("Edge Impulse {encoding}"),
        channels: payload.sensors.into_iter().map(|it| it.name).collect(),
        rate,
        decoder: Box::new(values.into_iter()),
    })
}

impl Decoder for vec::IntoIter<f32> {
    fn next(&mut self, sample: &mut [f32]) -> Result<bool, Cause> {
        let has_more = self.len() > 0;
        sample
            .iter_mut()
            .zip(self)
            .for_each(|(own, value)| *own = value);
        Ok(has_more)
    }
}
