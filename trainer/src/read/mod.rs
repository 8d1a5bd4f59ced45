//! Reads data files as people save them: delimited text, ARFF, LIBSVM and `.xlsx`.
//!
//! [`ReadOptions`] says which columns are what, and [`Summary`] tells how a file is understood.

// `input` and `lines` turn a path into text, and `format` turns text into rows of cells. Training
// goes over those twice: `survey` decides on a schema, then `rows` encodes by it. Prediction is
// that second pass alone, so the two cannot disagree.

mod binding;
mod clock;
mod column;
mod contents;
mod copies;
mod encoder;
mod error;
mod find;
mod format;
mod glitches;
mod input;
mod limits;
mod lines;
mod mulan;
mod number;
mod options;
mod profile;
mod roles;
mod rows;
mod summary;
mod survey;
mod tags;
mod word;

pub use column::{ColumnSummary, Omission, Role};
pub(crate) use contents::Contents;
pub use error::ReadError;
pub use options::{
    BlankLabel, Decimal, HeaderLine, InvalidLabelColumns, LabelColumns, ReadOptions,
};
pub(crate) use rows::{Record, Rows};
pub use summary::Summary;
pub(crate) use word::counts_fractions_of_seconds;

#[cfg(test)]
mod tests;
