//! Builds the runtime as a static library for C.

use aid_toolchain::{Harness, Project, Toolchain};

use super::ExportError;
use crate::Progress;

pub(super) struct Library {
    /// The Rust target that it is for.
    pub target: String,
    /// The name of its file.
    pub name: &'static str,
    pub bytes: Vec<u8>,
}

impl Library {
    /// For `target`, or for this machine.
    pub fn build(target: Option<&str>, progress: &dyn Progress) -> Result<Self, ExportError> {
        let toolchain = Toolchain::find()?;
        let known = toolchain.print("target-list")?;
        let target = match target {
            None => toolchain.print("host-tuple")?,
            Some(name) if known.lines().any(|it| it == name) => name.into(),
            Some(name) => return Err(ExportError::Target(name.into())),
        };
        // The runtime takes 32-bit pointers, and rustup has no library for an Xtensa.
        if ["avr", "msp430", "xtensa"]
            .iter()
            .any(|it| target.starts_with(it))
        {
            return Err(ExportError::Target(target));
        }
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
        let bytes = toolchain.build(&project, &target, &["build", "--release"], name);
        let bytes = bytes.and_then(|bytes| toolchain.seal(bytes, &target, "aid_"));
        Ok(Self {
            bytes: bytes?,
            target,
            name,
        })
    }
}
