//! The example firmware, as `aid` carries it.

use include_dir::{Dir, include_dir};

use super::project::Project;

/// Links to the files of `firmware-example`, which `cargo package` turns into copies.
static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/firmware/example");

impl Project {
    /// The example firmware as a project outside the checkout, run by the installed `aid`. Its
    /// `.cargo/targets.toml` is empty; `Toolchain::cargo_config` gives what may belong there.
    pub fn example() -> Self {
        let mut project = Self::new("example").folder("", &SOURCES);
        // `cargo package` may leave out a folder whose name starts with a dot.
        let config = project.remove("cargo-config.toml").expect("it is carried");
        let config = String::from_utf8_lossy(&config).replace("\".cargo/aid ", "\"aid ");
        let project = project.file(".cargo/config.toml", config);
        project.file(".cargo/targets.toml", "")
    }
}
