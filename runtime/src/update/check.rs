//! Reads a slot through, and checks its record, its model's header and the CRC.

use core::mem::replace;

use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};

use super::Accepted;
use super::block::Block;
use super::job::{Job, Step};
use super::slot::{Slot, Stored};
use super::{UpdateError, record};
use crate::LoadError;

static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
/// The CRC-32 of any bytes that end with their own.
const RESIDUE: u32 = 0x2144_DF1C;

pub(super) struct Check {
    accepted: Accepted,
    stored: Stored,
    digest: Digest<'static, u32, NoTable>,
    block: Block,
    /// The offset of `block`.
    at: u32,
    has_read: bool,
}

impl Check {
    /// Of a model that has no record yet, and is to get this sequence number.
    pub fn model(slot: Slot, accepted: Accepted, sequence: u32) -> Self {
        Self {
            accepted,
            stored: Stored {
                slot,
                sequence,
                length: 0,
            },
            digest: CRC.digest(),
            block: Block::ERASED,
            at: slot.model_start(),
            has_read: false,
        }
    }

    /// Of the record, and then the model.
    pub fn slot(slot: Slot, accepted: Accepted) -> Self {
        Self {
            at: slot.start,
            ..Self::model(slot, accepted, 0)
        }
    }

    /// Takes in the block, and says whether it is the last.
    fn take<E>(&mut self) -> Result<bool, UpdateError<E>> {
        let (slot, size) = (self.stored.slot, self.stored.slot.geometry.block);
        if self.at == slot.start {
            self.stored.sequence = record::sequence(&self.block).ok_or(UpdateError::NoUpdate)?;
            return Ok(false);
        }
        if self.at == slot.model_start() {
            self.stored.length = slot.check_header(&self.block, self.accepted)?;
        }
        let rest = self.stored.place().end - self.at;
        self.digest.update(self.block.bytes(rest.min(size)));
        Ok(rest <= size)
    }
}

impl Job for Check {
    type Output = Stored;

    fn step<E>(&mut self) -> Result<Step<'_, Stored>, UpdateError<E>> {
        let size = self.stored.slot.geometry.block;
        if replace(&mut self.has_read, true) {
            if self.take()? {
                return match self.digest.clone().finalize() {
                    RESIDUE => Ok(Step::Done(self.stored)),
                    _ => Err(LoadError::Damaged.into()),
                };
            }
            self.at += size;
        }
        Ok(Step::Read(self.at, self.block.bytes(size)))
    }
}
