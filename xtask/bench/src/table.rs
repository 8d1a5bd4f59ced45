//! A table of results, built up row by row.

use std::fmt;

pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(header: impl IntoIterator<Item: Into<String>>) -> Self {
        Self(vec![header.into_iter().map(Into::into).collect()])
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: Into<String>>) {
        self.0.push(cells.into_iter().map(Into::into).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&aid_trainer::output::table(&self.0, 1))
    }
}
