//! Why some data gives no examples.

use crate::model::ModelError;
use crate::read::ReadError;
use crate::window::WindowError;

/// Why some data gives no examples.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// A file cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A log cannot be cut into windows.
    #[error(transparent)]
    Window(#[from] WindowError),
    /// The model has no prediction for an example.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    Predict {
        /// The file and line at which the example ends.
        place: String,
        /// Why it has none.
        cause: ModelError,
    },
    /// Examples in memory do not fit their names, or hold an infinity.
    #[error("{0}")]
    Invalid(String),
}
