//! `cargo xtask test`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::cmd;
use xtask::packages::{ARM_GCC, AVR_GCC, AVR_LIBC, Package, QEMU_ARM, QEMU_RISCV, SIMAVR, install};

use crate::python::TEST_PACKAGES;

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
    let build = cmd!(
        shell,
        "cargo build --workspace --locked --tests --lib --bin aid"
    );
    // Downloads mostly wait, and each compiler has spells on one core.
    xtask::beside(tools, || {
        let device = xtask::build(&shell, "xtask-device")?;
        let targets = || Ok(xtask::shell()?.cmd(device).arg("targets").quiet().run()?);
        xtask::beside(targets, || Ok(build.run()?))
    })?;
    let python = xtask::python(&shell, &[])?;
    let path = xtask::path_with(python.parent().context("Python is in a folder")?)?;
    let test = cmd!(shell, "cargo test --workspace --locked --no-fail-fast");
    let rust = test.args(filter).env("PATH", path).run();
    if filter.is_empty() {
        crate::python::test(&shell, &python, &[])?;
    }
    Ok(rust?)
}

pub fn python_alone(args: &[&str]) -> Result<()> {
    let shell = xtask::shell()?;
    let build = cmd!(shell, "cargo build --workspace --locked --lib --bin aid");
    xtask::beside(python_packages, || Ok(build.run()?))?;
    crate::python::test(&shell, &xtask::python(&shell, &[])?, args)
}

fn tools() -> Result<PathBuf> {
    install(PACKAGES)?;
    python_packages()
}

fn python_packages() -> Result<PathBuf> {
    let packages = [&["numpy", "scipy", "scikit-learn"][..], &TEST_PACKAGES].concat();
    xtask::python(&xtask::shell()?, &packages)
}
