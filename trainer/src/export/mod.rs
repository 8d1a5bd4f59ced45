//! Writes a model out for Rust and C firmware.
