//! Gathers chunks of any size into the flash's blocks.

use embedded_storage::nor_flash::NorFlash;

use super::UpdateError;
use super::slot::{Block, Kind, Slot};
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
    has_erased: bool,
}

impl Upload {
    pub fn new(slot: Slot) -> Self {
        Self {
            slot,
            block: Block::ERASED,
            received: 0,
            length: None,
            has_erased: false,
        }
    }

    pub fn received(&self) -> usize {
        self.received as usize
    }

    /// Whether the model that the slot held is gone.
    pub fn has_erased(&self) -> bool {
        self.has_erased
    }

    pub fn write<F: NorFlash>(
        &mut self,
        flash: &mut F,
        kind: Kind,
        chunk: &[u8],
    ) -> Result<(), UpdateError<F::Error>> {
        for &byte in chunk {
            if self.is_whole() {
                return Err(LoadError::TrailingBytes.into());
            }
            let within = self.received % Block::size::<F>();
            let offset = self.received - within;
            if let Some(place) = self.block.bytes::<F>().get_mut(within as usize) {
                *place = byte;
            }
            self.received += 1;
            if self.received() == HEADER_BYTES {
                self.length = Some(self.slot.check_header::<F>(&self.block, kind)?);
            }
            if within + 1 == Block::size::<F>() || self.is_whole() {
                self.has_erased = true;
                self.slot.write(flash, offset, &mut self.block)?;
                self.block = Block::ERASED;
            }
        }
        Ok(())
    }

    /// The slot, if all of the model is in it.
    pub fn end(self) -> Result<Slot, LoadError> {
        let slot = self.is_whole().then_some(self.slot);
        slot.ok_or(LoadError::Truncated)
    }

    fn is_whole(&self) -> bool {
        self.length == Some(self.received)
    }
}
