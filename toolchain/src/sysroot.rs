//! Builds Rust's bare-metal libraries from source, where `rustup` cannot be counted on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cargo::cargo;
use crate::{Error, Project, process};

const SEED: &str = "[package]\nname = \"seed\"\nedition = \"2024\"\n[workspace]\n";

/// Where a sysroot keeps the libraries of `target`.
pub(crate) fn libraries(sysroot: &Path, target: &str) -> PathBuf {
    sysroot.join("lib/rustlib").join(target).join("lib")
}

/// Builds `core`, `alloc` and `compiler_builtins` for each target from conda-forge's `rust-src`,
/// and puts them into `sysroot`. The compiler is of this `release`. The caller holds the cache's
/// lock.
pub(crate) fn build(
    release: &str,
    own_sysroot: &Path,
    sysroot: &Path,
    targets: &[&str],
) -> Result<(), Error> {
    let work = sysroot.join("work");
    let source = fetch_source(release, own_sysroot, sysroot)?;
    let seed = Project::new("seed")
        .file("Cargo.toml", SEED)
        .file("src/lib.rs", "#![no_std]\n");
    seed.write(&work)?;

    let mut cargo = cargo(&work);
    cargo.args(["build", "--release", "-Zbuild-std=core,alloc"]);
    cargo.arg("-Zbuild-std-features=compiler-builtins-mem");
    cargo.args(targets.iter().flat_map(|target| ["--target", target]));
    cargo.env("CARGO_TARGET_DIR", work.join("target"));
    cargo.env("RUSTC_BOOTSTRAP", "1");
    // The only way to show Cargo a source that is not inside the user's toolchain.
    cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
    // As in the official build: internals stay private, and firmware can be linked with LTO.
    let flags = "-Zforce-unstable-if-unmarked\x1f-Cembed-bitcode=yes";
    process::output(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags))?;

    for target in targets {
        let built = work.join("target").join(target).join("release/deps");
        for entry in fs::read_dir(&built).map_err(Error::at(&built))? {
            let path = entry.map_err(Error::at(&built))?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if !name.starts_with("lib") || name.starts_with("libseed") {
                fs::remove_file(&path).map_err(Error::at(&path))?;
            }
        }
        // One rename, so that an interrupted set-up never looks finished.
        let home = libraries(sysroot, target);
        let parent = home.parent().expect("it is inside the sysroot");
        fs::create_dir_all(parent).map_err(Error::at(parent))?;
        fs::rename(&built, &home).map_err(Error::at(&home))?;
    }
    fs::remove_dir_all(&work).map_err(Error::at(&work))
}

/// The standard library's source, for exactly this compiler.
fn fetch_source(release: &str, own_sysroot: &Path, sysroot: &Path) -> Result<PathBuf, Error> {
    const LIBRARY: &str = "lib/rustlib/src/rust/library";
    let (partial, home) = (sysroot.join("source-partial"), sysroot.join("source"));
    if own_sysroot.join(LIBRARY).exists() {
        return Ok(own_sysroot.join(LIBRARY));
    }
    if !home.exists() {
        if partial.exists() {
            fs::remove_dir_all(&partial).map_err(Error::at(&partial))?;
        }
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--quiet", "--no-deps", "--always-copy"]);
        micromamba.args(["--override-channels", "--channel", "conda-forge"]);
        micromamba.arg("--prefix").arg(&partial);
        process::output(micromamba.arg(format!("rust-src={release}")))?;
        fs::rename(&partial, &home).map_err(Error::at(&home))?;
    }
    Ok(home.join(LIBRARY))
}
