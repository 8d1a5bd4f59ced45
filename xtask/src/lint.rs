//! `cargo xtask lint`.

use anyhow::Result;
use xshell::cmd;

use crate::{firmware, fuzz, workspace};

/// Check formatting, lints, types and documentation, with warnings denied
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    // The device code has a target folder of its own, so neither waits for the other.
    workspace::beside(firmware::lint, host)
}

fn host() -> Result<()> {
    let shell = workspace::shell()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(
        shell,
        "cargo clippy --workspace --all-targets --locked -- -D warnings"
    )
    .run()?;
    cmd!(shell, "cargo doc --workspace --no-deps --locked")
        .env("RUSTDOCFLAGS", "-D warnings")
        .run()?;

    fuzz::lint(&shell)?;

    let python = workspace::python(&shell, &["numpy", "ruff", "mypy"])?;
    cmd!(shell, "{python} -m ruff check xtask tests").run()?;
    cmd!(
        shell,
        "{python} -m mypy --strict --ignore-missing-imports xtask"
    )
    .run()?;
    Ok(())
}
