//! Streams files through a model, as a device would see them.

mod clip;
mod examples;
mod log;
mod tagger;

pub(crate) use examples::Step;
pub use examples::{Example, Examples};
pub(crate) use tagger::Tagger;
