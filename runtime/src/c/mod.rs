//! The functions of `aid.h`, which documents them and is their contract: each pointer is null,
//! misaligned, or valid for its count, and what a model keeps outlives its use.
//!
//! [`functions`] turns pointers into references and nothing more; [`state`] does the work in safe
//! code. The tests in `drift` hold the header to both.

#[cfg(test)]
mod drift;
mod engine;
mod functions;
mod info;
mod pointer;
mod state;
mod status;
