//! Where in the user's files something is.

use std::fmt;
use std::sync::Arc;

use crate::output::escape::{quoted, terminal};

/// A file, and perhaps a line and a column of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: Option<u64>,
    pub column: Option<String>,
    pub medium: Medium,
}

/// A table in memory has rows where a file has lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    File,
    Memory,
}

impl Place {
    pub fn file(file: impl Into<Arc<str>>) -> Self {
        Self {
            file: file.into(),
            line: None,
            column: None,
            medium: Medium::File,
        }
    }

    pub fn at(&self, line: u64) -> Self {
        Self {
            line: Some(line),
            ..self.clone()
        }
    }

    pub fn in_column(&self, name: &str) -> Self {
        Self {
            column: Some(name.into()),
            ..self.clone()
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&terminal(&self.file))?;
        match (self.line, self.medium) {
            (Some(line), Medium::File) => write!(f, ", line {line}")?,
            (Some(row), Medium::Memory) => write!(f, ", row {row}")?,
            (None, _) => {}
        }
        if let Some(column) = &self.column {
            write!(f, ", column {}", quoted(column))?;
        }
        Ok(())
    }
}
