//! From the paths that the user gave to streams of unpacked bytes.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use super::error::{Cause, ReadError};
use super::limits;
use crate::data::Place;

pub(super) type Bytes = Box<dyn Read + Send>;

/// One data file.
pub(super) struct Input {
    pub place: Place,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// What a pipe gave, kept so that it can be read again.
    copy: Option<File>,
}

impl Input {
    pub fn new(path: &Path) -> Self {
        let path = (path != Path::new("-")).then(|| path.to_owned());
        let name = path.as_deref().map(Path::to_string_lossy);
        Self {
            place: Place::file(name.as_deref().unwrap_or("standard input")),
            path,
            copy: None,
        }
    }

    /// Makes sure that the input can be opened more than once, even if it is a pipe.
    pub fn keep(&mut self) -> Result<(), ReadError> {
        if self.path.as_deref().is_some_and(Path::is_file) {
            return Ok(());
        }
        let copy = self.packed().and_then(|bytes| {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut LineGuard { bytes, line: 0 }, &mut copy)?;
            Ok(copy)
        });
        self.copy = Some(copy.map_err(|error| self.place.error(error))?);
        Ok(())
    }

    pub fn open(&self) -> Result<Bytes, ReadError> {
        let peeked = self.packed().and_then(|bytes| peek(bytes, 2));
        let (start, bytes) = peeked.map_err(|error| self.place.error(error))?;
        if start != [0x1f, 0x8b] {
            return Ok(bytes);
        }
        Ok(Box::new(Gunzip {
            decoder: MultiGzDecoder::new(BufReader::new(bytes.take(u64::MAX))),
            unpacked: 0,
        }))
    }

    fn packed(&self) -> io::Result<Bytes> {
        Ok(match (&self.copy, &self.path) {
            (Some(copy), _) => {
                let mut copy = copy.try_clone()?;
                copy.rewind()?;
                Box::new(copy)
            }
            (None, Some(path)) => Box::new(File::open(path)?),
            (None, None) => Box::new(io::stdin()),
        })
    }
}

/// The first `count` bytes, and a stream that still starts with them.
pub(super) fn peek(mut bytes: Bytes, count: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// Stops at a line that is too long, so that an endless one does not fill the disk.
struct LineGuard {
    bytes: Bytes,
    line: usize,
}

impl Read for LineGuard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.line = match memchr::memrchr2(b'\n', b'\r', &buffer[..count]) {
            Some(end) => count - end - 1,
            None => self.line + count,
        };
        if self.line > limits::LINE_BYTES {
            return Err(io::Error::other(Cause::LongLine));
        }
        Ok(count)
    }
}

/// Unpacks gzip for as long as it stays within the limit.
struct Gunzip {
    /// The limit of the `Take` is never reached: it counts the packed bytes.
    decoder: MultiGzDecoder<BufReader<io::Take<Bytes>>>,
    unpacked: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            let message = format!("the gzip data is damaged or cut short ({error}); copy it again");
            io::Error::new(error.kind(), message)
        })?;
        self.unpacked += count as u64;
        if self.unpacked > limits::unpacked(u64::MAX - self.decoder.get_ref().get_ref().limit()) {
            return Err(io::Error::other(Cause::Inflated));
        }
        Ok(count)
    }
}
