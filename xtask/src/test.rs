//! `cargo xtask test`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::cmd;
use xtask::packages::{ARM_GCC, AVR_GCC, AVR_LIBC, Package, QEMU_ARM, QEMU_RISCV, SIMAVR, install};

/// The emulators, the oracles that the tests compare with, and the tools that users of C have.
const PACKAGES: &[Package] = &[
    QEMU_ARM,
    QEMU_RISCV,
    ARM_GCC,
    AVR_GCC,
    AVR_LIBC,
    SIMAVR,
    ("libnewlib-arm-none-eabi", "/usr/lib/arm-none-eabi/newlib"),
    ("liblinear-tools", "liblinear-train"),
    ("binutils-arm-none-eabi", "arm-none-eabi-objdump"),
    ("g++", "g++"),
    ("git", "git"),
    ("make", "make"),
    ("cmake", "cmake"),
    ("chromium", "chromium"),
];

pub fn run(filter: &[&str]) -> Result<()> {
    let shell = xtask::shell()?;
    let build = cmd!(shell, "cargo build --workspace --locked --tests --bin aid");
    // Downloads mostly wait, and each compiler has spells on one core.
    xtask::beside(tools, || {
        let device = xtask::build(&shell, "xtask-device")?;
        let targets = || Ok(xtask::shell()?.cmd(device).arg("targets").quiet().run()?);
        xtask::beside(targets, || Ok(build.run()?))
    })?;
    let python = xtask::python(&shell, &[])?;
    let path = xtask::path_with(python.parent().context("Python is in a folder")?)?;
    let test = cmd!(shell, "cargo test --workspace --locked --no-fail-fast");
    Ok(test.args(filter).env("PATH", path).run()?)
}

fn tools() -> Result<PathBuf> {
    install(PACKAGES)?;
    xtask::python(&xtask::shell()?, &["numpy", "scipy", "scikit-learn"])
}
