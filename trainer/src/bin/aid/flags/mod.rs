//! Flags that several commands share.

pub mod board;
pub mod data;
pub mod rivals;
pub mod training;
pub mod window;

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// An error for flags that parse but make no sense, which ends the run with status 2.
pub fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(
        clap::error::ErrorKind::ValueValidation,
        format!("{message}\n"),
    )
    .into()
}

/// Refuses, before the long work, an output that cannot be written or that would destroy an input.
pub fn check_output(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let name = output.display();
    let same = |input: &PathBuf| {
        input
            .canonicalize()
            .is_ok_and(|input| output.canonicalize().is_ok_and(|o| o == input))
    };
    if inputs.iter().any(same) {
        return Err(usage(format!(
            "{name} is also an input; name another file to write"
        )));
    }
    anyhow::ensure!(!output.is_dir(), "{name} is a folder; name a file to write");
    let folder = output.parent().filter(|folder| *folder != Path::new(""));
    anyhow::ensure!(
        folder.is_none_or(Path::is_dir),
        "{name} cannot be written, as its folder does not exist"
    );
    Ok(())
}
