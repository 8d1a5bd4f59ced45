//! The same jobs on an async driver.

use core::ops::Range;

use embedded_storage_async::nor_flash::NorFlash;

use super::Accepted;
use super::block::Geometry;
use super::check::Check;
use super::job::run_async as run;
use super::record::Commit;
use super::slot::Slot;
use super::{Slots, UpdateError};

/// A future that is dropped half-way has the effect of an error of the flash.
impl<F: NorFlash> Slots<F> {
    const ASYNC_GEOMETRY: Geometry = Geometry::new(F::READ_SIZE, F::WRITE_SIZE, F::ERASE_SIZE);

    /// As [`open`](Self::open).
    pub async fn open_async(
        mut flash: F,
        region: Range<u32>,
        built_in: impl Into<Accepted>,
    ) -> Result<Self, UpdateError<F::Error>> {
        let slots = Slot::pair(Self::ASYNC_GEOMETRY, flash.capacity(), region)?;
        let (accepted, mut found) = (built_in.into(), [None; 2]);
        for (found, slot) in found.iter_mut().zip(slots) {
            *found = run(&mut flash, &mut Check::slot(slot, accepted)).await.ok();
        }
        Ok(Self::new(flash, slots, accepted, found))
    }

    /// As [`write`](Self::write).
    pub async fn write_async(&mut self, chunk: &[u8]) -> Result<(), UpdateError<F::Error>> {
        let mut upload = self.upload.take().ok_or(UpdateError::NotBegun)?;
        run(
            &mut self.flash,
            &mut upload.feed(chunk, self.accepted, &mut self.previous),
        )
        .await?;
        self.upload = Some(upload);
        Ok(())
    }

    /// As [`finish`](Self::finish).
    pub async fn finish_async(
        &mut self,
        approve: impl AsyncFnOnce(&mut F, Range<u32>) -> bool,
    ) -> Result<(), UpdateError<F::Error>> {
        let stored = {
            let mut check = self.end_upload()?;
            run(&mut self.flash, &mut check).await?
        };
        if !approve(&mut self.flash, stored.place()).await {
            return Err(UpdateError::NotApproved);
        }
        run(&mut self.flash, &mut Commit::new(stored)).await?;
        self.activate(stored);
        Ok(())
    }

    /// As [`roll_back`](Self::roll_back).
    pub async fn roll_back_async(&mut self) -> Result<(), UpdateError<F::Error>> {
        let mut erase = self.withdraw()?;
        run(&mut self.flash, &mut erase).await
    }

    /// As [`discard`](Self::discard).
    pub async fn discard_async(
        flash: &mut F,
        region: Range<u32>,
        offset: u32,
    ) -> Result<(), UpdateError<F::Error>> {
        let slots = Slot::pair(Self::ASYNC_GEOMETRY, flash.capacity(), region)?;
        let mut erase = Slot::discard(slots, offset)?;
        run(flash, &mut erase).await
    }
}
