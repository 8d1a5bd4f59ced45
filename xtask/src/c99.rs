//! `cargo xtask c99`.

use anyhow::{Context, Result};
use xshell::cmd;
use xtask::packages::{ARM_GCC, AVR_GCC, AVR_LIBC, Package, QEMU_ARM, QEMU_RISCV, SIMAVR, install};

const PACKAGES: &[Package] = &[
    QEMU_ARM,
    QEMU_RISCV,
    ARM_GCC,
    AVR_GCC,
    AVR_LIBC,
    SIMAVR,
    ("gcc-riscv64-unknown-elf", "riscv64-unknown-elf-gcc"),
    ("gcc-xtensa-lx106", "xtensa-lx106-elf-gcc"),
    ("arduino-builder", "arduino-builder"),
    (
        "arduino-core-avr",
        "/usr/share/arduino/hardware/arduino/avr",
    ),
    ("clang", "clang"),
    ("g++", "g++"),
];

/// Runs the slow tests of the plain C whose names have `filter` after `c99::`.
pub fn run(filter: &str) -> Result<()> {
    let shell = xtask::shell()?;
    install(PACKAGES)?;
    let python = xtask::python(&shell, &["platformio", "idf-component-manager", "pyyaml"])?;
    let path = xtask::path_with(python.parent().context("Python is in a folder")?)?;
    let test = cmd!(
        shell,
        "cargo test --workspace --locked --test all c99::{filter}"
    );
    let test = test.args(["--", "--ignored", "--show-output"]);
    Ok(test.env("PATH", path).run()?)
}
