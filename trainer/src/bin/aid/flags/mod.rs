//! Flags that several commands share.

pub mod baselines;
pub mod data;
pub mod parse;
pub mod training;
pub mod window;

use std::fmt::Display;
use std::path::{self, Path, PathBuf};

use anyhow::ensure;
use clap::error::ErrorKind;

/// An error for flags that parse but make no sense, which ends the run with status 2.
pub fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ValueValidation, format!("{message}\n")).into()
}

/// Checks the file that each of these flags names, and that no two are the same.
pub fn check_outputs(outputs: &[(&str, Option<&Path>)], inputs: &[PathBuf]) -> anyhow::Result<()> {
    let mut taken = Vec::new();
    for (flag, output) in outputs
        .iter()
        .filter_map(|&(flag, path)| Some((flag, path?)))
    {
        check_output(output, inputs)?;
        let own = path::absolute(output)?;
        if let Some((other, _)) = taken.iter().find(|(_, path)| *path == own) {
            return Err(usage(format!("{flag} and {other} name the same file")));
        }
        taken.push((flag, own));
    }
    Ok(())
}

/// Refuses, before the long work, an output that cannot be written or that would destroy an input.
pub fn check_output(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let name = output.display();
    // Of a folder, all is read but models and pages, which an earlier run may have left there.
    let is_ours = (output.extension()).is_some_and(|kind| kind == "aid" || kind == "html");
    let holds_output = |input: &PathBuf| match (input.canonicalize(), output.canonicalize()) {
        (Ok(input), Ok(own)) => own == input || !is_ours && own.starts_with(input),
        _ => false,
    };
    if inputs.iter().any(holds_output) {
        return Err(usage(format!(
            "{name} is also an input; name another file to write"
        )));
    }
    ensure!(!output.is_dir(), "{name} is a folder; name a file to write");
    let folder = output.parent().filter(|folder| *folder != Path::new(""));
    ensure!(
        folder.is_none_or(Path::is_dir),
        "{name} cannot be written, as its folder does not exist"
    );
    Ok(())
}
