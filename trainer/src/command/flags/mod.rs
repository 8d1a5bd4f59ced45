//! Flags that several commands share.

pub mod baselines;
pub mod data;
pub mod outputs;
pub mod parse;
pub mod training;
pub mod window;

use std::fmt::Display;

use clap::error::ErrorKind;

/// An error for flags that parse but make no sense, which ends the run with status 2.
pub fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ValueValidation, format!("{message}\n")).into()
}
