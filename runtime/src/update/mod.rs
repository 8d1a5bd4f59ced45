//! Replaces a model in the field, safely across a loss of power.
//!
//! [`Slots`] divides a region of NOR flash in two. A new model goes into the spare half, and
//! counts only once a record is written in front of it, after every check has passed. Whenever the
//! power fails, the next start finds the old model or the new one, whole.
//!
//! ```
//! use aid_runtime::update::Slots;
//! use aid_runtime::{Model, include_model};
//! # use aid_runtime::update::embedded_storage::nor_flash::*;
//! # struct Flash(Box<[u32; 2048]>);
//! # impl Flash {
//! #     fn mapped(&mut self, place: core::ops::Range<u32>) -> &mut [u8] {
//! #         &mut bytemuck::cast_slice_mut(&mut *self.0)[place.start as usize..place.end as usize]
//! #     }
//! # }
//! # impl ErrorType for Flash { type Error = core::convert::Infallible; }
//! # impl ReadNorFlash for Flash {
//! #     const READ_SIZE: usize = 1;
//! #     fn capacity(&self) -> usize { 8192 }
//! #     fn read(&mut self, at: u32, to: &mut [u8]) -> Result<(), Self::Error> {
//! #         Ok(to.copy_from_slice(self.mapped(at..at + to.len() as u32)))
//! #     }
//! # }
//! # impl NorFlash for Flash {
//! #     const WRITE_SIZE: usize = 4;
//! #     const ERASE_SIZE: usize = 1024;
//! #     fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
//! #         Ok(self.mapped(from..to).fill(0xFF))
//! #     }
//! #     fn write(&mut self, at: u32, from: &[u8]) -> Result<(), Self::Error> {
//! #         Ok(self.mapped(at..at + from.len() as u32).copy_from_slice(from))
//! #     }
//! # }
//! # let (flash, received) = (Flash(Box::new([0; 2048])), BUILT_IN.file().bytes());
//!
//! static BUILT_IN: Model<3, 2> = include_model!("../../tests/models/pump.aid");
//!
//! let mut slots = Slots::open(flash, 0x1000..0x2000, BUILT_IN.file())?;
//! assert_eq!(slots.active(), None);
//!
//! slots.begin();
//! for chunk in received.chunks(20) {
//!     slots.write(chunk)?;
//! }
//! slots.finish(|flash, place| Model::<3, 2>::from_bytes(flash.mapped(place)).is_ok())?;
//!
//! let place = slots.active().unwrap();
//! assert_eq!(slots.flash().mapped(place), received);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! A CRC detects damage, not forgery. Where a stranger could send a model, check a signature in
//! [`Slots::finish`].
//!
//! With the feature `update-async`, each method that uses the flash has an async twin, such as
//! `open_async`.

mod accepted;
#[cfg(feature = "update-async")]
mod asynchronous;
mod block;
mod check;
mod error;
mod job;
mod record;
mod slot;
mod upload;

use core::ops::Range;

pub use embedded_storage;
use embedded_storage::nor_flash::NorFlash;
#[cfg(feature = "update-async")]
pub use embedded_storage_async;
pub use error::UpdateError;

pub use self::accepted::Accepted;
use self::block::Geometry;
use self::check::Check;
use self::job::{Erase, run};
use self::record::Commit;
use self::slot::{Slot, Stored};
use self::upload::Upload;
use crate::ModelFile;

/// Two slots for models in the flash `F`, of which at most one is active.
///
/// The flash may read and write in units of up to 256 bytes. No word is written twice between two
/// erases. On flash with ECC, a word that a loss of power has torn cannot be read: either the
/// driver returns an error for it, or the firmware calls [`discard`](Self::discard) after the
/// fault. The [module](self) has an example.
#[derive(Debug)]
pub struct Slots<F> {
    flash: F,
    slots: [Slot; 2],
    accepted: Accepted,
    active: Option<Stored>,
    previous: Option<Stored>,
    /// The next model's. It outranks even a model whose withdrawal has failed.
    sequence: u32,
    upload: Option<Upload>,
}

impl<F> Slots<F> {
    /// Where in the flash the model to run is, or `None` if that is the built-in one. The start is
    /// a multiple of four, so a model in mapped flash can run in place.
    pub fn active(&self) -> Option<Range<u32>> {
        self.active.map(Stored::place)
    }

    /// Where the model is that [`roll_back`](Self::roll_back) would make active, or `None` if that
    /// is the built-in one.
    pub fn previous(&self) -> Option<Range<u32>> {
        self.previous.map(Stored::place)
    }

    /// The flash, to read a model from, or for whatever else it holds outside the slots.
    pub fn flash(&mut self) -> &mut F {
        &mut self.flash
    }

    /// Starts an upload, and drops one that is unfinished. Only the active model may be in use
    /// from here on, as the previous one is about to be erased.
    pub fn begin(&mut self) {
        let [first, second] = self.slots;
        let is_taken = self.active.is_some_and(|active| active.slot == first);
        self.upload = Some(Upload::new(if is_taken { second } else { first }));
    }

    /// How many bytes the upload has taken, which is where a sender resumes.
    pub fn received(&self) -> usize {
        self.upload.as_ref().map_or(0, Upload::received)
    }

    fn new(
        flash: F,
        slots: [Slot; 2],
        accepted: Accepted,
        [first, second]: [Option<Stored>; 2],
    ) -> Self {
        let age = |stored: Option<Stored>| stored.map(|stored| stored.sequence);
        let (active, previous) = if age(first) < age(second) {
            (second, first)
        } else {
            (first, second)
        };
        Self {
            flash,
            slots,
            accepted,
            active,
            previous,
            sequence: age(active).map_or(0, |latest| latest.saturating_add(1)),
            upload: None,
        }
    }

    /// Ends the upload, and gives the check of what it has written.
    fn end_upload<E>(&mut self) -> Result<Check, UpdateError<E>> {
        let slot = self.upload.take().ok_or(UpdateError::NotBegun)?.end()?;
        Ok(Check::model(slot, self.accepted, self.sequence))
    }

    fn activate(&mut self, stored: Stored) {
        self.sequence = stored.sequence.saturating_add(1);
        self.previous = self.active.replace(stored);
    }

    /// Makes the previous model active, and gives the erase that makes this last.
    fn withdraw<E>(&mut self) -> Result<Erase, UpdateError<E>> {
        let withdrawn = self.active.ok_or(UpdateError::NoUpdate)?;
        (self.active, self.upload) = (self.previous.take(), None);
        Ok(withdrawn.slot.withdraw())
    }
}

impl<F: NorFlash> Slots<F> {
    const GEOMETRY: Geometry = Geometry::new(F::READ_SIZE, F::WRITE_SIZE, F::ERASE_SIZE);

    /// Takes the offsets in `region` for the two slots, and checks the models that they hold. It
    /// writes nothing, and a slot that is damaged or cannot be read counts as empty.
    ///
    /// `built_in` is the model in the firmware, which serves while no slot is active. Every other
    /// must be [like it](Accepted).
    ///
    /// # Errors
    /// [`UpdateError::Region`] unless `region` is an even number of the flash's pages.
    pub fn open(
        flash: F,
        region: Range<u32>,
        built_in: ModelFile<'_>,
    ) -> Result<Self, UpdateError<F::Error>> {
        Self::open_for(flash, region, built_in.into())
    }

    /// As [`Self::open`], for firmware [with room](Accepted::with_room).
    pub fn open_for(
        mut flash: F,
        region: Range<u32>,
        accepted: Accepted,
    ) -> Result<Self, UpdateError<F::Error>> {
        let slots = Slot::pair(Self::GEOMETRY, flash.capacity(), region)?;
        let found = slots.map(|slot| run(&mut flash, &mut Check::slot(slot, accepted)).ok());
        Ok(Self::new(flash, slots, accepted, found))
    }

    /// Takes the model's next bytes, of any number. A page is erased when the bytes reach it.
    ///
    /// # Errors
    /// Any error ends the upload. A model of another version or schema, or one too large, is
    /// refused by its header, before anything is erased.
    pub fn write(&mut self, chunk: &[u8]) -> Result<(), UpdateError<F::Error>> {
        let mut upload = self.upload.take().ok_or(UpdateError::NotBegun)?;
        run(
            &mut self.flash,
            &mut upload.feed(chunk, self.accepted, &mut self.previous),
        )?;
        self.upload = Some(upload);
        Ok(())
    }

    /// Reads the new model back to check it, asks `approve`, and makes the model active. The one
    /// that was active stays for [`roll_back`](Self::roll_back).
    ///
    /// `approve` is given the flash and the model's place in it. There, check your signature, and
    /// load the model as the firmware will: only that shows whether the firmware has every
    /// [`Part`](crate::Part) that the model needs, and the memory for its window.
    ///
    /// # Errors
    /// Any error ends the upload, and leaves the active model as it was.
    pub fn finish(
        &mut self,
        approve: impl FnOnce(&mut F, Range<u32>) -> bool,
    ) -> Result<(), UpdateError<F::Error>> {
        let mut check = self.end_upload()?;
        let stored = run(&mut self.flash, &mut check)?;
        if !approve(&mut self.flash, stored.place()) {
            return Err(UpdateError::NotApproved);
        }
        run(&mut self.flash, &mut Commit::new(stored))?;
        self.activate(stored);
        Ok(())
    }

    /// Erases the start of the active model, which must no longer be in use, so that the
    /// [`previous`](Self::previous) one is active again. An unfinished upload is dropped.
    ///
    /// # Errors
    /// [`UpdateError::NoUpdate`] if the built-in model is active already. After an error of the
    /// flash the previous model is active, though the next start may find the other again.
    pub fn roll_back(&mut self) -> Result<(), UpdateError<F::Error>> {
        let mut erase = self.withdraw()?;
        run(&mut self.flash, &mut erase)
    }

    /// Empties the slot of `region` that holds `offset`, and reads nothing. The other slot stays.
    ///
    /// This is for a driver that faults on a word with an ECC error. The fault's handler notes the
    /// offset and resets the chip, and the next start calls this before [`open`](Self::open).
    ///
    /// # Errors
    /// [`UpdateError::Outside`] if the fault was not in a slot. Nothing is erased then.
    pub fn discard(
        flash: &mut F,
        region: Range<u32>,
        offset: u32,
    ) -> Result<(), UpdateError<F::Error>> {
        let slots = Slot::pair(Self::GEOMETRY, flash.capacity(), region)?;
        run(flash, &mut Slot::discard(slots, offset)?)
    }
}
