//! Work on the flash, as a series of steps. So one implementation serves a driver that blocks and
//! one that is async, and the first links none of the panics that an `async fn` has.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::UpdateError;

/// What a job needs next.
pub(super) enum Step<'a, T> {
    Read(u32, &'a mut [u8]),
    Write(u32, &'a [u8]),
    Erase(Range<u32>),
    Done(T),
}

pub(super) trait Job {
    type Output;

    /// The next step, once the one before it has succeeded.
    fn step<E>(&mut self) -> Result<Step<'_, Self::Output>, UpdateError<E>>;
}

/// Erases these pages.
pub(super) struct Erase(pub Option<Range<u32>>);

impl Job for Erase {
    type Output = ();

    fn step<E>(&mut self) -> Result<Step<'_, ()>, UpdateError<E>> {
        Ok(self.0.take().map_or(Step::Done(()), Step::Erase))
    }
}

pub(super) fn run<F: NorFlash, J: Job>(
    flash: &mut F,
    job: &mut J,
) -> Result<J::Output, UpdateError<F::Error>> {
    loop {
        let outcome = match job.step()? {
            Step::Read(at, bytes) => flash.read(at, bytes),
            Step::Write(at, bytes) => flash.write(at, bytes),
            Step::Erase(pages) => flash.erase(pages.start, pages.end),
            Step::Done(output) => return Ok(output),
        };
        outcome.map_err(UpdateError::Flash)?;
    }
}

#[cfg(feature = "update-async")]
pub(super) async fn run_async<F: embedded_storage_async::nor_flash::NorFlash, J: Job>(
    flash: &mut F,
    job: &mut J,
) -> Result<J::Output, UpdateError<F::Error>> {
    loop {
        let step = job.step()?;
        let outcome = match step {
            Step::Read(at, bytes) => flash.read(at, bytes).await,
            Step::Write(at, bytes) => flash.write(at, bytes).await,
            Step::Erase(pages) => flash.erase(pages.start, pages.end).await,
            Step::Done(output) => return Ok(output),
        };
        outcome.map_err(UpdateError::Flash)?;
    }
}
