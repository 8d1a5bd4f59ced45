//! Parses the lines ahead on all cores, to find runs of rows that differ only in their numbers.
//!
//! Nearly all of a long log is such runs. The first and the last row of each are left to be read
//! as any row is, and so is every line with anything else to it. So all decisions and errors stay
//! with the ordinary reading.

use std::collections::VecDeque;
use std::io::Cursor;
use std::mem::{replace, swap, take};

use super::plain::{Expect, Plain};
use super::{Cells, delimited};
use crate::data::Place;
use crate::parallel;
use crate::read::lines::{Line, Lines};
use crate::read::number::{Notation, Value};

/// The bytes that one task parses.
const PIECE: usize = 128 << 10;

/// Rows that follow the latest one in its run.
pub(in crate::read) struct Run<'a> {
    /// One for each column of the file.
    pub columns: &'a [Expect],
    /// Rows × the columns of numbers, with NaN for a missing value.
    pub numbers: &'a [f64],
    /// Empty without a column of times.
    pub times: &'a [f64],
}

#[derive(Default)]
struct Parsed {
    /// The offset after each row.
    ends: Vec<u64>,
    numbers: Vec<f64>,
    times: Vec<f64>,
}

impl Parsed {
    /// Adds the plain lines from `at` on in a piece at `offset`. It gives their number and their end.
    fn extend(
        &mut self,
        plain: Plain,
        (piece, offset): (&[u8], u64),
        mut at: usize,
        like: (&[Expect], &Cells),
    ) -> (usize, usize) {
        let before = self.ends.len();
        loop {
            let start = at + usize::from(piece[at - 1..].starts_with(b"\r\n"));
            let whole = self.numbers.len();
            let Some((time, bytes)) = plain.line(&piece[start..], like, &mut self.numbers) else {
                self.numbers.truncate(whole);
                return (self.ends.len() - before, at);
            };
            at = start + bytes;
            self.ends.push(offset + at as u64);
            self.times.extend(time);
        }
    }
}

#[derive(Default)]
pub(super) struct Lookahead {
    columns: Vec<Expect>,
    runs: VecDeque<Parsed>,
    /// The offset up to which the lines have been parsed.
    parsed: u64,
    /// The latest row's place in the first run.
    latest: usize,
}

impl Lookahead {
    /// Looks for rows after the latest, which was one line. It gives how many there are.
    pub fn find(
        &mut self,
        lines: &mut Lines,
        body: &delimited::Body,
        notation: Notation,
        columns: impl FnOnce() -> Vec<Expect>,
    ) -> usize {
        let offset = lines.offset();
        // A short file is not worth the threads.
        if offset >= self.parsed.max(PIECE as u64 / 2) {
            lines.buffer_at_least(PIECE * (8 * rayon::current_num_threads()).min(256));
            let (bytes, place) = (lines.buffered(), &lines.place);
            (self.columns, self.parsed) = (columns(), offset + bytes.len() as u64);
            let runs = parallel::map(pieces(bytes), |(start, piece)| {
                parse(
                    piece,
                    offset + start as u64,
                    place,
                    body.clone(),
                    notation,
                    self.columns.clone(),
                )
            });
            self.runs = runs.into_iter().flatten().collect();
        }
        while (self.runs.front()).is_some_and(|run| run.ends.last() <= Some(&offset)) {
            self.runs.pop_front();
        }
        let found =
            (self.runs.front()).and_then(|run| Some((run, run.ends.binary_search(&offset).ok()?)));
        found.map_or(0, |(run, latest)| {
            self.latest = latest;
            run.ends.len() - latest - 2
        })
    }

    /// The first `rows` of those that were found.
    pub fn run(&self, rows: usize) -> Run<'_> {
        let run = &self.runs[0];
        let part = |all: &[f64]| {
            let width = all.len() / run.ends.len();
            (self.latest + 1) * width..(self.latest + 1 + rows) * width
        };
        Run {
            columns: &self.columns,
            numbers: &run.numbers[part(&run.numbers)],
            times: &run.times[part(&run.times)],
        }
    }

    /// The offset after them.
    pub fn end(&self, rows: usize) -> u64 {
        self.runs[0].ends[self.latest + rows]
    }
}

/// The whole lines of `bytes` in pieces, each with its start.
fn pieces(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let rest = &bytes[next..];
        let (head, tail) = rest.split_at(rest.len().min(PIECE));
        let end = memchr::memchr2(b'\n', b'\r', tail).map(|end| head.len() + end);
        let end = end.or_else(|| memchr::memrchr2(b'\n', b'\r', head))? + 1;
        let start = next;
        next += end;
        Some((start, &rest[..end]))
    })
}

/// The runs of a piece that starts at `offset`.
fn parse(
    piece: &[u8],
    offset: u64,
    place: &Place,
    mut body: delimited::Body,
    notation: Notation,
    mut columns: Vec<Expect>,
) -> Vec<Parsed> {
    let mut lines = Lines::of_utf8(Box::new(Cursor::new(piece.to_vec())), place.clone());
    lines.buffer_at_least(piece.len());
    let plain = body.plain(notation);
    let (mut line, mut cells, mut before) = (Line::default(), Cells::default(), Cells::default());
    let (mut runs, mut run, mut numbers) = (Vec::new(), Parsed::default(), Vec::new());
    let mut end_run = |run: &mut Parsed| match run.ends.len() {
        0..3 => {
            run.ends.clear();
            run.numbers.clear();
            run.times.clear();
        }
        _ => runs.push(take(run)),
    };
    while let Ok(true) = lines.next(&mut line) {
        let is_row = matches!(body.row(&mut line, &mut lines, &mut cells), Ok(true));
        let (mut is_usual, mut time) = (is_row && lines.is_after(cells.line), None);
        let mut goes_on = cells.line == before.line + 1;
        numbers.clear();
        for (expected, (column, text)) in columns.iter_mut().zip(cells.iter()) {
            match expected {
                Expect::Anything => {}
                Expect::Same => goes_on &= before.get(column) == Some(text),
                Expect::Numbers(spellings) => match notation.value(text) {
                    Value::Number(number) => {
                        is_usual &= (spellings.as_ref())
                            .is_none_or(|all| all.iter().any(|it| **it == *text));
                        numbers.push(number);
                    }
                    Value::Missing => numbers.push(f64::NAN),
                    Value::Ambiguous | Value::Word => is_usual = false,
                },
                Expect::Times(clock) => {
                    let order = clock.order;
                    time = clock.time(text, notation).ok();
                    is_usual &= replace(&mut clock.order, order) == order && time.is_some();
                }
            }
        }
        if !(is_usual && goes_on) {
            end_run(&mut run);
        }
        if is_usual {
            run.ends.push(offset + lines.offset());
            run.numbers.extend_from_slice(&numbers);
            run.times.extend(time);
            if let Some(plain) = plain {
                let (start, like) = (lines.offset() as usize, (&columns[..cells.len()], &cells));
                if let (rows @ 1.., end) = run.extend(plain, (piece, offset), start, like) {
                    lines.skip(rows, end as u64);
                    cells.line += rows as u64;
                }
            }
        }
        swap(&mut cells, &mut before);
    }
    end_run(&mut run);
    runs
}
