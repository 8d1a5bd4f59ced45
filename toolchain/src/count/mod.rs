//! Counts instructions and modelled cycles in QEMU's trace of a run.

mod thumb;
mod timing;
mod trace;

use std::io::Read;

use self::thumb::{Instruction, Kind};
use self::timing::Flow;
use self::trace::{Block, Trace};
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
    board: Board,
    segments: Vec<(u32, &'a [u8])>,
    marker: u32,
    previous: Kind,
    spans: Vec<Span>,
}

impl<'a> Counter<'a> {
    pub(crate) fn new(board: Board, elf: &'a Elf) -> Result<Self, Error> {
        let unmarked = || Error::Elf("it has no function `mark` to count from".to_owned());
        Ok(Self {
            board,
            segments: elf.segments(),
            marker: elf.symbol("mark").ok_or_else(unmarked)?.address,
            previous: Kind::Other,
            spans: Vec::new(),
        })
    }

    /// Reads QEMU's log as it comes. Gives the lines that are no part of the trace, and the spans up
    /// to the first for which `enough` holds.
    pub(crate) fn read(
        mut self,
        log: impl Read,
        mut enough: impl FnMut(&Span) -> bool,
    ) -> (String, Vec<Span>) {
        let mut trace = Trace::new(log);
        let mut latest = trace.next();
        // Only the next block tells whether an instruction has jumped.
        while let Some(block) = latest
            && let Some(next) = trace.next()
        {
            if block.start == self.marker {
                if self.spans.last().is_some_and(&mut enough) {
                    return (trace.said, self.spans);
                }
                self.spans.push(Span::default());
            }
            self.run(block, next.start);
            latest = Some(next);
        }
        // No marker closes the last span.
        self.spans.pop();
        (trace.said, self.spans)
    }

    fn run(&mut self, block: Block, next: u32) {
        let (mut address, mut instructions, mut cycles) = (block.start, 0, 0);
        let (mut code, core) = (self.code_at(address), self.board.timed_core());
        while address <= block.last {
            let Instruction { bytes, kind } = match self.board {
                Board::Virt => risc_v(code),
                _ => thumb::decode(code),
            };
            code = code.get(bytes as usize..).unwrap_or_default();
            address += bytes;
            let flow = if address > block.last && address != next {
                Flow::Jumped
            } else {
                Flow::Onward
            };
            let previous = std::mem::replace(&mut self.previous, kind);
            cycles += core.map_or(0, |core| core.cycles(kind, flow, previous));
            instructions += 1;
        }
        if let Some(span) = self.spans.last_mut() {
            span.instructions += instructions;
            span.cycles = core.map(|_| span.cycles.unwrap_or(0) + u64::from(cycles));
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

/// Only its length matters. All but compressed instructions start with two ones.
fn risc_v(code: &[u8]) -> Instruction {
    let is_compressed = code.first().is_some_and(|low| low & 0b11 != 0b11);
    Instruction {
        bytes: if is_compressed { 2 } else { 4 },
        kind: Kind::Other,
    }
}
