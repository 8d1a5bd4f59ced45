//! Counts instructions and modelled cycles in QEMU's trace of a run.

mod thumb;
mod timing;

use std::io::{BufRead, BufReader, Read};

use self::thumb::{Instruction, Kind};
pub(crate) use self::timing::Core;
use self::timing::Flow;
use crate::{Board, Elf, Error};

/// What the firmware executed from one call of `mark` up to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The instructions, exactly.
    pub instructions: u64,
    /// The cycles by a model of the core, on the boards that have one.
    pub cycles: Option<u64>,
}

/// Follows the addresses that a firmware executes.
pub(crate) struct Counter<'a> {
    core: Option<Core>,
    segments: Vec<(u32, &'a [u8])>,
    marker: u32,
    previous: Kind,
    spans: Vec<Span>,
}

impl<'a> Counter<'a> {
    pub(crate) fn new(board: Board, elf: &'a Elf) -> Result<Self, Error> {
        let unmarked = || Error::Elf("it has no function `mark` to count from".to_owned());
        Ok(Self {
            core: Core::of(board),
            segments: elf.segments(),
            marker: elf.symbol("mark").ok_or_else(unmarked)?.address,
            previous: Kind::Other,
            spans: Vec::new(),
        })
    }

    /// Reads the log of `-d exec,nochain`, with one instruction to a block, as it comes. Gives the
    /// lines that are no part of the trace, and the spans up to the first for which `enough` holds.
    pub(crate) fn read(
        mut self,
        log: impl Read,
        mut enough: impl FnMut(&Span) -> bool,
    ) -> (String, Vec<Span>) {
        let mut log = BufReader::with_capacity(1 << 16, log);
        let (mut line, mut said) = (Vec::new(), String::new());
        let mut pending = None;
        while log.read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
            if let Some(address) = traced_address(&line) {
                // Only the next address tells whether an instruction has jumped.
                if let Some(done) = pending.replace(address) {
                    if done == self.marker && self.spans.last().is_some_and(&mut enough) {
                        return (said, self.spans);
                    }
                    self.step(done, address);
                }
            } else if line.starts_with(b"Stopped execution") {
                // QEMU was called away before the instruction ran, and will log it again.
                pending = None;
            } else {
                said += &String::from_utf8_lossy(&line);
            }
            line.clear();
        }
        // No marker closes the last span.
        self.spans.pop();
        (said, self.spans)
    }

    fn step(&mut self, address: u32, next: u32) {
        if address == self.marker {
            self.spans.push(Span::default());
        }
        let cycles = self.core.map(|core| {
            let Instruction { bytes, kind } = thumb::decode(self.code_at(address));
            let flow = if next == address.wrapping_add(bytes) {
                Flow::Onward
            } else {
                Flow::Jumped
            };
            core.cycles(kind, flow, std::mem::replace(&mut self.previous, kind))
        });
        if let Some(span) = self.spans.last_mut() {
            span.instructions += 1;
            span.cycles = cycles.map(|cycles| span.cycles.unwrap_or(0) + u64::from(cycles));
        }
    }

    fn code_at(&self, address: u32) -> &'a [u8] {
        let within = |&(start, contents): &(u32, &'a [u8])| {
            let rest = contents.get(address.checked_sub(start)? as usize..)?;
            (!rest.is_empty()).then_some(rest)
        };
        self.segments.iter().find_map(within).unwrap_or_default()
    }
}

/// The second field of a line such as `Trace 0: 0x7f00 [00800400/000000c4/00000110/ff000201] main`.
fn traced_address(line: &[u8]) -> Option<u32> {
    let field = line.strip_prefix(b"Trace ")?.split(|&b| b == b'/').nth(1)?;
    let address = u64::from_str_radix(str::from_utf8(field).ok()?, 16).ok()?;
    Some(address as u32)
}
