//! Predictions as one JSON array, written as they come.

use std::io::{self, Write};

use aid_trainer::dataset::Example;
use serde::{Serialize, Serializer};

use super::{Contents, Layout, Reason};

pub struct Json<'a> {
    contents: &'a Contents<'a>,
    /// What goes before the next item.
    separator: &'static str,
}

#[derive(Serialize)]
struct Position<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<&'a str>,
}

#[derive(Serialize)]
struct Tagged<'a> {
    #[serde(flatten)]
    position: Position<'a>,
    tags: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Scores<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sensor_fault: Option<SensorFault<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Vec<Reason<'a>>>,
}

#[derive(Serialize)]
struct SensorFault<'a> {
    channel: &'a str,
    kind: String,
}

#[derive(Serialize)]
struct Change<'a> {
    #[serde(flatten)]
    position: Position<'a>,
    label: &'a str,
    event: &'a str,
}

/// An object from each label's name to its probability.
struct Scores<'a>(&'a [String], &'a Example<'a>);

impl Serialize for Scores<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let probabilities = (0..).map(|label| self.1.prediction().probability(label));
        serializer.collect_map(self.0.iter().zip(probabilities))
    }
}

impl<'a> Json<'a> {
    pub fn new(contents: &'a Contents<'a>) -> Self {
        let separator = "\n";
        Self {
            contents,
            separator,
        }
    }

    fn position<'e>(&self, example: &'e Example) -> Position<'e> {
        let rows = self
            .contents
            .channels
            .as_ref()
            .map(|_| example.rows().into_inner());
        Position {
            group: example.group(),
            first_row: rows.map(|(first, _)| first),
            last_row: rows.map(|(_, last)| last),
            time: example.time(),
        }
    }

    fn item(&mut self, out: &mut dyn Write, item: &impl Serialize) -> io::Result<()> {
        out.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(out, item)?)
    }
}

impl Layout for Json<'_> {
    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "[")
    }

    fn example(&mut self, out: &mut dyn Write, example: &Example) -> io::Result<()> {
        let contents = self.contents;
        let on = (0..contents.labels.len()).filter(|&label| example.is_tagged(label));
        let tagged = Tagged {
            position: self.position(example),
            tags: on.map(|label| contents.labels[label].as_str()).collect(),
            scores: contents.scores.then_some(Scores(contents.labels, example)),
            explanation: contents.reasons(example),
            sensor_fault: example.fault().map(|fault| SensorFault {
                channel: contents.channel(fault),
                kind: fault.kind.to_string(),
            }),
        };
        self.item(out, &tagged)
    }

    fn event(
        &mut self,
        out: &mut dyn Write,
        example: &Example,
        label: &str,
        event: &str,
    ) -> io::Result<()> {
        let position = self.position(example);
        self.item(
            out,
            &Change {
                position,
                label,
                event,
            },
        )
    }

    fn end(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n]")
    }
}
