//! Trains multi-label taggers for microcontrollers: all that the `aid` command does, as a library.
//!
//! ```
//! use aid_trainer::dataset::Dataset;
//! use aid_trainer::measure::Measure;
//! use aid_trainer::{EvaluateOptions, Method, TrainOptions, evaluate, train};
//!
//! // `Dataset::read` takes files. These examples are made up.
//! let examples = (0..200).map(|i| {
//!     let (heat, flow) = ((i % 20) as f32, (i / 20) as f32);
//!     ([heat, flow], [heat > 12.0, flow < 3.0])
//! });
//! let dataset = Dataset::from_examples(&["heat", "flow"], &["hot", "clogged"], examples)?;
//!
//! let evaluation = evaluate(&dataset, &EvaluateOptions::default(), &())?;
//! for (method, scores) in &evaluation.results {
//!     assert!(scores.mean(Measure::F1) > Some(0.95), "{method}");
//! }
//!
//! let model = train(&dataset, Method::Aid, &TrainOptions::default(), &())?.model;
//! let mut predictor = model.predictor();
//! let prediction = predictor.predict(&[18.0, 7.0])?;
//! assert!(prediction.has(0) && !prediction.has(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read files, or cut a log into windows | [`dataset::Dataset`], with [`read`] and [`window`] |
//! | train, or cross-validate | [`train()`], [`evaluate()`], with [`measure`] |
//! | save, open and run a model | [`model::Model`], [`dataset::Examples`] |
//! | run it in QEMU, or put it in firmware | [`device`], [`export`] |
//! | rank methods, or write a page about a model | [`compare`], [`report`] |
//!
//! Work runs on the current [rayon](https://docs.rs/rayon) pool. The library never prints: it
//! returns [`Notice`]s and reports to a [`Progress`]. What these pages do not show is not stable.

mod cancel;
#[doc(hidden)]
pub mod command;
pub mod compare;
mod cost;
pub mod data;
mod emulate;
mod evaluate;
pub mod export;
pub mod folds;
mod load;
pub mod measure;
pub mod model;
pub mod output;
mod parallel;
mod predict;
pub mod read;
pub mod report;
mod solve;
mod train;
pub mod window;

pub use aid_toolchain::interrupt::clean_up_on_interrupt;
pub use evaluate::{EvaluateOptions, Evaluation, evaluate, evaluate_model, evaluate_targets};
pub use model::shared::{Method, UnknownMethod};
pub use output::notice::{Notice, NoticeKind, Progress, Setting};
pub use train::{
    Aggregate, Budget, Candidate, CapUnit, Choice, FalseAlarmCap, Fill, OptionsError, Protocol,
    Replacement, Rounds, TrainError, TrainOptions, Trained, WindowChoice, train,
};

/// Labelled examples to learn from, and files streamed through a model.
pub mod dataset {
    pub use crate::data::shared::Dataset;
    pub use crate::load::{DataError, DataOptions};
    pub use crate::model::shared::Explanation;
    pub use crate::predict::{Example, Examples};
}

/// Estimates what a model takes on a board, or builds firmware around it and runs that in QEMU.
pub mod device {
    pub use aid_toolchain::{Board, Region, UnknownBoard};

    pub use crate::cost::{Duty, Footprint};
    pub use crate::data::shared::Numbers;
    pub use crate::emulate::{Cost, DeviceError, EmulateOptions, Emulation, Layout, emulate};
}

/// The methods that AID is compared with: chains, label powersets and nearest neighbours.
pub mod baselines {
    pub use crate::evaluate::baselines::BaselineOptions;
    pub use crate::train::Refusal;
}

/// [`baselines`] by its other name.
pub mod rivals {
    pub use crate::baselines::{BaselineOptions as RivalOptions, Refusal};
}
