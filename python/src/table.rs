//! Arrays side by side, as a table for the trainer.

use std::panic::RefUnwindSafe;

use aid_trainer::command::embedded::{Cell, MemoryTable};
use pyo3::prelude::*;

use crate::Error;
use crate::array::Array;

/// Some neighbouring columns.
#[derive(FromPyObject)]
enum Block {
    #[pyo3(transparent)]
    Numbers(Array),
    /// Each row's place among the texts; a negative one is missing.
    Texts(Array, Vec<String>),
    /// Compressed sparse rows: the starts, indices and values, and the number of columns.
    Sparse(Array, Array, Array, usize),
}

impl Block {
    fn shape(&self) -> (usize, usize) {
        match self {
            Self::Numbers(values) => (values.rows, values.columns),
            Self::Texts(codes, _) => (codes.rows, 1),
            Self::Sparse(starts, .., width) => (starts.rows.saturating_sub(1), *width),
        }
    }
}

pub struct Table {
    names: Vec<String>,
    blocks: Vec<Block>,
    rows: usize,
}

// It is only ever read.
impl RefUnwindSafe for Table {}

impl FromPyObject<'_, '_> for Table {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (names, blocks): (Vec<String>, Vec<Block>) = object.extract()?;
        let (rows, widths): (Vec<_>, Vec<_>) = blocks.iter().map(Block::shape).unzip();
        let (first, width) = (
            rows.first().copied().unwrap_or(0),
            widths.iter().sum::<usize>(),
        );
        if let Some(other) = rows.iter().find(|&&other| other != first) {
            let message = format!("one column has {first} rows, and another has {other}");
            return Err(Error::new_err(message));
        }
        if width != names.len() {
            let message = format!("there are {width} columns, and {} names", names.len());
            return Err(Error::new_err(message));
        }
        Ok(Self {
            names,
            blocks,
            rows: first,
        })
    }
}

impl MemoryTable for Table {
    fn columns(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn row(&self, row: usize, visit: &mut dyn FnMut(usize, Cell<'_>)) {
        const CHECKED: &str = "SciPy has checked the matrix";
        let mut first = 0;
        for block in &self.blocks {
            match block {
                Block::Numbers(values) => {
                    (0..values.columns).for_each(|k| visit(first + k, values.cell(row, k)));
                }
                Block::Texts(codes, texts) => {
                    let text = codes.index(row).map_or("", |code| &texts[code]);
                    visit(first, Cell::Text(text));
                }
                Block::Sparse(starts, indices, values, _) => {
                    let [start, end] = [row, row + 1].map(|row| starts.index(row).expect(CHECKED));
                    for at in start..end {
                        let column = first + indices.index(at).expect(CHECKED);
                        visit(column, values.cell(at, 0));
                    }
                }
            }
            first += block.shape().1;
        }
    }
}
