//! Predictions as CSV.

use std::io::{self, Write};

use super::{Contribution, Listing, Out, Reason, Transition, Writer};
use crate::dataset::Example;
use crate::output::{Headings, escape};

pub struct Csv<'a> {
    listing: &'a Listing<'a>,
    /// The row so far, with a comma after each cell.
    line: Vec<u8>,
}

impl<'a> Csv<'a> {
    pub fn new(listing: &'a Listing<'a>) -> Self {
        let line = Vec::new();
        Self { listing, line }
    }

    fn cell(&mut self, text: &str) {
        self.line.extend(escape::csv(text).bytes());
        self.line.push(b',');
    }

    fn position(&mut self, example: &Example) -> io::Result<()> {
        example.group().inspect(|group| self.cell(group));
        example
            .recording()
            .inspect(|recording| self.cell(recording));
        if let Some((first, last)) = self.listing.rows(example) {
            write!(self.line, "{first},{last},")?;
        }
        example.time().inspect(|time| self.cell(time));
        Ok(())
    }

    fn end_line(&mut self, out: &mut Out) -> io::Result<()> {
        self.line.pop();
        self.line.push(b'\n');
        out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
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

impl Writer for Csv<'_> {
    fn begin(&mut self, out: &mut Out) -> io::Result<()> {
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
        let mut names: Vec<_> = position.chain(listing.time).map(&mut own).collect();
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
        names.iter().for_each(|name| self.cell(name));
        self.end_line(out)
    }

    fn example(&mut self, out: &mut Out, example: &Example) -> io::Result<()> {
        let listing = self.listing;
        self.position(example)?;
        for label in 0..listing.labels.len() {
            let digit = b'0' + u8::from(example.is_tagged(label));
            self.line.extend([digit, b',']);
        }
        if listing.scores {
            for label in 0..listing.labels.len() {
                // `Debug` has the digits that give the same f32 back, and an exponent if tiny.
                write!(self.line, "{:?},", example.prediction().probability(label))?;
            }
        }
        match listing.fault(example) {
            Some(fault) => self.cell(&format!("{} {}", fault.channel, fault.kind)),
            None if listing.channels.is_some() => self.cell(""),
            None => {}
        }
        if let Some(is_unfamiliar) = example.is_unfamiliar() {
            self.line.extend([b'0' + u8::from(is_unfamiliar), b',']);
        }
        if let Some(reasons) = listing.reasons(example) {
            self.cell(&reasons.iter().map(in_words).collect::<Vec<_>>().join(" | "));
        }
        self.end_line(out)
    }

    fn event(&mut self, out: &mut Out, example: &Example, event: Transition) -> io::Result<()> {
        self.position(example)?;
        self.cell(event.label);
        self.cell(event.event);
        self.end_line(out)
    }
}
