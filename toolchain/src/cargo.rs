//! Cargo, as it builds for a device.

use std::env;
use std::path::Path;
use std::process::Command;

/// Cargo in `folder`, without the settings in the environment that are meant for host builds.
pub(crate) fn cargo(folder: &Path) -> Command {
    const FOR_THE_HOST: [&str; 7] = [
        "CARGO_BUILD_BUILD_DIR",
        "CARGO_BUILD_TARGET",
        "CARGO_INCREMENTAL",
        "CARGO_PKG_",
        "CARGO_PROFILE_",
        "DEFMT_LOG",
        "RUSTC_WORKSPACE_WRAPPER",
    ];
    let mut cargo = Command::new("cargo");
    for (name, _) in env::vars_os() {
        let starts = |prefix: &&str| name.to_string_lossy().starts_with(prefix);
        if FOR_THE_HOST.iter().any(starts) {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(folder).env("CARGO_TERM_QUIET", "true");
    cargo.env("CARGO_TERM_COLOR", "never");
    cargo
}
