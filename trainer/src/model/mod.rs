//! A trained model: encoded, saved, and run through the runtime.

mod parameters;

pub(crate) use parameters::*;
