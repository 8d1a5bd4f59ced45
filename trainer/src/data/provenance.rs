//! How the training data was read, beyond its columns. A model remembers it for later files.

use serde::{Deserialize, Serialize};

/// The fields, the variants and their order are part of the model format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub tag_source: TagSource,
    /// How many of the first labels have columns of their own, where the others are tags.
    pub label_columns: usize,
    /// The pattern that makes columns of each file's path.
    pub path: Option<String>,
    /// The thresholds that give labels.
    pub rules: Vec<String>,
    pub time_format: Option<String>,
    pub date_order: Option<DateOrder>,
    /// Whether a recording that is shorter than a window is padded to one.
    pub has_clips: bool,
}

/// What gives labels beside the columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TagSource {
    /// Nothing does.
    #[default]
    Columns,
    /// Each file's folder, or its export.
    Files,
    /// Files of spans.
    Spans,
}

/// Which comes first in a date such as `01/03/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DateOrder {
    DayFirst,
    MonthFirst,
}
