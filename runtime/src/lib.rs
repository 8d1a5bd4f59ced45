//! Multi-label tagging on microcontrollers: no allocator, no panic, and the same bits on every
//! target.
//!
//! A model that `aid train` wrote stays in flash and is read in place:
//!
//! ```
//! use aid_runtime::{Model, include_model};
//!
//! static MODEL: Model<3, 2> = include_model!("../tests/models/pump.aid");
//!
//! let prediction = MODEL.predict(&[90.0, 2.0, 0.1])?;
//! assert_eq!(prediction.tags(), [true, false]);
//! # Ok::<(), aid_runtime::PredictError>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | build a model into firmware | [`include_model!`] and [`Model`] |
//! | run a model received in the field | [`Model::from_bytes`] or [`Model::with_parts`] |
//! | run a model of any size | [`ModelView`] |
//! | read a model's sizes and names | [`ModelFile`] |
//! | tag a stream of raw samples | [`stream`] |
//! | flag an input unlike the training data | [`ModelFile::is_unfamiliar`] |
//! | check the chip against the host | [`Model::self_test`] |
//! | keep received models in flash | `update`, with the feature of that name |

#![cfg_attr(not(test), no_std)]
#![deny(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("weights are read in place, which takes a little-endian target");

#[cfg(feature = "c")]
#[allow(unsafe_code)]
mod c;
mod features;
mod format;
#[allow(unsafe_code)]
mod kernel;
mod model;
mod self_test;
pub mod stream;
#[cfg(feature = "update")]
pub mod update;

pub use format::{LoadError, MISSING, ModelFile, Names, Part, WeightType};
pub use model::{
    IntegerWeight, Model, ModelView, Parts, PredictError, Prediction, PredictionView, Source, Tag,
    Weight,
};
pub use self_test::SelfTestError;

/// What the trainer and `include_model!` share with the runtime. Unstable.
#[doc(hidden)]
pub mod internal {
    pub use crate::format::*;
    pub use crate::kernel::plain::{self, level, scale};
    pub use crate::kernel::{
        KERNELS, PANEL, Panels, RUN, Scratch, UNROLLED_LABELS, levels, product_f32, product_i8,
        product_i16, quotient, run_sums, scale_all,
    };
    pub use crate::model::decision::{first_largest, set_score};
    pub use crate::model::exclusion::apply_exclusions;
    pub use crate::model::expansion::{radial, trees};
    pub use crate::model::include::*;
    pub use crate::model::integer::{IntoLevel, Packed, fixed_point};
    pub use crate::model::{labels_given, sigmoid};
}

/// This crate's manifest and source, which the `aid` command builds firmware from. Unstable.
#[cfg(feature = "__sources")]
#[doc(hidden)]
pub mod __sources {
    pub static MANIFEST: &str = include_str!("../Cargo.toml");
    pub static BUILD: &str = include_str!("../build.rs");
    pub static SRC: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
}
