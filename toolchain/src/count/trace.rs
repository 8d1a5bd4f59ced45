//! Reads QEMU's log of `-d in_asm,exec,nochain`.
//!
//! QEMU runs code in blocks that end at a branch. It lists each block once, when it translates it,
//! and then logs one line whenever it runs it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

/// Instructions that run one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub start: u32,
    /// An address within its last instruction.
    pub last: u32,
}

/// The blocks in the order in which they ran.
pub(super) struct Trace<R> {
    log: BufReader<R>,
    line: Vec<u8>,
    /// The last address of each block, by where QEMU keeps its translation.
    known: HashMap<u64, u32>,
    /// The last address of the latest listing, until that block runs.
    listed: Option<u32>,
    is_in_listing: bool,
    /// The block that was logged last. QEMU may yet take that back.
    pending: Option<Block>,
    /// The lines that are no part of the trace.
    pub said: String,
}

impl<R: Read> Trace<R> {
    pub(super) fn new(log: R) -> Self {
        Self {
            log: BufReader::with_capacity(1 << 16, log),
            line: Vec::new(),
            known: HashMap::new(),
            listed: None,
            is_in_listing: false,
            pending: None,
            said: String::new(),
        }
    }

    /// The block that the latest line runs, if it does.
    fn interpret(&mut self) -> Option<Block> {
        let line = self.line.trim_ascii_end();
        if let Some((translation, start)) = execution(line) {
            if let Some(last) = self.listed.take() {
                self.known.insert(translation, last);
            }
            let last = *self.known.get(&translation)?;
            return Some(Block { start, last });
        } else if line.starts_with(b"Stopped execution") {
            // QEMU was called away before the block ran, and will log it again.
            self.pending = None;
        } else if line.starts_with(b"--------") || line.is_empty() {
            self.is_in_listing = !line.is_empty();
        } else if !self.is_in_listing {
            self.said += &String::from_utf8_lossy(&self.line);
        } else if let Some(digits) = line.strip_prefix(b"OBJD-T: ") {
            // A QEMU without a disassembler gives the first address, and then bare bytes.
            let bytes = digits.len() as u32 / 2;
            self.listed = self.listed.map(|last| ((last + 1) & !1) + bytes - 1);
        } else if let Some(rest) = line.strip_prefix(b"0x") {
            self.listed = Some(hexadecimal(rest)? as u32);
        }
        None
    }
}

impl<R: Read> Iterator for Trace<R> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        loop {
            self.line.clear();
            let Ok(1..) = self.log.read_until(b'\n', &mut self.line) else {
                return self.pending.take();
            };
            if let Some(block) = self.interpret()
                && let Some(done) = self.pending.replace(block)
            {
                return Some(done);
            }
        }
    }
}

/// The first and third number of `Trace 0: 0x7f00 [00800400/000000c4/00000110/ff000201] main`.
fn execution(line: &[u8]) -> Option<(u64, u32)> {
    let mut fields = line.strip_prefix(b"Trace ")?.split(|&b| b == b'/');
    let translation = fields.next()?.split(|&b| b == b' ').nth(1)?;
    let translation = translation.strip_prefix(b"0x").unwrap_or(translation);
    Some((
        hexadecimal(translation)?,
        hexadecimal(fields.next()?)? as u32,
    ))
}

/// The number that `text` starts with.
fn hexadecimal(text: &[u8]) -> Option<u64> {
    let digits = text.split(|b| !b.is_ascii_hexdigit()).next()?;
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
