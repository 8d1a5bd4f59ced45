//! From the paths that the user gave to streams of unpacked bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use aid_toolchain::interrupt::Scratch;
use encoding_rs::UTF_8;
use flate2::bufread::GzDecoder;

use super::error::{Cause, ReadError};
use super::limits;
use super::memory::MemoryTable;
use super::port::{self, Port, Stoppable};
use crate::data::{Medium, Place};

pub(super) type Bytes = Box<dyn Read + Send>;

/// One data file.
pub(super) struct Input {
    pub place: Place,
    /// `None` for standard input, and for a table.
    pub path: Option<PathBuf>,
    /// What stands in for the file. It has no bytes.
    pub table: Option<Arc<dyn MemoryTable>>,
    /// What a pipe gave, kept so that it can be read again.
    copy: Option<File>,
    /// The folder that it was unpacked into, which lasts as long as any of its files.
    pub scratch: Option<Arc<Scratch>>,
    /// Asks a live stream to end.
    pub stop: Arc<AtomicBool>,
    /// Counts the bytes as they are read, before any unpacking.
    read: Arc<AtomicU64>,
}

impl Input {
    pub fn new(path: &Path) -> Self {
        let path = (path != Path::new("-")).then(|| path.to_owned());
        let name = path.as_deref().map(Path::to_string_lossy);
        Self {
            place: Place::file(name.as_deref().unwrap_or("standard input")),
            path,
            table: None,
            copy: None,
            scratch: None,
            stop: Arc::default(),
            read: Arc::default(),
        }
    }

    pub fn in_memory(name: &Path, table: Arc<dyn MemoryTable>) -> Self {
        let mut input = Self::new(name);
        (input.path, input.table, input.place.medium) = (None, Some(table), Medium::Memory);
        input
    }

    /// Its bytes, or 0 if that is not known.
    pub fn size(&self) -> u64 {
        let found = match &self.copy {
            Some(copy) => copy.metadata().ok(),
            None => self.path.as_deref().and_then(|path| path.metadata().ok()),
        };
        found.map_or(0, |found| found.len())
    }

    /// How many of them have been read since it was opened, or since the last call.
    pub fn take_bytes_read(&self) -> u64 {
        match self.read.load(Relaxed) {
            0 => 0,
            _ => self.read.swap(0, Relaxed),
        }
    }

    /// Whether it can be read only once, and its bytes may be long in coming.
    pub fn is_live(&self) -> bool {
        self.copy.is_none()
            && self.table.is_none()
            && !self.path.as_deref().is_some_and(Path::is_file)
    }

    pub fn is_port(&self) -> bool {
        self.path.as_deref().is_some_and(port::is_port)
    }

    /// Makes sure that the input can be opened more than once, even if it is a pipe.
    pub fn keep(&mut self) -> Result<(), ReadError> {
        if !self.is_live() {
            return Ok(());
        }
        if self.is_port() {
            return Err(self.place.error(Cause::Port));
        }
        let copy = self.packed().and_then(|bytes| {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut LineGuard { bytes, line: 0 }, &mut copy)?;
            Ok(copy)
        });
        self.copy = Some(copy.map_err(|error| self.place.error(error))?);
        Ok(())
    }

    pub fn open_port(&self, baud: Option<u32>) -> Option<Result<Bytes, ReadError>> {
        let path = self.path.as_deref().filter(|_| self.is_port())?;
        Some(match Port::open(path, baud) {
            Ok(port) => Ok(self.stoppable(port)),
            Err(error) => Err(self.place.error(error)),
        })
    }

    pub fn open(&self) -> Result<Bytes, ReadError> {
        self.read.store(0, Relaxed);
        let counted = |bytes| Box::new(Counted(bytes, Arc::clone(&self.read)));
        let peeked = self.packed().and_then(|bytes| peek(counted(bytes), 2));
        let (start, bytes) = peeked.map_err(|error| self.place.error(error))?;
        if start != [0x1f, 0x8b] {
            return Ok(bytes);
        }
        Ok(Box::new(Gunzip {
            member: Some(GzDecoder::new(BufReader::new(bytes.take(u64::MAX)))),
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
            (None, Some(path)) if self.is_live() => self.stoppable(File::open(path)?),
            (None, Some(path)) => Box::new(File::open(path)?),
            (None, None) => self.stoppable(io::stdin()),
        })
    }

    fn stoppable(&self, bytes: impl Read + Send + 'static) -> Bytes {
        Box::new(Stoppable::new(bytes, Arc::clone(&self.stop)))
    }
}

/// The first `count` bytes, and a stream that still starts with them.
pub(super) fn peek(mut bytes: Bytes, count: u64) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// The whole of `what`, unless it is larger than `limit`.
pub(super) fn read_all(bytes: Bytes, what: &'static str, limit: u64) -> Result<Vec<u8>, Cause> {
    let mut all = Vec::new();
    match bytes.take(limit + 1).read_to_end(&mut all)? as u64 > limit {
        true => Err(Cause::TooLarge(what, limit)),
        false => Ok(all),
    }
}

/// The same as text, which is UTF-8 unless a byte-order mark says otherwise.
pub(super) fn read_text(bytes: Bytes, what: &'static str, limit: u64) -> Result<String, Cause> {
    Ok(UTF_8.decode(&read_all(bytes, what, limit)?).0.into())
}

struct Counted(Bytes, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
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
    member: Option<GzDecoder<BufReader<io::Take<Bytes>>>>,
    unpacked: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.member.take() {
            let count = member.read(buffer).map_err(|error| {
                let message =
                    format!("the gzip data is damaged or cut short ({error}); copy it again");
                io::Error::new(error.kind(), message)
            })?;
            self.unpacked += count as u64;
            if self.unpacked > limits::unpacked(u64::MAX - member.get_ref().get_ref().limit()) {
                return Err(io::Error::other(Cause::Inflated));
            }
            if count > 0 || buffer.is_empty() {
                self.member = Some(member);
                return Ok(count);
            }
            // Another member may follow, or the zeros that fill a block.
            let mut rest = member.into_inner();
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            self.member = (!rest.buffer().is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}
