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

mod caution;
pub mod compare;
pub mod data;
pub mod dataset;
pub mod device;
#[doc(hidden)]
pub mod escape;
mod evaluate;
pub mod export;
mod feedback;
#[doc(hidden)]
pub mod file;
pub mod folds;
mod interrupt;
mod learn;
pub mod measure;
mod method;
pub mod model;
mod options;
pub mod read;
pub mod report;
pub mod rivals;
mod solve;
#[doc(hidden)]
pub mod table;
mod train;
pub mod window;

pub use evaluate::{EvaluateOptions, Evaluation, evaluate, evaluate_model, evaluate_targets};
pub use feedback::{Notice, Progress};
pub use interrupt::clean_up_on_interrupt;
pub use method::{Method, UnknownMethod};
pub use options::{Aggregate, FalseAlarmCap, Fill, OptionsError, Protocol, Rounds, TrainOptions};
pub use train::{TrainError, Trained, train};
