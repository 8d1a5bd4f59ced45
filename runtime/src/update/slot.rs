//! One slot: a block with the record that makes it count, then the model.
//!
//! The record is written last and erased first, so a slot that has one was once whole and approved.
//! A torn erase can spare the record, so the model's CRC is checked at every start as well.

use core::ops::Range;

use bytemuck::{must_cast_slice, must_cast_slice_mut};
use crc::{CRC_32_ISO_HDLC, Crc, NoTable};
use embedded_storage::nor_flash::NorFlash;

use super::UpdateError;
use crate::format::reopen;
use crate::{LoadError, ModelFile, WeightType};

const RECORD_MAGIC: u32 = u32::from_le_bytes(*b"slot");
/// The CRC-32 of any bytes that end with their own.
const RESIDUE: u32 = 0x2144_DF1C;

/// What the flash is read and written in. It is aligned, as some drivers demand.
#[derive(Debug)]
pub(super) struct Block([u32; 64]);

impl Block {
    pub const ERASED: Self = Self([u32::MAX; _]);

    /// The bytes of a block for this flash. The smallest holds a model's header.
    pub const fn size<F: NorFlash>() -> u32 {
        const {
            let mut size = 32_usize;
            while !size.is_multiple_of(F::READ_SIZE) || !size.is_multiple_of(F::WRITE_SIZE) {
                size *= 2;
                assert!(
                    size <= size_of::<Self>(),
                    "the flash's units must divide 256"
                );
            }
            assert!(
                F::ERASE_SIZE.is_multiple_of(size),
                "the flash's pages are too small"
            );
            size as u32
        }
    }

    pub fn bytes<F: NorFlash>(&mut self) -> &mut [u8] {
        let bytes = must_cast_slice_mut(&mut self.0).get_mut(..Self::size::<F>() as usize);
        bytes.unwrap_or_default()
    }

    fn read<F: NorFlash>(&mut self, flash: &mut F, at: u32) -> Result<(), UpdateError<F::Error>> {
        flash
            .read(at, self.bytes::<F>())
            .map_err(UpdateError::Flash)
    }
}

/// What a model must share with the built-in one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    schema_hash: u32,
    sizes: (usize, usize),
    weights: WeightType,
}

impl Kind {
    pub fn of(file: ModelFile<'_>) -> Self {
        Self {
            schema_hash: file.schema_hash(),
            sizes: (file.features(), file.labels()),
            weights: file.weights(),
        }
    }
}

/// A model that counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub slot: Slot,
    /// Of two models, the one with the higher number is the active one.
    pub sequence: u32,
    pub start: u32,
    pub length: u32,
}

impl Stored {
    pub fn place(self) -> Range<u32> {
        self.start..self.start + self.length
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    start: u32,
    end: u32,
}

impl Slot {
    /// The halves of `region`, if each is whole pages of the flash.
    pub fn pair<F: NorFlash>(flash: &F, Range { start, end }: Range<u32>) -> Option<[Self; 2]> {
        let (bytes, page) = (end.checked_sub(start)?, F::ERASE_SIZE as u32);
        let fits = bytes > 0 && end as usize <= flash.capacity();
        let middle = start + bytes / 2;
        let halves = [(start, middle), (middle, end)].map(|(start, end)| Self { start, end });
        (fits && start.is_multiple_of(page) && bytes.is_multiple_of(2 * page)).then_some(halves)
    }

    pub fn model_start<F: NorFlash>(self) -> u32 {
        self.start + Block::size::<F>()
    }

    /// The slot's model, if it has a record and passes every check.
    pub fn stored<F: NorFlash>(self, flash: &mut F, kind: Kind) -> Option<Stored> {
        Some(Stored {
            slot: self,
            sequence: self.sequence(flash)?,
            start: self.model_start::<F>(),
            length: self.check_model(flash, kind).ok()?,
        })
    }

    /// The length of the model that starts with `first`, if it is of this kind and fits the slot.
    pub fn check_header<F: NorFlash>(
        self,
        first: &Block,
        kind: Kind,
    ) -> Result<u32, UpdateError<F::Error>> {
        let length = ModelFile::length(must_cast_slice(&first.0))? as u32;
        let found = Kind::of(reopen(&first.0));
        let (features, labels) = found.sizes;
        if found.schema_hash != kind.schema_hash {
            Err(UpdateError::Schema)
        } else if found.sizes != kind.sizes {
            Err(LoadError::Sizes { features, labels }.into())
        } else if found.weights != kind.weights {
            Err(LoadError::Weights(found.weights).into())
        } else if length > self.end - self.model_start::<F>() {
            Err(UpdateError::TooLarge)
        } else {
            Ok(length)
        }
    }

    /// The length of the model in the flash, if its header and its CRC are right.
    pub fn check_model<F: NorFlash>(
        self,
        flash: &mut F,
        kind: Kind,
    ) -> Result<u32, UpdateError<F::Error>> {
        static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
        let (mut block, mut at) = (Block::ERASED, self.model_start::<F>());
        block.read(flash, at)?;
        let length = self.check_header::<F>(&block, kind)?;
        let (mut digest, end) = (CRC.digest(), at + length);
        while at < end {
            block.read(flash, at)?;
            let bytes = &*block.bytes::<F>();
            digest.update(bytes.get(..(end - at) as usize).unwrap_or(bytes));
            at += Block::size::<F>();
        }
        match digest.finalize() {
            RESIDUE => Ok(length),
            _ => Err(LoadError::Damaged.into()),
        }
    }

    /// Writes the model's block at `offset`, erasing its page first if it is the first there.
    pub fn write<F: NorFlash>(
        self,
        flash: &mut F,
        offset: u32,
        block: &mut Block,
    ) -> Result<(), UpdateError<F::Error>> {
        let (at, page) = (self.model_start::<F>() + offset, F::ERASE_SIZE as u32);
        if offset == 0 {
            self.withdraw(flash)?;
        }
        if at.is_multiple_of(page) {
            flash.erase(at, at + page).map_err(UpdateError::Flash)?;
        }
        flash
            .write(at, block.bytes::<F>())
            .map_err(UpdateError::Flash)
    }

    /// Writes the record. A number beside its complement shows any bit that a torn write or erase
    /// has left behind.
    pub fn commit<F: NorFlash>(
        self,
        flash: &mut F,
        sequence: u32,
    ) -> Result<(), UpdateError<F::Error>> {
        let mut block = Block::ERASED;
        [block.0[0], block.0[1], block.0[2]] = [RECORD_MAGIC, sequence, !sequence];
        let written = flash.write(self.start, block.bytes::<F>());
        written.map_err(UpdateError::Flash)?;
        let holds = self.sequence(flash) == Some(sequence);
        holds.then_some(()).ok_or(UpdateError::NotWritten)
    }

    /// Erases the page with the record.
    pub fn withdraw<F: NorFlash>(self, flash: &mut F) -> Result<(), UpdateError<F::Error>> {
        let erased = flash.erase(self.start, self.start + F::ERASE_SIZE as u32);
        erased.map_err(UpdateError::Flash)
    }

    fn sequence<F: NorFlash>(self, flash: &mut F) -> Option<u32> {
        let mut block = Block::ERASED;
        block.read(flash, self.start).ok()?;
        let [magic, sequence, complement, ..] = block.0;
        (magic == RECORD_MAGIC && sequence == !complement).then_some(sequence)
    }
}
