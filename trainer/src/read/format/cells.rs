//! One row of a file, in a buffer that the next row reuses.

use crate::read::word::as_seen;

/// The cells of a row, without quotes or surrounding spaces, in the order of their columns.
#[derive(Clone, Debug, Default)]
pub(in crate::read) struct Cells {
    /// The line on which the row starts.
    pub line: u64,
    /// The first columns of a format that has numbers and no text.
    pub samples: Vec<f32>,
    /// The cells of a table in memory that are wanted only as numbers, each with its column. They
    /// are finite as an `f32`, and have no text.
    pub numbers: Vec<(usize, f64)>,
    text: String,
    cells: Vec<Cell>,
}

/// The limits on lines and columns keep these within 32 bits.
#[derive(Clone, Copy, Debug)]
struct Cell {
    column: u32,
    start: u32,
    end: u32,
}

impl Cells {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.samples.clear();
        self.numbers.clear();
        self.text.clear();
        self.cells.clear();
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether the row leaves out some of so many columns.
    pub fn is_sparse(&self, columns: usize) -> bool {
        self.cells.len() + self.numbers.len() < columns
    }

    /// Adds the cell of the next column.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.put(self.cells.len(), text);
    }

    /// Adds a cell of a sparse row, which is zero in the columns that it leaves out.
    #[inline]
    pub fn put(&mut self, column: usize, text: &str) {
        let start = self.text.len() as u32;
        match text.is_ascii() {
            true => self.text.push_str(text.trim_ascii()),
            false => self.text.push_str(&as_seen(text)),
        }
        self.cells.push(Cell {
            column: column as u32,
            start,
            end: self.text.len() as u32,
        });
    }

    /// Adds all the cells of an ASCII line that has no quotes, with one copy of it.
    pub fn push_plain(&mut self, line: &str, separator: u8) {
        let mut start = self.text.len();
        self.text.push_str(line);
        for text in line.as_bytes().split(|&byte| byte == separator) {
            let first = start + text.len() - text.trim_ascii_start().len();
            self.cells.push(Cell {
                column: self.cells.len() as u32,
                start: first as u32,
                end: (first + text.trim_ascii().len()) as u32,
            });
            start += text.len() + 1;
        }
    }

    /// Puts the cells in the order of their columns, and gives a column that has two.
    pub fn sort(&mut self) -> Option<usize> {
        self.cells.sort_by_key(|cell| cell.column);
        let mut pairs = self.cells.windows(2);
        let twice = pairs.find(|pair| pair[0].column == pair[1].column)?;
        Some(twice[0].column as usize)
    }

    /// Cuts a dense row to `len` cells, or pads it with empty ones.
    pub fn resize(&mut self, len: usize) {
        self.cells.truncate(len);
        (self.len()..len).for_each(|_| self.push(""));
    }

    /// The cell of a column, unless the row leaves it out.
    #[inline]
    pub fn get(&self, column: usize) -> Option<&str> {
        if let Some(cell) = (self.cells.get(column)).filter(|it| it.column as usize == column) {
            return Some(self.text_of(cell));
        }
        let found = (self.cells).binary_search_by_key(&column, |cell| cell.column as usize);
        Some(self.text_of(&self.cells[found.ok()?]))
    }

    /// Each cell with its column.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        (self.cells.iter()).map(|cell| (cell.column as usize, self.text_of(cell)))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|(_, text)| text)
    }

    /// How many cells there are up to the last one that is not empty.
    pub fn extent(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| cell.start < cell.end);
        last.map_or(0, |last| last + 1)
    }

    #[inline]
    fn text_of(&self, cell: &Cell) -> &str {
        &self.text[cell.start as usize..cell.end as usize]
    }
}
