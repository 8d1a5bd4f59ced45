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
    /// Rust has no target of this name.
    #[error(
        "Rust has no target {0:?}; `rustc --print target-list` names them, such as \
         thumbv6m-none-eabi for a Cortex-M0 and thumbv7em-none-eabihf for a Cortex-M4F"
    )]
    Target(String),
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
    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }
}
