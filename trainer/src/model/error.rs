//! What can go wrong with a model.

use std::io;
use std::path::PathBuf;

use aid_runtime::{LoadError, PredictError};

/// Why a model cannot be made, read, written or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The file cannot be read.
    #[error("cannot read the model {}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The file cannot be written.
    #[error("cannot write the model to {}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The file is not a model that this release can use.
    #[error("{}: {reason}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: LoadError,
    },
    /// The bytes are not a model that this release can use.
    #[error(transparent)]
    Bytes(LoadError),
    /// An example has no prediction.
    #[error(transparent)]
    Input(PredictError),
    /// A named input is infinite, or missing and without a fill.
    #[error("`{0}` is infinite, or is missing and the model has no fill for it")]
    NotFinite(String),
    /// Integer features were given to a model with `f32` weights.
    #[error("a model with f32 weights takes f32 features; train it with i16 or i8 weights")]
    NotInteger,
    /// Integer weights were asked for with something that needs probabilities.
    #[error("{0} needs floating point; use f32 weights")]
    FloatOnly(&'static str),
    /// Training gave a number that is not finite.
    #[error("the features are too large to learn from in f32; scale them down")]
    Diverged,
    /// The model is past a limit of the format.
    #[error("a model holds 1 to 65,535 labels, up to 16,777,216 features and less than 4 GiB")]
    TooLarge,
}
