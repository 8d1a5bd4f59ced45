//! What a model remembers of the file it was trained on, so that it can read another like it.

use super::{Provenance, TagSource};

/// The columns that a model reads and the labels that it gives.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Schema {
    /// The input columns, in the order of the model's inputs. In a log these are the channels.
    pub columns: Vec<Column>,
    /// The names of the labels.
    pub labels: Vec<String>,
    /// The column that lists each row's labels, when they have no columns of their own.
    pub tags: Option<String>,
    /// The column that says which rows belong together.
    pub group: Option<String>,
    /// The column that tells the recordings of one group apart.
    pub recording: Option<String>,
    /// The column that holds the clock.
    pub time: Option<String>,
    pub(crate) provenance: Provenance,
}

/// One input column of a data file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The name as the file spells it, with its unit if it has one: `Torque [Nm]`.
    pub name: String,
    /// How a cell becomes numbers.
    pub encoding: Encoding,
}

/// How a cell becomes one or more of a model's inputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Encoding {
    /// The number itself.
    Number,
    /// 1 for yes or true, 0 for no or false.
    Flag,
    /// One input for each category, which is 1 for the cell's and 0 for the others. A category
    /// that is not among them gives 0 in all.
    Categories(Vec<String>),
}

impl Encoding {
    /// How many inputs a cell becomes.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Number | Self::Flag => 1,
            Self::Categories(all) => all.len(),
        }
    }
}

impl Schema {
    /// The labels that have columns of their own. The others are tags.
    pub(crate) fn label_columns(&self) -> &[String] {
        match (&self.tags, self.provenance.tag_source) {
            (None, TagSource::Columns) => &self.labels,
            _ => &self.labels[..self.provenance.label_columns.min(self.labels.len())],
        }
    }

    /// How many numbers a row is encoded as.
    pub(crate) fn width(&self) -> usize {
        let widths = self.columns.iter().map(|column| column.encoding.width());
        widths.sum()
    }

    /// The name of each number that a row is encoded as.
    pub fn inputs(&self) -> Vec<String> {
        let mut names = Vec::new();
        for Column { name, encoding } in &self.columns {
            match encoding {
                Encoding::Number | Encoding::Flag => names.push(name.clone()),
                Encoding::Categories(all) => {
                    names.extend(all.iter().map(|category| format!("{name}={category}")));
                }
            }
        }
        names
    }
}
