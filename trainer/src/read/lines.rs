//! From bytes to lines of text, whatever their encoding and line ending.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Cause, ReadError};
use super::input::{Bytes, peek};
use super::limits;
use crate::data::Place;

/// How many lines are looked at to learn how a file is written.
const HEAD_LINES: usize = 200;
/// Very wide files give fewer lines, though never fewer than `HEAD_LINES_LEAST`.
const HEAD_BYTES: usize = 1 << 20;
const HEAD_LINES_LEAST: usize = 4;
/// With the comments and empty rows.
const HEAD_LINES_MOST: usize = 20_000;
/// A zero byte within so many lines shows a binary file, and a later one shows damage.
const SURELY_TEXT_LINES: u64 = 4;

/// A line without its ending.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub number: u64,
    /// A run of zero bytes, as a power loss leaves on a memory card, stands in it as one.
    pub text: String,
    /// Whether the file ends in it.
    pub lacks_ending: bool,
}

/// Whether a head is long enough not to wait for more lines, as those of a live stream are slow.
pub(super) type Enough = Box<dyn Fn(&[Line]) -> bool + Send>;

/// The lines of a file that hold more than spaces.
pub(super) struct Lines {
    pub place: Place,
    /// Whether they come from a serial port, on which noise may precede the first line.
    pub is_port: bool,
    pub is_enough: Enough,
    bytes: BufReader<Bytes>,
    /// Lines that have been looked at, and are still to be given out.
    ahead: VecDeque<Line>,
    raw: Vec<u8>,
    count: u64,
    /// How many bytes the lines so far have taken.
    offset: u64,
    after_return: bool,
    /// Whether the latest line that was read had an ending.
    has_ended: bool,
}

impl Lines {
    pub fn new(bytes: Bytes, place: Place) -> Result<Self, ReadError> {
        let bytes = without_utf16(bytes).map_err(|error| place.error(error))?;
        Ok(Self::of_utf8(bytes, place))
    }

    /// Of bytes that are known to be no UTF-16.
    pub fn of_utf8(bytes: Bytes, place: Place) -> Self {
        Self {
            bytes: BufReader::with_capacity(64 << 10, bytes),
            ..Self::replay(&[], place)
        }
    }

    /// Lines that have been read already.
    pub fn replay(lines: &[Line], place: Place) -> Self {
        Self {
            place,
            is_port: false,
            is_enough: Box::new(|_| false),
            bytes: BufReader::with_capacity(0, Box::new(io::empty())),
            ahead: lines.iter().cloned().collect(),
            raw: Vec::new(),
            count: 0,
            offset: 0,
            after_return: false,
            has_ended: true,
        }
    }

    /// The next lines, which `next` will still give. Comments and empty rows do not count
    /// towards their number.
    pub fn head(&mut self) -> Result<&[Line], ReadError> {
        let counts = |line: &Line| !line.is_comment() && line.text.contains(char::is_alphanumeric);
        let mut size: usize = self.ahead.iter().map(|line| line.text.len()).sum();
        let mut count = self.ahead.iter().filter(|line| counts(line)).count();
        while count < HEAD_LINES
            && self.ahead.len() < HEAD_LINES_MOST
            && (size < HEAD_BYTES || count < HEAD_LINES_LEAST && self.ahead.len() < HEAD_LINES)
        {
            let mut line = Line::default();
            let may_wait = !self.bytes.buffer().trim_ascii_start().contains(&b'\n');
            if may_wait && (self.is_enough)(self.ahead.make_contiguous())
                || !self.read(&mut line)?
            {
                break;
            }
            size += line.text.len();
            count += usize::from(counts(&line));
            self.ahead.push_back(line);
        }
        Ok(self.ahead.make_contiguous())
    }

    /// Drops the lines before line `number`.
    pub fn skip_to(&mut self, number: u64) -> Result<(), ReadError> {
        let mut line = Line::default();
        while self.next(&mut line)? {
            if line.number >= number {
                self.ahead.push_front(line);
                break;
            }
        }
        Ok(())
    }

    /// Overwrites `line` with the next one, unless the file has ended.
    pub fn next(&mut self, line: &mut Line) -> Result<bool, ReadError> {
        match self.ahead.pop_front() {
            Some(next) => *line = next,
            None => return self.read(line),
        }
        Ok(true)
    }

    /// Whether line `number` is the latest that was given out, and none has been looked at since.
    pub fn is_after(&self, number: u64) -> bool {
        self.count == number && self.ahead.is_empty()
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The bytes from the offset on that have arrived.
    pub fn buffered(&self) -> &[u8] {
        self.bytes.buffer()
    }

    /// Makes later reads this large.
    pub fn buffer_at_least(&mut self, bytes: usize) {
        if self.bytes.capacity() < bytes {
            let none = BufReader::with_capacity(0, Box::new(io::empty()) as Bytes);
            let small = std::mem::replace(&mut self.bytes, none);
            self.bytes = BufReader::with_capacity(bytes, Box::new(small));
        }
    }

    /// Passes over so many buffered lines, which end at `offset`.
    pub fn skip(&mut self, lines: usize, offset: u64) {
        let bytes = (offset - self.offset) as usize;
        self.after_return = self.buffered()[bytes - 1] == b'\r';
        self.count += lines as u64;
        self.consume(bytes);
    }

    fn consume(&mut self, bytes: usize) {
        self.bytes.consume(bytes);
        self.offset += bytes as u64;
    }

    fn read(&mut self, line: &mut Line) -> Result<bool, ReadError> {
        loop {
            self.count += 1;
            match self.read_raw() {
                Ok(true) if self.raw.is_empty() => continue,
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(cause) => return Err(self.place.at(self.count).error(cause)),
            }
            (line.number, line.lacks_ending) = (self.count, !self.has_ended);
            line.text.clear();
            // Files that were joined end to end have byte-order marks in the middle.
            let raw = self.raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.raw);
            match str::from_utf8(raw) {
                Ok(text) => line.text.push_str(text),
                Err(_) => line.text += &WINDOWS_1252.decode_without_bom_handling(raw).0,
            }
            // MS-DOS ends a file with Ctrl-Z.
            if !matches!(line.text.trim(), "" | "\x1a" | "\0") {
                return Ok(true);
            }
        }
    }

    fn read_raw(&mut self) -> Result<bool, Cause> {
        self.raw.clear();
        loop {
            let buffer = self.bytes.fill_buf()?;
            let Some(&first) = buffer.first() else {
                self.has_ended = false;
                return Ok(!self.raw.is_empty());
            };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.consume(1);
                continue;
            }
            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let length = end.unwrap_or(buffer.len());
            if self.raw.len() + length > limits::LINE_BYTES {
                return Err(Cause::LongLine);
            }
            self.raw.extend_from_slice(&buffer[..length]);
            match end.map(|end| buffer[end]) {
                None => self.consume(length),
                Some(0) if self.count <= SURELY_TEXT_LINES && !self.is_port => {
                    return Err(Cause::Foreign("not text, as it holds a zero byte"));
                }
                Some(0) => {
                    let zeros = buffer[length..]
                        .iter()
                        .take_while(|&&byte| byte == 0)
                        .count();
                    self.consume(length + zeros);
                    if self.raw.last() != Some(&0) {
                        self.raw.push(0);
                    }
                }
                Some(ending) => {
                    self.after_return = ending == b'\r';
                    self.consume(length + 1);
                    return Ok(true);
                }
            }
        }
    }
}

impl Line {
    pub fn is_comment(&self) -> bool {
        uncommented(&self.text).is_some()
    }
}

/// What follows the mark, if `text` starts as a comment does.
pub(super) fn uncommented(text: &str) -> Option<&str> {
    const SPREADSHEET_ERRORS: [&str; 7] =
        ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!"];
    let mut marks = ["#", "%", "//"].into_iter();
    let rest = marks.find_map(|mark| text.trim_start().strip_prefix(mark))?;
    let is_error = SPREADSHEET_ERRORS.iter().any(|it| rest.starts_with(it));
    (!is_error).then_some(rest)
}

/// Turns UTF-16 into UTF-8. Without a byte-order mark, it shows in the zero halves of ASCII.
fn without_utf16(bytes: Bytes) -> io::Result<Bytes> {
    let (start, bytes) = peek(bytes, 4)?;
    let encoding = match start[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127] => UTF_16BE,
        _ => return Ok(bytes),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(decoder.encoding(Some(encoding)).build(bytes)))
}
