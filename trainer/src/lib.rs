//! Trains multi-label taggers for microcontrollers.

pub mod compare;
pub mod data;
pub mod dataset;
pub mod device;
pub mod escape;
mod evaluate;
pub mod export;
mod feedback;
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
