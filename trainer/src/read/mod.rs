//! Reads data as people have it: delimited text, ARFF, LIBSVM, `.xlsx`, WAV and Edge Impulse's
//! exports, in files, folders and archives, and from serial ports.
//!
//! [`ReadOptions`] says which columns are what and where the labels are, and [`Summary`] tells how
//! the data is understood. A [`Recorder`] writes a new log.

// `source` turns paths into files, `input` and `lines` turn a file into text, and `format` turns
// that into rows of cells. `reader` adds each row's time, and the `labels` from outside its file.
// Training goes over the rows twice: `survey` decides on a schema, then `rows` encodes by it.
// Prediction is that second pass alone, so the two cannot disagree. Of a log the survey keeps a
// `tape`, which the second pass replays in place of the files.

mod binding;
mod clock;
mod column;
mod contents;
mod copies;
mod encoder;
mod error;
mod format;
mod gather;
mod glitches;
mod input;
mod labels;
mod limits;
mod lines;
mod memory;
mod mulan;
mod number;
mod options;
mod pattern;
mod port;
mod profile;
mod reader;
mod recorder;
mod roles;
mod rows;
mod rule;
mod sessions;
mod source;
mod store;
mod summary;
mod survey;
mod tags;
mod tape;
mod time_column;
mod unheeded;
mod walk;
mod word;

pub use column::{ColumnSummary, Omission, Role};
pub(crate) use contents::Contents;
pub use error::ReadError;
pub use labels::SpanSummary;
pub(crate) use memory::Tables;
pub(crate) use options::Purpose;
pub use options::{
    BlankLabel, Decimal, HeaderLine, InvalidLabelColumns, LabelColumns, ReadOptions, TimeUnit,
};
pub use pattern::{InvalidPathPattern, PathPattern};
pub use recorder::Recorder;
pub(crate) use rows::{Record, Rows};
pub use rule::{InvalidLabelRule, LabelRule};
pub use summary::Summary;

/// Types that are public under the command's path.
pub(crate) mod shared {
    pub use super::memory::{Cell, MemoryTable};
}

#[cfg(test)]
mod tests;
