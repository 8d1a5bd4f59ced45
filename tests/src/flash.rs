//! A simulated NOR flash that can lose power, and that panics when its rules are broken.

use std::ops::Range;
use std::panic::resume_unwind;

use embassy_futures::yield_now;
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use embedded_storage_async::nor_flash as asynchronous;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// What a loss of power leaves of the write or erase that it interrupts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tear {
    /// This many sixteenths of the bytes are done, from the first on: 0 is none, and 16 is all.
    Head(usize),
    /// The same, from the last byte back.
    Tail(usize),
    /// Each bit is done or not, by chance.
    Bits,
    /// The bytes hold anything.
    Garbage,
    /// The bytes' ECC no longer matches, and the driver returns an error for them.
    Unreadable,
    /// This many sixteenths of the bytes stay. The ECC of the others no longer matches, and to read
    /// one raises an [`EccFault`].
    Faulting(usize),
}

/// What a read unwinds with where a chip would enter a fault handler, with the byte's offset.
pub struct EccFault(pub u32);

impl Tear {
    /// Every kind, at several depths.
    pub fn all() -> impl Iterator<Item = Self> {
        let heads = [0, 1, 2, 4, 5, 8, 15, 16].map(Self::Head);
        let others = [Self::Bits, Self::Garbage, Self::Unreadable];
        let faults = [0, 8].map(Self::Faulting);
        (heads.into_iter().chain([1, 8, 13].map(Self::Tail)))
            .chain(others)
            .chain(faults)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cell {
    Erased,
    Used,
    Unreadable,
    Faulting,
}

/// A flash that reads and writes in words of `WORD` bytes, and erases pages of `PAGE`.
#[derive(Clone, Debug)]
pub struct Flash<const WORD: usize, const PAGE: usize> {
    bytes: Vec<u8>,
    cells: Vec<Cell>,
    worn: Option<usize>,
    operations: usize,
    cut: Option<(usize, Tear)>,
}

impl<const WORD: usize, const PAGE: usize> Flash<WORD, PAGE> {
    /// A flash full of what some earlier firmware has left.
    pub fn new(capacity: usize) -> Self {
        Self {
            bytes: (0..capacity).map(|at| (at * 37) as u8).collect(),
            cells: vec![Cell::Used; capacity],
            worn: None,
            operations: 0,
            cut: None,
        }
    }

    /// The bytes at these offsets.
    pub fn contents(&self, place: Range<u32>) -> &[u8] {
        &self.bytes[place.start as usize..place.end as usize]
    }

    /// The number of writes and erases so far.
    pub fn operations(&self) -> usize {
        self.operations
    }

    /// Makes the power fail during the write or erase with this number, counted from 0.
    pub fn cut_at(&mut self, operation: usize, tear: Tear) {
        self.cut = Some((operation, tear));
    }

    /// Lets writes and erases work again.
    pub fn restore_power(&mut self) {
        self.cut = None;
    }

    /// Changes one bit.
    pub fn flip(&mut self, at: u32) {
        self.bytes[at as usize] ^= 1;
    }

    /// Makes one byte silently take the complement of what is written to it.
    pub fn wear_out(&mut self, at: u32) {
        self.worn = Some(at as usize);
    }

    fn change(&mut self, start: u32, goal: &[u8], state: Cell) -> Result<(), NorFlashErrorKind> {
        let place = start as usize..start as usize + goal.len();
        let (bytes, cells) = (&mut self.bytes[place.clone()], &mut self.cells[place]);
        self.operations += 1;
        let Some((operation, tear)) = self.cut.filter(|&(at, _)| at < self.operations) else {
            bytes.copy_from_slice(goal);
            cells.fill(state);
            return Ok(());
        };
        assert_eq!(operation + 1, self.operations, "the power is off");
        let mut random = ChaCha8Rng::seed_from_u64(operation as u64);
        for (at, (byte, &new)) in bytes.iter_mut().zip(goal).enumerate() {
            *byte = match tear {
                Tear::Head(done) if 16 * at < done * goal.len() => new,
                Tear::Tail(done) if 16 * at >= (16 - done) * goal.len() => new,
                Tear::Bits => *byte ^ ((*byte ^ new) & random.random::<u8>()),
                Tear::Garbage => random.random(),
                _ => *byte,
            };
        }
        // Even bytes that read as erased are not fit to be written after this.
        for (at, cell) in cells.iter_mut().enumerate() {
            *cell = match (tear, *cell) {
                (Tear::Unreadable, _) => Cell::Unreadable,
                (Tear::Faulting(spared), _) if 16 * at >= spared * goal.len() => Cell::Faulting,
                // Only a whole erase mends an ECC.
                (_, Cell::Faulting) => Cell::Faulting,
                _ => Cell::Used,
            };
        }
        Err(NorFlashErrorKind::Other)
    }
}

impl<const WORD: usize, const PAGE: usize> ErrorType for Flash<WORD, PAGE> {
    type Error = NorFlashErrorKind;
}

impl<const WORD: usize, const PAGE: usize> ReadNorFlash for Flash<WORD, PAGE> {
    const READ_SIZE: usize = WORD;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).expect("a read is aligned and in range");
        let place = offset as usize..offset as usize + bytes.len();
        if let Some(at) = place.clone().find(|&at| self.cells[at] == Cell::Faulting) {
            resume_unwind(Box::new(EccFault(at as u32)));
        }
        if self.cells[place.clone()].contains(&Cell::Unreadable) {
            return Err(NorFlashErrorKind::Other);
        }
        bytes.copy_from_slice(&self.bytes[place]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const WORD: usize, const PAGE: usize> NorFlash for Flash<WORD, PAGE> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).expect("an erase is aligned and in range");
        self.change(from, &vec![0xFF; (to - from) as usize], Cell::Erased)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).expect("a write is aligned and in range");
        let place = offset as usize..offset as usize + bytes.len();
        let is_erased = self.cells[place.clone()]
            .iter()
            .all(|&it| it == Cell::Erased);
        assert!(is_erased, "{place:?} is written without an erase");
        self.change(offset, bytes, Cell::Used)?;
        if let Some(worn) = self.worn.filter(|worn| place.contains(worn)) {
            self.bytes[worn] ^= 0xFF;
        }
        Ok(())
    }
}

/// A driver that is async only. It waits before and after each operation.
pub struct Async<F>(pub F);

async fn slowly<T>(operation: impl FnOnce() -> T) -> T {
    yield_now().await;
    let outcome = operation();
    yield_now().await;
    outcome
}

impl<F: ErrorType> ErrorType for Async<F> {
    type Error = F::Error;
}

impl<F: ReadNorFlash> asynchronous::ReadNorFlash for Async<F> {
    const READ_SIZE: usize = F::READ_SIZE;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        slowly(|| self.0.read(offset, bytes)).await
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl<F: NorFlash> asynchronous::NorFlash for Async<F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    async fn erase(&mut self, from: u32, to: u32) -> Result<(), F::Error> {
        slowly(|| self.0.erase(from, to)).await
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), F::Error> {
        assert!(
            bytes.as_ptr().cast::<u32>().is_aligned(),
            "Nordic's drivers demand it"
        );
        slowly(|| self.0.write(offset, bytes)).await
    }
}
