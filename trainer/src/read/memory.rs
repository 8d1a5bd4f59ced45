//! Tables in a caller's memory, which are read in place and just as files are.

use std::collections::HashMap;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A table that stands in for a file.
pub trait MemoryTable: Send + Sync + RefUnwindSafe {
    /// The names of its columns.
    fn columns(&self) -> &[String];

    /// The number of its rows.
    fn rows(&self) -> usize;

    /// Shows a row's cells in the order of their columns. Those that are left out are zero.
    fn row(&self, row: usize, visit: &mut dyn FnMut(usize, Cell<'_>));
}

/// One value of a [`MemoryTable`]. NaN and an empty text are missing.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Cell<'a> {
    Single(f32),
    Double(f64),
    Whole(i128),
    Text(&'a str),
}

impl Cell<'_> {
    /// Its value, if it is a number that an `f32` can hold.
    pub(super) fn number(self) -> Option<f64> {
        let number = match self {
            Self::Single(number) => number.into(),
            Self::Double(number) => number,
            Self::Whole(number) => i64::try_from(number).ok()? as f64,
            Self::Text(_) => return None,
        };
        (number as f32).is_finite().then_some(number)
    }
}

/// As a CSV file of the table would spell it.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Single(number) if number.is_nan() => Ok(()),
            Self::Double(number) if number.is_nan() => Ok(()),
            Self::Single(number) => write!(f, "{number:?}"),
            Self::Double(number) => write!(f, "{number:?}"),
            Self::Whole(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

/// The tables that some paths mean, in place of files.
#[derive(Clone, Default)]
pub(crate) struct Tables(Arc<HashMap<PathBuf, Arc<dyn MemoryTable>>>);

impl Tables {
    /// With the path that means each, which is also its name in messages and as a group.
    pub fn named(tables: Vec<Arc<dyn MemoryTable>>) -> (Self, Vec<PathBuf>) {
        let paths = match tables.len() {
            1 => vec!["<data>".into()],
            count => Vec::from_iter((0..count).map(|k| PathBuf::from(format!("<data[{k}]>")))),
        };
        let tables = paths.iter().cloned().zip(tables).collect();
        (Self(Arc::new(tables)), paths)
    }

    pub(super) fn get(&self, path: &Path) -> Option<Arc<dyn MemoryTable>> {
        self.0.get(path).cloned()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PartialEq for Tables {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.is_empty() && other.is_empty()
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
