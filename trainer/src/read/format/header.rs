//! What a file says about its columns before its first row.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::escape::{listed, quoted};
use crate::read::error::{Fault, Place, ReadError};
use crate::read::number::Notation;
use crate::read::options::LabelColumns;
use crate::read::word;

pub(in crate::read) struct Header {
    pub place: Place,
    /// The format's name, and its dialect.
    pub format: String,
    pub fields: Vec<Field>,
    pub naming: Naming,
    pub notation: Notation,
    /// The label columns, where the file itself says which they are.
    pub labels: Option<LabelColumns>,
}

/// Where the columns' names come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) enum Naming {
    /// A row of names.
    Row,
    /// ARFF's attributes.
    Declared,
    /// The columns' positions, as the file has no names.
    Position { first_line: u64 },
    /// LIBSVM's indices. The first column lists the labels.
    Index,
}

#[derive(Clone, Debug)]
pub(in crate::read) struct Field {
    pub name: String,
    pub kind: Kind,
}

/// What a column is declared to hold.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::read) enum Kind {
    /// The cells will show.
    Open,
    /// The header leaves this column without a name, so it is called by its position.
    Unnamed,
    Number,
    Flag,
    /// One of these values, which are sorted.
    Nominal(Vec<String>),
    Text,
    Date,
}

impl Header {
    pub fn finder(&self) -> Finder<'_> {
        Finder {
            header: self,
            columns: OnceCell::new(),
        }
    }

    /// A fault in one cell.
    pub fn fault(&self, line: u64, column: usize, fault: Fault) -> ReadError {
        let place = self.place.at(line);
        let fault = match self.naming {
            Naming::Position { first_line } if line == first_line => {
                Fault::PerhapsHeader(Box::new(fault), line)
            }
            _ => fault,
        };
        place.in_column(&self.fields[column].name).fault(fault)
    }
}

/// Looks up columns by name.
pub(in crate::read) struct Finder<'a> {
    header: &'a Header,
    columns: OnceCell<HashMap<&'a str, Vec<usize>>>,
}

impl Finder<'_> {
    /// Every column of this name.
    pub fn all(&self, name: &str) -> &[usize] {
        let columns = self.columns.get_or_init(|| {
            let mut columns = HashMap::<_, Vec<_>>::with_capacity(self.header.fields.len());
            for (column, field) in self.header.fields.iter().enumerate() {
                columns.entry(field.name.as_str()).or_default().push(column);
            }
            columns
        });
        let found = columns
            .get(name)
            .or_else(|| columns.get(word::as_seen(name).as_str()));
        found.map_or(&[], Vec::as_slice)
    }

    /// The one column of this name, if there is any.
    pub fn optional(&self, name: &str) -> Result<Option<usize>, ReadError> {
        match self.all(name) {
            [] => Ok(None),
            &[column] => Ok(Some(column)),
            _ => Err(self.header.place.in_column(name).fault(Fault::RepeatedName)),
        }
    }

    /// The one column of this name.
    pub fn required(&self, name: &str, wanted_by: &'static str) -> Result<usize, ReadError> {
        (self.optional(name)?).ok_or_else(|| self.absent(name, wanted_by))
    }

    pub fn absent(&self, name: &str, wanted_by: &'static str) -> ReadError {
        let names = || self.header.fields.iter().map(|field| &field.name);
        let wanted = likeness(name);
        let like = names().find(|other| !wanted.is_empty() && likeness(other) == wanted);
        let hint = match (like, self.header.naming) {
            (Some(like), _) => format!(
                "the file has {}, and names must match exactly",
                quoted(like)
            ),
            (None, Naming::Position { .. }) => format!(
                "no header was found, so the columns are `column1` to `column{}`; see --header \
                 and --no-header",
                self.header.fields.len()
            ),
            (None, _) => format!("the file has {}", listed(names())),
        };
        self.header.place.fault(Fault::NoColumn {
            name: name.into(),
            wanted_by,
            hint,
        })
    }
}

/// A name without its unit, case, accents and punctuation.
fn likeness(name: &str) -> String {
    let bare = deunicode::deunicode(name.split(['[', '(']).next().unwrap_or(name));
    let letters = bare.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|c| c.to_ascii_lowercase()).collect()
}
