//! Text in aligned columns.

use std::fmt;

use unicode_width::UnicodeWidthStr;

/// Rows of cells: names on the left in the first column, figures on the right in the others.
pub struct Table(Vec<Vec<String>>);

impl Table {
    /// A table with only its header.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut table = Self(Vec::new());
        table.row(header);
        table
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.0.push(cells.into_iter().map(Into::into).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.0
                .iter()
                .filter_map(|row| Some(row.get(column)?.width()))
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for row in &self.0 {
            let mut line = String::new();
            for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                line += &match column {
                    0 => format!("{cell}{padding}"),
                    _ => format!("   {padding}{cell}"),
                };
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
