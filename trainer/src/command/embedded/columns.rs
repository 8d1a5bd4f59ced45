//! Predictions and features as arrays.

use std::io;

use anyhow::anyhow;

use crate::command::console;
use crate::command::predict::table::{Cell, Sink, Table};
use crate::command::predict::{self, Args};
use crate::data::allocation;
use crate::dataset::Dataset;
use crate::model::Model;

/// One column of predictions.
#[allow(missing_docs, reason = "the names say it all")]
pub enum Column {
    Texts(Vec<String>),
    Times(Vec<f64>),
    Rows(Vec<i64>),
    Flags(Vec<u8>),
    Scores(Vec<f32>),
}

/// Features, row by row.
pub type Matrix = Vec<f32>;

impl Column {
    fn of(cell: Cell) -> Self {
        match cell {
            Cell::Text(_) | Cell::Time(_) => Self::Texts(Vec::new()),
            Cell::Row(_) => Self::Rows(Vec::new()),
            Cell::Flag(_) => Self::Flags(Vec::new()),
            Cell::Score(_) => Self::Scores(Vec::new()),
        }
    }
}

#[derive(Default)]
struct Columns {
    names: Vec<String>,
    values: Vec<Column>,
    /// The column of the next cell.
    next: usize,
    /// The column of the times.
    clock: Option<usize>,
}

impl Sink for Columns {
    fn headings(&mut self, names: Vec<String>) -> io::Result<()> {
        self.names = names;
        Ok(())
    }

    fn cell(&mut self, cell: Cell) -> io::Result<()> {
        if self.next == self.values.len() {
            self.values.push(Column::of(cell));
            self.clock = (self.clock).or(matches!(cell, Cell::Time(_)).then_some(self.next));
        }
        match (&mut self.values[self.next], cell) {
            (Column::Texts(all), Cell::Text(text) | Cell::Time(text)) => all.push(text.into()),
            (Column::Rows(all), Cell::Row(row)) => all.push(row as i64),
            (Column::Flags(all), Cell::Flag(on)) => all.push(on.into()),
            (Column::Scores(all), Cell::Score(score)) => all.push(score),
            _ => unreachable!("a column holds one kind of cell"),
        }
        self.next += 1;
        Ok(())
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.next = 0;
        Ok(())
    }
}

pub(super) fn predictions(args: &Args, model: &Model) -> anyhow::Result<Vec<(String, Column)>> {
    let (examples, listing) = predict::open(args, model)?;
    let mut table = Table::new(&listing, Columns::default());
    listing.stream(examples, &mut table)?;
    let Columns {
        names,
        mut values,
        clock,
        ..
    } = table.sink;
    values.resize_with(names.len(), || Column::Texts(Vec::new()));
    if let Some(column) = clock.map(|clock| &mut values[clock])
        && let Column::Texts(texts) = column
        && let Ok(times) = texts.iter().map(|text| text.parse()).collect()
    {
        *column = Column::Times(times);
    }
    Ok(names.into_iter().zip(values).collect())
}

pub(super) fn features(args: &Args, model: &Model) -> anyhow::Result<Matrix> {
    let (examples, _) = predict::open(args, model)?;
    let (mut matrix, width) = (Vec::new(), model.features());
    let notices = examples.try_for_each(|example| {
        let start = matrix.len();
        if start + width > matrix.capacity() {
            has_room(2 * start / width, width)?;
        }
        matrix.resize(start + width, 0.0);
        example.row.write_to(&mut matrix[start..]);
        anyhow::Ok(())
    })?;
    console::warn(&notices);
    Ok(matrix)
}

pub(super) fn labelled(dataset: &Dataset) -> anyhow::Result<(Matrix, Vec<bool>, Option<Vec<u32>>)> {
    let (features, examples) = (&dataset.features, dataset.examples());
    has_room(examples, features.columns())?;
    let (matrix, _) = features.to_dense(0..examples).into_raw_vec_and_offset();
    let labels = dataset.labels.iter().copied().collect();
    Ok((matrix, labels, dataset.grouping.groups()))
}

fn has_room(rows: usize, columns: usize) -> anyhow::Result<()> {
    allocation::check(rows, columns).map_err(|size| anyhow!("the features take {size}"))
}
