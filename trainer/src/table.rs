//! Text in aligned columns.

use std::fmt;

use unicode_width::UnicodeWidthStr;

/// Rows of cells: names on the left in the first column, figures on the right in the others.
pub struct Table {
    rows: Vec<Vec<String>>,
    /// How many of the first columns hold words.
    on_the_left: usize,
}

impl Table {
    /// A table with only its header.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut table = Self {
            rows: Vec::new(),
            on_the_left: 1,
        };
        table.row(header);
        table
    }

    /// For a table of words: every column on the left.
    pub fn left_aligned(mut self) -> Self {
        self.on_the_left = usize::MAX;
        self
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows
                .iter()
                .filter_map(|row| Some(row.get(column)?.width()))
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for row in &self.rows {
            let mut line = String::new();
            for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                line += &match column {
                    0 => format!("{cell}{padding}"),
                    _ if column < self.on_the_left => format!("   {cell}{padding}"),
                    _ => format!("   {padding}{cell}"),
                };
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
