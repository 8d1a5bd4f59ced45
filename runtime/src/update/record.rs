//! The record that makes a slot count: a magic word, a sequence number and its complement.
//!
//! The complement shows any bit that a torn write or erase has left behind.

use super::UpdateError;
use super::block::Block;
use super::job::{Job, Step};
use super::slot::Stored;

const MAGIC: u32 = u32::from_le_bytes(*b"slot");

/// The sequence number, if `block` is a record.
pub(super) fn sequence(block: &Block) -> Option<u32> {
    let [magic, sequence, complement, ..] = block.0;
    (magic == MAGIC && sequence == !complement).then_some(sequence)
}

/// Writes a model's record, and reads it back.
pub(super) struct Commit {
    stored: Stored,
    block: Block,
    steps: u8,
}

impl Commit {
    pub fn new(stored: Stored) -> Self {
        let mut block = Block::ERASED;
        [block.0[0], block.0[1], block.0[2]] = [MAGIC, stored.sequence, !stored.sequence];
        Self {
            stored,
            block,
            steps: 0,
        }
    }
}

impl Job for Commit {
    type Output = ();

    fn step<E>(&mut self) -> Result<Step<'_, ()>, UpdateError<E>> {
        let slot = self.stored.slot;
        self.steps += 1;
        match self.steps {
            1 => Ok(Step::Write(
                slot.start,
                self.block.bytes(slot.geometry.block),
            )),
            2 => Ok(Step::Read(
                slot.start,
                self.block.bytes(slot.geometry.block),
            )),
            _ if sequence(&self.block) == Some(self.stored.sequence) => Ok(Step::Done(())),
            _ => Err(UpdateError::NotWritten),
        }
    }
}
