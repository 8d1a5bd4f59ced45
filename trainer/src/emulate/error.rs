//! What can go wrong between a model and its answers on a board.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use aid_toolchain::{Board, Error, Region};

use crate::load::DataError;

/// Why firmware could not be built or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The data does not suit the model.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The data, or as much of it as was asked for, holds no example.
    #[error("{0}")]
    NoExamples(String),
    /// A file or folder could not be read or written.
    #[error("cannot use {}", path.display())]
    File {
        /// Its path.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// There is no folder to keep builds in.
    #[error("there is no home folder to keep firmware builds in; name a folder in AID_CACHE")]
    NoCache,
    /// A program or a Rust target is not installed.
    #[error("{what} is not installed; {remedy}")]
    Missing {
        /// Its name.
        what: String,
        /// How to get it.
        remedy: String,
    },
    /// A program that the work depends on has failed.
    #[error("{program} failed: {output}")]
    Program {
        /// Its name.
        program: String,
        /// What it said.
        output: String,
    },
    /// The firmware needs more memory than the board has.
    #[error(
        "the firmware is {} bytes too big for {board}: it needs {needed} bytes of {region}, and \
         the board has {available}; choose a larger board, or train a smaller model ({})",
        needed - available,
        remedy(*region)
    )]
    TooBig {
        /// The board.
        board: Board,
        /// The memory that is short.
        region: Region,
        /// The bytes of it that the firmware needs.
        needed: u64,
        /// The bytes of it that the board has.
        available: u64,
    },
    /// A file is not firmware that can be run.
    #[error("the firmware cannot be used: {0}")]
    Elf(String),
    /// The firmware stopped with a failure, or answered out of turn.
    #[error("the firmware failed on {board}: {reason}")]
    Firmware {
        /// The board.
        board: Board,
        /// What the firmware or QEMU said.
        reason: String,
    },
    /// The firmware's log cannot be decoded.
    #[error(
        "the firmware's log cannot be read: {0}; rebuild the firmware with defmt 1 and \
         `-Tdefmt.x`, or update aid"
    )]
    Log(String),
    /// QEMU ran past its deadline.
    #[error("QEMU was stopped after waiting {0:?} for it; if it is only slow, allow it more time")]
    Deadline(Duration),
}

impl From<Error> for DeviceError {
    fn from(error: Error) -> Self {
        match error {
            Error::File(path, source) => Self::File { path, source },
            Error::NoCache => Self::NoCache,
            Error::Missing(what, remedy) => Self::Missing { what, remedy },
            Error::Program(program, output) => Self::Program { program, output },
            Error::TooBig(board, region, needed, available) => Self::TooBig {
                board,
                region,
                needed,
                available,
            },
            Error::Elf(reason) => Self::Elf(reason),
            Error::Firmware(board, reason) => Self::Firmware { board, reason },
            log @ Error::Log(_) => Self::Log(log.to_string()),
            Error::Deadline(limit) => Self::Deadline(limit),
        }
    }
}

fn remedy(region: Region) -> &'static str {
    match region {
        Region::Flash => "i8 weights, fewer features or a smaller basis",
        Region::Ram => "fewer features, a shorter window or a stride equal to it",
    }
}
