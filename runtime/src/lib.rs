//! Multi-label tagging on microcontrollers.

#![cfg_attr(not(test), no_std)]

pub mod stream;
#[cfg(feature = "update")]
pub mod update;
