//! What a file says about its columns before its first row.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::Cells;
use crate::Setting;
use crate::data::Place;
use crate::output::escape::{listed, quoted};
use crate::read::error::{Cause, Namer, ReadError};
use crate::read::number::{Notation, Value};
use crate::read::options::LabelColumns;
use crate::read::word;

#[derive(Clone)]
pub(in crate::read) struct Header {
    pub place: Place,
    /// The format's name, and its dialect.
    pub format: String,
    pub fields: Vec<Field>,
    pub naming: Naming,
    pub notation: Notation,
    /// The label columns, where the file itself says which they are.
    pub labels: Option<LabelColumns>,
    /// In Hz, where the format states it.
    pub rate: Option<f64>,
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
    /// The channels of a format that holds samples. Its rows have no lines.
    Channels,
}

#[derive(Clone, Debug)]
pub(in crate::read) struct Field {
    pub name: String,
    pub kind: Type,
}

/// What a column is declared to hold.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::read) enum Type {
    /// The cells will show.
    Open,
    /// The header leaves this column without a name, so it is called by its position.
    Unnamed,
    Number,
    Flag,
    /// One of these values, which are sorted.
    Nominal(Vec<String>),
    Text,
    /// With its pattern for `strptime`, if one is declared.
    Date(Option<String>),
    /// A channel, whose values are numbers and never text.
    Sample,
    /// The file's own clock, which nobody needs to name.
    Clock,
    /// A part of the file's path.
    Path,
    /// A label that a threshold gives.
    Rule,
    /// What such a threshold is on.
    Reference,
}

impl Field {
    pub fn new(name: impl Into<String>, kind: Type) -> Self {
        let name = name.into();
        Self { name, kind }
    }

    /// Called by its position.
    pub fn positional(column: usize, kind: Type) -> Self {
        Self::new(format!("column{}", column + 1), kind)
    }

    /// The column below this cell of a header.
    pub fn headed(column: usize, name: &str) -> Self {
        // pandas calls an unnamed column so when it saves a file for the second time.
        match name.is_empty() || name.starts_with("Unnamed: ") {
            true => Self::positional(column, Type::Unnamed),
            false => Self::new(name, Type::Open),
        }
    }
}

impl Header {
    /// A header that lists no labels, of a file with decimal points.
    pub fn new(place: &Place, format: &str, fields: Vec<Field>, naming: Naming) -> Self {
        Self {
            place: place.clone(),
            format: format.into(),
            fields,
            naming,
            notation: Notation::POINT,
            labels: None,
            rate: None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.fields.iter().map(|field| &field.name)
    }

    pub fn finder(&self) -> Finder<'_> {
        let (header, columns) = (self, OnceCell::new());
        Finder { header, columns }
    }

    /// The first column of this type.
    pub fn column_of(&self, kind: &Type) -> Option<usize> {
        self.fields.iter().position(|field| field.kind == *kind)
    }

    /// The place of the row that starts on `line`.
    pub fn place_of(&self, line: u64) -> Place {
        match self.naming {
            Naming::Channels => self.place.clone(),
            _ => self.place.at(line),
        }
    }

    /// A row's value in a column of numbers, or NaN if it is missing.
    pub fn number(&self, cells: &Cells, column: usize) -> Result<f64, ReadError> {
        if let Some(&sample) = cells.samples.get(column) {
            return Ok(sample.into());
        }
        let text = cells.get(column).unwrap_or("0");
        let cause = match self.notation.value(text) {
            Value::Number(number) => return Ok(number),
            Value::Missing => return Ok(f64::NAN),
            Value::Ambiguous => Cause::AmbiguousNumber(text.into()),
            Value::Word => Cause::NotNumber(text.into()),
        };
        Err(self.error(cells.line, column, cause))
    }

    /// A cause in one cell.
    pub fn error(&self, line: u64, column: usize, cause: Cause) -> ReadError {
        let place = self.place_of(line);
        let cause = match self.naming {
            Naming::Position { first_line } if line == first_line => {
                Cause::PerhapsHeader(Box::new(cause), line)
            }
            _ => cause,
        };
        place.in_column(&self.fields[column].name).error(cause)
    }

    /// The error for a column that is not there.
    pub fn absent(&self, name: &str, namer: Namer) -> ReadError {
        let (wanted, count) = (likeness(name), self.fields.len());
        let is_like = |other: &&String| !wanted.is_empty() && likeness(other) == wanted;
        let like = self.names().find(is_like).map(|like| quoted(like));
        let mut naming = None;
        let hint = match (like, self.naming) {
            (Some(like), _) => format!("the file has {like}, and names must match exactly"),
            (None, Naming::Position { .. }) => {
                naming = Some(Setting::Header);
                format!("no header was found, so the columns are `column1` to `column{count}`")
            }
            (None, _) => format!("the file has {}", listed(self.names())),
        };
        self.place.error(Cause::NoColumn {
            name: name.into(),
            namer,
            hint,
            naming,
        })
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
            _ => Err(self.header.place.in_column(name).error(Cause::RepeatedName)),
        }
    }

    /// The one column of this name.
    pub fn required(&self, name: &str, namer: Namer) -> Result<usize, ReadError> {
        (self.optional(name)?).ok_or_else(|| self.header.absent(name, namer))
    }
}

/// A name without its unit, case, accents and punctuation.
fn likeness(name: &str) -> String {
    word::letters(word::without_unit(name))
}
