//! What can go wrong with an export.

use std::io;
use std::path::{Path, PathBuf};

use crate::emulate::DeviceError;
use crate::load::DataError;
use crate::model::ModelError;

/// Why a model could not be exported, or a project not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The data does not suit the model.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The model has no answer for an input.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The library could not be built.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The data holds no row, or no whole window.
    #[error("the data holds no example for this model; give data like that of training")]
    NoExamples,
    /// Rust has no target of this name, or none that the library can be built for.
    #[error(
        "the library cannot be built for {0:?}. `rustc --print target-list` names Rust's targets, \
         such as thumbv6m-none-eabi for a Cortex-M0 and thumbv7em-none-eabihf for a Cortex-M4F"
    )]
    Target(String),
    /// The folder's library serves another model on another target.
    #[error(
        "this folder holds {model} for {target}, and its models share one library; give each target \
         a folder of its own"
    )]
    OtherTarget {
        /// The name of that model.
        model: String,
        /// Its target.
        target: String,
    },
    /// The model's checksum is right, but no training gives such contents.
    #[error("the model cannot be written as C, as {0}; train it again")]
    Unsound(&'static str),
    /// A file that no export has written is in the way.
    #[error(
        "{} was not written by aid, and would be lost; choose another folder or name",
        .0.display()
    )]
    Foreign(PathBuf),
    /// A folder that must be new or empty is neither.
    #[error("{} exists and is not an empty folder; name a new one", .0.display())]
    NotEmpty(PathBuf),
    /// A file or folder could not be written.
    #[error("cannot write {}", path.display())]
    Write {
        /// Its path.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
}

impl From<aid_toolchain::Error> for ExportError {
    fn from(error: aid_toolchain::Error) -> Self {
        Self::Device(error.into())
    }
}

impl ExportError {
    pub(super) fn unless(is_sound: bool, flaw: &'static str) -> Result<(), Self> {
        is_sound.then_some(()).ok_or(Self::Unsound(flaw))
    }

    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }
}
