//! `cargo xtask platforms`: what one Linux machine can show of the other workstations.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};
use xtask::packages::{Package, install};

pub const ALL: [&str; 3] = ["windows", "macos", "arm"];

const ARM_LINUX: &str = "aarch64-unknown-linux-gnu";
const ARM_PACKAGES: &[Package] = &[
    ("qemu-user", "qemu-aarch64"),
    ("gcc-aarch64-linux-gnu", "aarch64-linux-gnu-gcc"),
    ("libc6-dev-arm64-cross", "/usr/aarch64-linux-gnu/lib/crt1.o"),
    ("liblinear-tools", "liblinear-train"),
];

pub fn run(platform: &str) -> Result<()> {
    let shell = xtask::shell()?;
    let check = |target| {
        let ours = ["aid-trainer", "aid-toolchain", "xtask", "xtask-device"];
        let packages = ours.map(|name| format!("--package={name}"));
        cargo(&shell, "check", target).map(|cargo| cargo.args(packages))
    };
    let command = match platform {
        "windows" => check("x86_64-pc-windows-msvc")?,
        "macos" => check("aarch64-apple-darwin")?,
        _ => {
            install(ARM_PACKAGES)?;
            let setting = |key| format!("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_{key}");
            cargo(&shell, "test", ARM_LINUX)?
                .env(setting("LINKER"), "aarch64-linux-gnu-gcc")
                .env(setting("RUNNER"), "qemu-aarch64 -L /usr/aarch64-linux-gnu")
                .args(["--package=aid-trainer", "--lib", "solve::"])
        }
    };
    Ok(command.run()?)
}

/// Cargo for `target`, with its standard library from rustup, or else built from source.
fn cargo<'a>(shell: &'a Shell, verb: &str, target: &str) -> Result<Cmd<'a>> {
    let cargo = cmd!(shell, "cargo {verb} --locked --target {target}");
    let libraries = cmd!(shell, "rustc --print target-libdir --target {target}").read()?;
    if Path::new(&libraries).exists() || cmd!(shell, "rustup target add {target}").run().is_ok() {
        return Ok(cargo);
    }
    let source = source(shell).context("neither rustup nor conda-forge has Rust's libraries")?;
    let cargo = cargo.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1");
    Ok(cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", source))
}

fn source(shell: &Shell) -> Result<PathBuf> {
    let version = cmd!(shell, "rustc --version").read()?;
    let release = version.split(' ').nth(1).unwrap_or_default();
    let home = xtask::target().join(format!("rust-src-{release}"));
    let library = home.join("lib/rustlib/src/rust/library");
    if !library.exists() {
        cmd!(
            shell,
            "micromamba create --yes --quiet --no-deps --override-channels --channel conda-forge
             --prefix {home} rust-src={release}"
        )
        .run()?;
    }
    Ok(library)
}
