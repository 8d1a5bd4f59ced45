//! `cargo xtask setup`.

use std::env;
use std::path::PathBuf;

use aid_trainer::device::Board;
use aid_trainer::device::unstable::{QEMU, Toolchain, install};
use anyhow::Result;

use crate::workspace;

/// Install QEMU and Rust's bare-metal targets; the other tasks do this by themselves
#[derive(clap::Args, Default)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    prepare()?;
    eprintln!("QEMU and the targets are ready");
    Ok(())
}

/// The folder for sysroots and firmware builds, which `aid` must be given as `AID_CACHE`.
pub fn cache() -> PathBuf {
    env::var_os("AID_CACHE").map_or(workspace::target().join("aid"), PathBuf::from)
}

/// Gets QEMU and the targets of all boards, where they are missing.
pub fn prepare() -> Result<Toolchain> {
    install(&QEMU)?;
    targets()
}

/// Gets the targets of all boards, where they are missing.
pub fn targets() -> Result<Toolchain> {
    let toolchain = Toolchain::with_cache(&cache())?;
    let mut targets: Vec<_> = Board::ALL.iter().map(|board| board.target()).collect();
    targets.retain(|target| !toolchain.has_target(target));
    if !targets.is_empty() {
        eprintln!("Getting Rust's libraries for {}", targets.join(", "));
        toolchain.add_targets(&targets)?;
    }
    // The example's Cargo settings include this file, wherever the target folder is.
    toolchain.share_targets(&workspace::root().join("target/aid"))?;
    Ok(toolchain)
}
