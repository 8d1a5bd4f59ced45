//! Refuses, before the long work, an output that cannot be written or that would destroy a file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{self, Path, PathBuf};

use aid_toolchain::interrupt::Scratch;
use anyhow::{Context, ensure};

use super::usage;
use crate::model::Model;

/// What a command writes. It replaces only a file of the same kind.
#[derive(Clone, Copy)]
pub enum Kind {
    Model,
    Report,
    Predictions,
    Firmware,
    /// Bare numbers, which are known by the firmware beside them.
    FirmwareInput,
}

/// Checks the file that each flag names, and that no two are the same.
pub fn check(outputs: &[(Kind, Option<&Path>)], inputs: &[PathBuf]) -> anyhow::Result<()> {
    let mut taken = Vec::new();
    for (kind, output) in outputs.iter().filter_map(|it| Some((it.0, it.1?))) {
        let ((flag, what), name) = (kind.names(), output.display());
        let cannot = || format!("{name} cannot be written");
        ensure!(
            !output.is_dir() && !name.to_string().ends_with(path::is_separator),
            "{name} is a folder; name a file to write"
        );
        let own = resolve(output).with_context(cannot)?;
        if let Some((other, _)) = taken.iter().find(|(_, path)| *path == own) {
            return Err(usage(format!("{flag} and {other} name the same file")));
        }
        if is_input(&own, inputs) {
            let message = format!("{name} is also an input; name another file to write");
            return Err(usage(message));
        }
        if !kind.may_replace(output).with_context(cannot)? {
            return Err(usage(format!(
                "{flag} would replace {name}, which holds no {what}; name another file to write, \
                 or remove this one"
            )));
        }
        try_writing(&own).with_context(cannot)?;
        taken.push((flag, own));
    }
    Ok(())
}

impl Kind {
    /// Its flag, and what it is called.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Model => ("--output", "model"),
            Self::Report => ("--report", "HTML page"),
            Self::Predictions => ("--predictions", "held-out predictions"),
            Self::Firmware => ("--elf", "firmware"),
            Self::FirmwareInput => ("--elf", "input of a firmware"),
        }
    }

    /// Whether `path` holds nothing to lose, or a file of this kind.
    fn may_replace(self, path: &Path) -> io::Result<bool> {
        if !fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0) {
            return Ok(true);
        }
        let line = first_line(path)?;
        Ok(match self {
            Self::Model => Model::is_model(&line),
            Self::Report => line.to_ascii_lowercase().starts_with(b"<!doctype html"),
            Self::Predictions => {
                let line = String::from_utf8_lossy(&line);
                line.contains("_true") && line.trim_end().trim_end_matches('_').ends_with(",fold")
            }
            Self::Firmware => line.starts_with(ELF),
            Self::FirmwareInput => {
                first_line(&path.with_extension("")).is_ok_and(|it| it.starts_with(ELF))
            }
        })
    }
}

const ELF: &[u8] = b"\x7fELF";

fn first_line(path: &Path) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    BufReader::new(File::open(path)?.take(16 << 20)).read_until(b'\n', &mut line)?;
    Ok(line)
}

/// The path without links, of a file that need not exist yet.
fn resolve(path: &Path) -> anyhow::Result<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        found => return Ok(found?),
    }
    let path = path::absolute(path)?;
    let folder = path.parent().and_then(|it| it.canonicalize().ok());
    let (folder, name) = (folder.zip(path.file_name())).context("its folder does not exist")?;
    Ok(folder.join(name))
}

fn is_input(output: &Path, inputs: &[PathBuf]) -> bool {
    // Of a folder, all is read but models and pages, which an earlier run may have left there.
    let is_ours = (output.extension()).is_some_and(|kind| kind == "aid" || kind == "html");
    let mut inputs = inputs.iter().flat_map(|input| input.canonicalize());
    output.exists() && inputs.any(|it| output == it || !is_ours && output.starts_with(it))
}

/// Takes the steps of an atomic write that need a right, and changes nothing.
fn try_writing(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        // To open a pipe would wait for its reader, and to close it would end its stream.
        Ok(old) if !old.is_file() => return Ok(()),
        Ok(_) => drop(File::options().append(true).open(path)?),
        Err(_) => {}
    }
    // The cause alone, as the name of the trial would mean nothing to the user.
    let trial = Scratch::inside(path.parent().unwrap_or(path));
    trial.map(drop).map_err(|error| error.kind().into())
}
