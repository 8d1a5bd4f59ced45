//! The file formats. Each gives a header and then rows of cells.

mod arff;
mod cells;
mod damage;
mod decoration;
mod delimited;
mod header;
mod impulse;
mod libsvm;
mod live;
mod lookahead;
mod memory;
mod plain;
mod preamble;
mod samples;
mod split;
mod wav;
mod xlsx;

pub(super) use cells::Cells;
pub(super) use delimited::ARRIVAL;
pub(super) use header::{Field, Header, Naming, Type};
pub(super) use impulse::recognises as is_impulse;
pub(super) use lookahead::Run;
pub(super) use plain::Expect;
pub(super) use split::split_names;
pub(super) use wav::recognises as is_wav;

use self::lookahead::Lookahead;
use super::error::{Cause, ReadError};
use super::input::{Input, peek};
use super::lines::{Line, Lines};
use super::options::ReadOptions;
use crate::{Notice, NoticeKind, cancel};

/// An open data file.
pub(super) struct Source {
    pub header: Header,
    /// What was decided about the file's form that the user should know.
    pub notices: Vec<Notice>,
    lines: Lines,
    line: Line,
    body: Body,
    lookahead: Lookahead,
}

enum Body {
    Arff(arff::Body),
    Delimited(Box<delimited::Body>),
    Libsvm(libsvm::Body),
    Memory(memory::Body),
    Samples(samples::Samples),
    /// With what the rows had to tell.
    Closed(Vec<Notice>),
}

impl Source {
    fn new(header: Header, lines: Lines, body: Body) -> Self {
        Self {
            header,
            notices: Vec::new(),
            lines,
            line: Line::default(),
            body,
            lookahead: Lookahead::default(),
        }
    }

    /// Opens a file in the format that its content shows. `wanted` are the names of columns that
    /// it should have: they tell a header from a title, and a workbook's data from its notes.
    pub fn open(
        input: &Input,
        options: &ReadOptions,
        wanted: &[String],
    ) -> Result<Self, ReadError> {
        let place = &input.place;
        let no_lines = || Lines::replay(&[], place.clone());
        if let Some(table) = &input.table {
            let (header, body) = memory::open(table, place).map_err(|cause| place.error(cause))?;
            return Ok(Self::new(header, no_lines(), Body::Memory(body)));
        }
        let bytes = input.open_port(options.baud);
        let (magic, bytes) = match bytes {
            // A port gives text, though noise may come first.
            Some(bytes) => (Vec::new(), bytes?),
            None => peek(input.open()?, 6).map_err(|error| place.error(error))?,
        };
        if magic.starts_with(ZIP) {
            return xlsx::open(bytes, place, options, wanted);
        }
        if let Some(kind) = foreign(&magic) {
            return Err(place.error(Cause::Foreign(kind)));
        }
        let open_samples = match &magic {
            magic if wav::recognises(magic) => wav::open,
            magic if impulse::is_cbor(magic) => impulse::open_cbor,
            magic if is_json(magic) => impulse::open_json,
            _ => return Self::open_text(Lines::new(bytes, place.clone())?, input, options, wanted),
        };
        let samples = open_samples(bytes).map_err(|cause| place.error(cause))?;
        let header = samples.header(place);
        Ok(Self::new(header, no_lines(), Body::Samples(samples)))
    }

    fn open_text(
        mut lines: Lines,
        input: &Input,
        options: &ReadOptions,
        wanted: &[String],
    ) -> Result<Self, ReadError> {
        lines.is_port = input.is_port();
        if input.is_live() {
            let wanted = wanted.to_vec();
            lines.is_enough = Box::new(move |head| live::shows_form(head, &wanted));
        }
        let head = lines.head()?;
        if arff::recognises(head) {
            arff::open(lines)
        } else if libsvm::recognises(head) {
            Ok(libsvm::open(lines, wanted))
        } else {
            let is_open = input.is_live() && options.header.is_none();
            if let Some(line) = live::start(head, wanted).filter(|_| is_open) {
                lines.skip_to(line)?;
            }
            delimited::open(lines, delimited::Origin::Text, options, wanted)
        }
    }

    /// Whether it is delimited text, or a sheet that is read as such.
    pub fn is_delimited(&self) -> bool {
        matches!(self.body, Body::Delimited(_))
    }

    pub fn is_sheet(&self) -> bool {
        matches!(&self.body, Body::Delimited(body) if body.origin != delimited::Origin::Text)
    }

    /// Lets a table in memory give the numbers of these columns without spelling them.
    pub fn want_numbers(&mut self, is_wanted: impl Fn(usize) -> bool) {
        if let Body::Memory(body) = &mut self.body {
            (body.as_numbers.iter_mut().zip(0..)).for_each(|(own, k)| *own = is_wanted(k));
        }
    }

    /// Overwrites `cells` with the next row, unless the file has ended.
    pub fn next(&mut self, cells: &mut Cells) -> Result<bool, ReadError> {
        cancel::check();
        let (header, line) = (&self.header, &mut self.line);
        loop {
            let is_row = match &mut self.body {
                Body::Samples(body) => return body.row(cells).map_err(|it| header.place.error(it)),
                Body::Memory(body) => {
                    return (body.row(cells)).map_err(|it| header.place.at(cells.line).error(it));
                }
                Body::Closed(_) => return Ok(false),
                _ if !self.lines.next(line)? => return Ok(false),
                Body::Arff(body) => body.row(line, header, cells),
                Body::Delimited(body) => body.row(line, &mut self.lines, cells),
                Body::Libsvm(body) => {
                    (body.row(line, cells)).map_err(|it| header.place.at(line.number).error(it))
                }
            };
            if is_row? {
                return Ok(true);
            }
        }
    }

    /// How many rows after `latest` are known to hold what the `columns` expect.
    pub fn find_run(&mut self, latest: &Cells, columns: impl FnOnce() -> Vec<Expect>) -> usize {
        match &self.body {
            Body::Delimited(body) if self.lines.is_after(latest.line) => {
                (self.lookahead).find(&mut self.lines, body, self.header.notation, columns)
            }
            _ => 0,
        }
    }

    /// The first `rows` of those.
    pub fn run(&self, rows: usize) -> Run<'_> {
        self.lookahead.run(rows)
    }

    /// Passes over them.
    pub fn skip_run(&mut self, rows: usize) {
        self.lines.skip(rows, self.lookahead.end(rows));
    }

    /// Gives up the file and the buffers, once the rows have ended.
    pub fn close(&mut self) {
        self.body = Body::Closed(self.row_notices());
        self.lines = Lines::replay(&[], self.header.place.clone());
        (self.line, self.lookahead) = Default::default();
    }

    /// What the user should know about the rows, once they have been read.
    pub fn row_notices(&self) -> Vec<Notice> {
        let place = &self.header.place;
        let message = match &self.body {
            Body::Closed(notices) => return notices.clone(),
            Body::Delimited(body) => return body.damage.notices(place).collect(),
            Body::Libsvm(libsvm::Body {
                unwanted: Some(index),
                ..
            }) => format!(
                "{place}: indices that training never saw, such as {index}, are ignored; check \
                 that both files count from the same number"
            ),
            Body::Samples(body) => match body.decoder.doubt() {
                Some(doubt) => format!("{place}: {doubt}"),
                None => return Vec::new(),
            },
            _ => return Vec::new(),
        };
        vec![Notice::new(NoticeKind::Values, message)]
    }

    /// The names of the columns that LIBSVM files have between them. They have no header, and are
    /// read through for it.
    pub fn libsvm_names<'a>(
        inputs: impl Iterator<Item = &'a Input>,
        options: &ReadOptions,
    ) -> Result<Vec<String>, ReadError> {
        let (mut first, mut last) = libsvm::NO_INDICES;
        for input in inputs {
            let (mut source, mut cells) = (Self::open(input, options, &[])?, Cells::default());
            while source.next(&mut cells)? {}
            if let Body::Libsvm(body) = source.body {
                (first, last) = (first.min(body.used.0), last.max(body.used.1));
            }
        }
        Ok(libsvm::names(first..=last))
    }
}

/// The first bytes of a zip archive, which a workbook is too.
pub(super) const ZIP: &[u8] = b"PK\x03\x04";

pub(super) fn is_json(start: &[u8]) -> bool {
    let start = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start);
    match start.split_first() {
        Some((b'{', rest)) => matches!(rest.trim_ascii_start(), [] | [b'"', ..]),
        Some((b'[', rest)) => matches!(rest.trim_ascii_start(), [] | [b'{' | b']', ..]),
        _ => false,
    }
}

/// Files that are often taken for data, by their first bytes.
fn foreign(magic: &[u8]) -> Option<&'static str> {
    Some(match magic {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "an old or encrypted Excel workbook",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "packed with xz",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "packed with zstd",
        [b'B', b'Z', b'h', _, b'1', b'A'] => "packed with bzip2",
        [b'P', b'A', b'R', b'1', 0x15, ..] => "a Parquet file",
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "UTF-32 text",
        [b'f', b'L', b'a', b'C', ..] | [b'O', b'g', b'g', b'S', 0, ..] => "compressed sound",
        [b'I', b'D', b'3', 2..=4, ..] => "compressed sound",
        b"<?xml " => "XML",
        _ => return None,
    })
}
