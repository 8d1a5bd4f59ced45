//! One row of a file, in a buffer that the next row reuses.

use crate::read::word::as_seen;

/// The cells of a row, without quotes or surrounding spaces, in the order of their columns.
#[derive(Clone, Debug, Default)]
pub(in crate::read) struct Cells {
    /// The line on which the row starts.
    pub line: u64,
    text: String,
    spans: Vec<Span>,
}

/// The limits on lines and columns keep these within 32 bits.
#[derive(Clone, Copy, Debug)]
struct Span {
    column: u32,
    start: u32,
    end: u32,
}

impl Cells {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.spans.clear();
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Adds the cell of the next column.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.put(self.spans.len(), text);
    }

    /// Adds a cell of a sparse row, which is zero in the columns that it leaves out.
    #[inline]
    pub fn put(&mut self, column: usize, text: &str) {
        let start = self.text.len() as u32;
        match text.is_ascii() {
            true => self.text.push_str(text.trim_ascii()),
            false => self.text.push_str(&as_seen(text)),
        }
        self.spans.push(Span {
            column: column as u32,
            start,
            end: self.text.len() as u32,
        });
    }

    /// Adds all the cells of an ASCII line that has no quotes, with one copy of it.
    pub fn push_plain(&mut self, line: &str, separator: u8) {
        let mut start = self.text.len();
        self.text.push_str(line);
        for cell in line.as_bytes().split(|&byte| byte == separator) {
            let first = start + cell.len() - cell.trim_ascii_start().len();
            self.spans.push(Span {
                column: self.spans.len() as u32,
                start: first as u32,
                end: (first + cell.trim_ascii().len()) as u32,
            });
            start += cell.len() + 1;
        }
    }

    /// Puts the cells in the order of their columns, and gives a column that has two.
    pub fn sort(&mut self) -> Option<usize> {
        self.spans.sort_by_key(|span| span.column);
        let mut pairs = self.spans.windows(2);
        let twice = pairs.find(|pair| pair[0].column == pair[1].column)?;
        Some(twice[0].column as usize)
    }

    pub fn truncate(&mut self, len: usize) {
        self.spans.truncate(len);
    }

    /// The cell of a column, unless the row leaves it out.
    pub fn get(&self, column: usize) -> Option<&str> {
        let found = (self.spans).binary_search_by_key(&column, |span| span.column as usize);
        Some(self.text_of(&self.spans[found.ok()?]))
    }

    /// Each cell with its column.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        (self.spans.iter()).map(|span| (span.column as usize, self.text_of(span)))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|(_, text)| text)
    }

    /// How many cells there are up to the last one that is not empty.
    pub fn extent(&self) -> usize {
        let last = self.spans.iter().rposition(|span| span.start < span.end);
        last.map_or(0, |last| last + 1)
    }

    #[inline]
    fn text_of(&self, span: &Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }
}
