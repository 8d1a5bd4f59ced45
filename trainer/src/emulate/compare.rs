//! Compares a firmware's answers with the host's as they come.

use std::io::{BufReader, Read};

use aid_toolchain::{Elf, Memory};

use super::script::Script;
use crate::Progress;

/// The outcome of a run at full speed.
pub(super) struct Agreement {
    pub mismatches: Vec<usize>,
    /// How far below the frame of `main` the stack has reached.
    pub stack_bytes: u32,
    lowest_address: u32,
}

impl Agreement {
    /// Reads what `harness::link` writes. The error says how the firmware has broken that protocol.
    pub fn read(
        output: impl Read,
        script: &Script,
        progress: &dyn Progress,
    ) -> Result<Self, String> {
        let mut output = BufReader::new(output);
        let (mut mismatches, mut answer) = (Vec::new(), Vec::new());
        let examples = script.examples();
        for (example, expected) in script.answers().enumerate() {
            answer.resize(expected.len(), 0);
            (output.read_exact(&mut answer))
                .map_err(|_| format!("it answered {example} of {examples} examples"))?;
            if answer != expected {
                mismatches.push(example);
            }
            progress.advance(1);
        }
        // One byte more than the two words, to see whether the output ends there.
        let mut rest = Vec::new();
        let read = output.take(9).read_to_end(&mut rest);
        match (read, rest.as_chunks()) {
            (Ok(_), (&[depth, lowest], [])) => Ok(Self {
                mismatches,
                stack_bytes: u32::from_le_bytes(depth),
                lowest_address: u32::from_le_bytes(lowest),
            }),
            _ => Err(format!(
                "it did not end after the host's {examples} examples"
            )),
        }
    }

    /// The variables, and the stack from the top of RAM down to its lowest point.
    pub fn ram_bytes(&self, firmware: &Elf, memory: &Memory) -> u64 {
        firmware.static_bytes() + u64::from(memory.ram.end.saturating_sub(self.lowest_address))
    }
}
