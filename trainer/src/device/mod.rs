//! Builds firmware around a model and runs it in QEMU.

mod board;
mod child;
mod count;
mod elf;
mod emulate;
mod error;
mod example;
mod harness;
mod install;
mod log;
mod project;
mod qemu;
mod sysroot;
mod toolchain;

pub use board::{Board, UnknownBoard};
pub use emulate::{Cost, EmulateOptions, Emulation, Layout, Numbers, emulate};
pub use error::{DeviceError, Region};

/// The parts that this project's own tasks, tests and benchmarks use. They may change at any time.
#[doc(hidden)]
pub mod unstable {
    pub use super::count::Span;
    pub use super::elf::{Elf, Symbol};
    pub use super::emulate::program;
    pub use super::harness::Harness;
    pub use super::install::{Package, QEMU, install};
    pub use super::log::show_log;
    pub use super::project::Project;
    pub use super::qemu::Qemu;
    pub use super::toolchain::Toolchain;
}
