//! The example firmware, as `aid` carries it.

use aid_toolchain::Project;
use include_dir::{Dir, include_dir};

/// The files of `firmware-example`, which the build script gathers.
static SOURCES: Dir<'_> = include_dir!("$OUT_DIR/example");

pub(super) const CONFIG: &str = ".cargo/config.toml";

/// The example firmware, with its runners calling the installed `aid`.
pub(super) fn example() -> Project {
    let mut project = Project::new("example").folder("", &SOURCES);
    // `cargo package` may leave out a folder whose name starts with a dot.
    let config = project.remove("cargo-config.toml").expect("it is carried");
    let config = String::from_utf8_lossy(&config).replace("\"cargo aid ", "\"aid ");
    project.file(CONFIG, config).edit_toml(CONFIG, |config| {
        config["alias"]["aid"] = toml_edit::Item::None;
    })
}
