//! A table as CSV.

use std::io::{self, Write};

use super::Out;
use super::table::{Cell, Sink};
use crate::output::escape;

pub struct Csv {
    out: Out,
    /// The row so far, with a comma after each cell.
    line: Vec<u8>,
}

impl Csv {
    pub fn new(out: Out) -> Self {
        let line = Vec::new();
        Self { out, line }
    }
}

impl Sink for Csv {
    fn headings(&mut self, names: Vec<String>) -> io::Result<()> {
        (names.iter()).try_for_each(|name| self.cell(Cell::Text(name)))?;
        self.end_row()
    }

    #[inline]
    fn cell(&mut self, cell: Cell) -> io::Result<()> {
        match cell {
            Cell::Text(text) | Cell::Time(text) => self.line.extend(escape::csv(text).bytes()),
            Cell::Row(row) => write!(self.line, "{row}")?,
            Cell::Flag(on) => self.line.push(b'0' + u8::from(on)),
            // `Debug` has the digits that give the same f32 back, and an exponent if tiny.
            Cell::Score(score) => write!(self.line, "{score:?}")?,
        }
        self.line.push(b',');
        Ok(())
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.line.pop();
        self.line.push(b'\n');
        self.out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
