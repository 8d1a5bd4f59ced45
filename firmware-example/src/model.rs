//! The model and its sizes. This one was trained on a simulated pump by `cargo xtask demo`.
//!
//! `aid inspect` shows the sizes of another. Wrong ones do not compile.

use aid_runtime::{Model, include_model};

pub const CHANNELS: usize = 3;
pub const FEATURES: usize = 78;
pub const LABELS: usize = 4;

/// One channel's reading: `i32` for integer weights trained on whole numbers, and otherwise `f32`.
pub type Value = i32;

pub static MODEL: Model<FEATURES, LABELS, i16> = include_model!("model.aid");
