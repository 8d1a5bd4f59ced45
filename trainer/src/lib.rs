//! Trains multi-label taggers for microcontrollers.

pub mod compare;
pub mod data;
pub mod dataset;
pub mod device;
pub mod escape;
pub mod export;
mod feedback;
pub mod file;
pub mod folds;
mod interrupt;
mod learn;
pub mod measure;
mod method;
pub mod model;
pub mod read;
pub mod report;
pub mod rivals;
mod solve;
pub mod window;

pub use feedback::{Notice, Progress};
pub use interrupt::clean_up_on_interrupt;
pub use method::{Method, UnknownMethod};
