//! The way from features to tags: scale, expansion, dot products, h²'s labels, then the decision.

mod arithmetic;
pub(crate) mod decision;
mod dependent;
mod error;
pub(crate) mod exclusion;
pub(crate) mod expansion;
mod float;
pub(crate) mod include;
pub(crate) mod integer;
mod logit;
mod parts;
mod pipeline;
mod prediction;
mod sized;
mod unfamiliar;
mod view;
mod weight;

pub use error::PredictError;
pub use parts::Parts;
pub(crate) use pipeline::words;
pub use prediction::{Prediction, PredictionView, Source, Tag, sigmoid};
pub use sized::Model;
pub use view::{ModelView, labels_given};
pub use weight::{IntegerWeight, Weight};
#[cfg(feature = "c")]
pub(crate) use {pipeline::SCORE_WORDS, prediction::Reading};
