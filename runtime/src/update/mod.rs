//! Replaces a model in the field, safely across a loss of power.
//!
//! [`Slots`] divides a region of NOR flash in two. A new model goes into the spare half, and
//! counts only once a record is written in front of it, after every check has passed. Whenever the
//! power fails, the next start finds the old model or the new one, whole.
//!
//! ```
//! use aid_runtime::update::embedded_storage::nor_flash::NorFlash;
//! use aid_runtime::update::{Slots, UpdateError};
//! use aid_runtime::{Model, include_model};
//!
//! static BUILT_IN: Model<3, 2> = include_model!("../../tests/models/pump.aid");
//!
//! fn receive<F: NorFlash>(flash: F, chunks: &[&[u8]]) -> Result<(), UpdateError<F::Error>> {
//!     let mut slots = Slots::open(flash, 0x3_0000..0x4_0000, BUILT_IN.file())?;
//!     slots.begin();
//!     for chunk in chunks {
//!         slots.write(chunk)?;
//!     }
//!     slots.finish(|_flash, _place| {
//!         // Load the model from `_place`, and check its signature.
//!         true
//!     })?;
//!     assert!(slots.active().is_some());
//!     Ok(())
//! }
//! ```
//!
//! A CRC detects damage, not forgery. Where a stranger could send a model, check a signature in
//! [`Slots::finish`].

mod error;
mod slot;
mod upload;

use core::ops::Range;

pub use embedded_storage;
use embedded_storage::nor_flash::NorFlash;
pub use error::UpdateError;

use self::slot::{Kind, Slot, Stored};
use self::upload::Upload;
use crate::ModelFile;

/// Two slots for models in the flash `F`, of which at most one is active.
///
/// The flash may read and write in units of up to 256 bytes. No word is written twice between two
/// erases, so flash with error correction serves too. The [module](self) has an example.
#[derive(Debug)]
pub struct Slots<F> {
    flash: F,
    slots: [Slot; 2],
    kind: Kind,
    active: Option<Stored>,
    previous: Option<Stored>,
    upload: Option<Upload>,
}

impl<F: NorFlash> Slots<F> {
    /// Takes the offsets in `region` for the two slots, and checks the models that they hold. It
    /// writes nothing, and a slot that is damaged or cannot be read counts as empty.
    ///
    /// `built_in` is the model in the firmware, which serves while no slot is active. Every other
    /// must have its inputs, labels, sample rate, number of features and type of weights.
    ///
    /// # Errors
    /// [`UpdateError::Region`] unless `region` is an even number of the flash's pages.
    pub fn open(
        mut flash: F,
        region: Range<u32>,
        built_in: ModelFile<'_>,
    ) -> Result<Self, UpdateError<F::Error>> {
        let slots = Slot::pair(&flash, region).ok_or(UpdateError::Region)?;
        let kind = Kind::of(built_in);
        let [first, second] = slots.map(|slot| slot.stored(&mut flash, kind));
        let age = |stored: Option<Stored>| stored.map(|stored| stored.sequence);
        let (active, previous) = if age(first) < age(second) {
            (second, first)
        } else {
            (first, second)
        };
        Ok(Self {
            flash,
            slots,
            kind,
            active,
            previous,
            upload: None,
        })
    }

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

    /// Takes the model's next bytes, of any number. A page is erased when the bytes reach it.
    ///
    /// # Errors
    /// Any error ends the upload. A model of another version or schema, or one too large, is
    /// refused by its header, before anything is erased.
    pub fn write(&mut self, chunk: &[u8]) -> Result<(), UpdateError<F::Error>> {
        let upload = self.upload.as_mut().ok_or(UpdateError::NotBegun)?;
        let outcome = upload.write(&mut self.flash, self.kind, chunk);
        if upload.has_erased() {
            self.previous = None;
        }
        if outcome.is_err() {
            self.upload = None;
        }
        outcome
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
        let slot = self.upload.take().ok_or(UpdateError::NotBegun)?.end()?;
        let stored = Stored {
            slot,
            length: slot.check_model(&mut self.flash, self.kind)?,
            sequence: (self.active).map_or(0, |active| active.sequence.saturating_add(1)),
            start: slot.model_start::<F>(),
        };
        if !approve(&mut self.flash, stored.place()) {
            return Err(UpdateError::NotApproved);
        }
        slot.commit(&mut self.flash, stored.sequence)?;
        self.previous = self.active.replace(stored);
        Ok(())
    }

    /// Erases the start of the active model, which must no longer be in use, so that the
    /// [`previous`](Self::previous) one is active again. An unfinished upload is dropped.
    ///
    /// # Errors
    /// [`UpdateError::NoUpdate`] if the built-in model is active already. After an error of the
    /// flash the previous model is active, though the next start may find the other again.
    pub fn roll_back(&mut self) -> Result<(), UpdateError<F::Error>> {
        let withdrawn = self.active.ok_or(UpdateError::NoUpdate)?;
        (self.active, self.upload) = (self.previous.take(), None);
        withdrawn.slot.withdraw(&mut self.flash)
    }
}
