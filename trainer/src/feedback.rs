//! What the library tells its caller while it works. The library itself never prints.

use std::fmt;

/// Something that the user should know, and that did not stop the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice(String);

impl Notice {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Hears how far a long piece of work has come. Pass `&()` to hear nothing.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before it is over.
    fn begin(&self, _stage: &str, _steps: u64) {}

    /// Another `steps` steps of the current stage are done. Any thread may call this.
    fn advance(&self, _steps: u64) {}
}

impl Progress for () {}
