//! Predictions as CSV.

use std::collections::HashSet;
use std::io::{self, Write};

use aid_trainer::dataset::Example;
use aid_trainer::escape;

use super::{Contents, Layout, Reason};

pub struct Csv<'a> {
    contents: &'a Contents<'a>,
    /// The row so far, with a comma after each cell.
    line: Vec<u8>,
}

impl<'a> Csv<'a> {
    pub fn new(contents: &'a Contents<'a>) -> Self {
        let line = Vec::new();
        Self { contents, line }
    }

    fn cell(&mut self, text: &str) {
        self.line.extend(escape::csv(text).bytes());
        self.line.push(b',');
    }

    fn position(&mut self, example: &Example) -> io::Result<()> {
        example
            .group()
            .into_iter()
            .for_each(|group| self.cell(group));
        if self.contents.channels.is_some() {
            write!(
                self.line,
                "{},{},",
                example.rows().start(),
                example.rows().end()
            )?;
        }
        example.time().into_iter().for_each(|time| self.cell(time));
        Ok(())
    }

    fn end_line(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.line.pop();
        self.line.push(b'\n');
        out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
    }
}

/// `worn (h2): vibration +1.20, label hot +0.85`.
fn in_words(reason: &Reason) -> String {
    let features = reason.features.iter().map(|push| ("", push));
    let pushes = features.chain(reason.labels.iter().map(|push| ("label ", push)));
    let pushes: Vec<_> = pushes
        .map(|(kind, push)| format!("{kind}{} {:+.2}", push.name, push.log_odds))
        .collect();
    match pushes[..] {
        [] => format!("{} ({}): its bias alone", reason.label, reason.set_by),
        _ => format!(
            "{} ({}): {}",
            reason.label,
            reason.set_by,
            pushes.join(", ")
        ),
    }
}

impl Layout for Csv<'_> {
    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let contents = self.contents;
        let labels = if contents.events {
            &[]
        } else {
            contents.labels
        };
        // A label keeps its name, and a column of ours that would share it gives way.
        let mut taken: HashSet<_> = labels.iter().cloned().collect();
        let mut own = |name: &str| {
            let mut name = name.to_owned();
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            name
        };
        let rows = contents
            .channels
            .iter()
            .flat_map(|_| ["first_row", "last_row"]);
        let position = contents.group.into_iter().chain(rows).chain(contents.time);
        let mut names: Vec<_> = position.map(&mut own).collect();
        names.extend_from_slice(labels);
        if contents.scores {
            names.extend(labels.iter().map(|label| own(&format!("{label}_score"))));
        }
        if contents.events {
            names.extend(["label", "event"].map(&mut own));
        } else if contents.channels.is_some() {
            names.push(own("sensor_fault"));
        }
        names.extend(contents.explained_by.as_ref().map(|_| own("explanation")));
        names.iter().for_each(|name| self.cell(name));
        self.end_line(out)
    }

    fn example(&mut self, out: &mut dyn Write, example: &Example) -> io::Result<()> {
        let contents = self.contents;
        self.position(example)?;
        for label in 0..contents.labels.len() {
            self.line
                .extend([b'0' + u8::from(example.is_tagged(label)), b',']);
        }
        if contents.scores {
            for label in 0..contents.labels.len() {
                // `Debug` has the digits that give the same f32 back, and an exponent if tiny.
                write!(self.line, "{:?},", example.prediction().probability(label))?;
            }
        }
        match example.fault() {
            Some(fault) => self.cell(&format!("{} {}", contents.channel(fault), fault.kind)),
            None if contents.channels.is_some() => self.cell(""),
            None => {}
        }
        if let Some(reasons) = contents.reasons(example) {
            self.cell(&reasons.iter().map(in_words).collect::<Vec<_>>().join(" | "));
        }
        self.end_line(out)
    }

    fn event(
        &mut self,
        out: &mut dyn Write,
        example: &Example,
        label: &str,
        state: &str,
    ) -> io::Result<()> {
        self.position(example)?;
        self.cell(label);
        self.cell(state);
        self.end_line(out)
    }

    fn end(&mut self, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}
