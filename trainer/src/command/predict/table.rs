//! Predictions as a table.

use std::io;

use super::{Contribution, Listing, Reason, Transition, Writer};
use crate::dataset::Example;
use crate::output::Headings;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Text(&'a str),
    /// As the data spells it.
    Time(&'a str),
    Row(usize),
    Flag(bool),
    Score(f32),
}

/// Where the table goes.
pub trait Sink {
    fn headings(&mut self, names: Vec<String>) -> io::Result<()>;
    fn cell(&mut self, cell: Cell) -> io::Result<()>;
    fn end_row(&mut self) -> io::Result<()>;
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Table<'a, S> {
    listing: &'a Listing<'a>,
    pub sink: S,
}

impl<'a, S: Sink> Table<'a, S> {
    pub fn new(listing: &'a Listing<'a>, sink: S) -> Self {
        Self { listing, sink }
    }

    fn position(&mut self, example: &Example) -> io::Result<()> {
        let (first, last) = self.listing.rows(example).unzip();
        let cells = [
            example.group().map(Cell::Text),
            example.recording().map(Cell::Text),
            first.map(Cell::Row),
            last.map(Cell::Row),
            example.time().map(Cell::Time),
        ];
        (cells.into_iter().flatten()).try_for_each(|cell| self.sink.cell(cell))
    }
}

/// `worn (h2): vibration +1.20, label hot +0.85`.
fn in_words(reason: &Reason) -> String {
    let term = |it: &Contribution| format!("{} {:+.2}", it.name, it.log_odds);
    let labels = reason.labels.iter().map(|it| format!("label {}", term(it)));
    let mut terms: Vec<_> = reason.features.iter().map(term).chain(labels).collect();
    if terms.is_empty() {
        terms.push("its bias alone".into());
    }
    format!("{} ({}): {}", reason.label, reason.set_by, terms.join(", "))
}

impl<S: Sink> Writer for Table<'_, S> {
    fn begin(&mut self) -> io::Result<()> {
        let listing = self.listing;
        let labels = if listing.events { &[] } else { listing.labels };
        let mut headings = Headings::beside(labels);
        let mut own = |name: &str| headings.name(name);
        let rows = listing.channels.as_ref().map(|_| ["first_row", "last_row"]);
        let position = listing
            .group
            .into_iter()
            .chain(listing.recording)
            .chain(rows.into_iter().flatten());
        let mut names: Vec<_> = position
            .chain(listing.time.as_deref())
            .map(&mut own)
            .collect();
        names.extend_from_slice(labels);
        if listing.scores {
            names.extend(labels.iter().map(|label| own(&format!("{label}_score"))));
        }
        if listing.events {
            names.extend(["label", "event"].map(&mut own));
        } else if listing.channels.is_some() {
            names.push(own("sensor_fault"));
        }
        names.extend(listing.unfamiliar.then(|| own("unfamiliar")));
        names.extend(listing.explained_by.as_ref().map(|_| own("explanation")));
        self.sink.headings(names)
    }

    fn example(&mut self, example: &Example) -> io::Result<()> {
        self.position(example)?;
        let (listing, sink) = (self.listing, &mut self.sink);
        for label in 0..listing.labels.len() {
            sink.cell(Cell::Flag(example.is_tagged(label)))?;
        }
        if listing.scores {
            for label in 0..listing.labels.len() {
                sink.cell(Cell::Score(example.prediction().probability(label)))?;
            }
        }
        match listing.fault(example) {
            Some(fault) => sink.cell(Cell::Text(&format!("{} {}", fault.channel, fault.kind)))?,
            None if listing.channels.is_some() => sink.cell(Cell::Text(""))?,
            None => {}
        }
        if let Some(is_unfamiliar) = example.is_unfamiliar() {
            sink.cell(Cell::Flag(is_unfamiliar))?;
        }
        if let Some(reasons) = listing.reasons(example) {
            let reasons = Vec::from_iter(reasons.iter().map(in_words));
            sink.cell(Cell::Text(&reasons.join(" | ")))?;
        }
        sink.end_row()
    }

    fn event(&mut self, example: &Example, event: Transition) -> io::Result<()> {
        self.position(example)?;
        self.sink.cell(Cell::Text(event.label))?;
        self.sink.cell(Cell::Text(event.event))?;
        self.sink.end_row()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}
