//! The rows of a table in memory.

use std::fmt::Write;
use std::sync::Arc;

use super::{Cells, Field, Header, Naming};
use crate::data::Place;
use crate::read::error::Cause;
use crate::read::memory::MemoryTable;
use crate::read::{limits, word};

pub(super) struct Body {
    table: Arc<dyn MemoryTable>,
    next: usize,
    /// For each column, whether its numbers are wanted as they are, and not as text.
    pub as_numbers: Vec<bool>,
    text: String,
}

pub(super) fn open(table: &Arc<dyn MemoryTable>, place: &Place) -> Result<(Header, Body), Cause> {
    let names = table.columns();
    if names.len() > limits::FEATURES {
        return Err(Cause::TooMany("columns", limits::FEATURES));
    }
    let field = |(column, name): (usize, &String)| Field::headed(column, &word::as_seen(name));
    let fields = names.iter().enumerate().map(field).collect();
    let body = Body {
        table: Arc::clone(table),
        next: 0,
        as_numbers: vec![false; names.len()],
        text: String::new(),
    };
    let header = Header::new(place, "a table in memory", fields, Naming::Row);
    Ok((header, body))
}

impl Body {
    pub fn row(&mut self, cells: &mut Cells) -> Result<bool, Cause> {
        if self.next == self.table.rows() {
            return Ok(false);
        }
        cells.start(self.next as u64 + 1);
        let mut bytes = 0;
        self.table.row(self.next, &mut |column, cell| {
            if let Some(number) = cell.number().filter(|_| self.as_numbers[column]) {
                return cells.numbers.push((column, number));
            }
            self.text.clear();
            write!(self.text, "{cell}").expect("a string takes any text");
            bytes += self.text.len();
            if bytes <= limits::LINE_BYTES {
                cells.put(column, &self.text);
            }
        });
        self.next += 1;
        match bytes > limits::LINE_BYTES {
            true => Err(Cause::TooLarge("a row", limits::LINE_BYTES as u64)),
            false => Ok(true),
        }
    }
}
