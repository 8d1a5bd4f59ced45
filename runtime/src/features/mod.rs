//! The features of one window, in `f32` or in integers, built up sample by sample.

mod accumulator;
mod arena;
mod arithmetic;
mod error;
mod fault;
mod float;
mod integer;
mod plan;
mod spectrum;

pub(crate) use accumulator::Accumulator;
pub(crate) use arena::Arena;
pub use arithmetic::Sample;
pub use error::StreamError;
pub use fault::{Fault, FaultKind};
pub use integer::whole;
pub use plan::{Plan, Trigger};
pub(crate) use spectrum::Spectrum;
