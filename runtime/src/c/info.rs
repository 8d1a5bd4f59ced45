//! What a model is and needs, for a program that learns it at run time.

use super::status::Error;
use crate::ModelFile;
use crate::model::SCORE_WORDS;
use crate::stream::internal::memory_words;
use crate::stream::{Plan, StreamError};

/// `aid_info`.
#[derive(Default)]
#[repr(C)]
pub struct Info {
    pub bytes: usize,
    pub features: usize,
    pub labels: usize,
    pub work_words: usize,
    pub stream_words: usize,
    pub channels: usize,
    pub window: usize,
    pub stride: usize,
    pub rate: f32,
    pub schema_hash: u32,
    pub weights: u8,
    pub samples: u8,
    pub trigger: u8,
}

/// `AID_SAMPLES_…`.
#[derive(Clone, Copy, Debug)]
pub enum Samples {
    None,
    Float,
    Integer,
}

impl Info {
    pub fn of(file: ModelFile<'_>) -> Result<Self, Error> {
        let table = Self {
            bytes: file.bytes().len(),
            features: file.features(),
            labels: file.labels(),
            work_words: work_words(file),
            schema_hash: file.schema_hash(),
            weights: file.weights() as u8,
            samples: Samples::None as u8,
            ..Self::default()
        };
        let plan = match Plan::of(file) {
            Err(StreamError::NoWindow) => return Ok(table),
            plan => plan?,
        };
        Ok(Self {
            stream_words: memory_words(&plan, file.labels()),
            channels: plan.channels(),
            window: plan.window(),
            stride: plan.stride(),
            rate: plan.rate().unwrap_or(0.0),
            samples: if plan.is_integer() {
                Samples::Integer
            } else {
                Samples::Float
            } as u8,
            trigger: plan.trigger() as u8,
            ..table
        })
    }
}

pub fn work_words(file: ModelFile<'_>) -> usize {
    file.features() + SCORE_WORDS * file.labels()
}

/// The model at the start of `bytes`, which may be a larger slot of flash.
pub fn model_in(bytes: &[u8]) -> Result<ModelFile<'_>, Error> {
    let model = bytes.get(..ModelFile::length(bytes)?);
    Ok(ModelFile::from_bytes(model.ok_or(Error::Truncated)?)?)
}
