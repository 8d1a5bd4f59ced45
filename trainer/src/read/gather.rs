//! Goes through the rows for the survey.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::column::Role;
use super::error::{Cause, ReadError};
use super::format::Expect;
use super::input::Input;
use super::limits;
use super::number::{Notation, Value};
use super::profile::Profile;
use super::reader::Reader;
use super::tags::Vocabulary;
use super::tape::{self, Tape};
use crate::Progress;

/// What is gathered about one column.
pub(super) enum Gathered {
    Feature(Profile),
    Label(Spellings),
    Tags(Vocabulary),
    Nothing(Role),
}

/// The ways in which a label column has said no, or nothing.
#[derive(Default)]
pub(super) struct Spellings {
    pub on: bool,
    pub off: bool,
    zero: bool,
    minus_one: bool,
    pub first_blank: Option<ReadError>,
}

impl Spellings {
    fn add(&mut self, text: &str, notation: Notation) -> Result<(), Cause> {
        match notation.label(text)? {
            Some(true) => self.on = true,
            Some(false) => {
                self.off = true;
                self.zero |= notation.value(text) == Value::Number(0.0);
                self.minus_one |= notation.value(text) == Value::Number(-1.0);
            }
            None => {}
        }
        match self.zero && self.minus_one {
            true => Err(Cause::ThreeValuedLabel),
            false => Ok(()),
        }
    }
}

/// All that is known of the rows so far.
pub(super) struct Gatherer<'a> {
    /// One for each column of the first file.
    pub columns: Vec<Gathered>,
    /// The labels that spans have given.
    pub tags: BTreeSet<Arc<str>>,
    pub rows: usize,
    pub tape: Option<Tape>,
    pub progress: &'a dyn Progress,
}

/// What a column of one file feeds.
#[derive(Clone, Copy)]
struct Feeds {
    column: usize,
    /// Its place in a row of the tape.
    taped: Option<usize>,
}

impl Gatherer<'_> {
    /// Goes through one file, whose column k is the first file's `columns[k]`.
    pub fn file(
        &mut self,
        mut reader: Reader,
        input: &Input,
        columns: &[Option<usize>],
    ) -> Result<(), ReadError> {
        for own in &mut self.columns {
            if let Gathered::Feature(profile) = own {
                profile.start_file();
            }
        }
        let feeds = |column: usize| {
            let taped = self.tape.as_ref().and_then(|tape| tape.place_of(column));
            Feeds { column, taped }
        };
        let feeds = Vec::from_iter(columns.iter().map(|column| column.map(feeds)));
        if let Some(tape) = &mut self.tape {
            let is_kept =
                |own: &usize| columns[*own].is_some_and(|it| self.columns[it].names_rows());
            tape.start_file((0..columns.len()).filter(is_kept).collect());
        }
        reader.want_numbers(|own| {
            let gathered = columns[own].map(|column| &self.columns[column]);
            matches!(gathered, Some(Gathered::Feature(profile)) if profile.takes_numbers())
        });
        while reader.next()? {
            self.row(&reader, &feeds)?;
            self.run(&mut reader, &feeds)?;
            self.progress_in(input);
        }
        self.progress_in(input);
        self.rows += reader.rows;
        if let Some(tape) = &mut self.tape {
            tape.end_file(reader);
        }
        Ok(())
    }

    fn progress_in(&self, input: &Input) {
        if let bytes @ 1.. = input.take_bytes_read() {
            self.progress.advance(bytes);
        }
    }

    fn row(&mut self, reader: &Reader, feeds: &[Option<Feeds>]) -> Result<(), ReadError> {
        let (header, cells, notation) = (&reader.header, &reader.cells, reader.header.notation);
        for tag in reader.tags() {
            let tags = &mut self.tags;
            if !tags.contains(tag) && tags.insert(Arc::clone(tag)) && tags.len() > limits::LABELS {
                return Err(header.place.error(Cause::TooMany("labels", limits::LABELS)));
            }
        }
        self.tape.take_if(|tape| !tape.mark(reader));
        let mut row = (self.tape.as_mut()).and_then(|tape| tape.extend(1, reader.time.as_slice()));
        let mut keep = |feeds: Feeds, number: f64| {
            if let Some((row, place)) = row.as_mut().zip(feeds.taped) {
                row[place] = tape::sample(number);
            }
        };
        for (&feeds, &value) in feeds.iter().zip(&cells.samples) {
            if let Some(feeds) = feeds
                && let Gathered::Feature(profile) = &mut self.columns[feeds.column]
            {
                profile.add_sample(value);
                keep(feeds, value.into());
            }
        }
        for &(column, number) in &cells.numbers {
            if let Some(feeds) = feeds[column]
                && let Gathered::Feature(profile) = &mut self.columns[feeds.column]
            {
                profile.add_unspelled(number);
                keep(feeds, number);
            }
        }
        for (column, text) in cells.iter() {
            let at = |cause| header.error(cells.line, column, cause);
            let Some(feeds) = feeds[column] else { continue };
            match &mut self.columns[feeds.column] {
                Gathered::Feature(profile) => keep(feeds, profile.add(text, notation, at)?),
                Gathered::Label(spellings) if text.is_empty() => {
                    (spellings.first_blank).get_or_insert_with(|| at(Cause::BlankOrOn));
                }
                Gathered::Label(spellings) => spellings.add(text, notation).map_err(at)?,
                Gathered::Tags(vocabulary) => vocabulary.add(text).map_err(at)?,
                Gathered::Nothing(_) => {}
            }
        }
        if row.is_none() {
            self.tape = None;
        }
        Ok(())
    }

    /// Takes in the rows after the latest that differ from it only in their numbers. A label or a
    /// tag that is seen again says nothing new.
    fn run(&mut self, reader: &mut Reader, feeds: &[Option<Feeds>]) -> Result<(), ReadError> {
        // The rows of a table seldom share their labels.
        let Some(tape) = &mut self.tape else {
            return Ok(());
        };
        let expect = |feeds: &Option<Feeds>| match feeds.map(|it| &self.columns[it.column]) {
            Some(Gathered::Feature(profile)) => profile.expect(),
            Some(other) if other.names_rows() => Expect::Same,
            _ => Expect::Anything,
        };
        let rows @ 1.. = reader.skip_run(|| feeds.iter().map(expect).collect()) else {
            return Ok(());
        };
        let (run, header, cells) = (reader.skipped(rows), &reader.header, &reader.cells);
        let (width, step, mut next) = (tape.width(), run.numbers.len() / rows, 0);
        let mut samples = tape.extend(rows, run.times);
        for (column, (expected, feeds)) in run.columns.iter().zip(feeds).enumerate() {
            let Some(feeds) = feeds else { continue };
            let Gathered::Feature(profile) = &mut self.columns[feeds.column] else {
                continue;
            };
            if let Expect::Numbers(_) = expected {
                let numbers = run.numbers[next..].iter().step_by(step).copied();
                next += 1;
                profile.add_numbers(numbers.clone());
                if let Some((samples, place)) = samples.as_mut().zip(feeds.taped) {
                    let own = samples[place..].iter_mut().step_by(width);
                    own.zip(numbers)
                        .for_each(|(own, number)| *own = tape::sample(number));
                }
            } else {
                let at = |cause| header.error(cells.line, column, cause);
                let text = cells.get(column).unwrap_or_default();
                (0..rows).try_for_each(|_| profile.add(text, header.notation, at).map(drop))?;
            }
        }
        if samples.is_none() {
            self.tape = None;
        }
        Ok(())
    }
}

impl Gathered {
    /// Whether it gives rows their labels, group or recording.
    fn names_rows(&self) -> bool {
        matches!(
            self,
            Self::Label(_) | Self::Tags(_) | Self::Nothing(Role::Group | Role::Recording)
        )
    }
}
