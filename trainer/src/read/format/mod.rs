//! The file formats. Each gives a header and then rows of cells, as text.

mod arff;
mod cells;
mod delimited;
mod header;
mod libsvm;
mod preamble;
mod split;
mod xlsx;

pub(super) use cells::Cells;
pub(super) use header::{Field, Header, Naming, Type};
pub(super) use split::split_names;

use super::error::{Cause, ReadError};
use super::input::{Input, peek};
use super::lines::{Line, Lines};
use super::options::ReadOptions;
use crate::{Notice, NoticeKind, Setting};

/// An open data file.
pub(super) struct Source {
    pub header: Header,
    /// What was decided about the file's form that the user should know.
    pub notices: Vec<Notice>,
    lines: Lines,
    line: Line,
    body: Body,
}

enum Body {
    Arff(arff::Body),
    Delimited(delimited::Body),
    Libsvm(libsvm::Body),
}

impl Source {
    fn new(header: Header, lines: Lines, body: Body) -> Self {
        Self {
            header,
            notices: Vec::new(),
            lines,
            line: Line::default(),
            body,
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
        let (magic, bytes) = peek(input.open()?, 6).map_err(|error| place.error(error))?;
        if magic.starts_with(b"PK\x03\x04") {
            return xlsx::open(bytes, place, options, wanted);
        }
        if let Some(kind) = foreign(&magic) {
            return Err(place.error(Cause::Foreign(kind)));
        }
        let mut lines = Lines::new(bytes, place.clone())?;
        let head = lines.head()?;
        let mut source = if arff::recognises(head) {
            arff::open(lines)?
        } else if libsvm::recognises(head) {
            libsvm::open(lines, wanted)
        } else {
            delimited::open(lines, delimited::Origin::Text, options, wanted)?
        };
        if options.sheet.is_some() {
            let message = "naming a sheet has no effect on a file that is no workbook";
            let notice = Notice::new(NoticeKind::NoEffect, message);
            source.notices.push(notice.see(&[Setting::Sheet]));
        }
        Ok(source)
    }

    /// Overwrites `cells` with the next row, unless the file has ended.
    pub fn next(&mut self, cells: &mut Cells) -> Result<bool, ReadError> {
        while self.lines.next(&mut self.line)? {
            let is_row = match &mut self.body {
                Body::Arff(body) => body.row(&self.line, &self.header, cells),
                Body::Delimited(body) => body.row(&mut self.line, &mut self.lines, cells),
                Body::Libsvm(body) => (body.row(&self.line, cells))
                    .map_err(|cause| self.header.place.at(self.line.number).error(cause)),
            };
            if is_row? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the user should know about the rows so far.
    pub fn notice(&self) -> Option<Notice> {
        let Body::Libsvm(body) = &self.body else {
            return None;
        };
        let (place, index) = (&self.header.place, body.unwanted?);
        let message = format!(
            "{place}: indices that training never saw, such as {index}, are ignored; check that both \
             files count from the same number"
        );
        Some(Notice::new(NoticeKind::Values, message))
    }

    /// Opens the first of `inputs` with a header that covers them all. LIBSVM files have none of
    /// their own, and are read through for it.
    pub fn open_first(inputs: &[Input], options: &ReadOptions) -> Result<Self, ReadError> {
        let source = Self::open(&inputs[0], options, &options.named_columns())?;
        if !matches!(source.body, Body::Libsvm(_)) {
            return Ok(source);
        }
        let (mut first, mut last) = libsvm::NO_INDICES;
        for input in inputs {
            let (mut source, mut cells) = (Self::open(input, options, &[])?, Cells::default());
            while source.next(&mut cells)? {}
            if let Body::Libsvm(body) = source.body {
                (first, last) = (first.min(body.used.0), last.max(body.used.1));
            }
        }
        Self::open(&inputs[0], options, &libsvm::names(first..=last))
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
        [b'{', b'"', ..] | [b'[', b'{', ..] | [b'[' | b'{', b'\n' | b'\r', ..] => "JSON",
        b"<?xml " => "XML",
        _ => return None,
    })
}
