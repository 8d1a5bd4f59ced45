//! Builds firmware with Cargo, and runs and measures it in QEMU. It knows no model.
//!
//! This crate serves `aid-trainer` and the project's own tasks. Only what `aid-trainer` exports
//! again is stable.

mod archive;
mod board;
mod cargo;
mod count;
mod elf;
mod error;
mod harness;
pub mod interrupt;
mod log;
mod process;
mod project;
mod qemu;
mod sysroot;
mod text_mode;
mod toolchain;

pub use board::{Board, Memory, Region, UnknownBoard};
pub use count::Span;
pub use elf::{Elf, Symbol};
pub use error::Error;
pub use harness::Harness;
pub use log::show_log;
pub use project::Project;
pub use qemu::{Qemu, emulator};
pub use toolchain::Toolchain;
