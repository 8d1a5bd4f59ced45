//! What is decided for each column of a file.

use std::ops::RangeInclusive;

use strum::IntoStaticStr;

use crate::data::Encoding;

/// What is decided for one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// The name in the header, or `column3` for a third column that has none.
    pub name: String,
    /// What the column is used for.
    pub role: Role,
    /// How many of a feature's cells are missing.
    pub missing: usize,
    /// The least and the greatest value of a numeric feature.
    pub range: Option<RangeInclusive<f64>>,
}

/// What a column is used for.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// An input of the model.
    Feature(Encoding),
    /// One label.
    Label,
    /// The list of each row's labels.
    Tags,
    /// Says which rows belong together.
    Group,
    /// The clock.
    Time,
    /// Nothing.
    LeftOut(Omission),
    /// Tells recordings apart.
    Recording,
}

/// Why a column is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Omission {
    /// The options say so.
    Ignored,
    /// It has no values.
    Empty,
    /// It holds one text throughout.
    Constant,
    /// The header gives it no name, as with an index or with notes beside the table.
    Unnamed,
    /// It names or numbers the rows, so nothing learned from it would hold for other rows.
    Identifier,
    /// It holds dates or times.
    Date,
    /// It rises steadily all through a log, as a packet counter or a second clock does.
    Counter,
    /// A threshold on it gives a label.
    Reference,
    /// It is a part of the file's path, which a device does not have.
    Path,
}
