//! `cargo xtask lint`.
//!
//! `cargo clippy` and `cargo doc` would first check every dependency anew, which takes most of
//! their time. So this runs `cargo build`, whose dependencies the tests have built, with this
//! program as the compiler of the project's own crates.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use xshell::cmd;

pub fn run() -> Result<()> {
    let linter = env::current_exe()?;
    let device = xtask::build(&xtask::shell()?, "xtask-device")?;
    // The device code has a target folder of its own, so neither waits for the other.
    let device = || {
        let shell = xtask::shell()?;
        cmd!(shell, "{device} lint {linter}").quiet().run()?;
        python()
    };
    xtask::beside(device, || host(&linter))
}

fn host(linter: &Path) -> Result<()> {
    let shell = xtask::shell()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(
        shell,
        "cargo build --workspace --all-targets --locked --features aid-fuzz/targets"
    )
    .env("RUSTC_WORKSPACE_WRAPPER", linter)
    .run()?;
    Ok(())
}

fn python() -> Result<()> {
    let shell = xtask::shell()?;
    let python = xtask::python(&shell, &["numpy", "ruff", "mypy"])?;
    cmd!(shell, "{python} -m ruff check xtask tests python").run()?;
    cmd!(shell, "{python} -m ruff format --check python").run()?;
    cmd!(
        shell,
        "{python} -m mypy --strict --ignore-missing-imports xtask python/aid"
    )
    .run()?;
    Ok(())
}

/// Stands in for `rustc`: runs Clippy, and rustdoc on a library, with warnings denied.
pub fn as_compiler(rustc: &str, args: &[&str]) -> Result<()> {
    let succeed = |command: &mut Command| {
        ensure!(command.status()?.success(), "there are warnings or errors");
        Ok(())
    };
    let mut clippy = Command::new("clippy-driver");
    clippy.args([rustc, "-Dwarnings", "-Dclippy::undocumented_unsafe_blocks"]);
    let is_ours = env::var_os("CARGO_PRIMARY_PACKAGE").is_some() || args.contains(&"aid_runtime");
    // Dependencies, Cargo's questions about the compiler, and build scripts need the real thing.
    if !is_ours || !args.iter().any(|arg| arg.starts_with("--emit")) {
        return succeed(Command::new(rustc).args(args));
    } else if args.contains(&"build_script_build") {
        return succeed(clippy.args(args));
    }
    // No code is made, so a crate that was linted just now has only its metadata.
    let linted = |arg: &&str| match arg.split_once('=') {
        Some((_, file)) if file.ends_with(".rlib") && !Path::new(file).exists() => {
            arg.replace(".rlib", ".rmeta")
        }
        _ => arg.to_string(),
    };
    let args: Vec<_> = args
        .iter()
        .filter(|arg| !arg.starts_with("--emit"))
        .map(linted)
        .collect();
    succeed(clippy.args(&args).arg("--emit=dep-info,metadata"))?;
    if args.windows(2).any(|pair| pair == ["--crate-type", "lib"]) {
        succeed(Command::new("rustdoc").args(&args).arg("-Dwarnings"))?;
    }
    Ok(())
}
