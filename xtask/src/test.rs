//! `cargo xtask test`.

use std::env;

use aid_trainer::device::unstable::{Package, QEMU, install};
use anyhow::{Context, Result};
use xshell::cmd;

use crate::{setup, workspace};

/// The oracles that the tests compare with, and the tools that users of the C interface have.
const PACKAGES: &[Package] = &[
    Package {
        name: "liblinear-tools",
        program: "liblinear-train",
    },
    Package {
        name: "binutils-arm-none-eabi",
        program: "arm-none-eabi-objdump",
    },
    Package {
        name: "gcc-arm-none-eabi",
        program: "arm-none-eabi-gcc",
    },
    Package {
        name: "g++",
        program: "g++",
    },
    Package {
        name: "git",
        program: "git",
    },
    Package {
        name: "make",
        program: "make",
    },
    Package {
        name: "cmake",
        program: "cmake",
    },
    Package {
        name: "chromium",
        program: "chromium",
    },
];

/// Run every test, QEMU included, after installing what the tests need
#[derive(clap::Args)]
pub struct Args {
    /// Passed on to `cargo test`, as in `cargo xtask test --test paper`
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    filter: Vec<String>,
}

pub fn run(Args { filter }: Args) -> Result<()> {
    let shell = workspace::shell()?;
    // The targets may need building, while the rest mostly waits for downloads.
    let python = workspace::beside(setup::targets, || {
        install(&[&QEMU, PACKAGES].concat())?;
        workspace::python(&shell, &["numpy", "scipy", "scikit-learn"])
    })?;
    let scripts = python.parent().context("Python is in a folder")?.to_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([scripts].into_iter().chain(env::split_paths(&path)))?;
    cmd!(
        shell,
        "cargo test --workspace --locked --no-fail-fast {filter...}"
    )
    .env("PATH", path)
    .env("AID_CACHE", setup::cache())
    .run()?;
    Ok(())
}
