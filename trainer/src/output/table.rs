//! Text in aligned columns.

use comfy_table::{CellAlignment, Table, presets};

use super::escape;

/// The rows as lines for a terminal, each cell escaped. The first `text_columns` are aligned on the
/// left, and the rest, which hold figures, on the right.
pub fn table(
    rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    text_columns: usize,
) -> String {
    let mut table = Table::new();
    for row in rows {
        let cells = row
            .into_iter()
            .map(|cell| escape::terminal(cell.as_ref()).into_owned());
        table.add_row(Vec::from_iter(cells));
    }
    for column in table.load_style(presets::NOTHING).column_iter_mut() {
        column.set_padding((0, 3));
        if column.index >= text_columns {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}
