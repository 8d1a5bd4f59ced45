//! Builds the runtime as a static library for C.

use super::ExportError;
use crate::Progress;
use aid_toolchain::{Harness, Project, Toolchain};

/// The name and the contents of the library for `target`, or for this machine.
pub(super) fn build(
    target: Option<&str>,
    progress: &dyn Progress,
) -> Result<(&'static str, Vec<u8>), ExportError> {
    let toolchain = Toolchain::find()?;
    let target = match target {
        None => toolchain.print("host-tuple")?,
        Some(name) if toolchain.print("target-list")?.lines().any(|it| it == name) => name.into(),
        Some(name) => return Err(ExportError::Target(name.into())),
    };
    let manifest = include_str!("../../firmware/library/Cargo.toml.in");
    // The harness's lock file covers the runtime's dependencies, and Cargo drops the rest.
    let project = Project::new("library")
        .file("Cargo.lock", Harness::LOCK)
        .file("Cargo.toml", manifest)
        .file("lib.rs", include_str!("../../firmware/library/lib.rs"));
    let name = if target.ends_with("-msvc") {
        "aid.lib"
    } else {
        "libaid.a"
    };
    progress.begin("building the library", 1);
    let archive = toolchain.build(&project, &target, &["build", "--release"], name)?;
    Ok((name, archive))
}
