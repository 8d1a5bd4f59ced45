//! Gathers the example firmware, which `aid new` starts from, into Cargo's folder.
//!
//! `firmware/example` holds links to the files of `firmware-example`, and `cargo package` turns
//! them into copies. Where Git cannot make a link, as on Windows, it writes a file that holds the
//! link's target.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("example");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    copy(Path::new("firmware/example"), &out)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", from.display());
    if from.is_dir() {
        fs::create_dir(to)?;
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(name))
        });
    }
    let contents = fs::read(from)?;
    match str::from_utf8(&contents) {
        Ok(target) if target.starts_with("../") => copy(&from.with_file_name(target), to),
        _ => fs::write(to, contents),
    }
}
