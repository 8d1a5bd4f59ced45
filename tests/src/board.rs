//! What the tests that build firmware share.

use std::env;
use std::path::PathBuf;

use aid_trainer::device::unstable::Toolchain;

/// The folder for sysroots and firmware builds, which `aid` is given as `AID_CACHE`.
pub fn cache() -> PathBuf {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    env::var_os("AID_CACHE").map_or(crate::checkout().join(target).join("aid"), PathBuf::from)
}

/// The toolchain that builds into [`cache`].
pub fn toolchain() -> Toolchain {
    Toolchain::with_cache(&cache()).expect("Rust is installed")
}
