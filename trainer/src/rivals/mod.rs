//! The methods that AID is compared with.

mod options;

pub(crate) use options::refusal;
pub use options::{Refusal, RivalOptions};
