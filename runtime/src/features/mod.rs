//! The features of one window, in `f32` or in integers.
//!
//! A grid has the same kinds for every channel, and builds them up sample by sample. A list has any
//! features of any signals, and works them out from a buffer when the window ends.

mod accumulator;
mod arena;
mod arithmetic;
mod buffer;
mod error;
mod fault;
mod float;
mod fourier;
mod integer;
mod linked;
mod list;
mod plan;
mod run;
mod running;
mod spectrum;
mod statistics;
mod tuned;
mod welch;

pub(crate) use accumulator::Accumulator;
pub(crate) use arena::Arena;
pub use arithmetic::Sample;
pub(crate) use buffer::Buffer;
pub use error::StreamError;
pub use fault::{Fault, FaultKind};
pub use integer::whole;
pub use linked::{AnyPlan, GRID, Linked, Linking};
pub use plan::{Plan, Trigger};
pub(crate) use running::RunningPlan;
pub(crate) use spectrum::Spectrum;
