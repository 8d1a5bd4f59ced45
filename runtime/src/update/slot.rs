//! One slot: a block with the record that makes it count, then the model.
//!
//! The record is written last and erased first, so a slot that has one was once whole and approved.
//! A torn erase can spare the record, so the model's CRC is checked at every start as well.

use core::ops::Range;

use bytemuck::must_cast_slice;

use super::block::{Block, Geometry};
use super::job::Erase;
use super::{Accepted, UpdateError};
use crate::ModelFile;
use crate::format::reopen;

/// A model that counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub slot: Slot,
    /// Of two models, the one with the higher number is the active one.
    pub sequence: u32,
    pub length: u32,
}

impl Stored {
    pub fn place(self) -> Range<u32> {
        let start = self.slot.model_start();
        start..start + self.length
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub start: u32,
    end: u32,
    pub geometry: Geometry,
}

impl Slot {
    /// The halves of `region`, if each is whole pages of a flash of this capacity.
    #[inline]
    pub fn pair<E>(
        geometry: Geometry,
        capacity: usize,
        Range { start, end }: Range<u32>,
    ) -> Result<[Self; 2], UpdateError<E>> {
        let (bytes, page) = (end.saturating_sub(start), geometry.page);
        let fits = bytes > 0 && end as usize <= capacity;
        let middle = start + bytes / 2;
        let half = |(start, end)| Self {
            start,
            end,
            geometry,
        };
        (fits && start.is_multiple_of(page) && bytes.is_multiple_of(2 * page))
            .then_some([(start, middle), (middle, end)].map(half))
            .ok_or(UpdateError::Region)
    }

    /// Withdraws the one of `pair` that holds `offset`.
    pub fn discard<E>(pair: [Self; 2], offset: u32) -> Result<Erase, UpdateError<E>> {
        let holder = pair.iter().find(|it| (it.start..it.end).contains(&offset));
        Ok(holder.ok_or(UpdateError::Outside)?.withdraw())
    }

    pub fn model_start(self) -> u32 {
        self.start + self.geometry.block
    }

    /// The length of the model that starts with `first`, if it is accepted and fits the slot.
    pub fn check_header<E>(self, first: &Block, accepted: Accepted) -> Result<u32, UpdateError<E>> {
        let length = ModelFile::length(must_cast_slice(&first.0))? as u32;
        accepted.check(reopen(&first.0))?;
        if length > self.end - self.model_start() {
            Err(UpdateError::TooLarge)
        } else {
            Ok(length)
        }
    }

    /// Erases the page with the record. Without that, nothing else of the slot is read.
    pub fn withdraw(self) -> Erase {
        Erase(Some(self.start..self.start + self.geometry.page))
    }
}
