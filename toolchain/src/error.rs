//! Why firmware could not be built or run.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Board, Region};

/// Why firmware could not be built or run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum Error {
    #[error("cannot use {}", .0.display())]
    File(PathBuf, #[source] io::Error),
    #[error("there is no home folder to keep builds in")]
    NoCache,
    #[error("{0} is not installed; {1}")]
    Missing(String, String),
    #[error("{0} failed: {1}")]
    Program(String, String),
    #[error("the firmware needs {2} bytes of {1}, and {0} has {3}")]
    TooBig(Board, Region, u64, u64),
    #[error("the firmware cannot be used: {0}")]
    Elf(String),
    #[error("the firmware failed on {0}: {1}")]
    Firmware(Board, String),
    #[error("{0}. This aid decodes defmt's wire formats {formats}", formats = defmt_decoder::DEFMT_VERSIONS.join(" and "))]
    Log(String),
    #[error("QEMU was stopped after {0:?}")]
    Deadline(Duration),
}

impl Error {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File(path.to_owned(), source)
    }
}
