//! Multi-label tagging on microcontrollers.

#![cfg_attr(not(test), no_std)]

pub mod stream;
#[cfg(feature = "update")]
pub mod update;

/// This crate's manifest and source, which the `aid` command builds firmware from. Unstable.
#[cfg(feature = "__sources")]
#[doc(hidden)]
pub mod __sources {
    pub static MANIFEST: &str = include_str!("../Cargo.toml");
    pub static SRC: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
}
