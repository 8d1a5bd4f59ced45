//! Predictions as one JSON array, written as they come.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Listing, Out, Reason, SensorFault, Transition, Writer};
use crate::dataset::Example;

pub struct Json<'a> {
    listing: &'a Listing<'a>,
    out: Out,
    /// What goes before the next item.
    separator: &'static str,
}

/// An example's position, and then the keys of `content`.
#[derive(Serialize)]
struct Item<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<&'a str>,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize)]
struct Answer<'a> {
    tags: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Probabilities<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sensor_fault: Option<SensorFault<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unfamiliar: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Vec<Reason<'a>>>,
}

/// An object from each label's name to its probability.
struct Probabilities<'a>(&'a [String], &'a Example<'a>);

impl Serialize for Probabilities<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let probabilities = (0..).map(|label| self.1.prediction().probability(label));
        serializer.collect_map(self.0.iter().zip(probabilities))
    }
}

impl<'a> Json<'a> {
    pub fn new(listing: &'a Listing<'a>, out: Out) -> Self {
        let separator = "\n";
        Self {
            listing,
            out,
            separator,
        }
    }

    fn item(&mut self, of: &Example, content: impl Serialize) -> io::Result<()> {
        let (first_row, last_row) = self.listing.rows(of).unzip();
        let item = Item {
            group: of.group(),
            recording: of.recording(),
            first_row,
            last_row,
            time: of.time(),
            content,
        };
        self.out
            .write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut self.out, &item)?)
    }
}

impl Writer for Json<'_> {
    fn begin(&mut self) -> io::Result<()> {
        write!(self.out, "[")
    }

    fn example(&mut self, example: &Example) -> io::Result<()> {
        let (listing, labels) = (self.listing, self.listing.labels);
        let on = (0..labels.len()).filter(|&label| example.is_tagged(label));
        let answer = Answer {
            tags: on.map(|label| labels[label].as_str()).collect(),
            scores: listing.scores.then_some(Probabilities(labels, example)),
            sensor_fault: listing.fault(example),
            unfamiliar: example.is_unfamiliar(),
            explanation: listing.reasons(example),
        };
        self.item(example, answer)
    }

    fn event(&mut self, example: &Example, event: Transition) -> io::Result<()> {
        self.item(example, event)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn end(&mut self) -> io::Result<()> {
        writeln!(self.out, "\n]")
    }
}
