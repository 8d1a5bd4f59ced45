//! Gathers chunks of any size into the flash's blocks.

use super::Accepted;
use super::UpdateError;
use super::block::Block;
use super::job::{Job, Step};
use super::slot::{Slot, Stored};
use crate::LoadError;
use crate::format::HEADER_BYTES;

/// A model on its way into a slot.
#[derive(Debug)]
pub(super) struct Upload {
    slot: Slot,
    block: Block,
    received: u32,
    /// What the header says, once it has arrived.
    length: Option<u32>,
    /// The slot is erased up to this offset.
    erased: u32,
}

impl Upload {
    pub fn new(slot: Slot) -> Self {
        Self {
            slot,
            block: Block::ERASED,
            received: 0,
            length: None,
            erased: slot.start,
        }
    }

    pub fn received(&self) -> usize {
        self.received as usize
    }

    /// `replaced` is the model that the slot holds. It is forgotten at the first erase.
    pub fn feed<'a>(
        &'a mut self,
        chunk: &'a [u8],
        accepted: Accepted,
        replaced: &'a mut Option<Stored>,
    ) -> Feed<'a> {
        Feed {
            upload: self,
            chunk,
            accepted,
            replaced,
            due: None,
        }
    }

    /// The slot, if all of the model is in it.
    pub fn end(self) -> Result<Slot, LoadError> {
        let slot = self.is_whole().then_some(self.slot);
        slot.ok_or(LoadError::Truncated)
    }

    /// Takes a byte, and gives the offset of the block that it completes.
    fn push<E>(&mut self, byte: u8, accepted: Accepted) -> Result<Option<u32>, UpdateError<E>> {
        if self.is_whole() {
            return Err(LoadError::TrailingBytes.into());
        }
        let size = self.slot.geometry.block;
        let within = self.received & (size - 1);
        let at = self.slot.model_start() + self.received - within;
        if within == 0 {
            self.block = Block::ERASED;
        }
        if let Some(place) = self.block.bytes(size).get_mut(within as usize) {
            *place = byte;
        }
        self.received += 1;
        if self.received() == HEADER_BYTES {
            self.length = Some(self.slot.check_header(&self.block, accepted)?);
        }
        Ok((within + 1 == size || self.is_whole()).then_some(at))
    }

    fn is_whole(&self) -> bool {
        self.length == Some(self.received)
    }
}

/// Writes the blocks that one chunk completes.
pub(super) struct Feed<'a> {
    upload: &'a mut Upload,
    chunk: &'a [u8],
    accepted: Accepted,
    replaced: &'a mut Option<Stored>,
    /// The offset of a complete block that is not yet written.
    due: Option<u32>,
}

impl Job for Feed<'_> {
    type Output = ();

    fn step<E>(&mut self) -> Result<Step<'_, ()>, UpdateError<E>> {
        let (geometry, upload) = (self.upload.slot.geometry, &mut *self.upload);
        let at = loop {
            if let Some(at) = self.due {
                break at;
            }
            let Some(&byte) = self.chunk.split_off_first() else {
                return Ok(Step::Done(()));
            };
            self.due = upload.push(byte, self.accepted)?;
        };
        // Pages are erased in order, so the record goes first.
        if upload.erased <= at {
            *self.replaced = None;
            upload.erased += geometry.page;
            return Ok(Step::Erase(upload.erased - geometry.page..upload.erased));
        }
        self.due = None;
        Ok(Step::Write(at, upload.block.bytes(geometry.block)))
    }
}
