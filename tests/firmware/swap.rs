//! Takes two models into the nRF51's flash and rolls both back, with a reset after each step.
//!
//! At every start it writes the sums that the active model gives. The host sends each model after
//! the number of its bytes.

#![no_std]
#![no_main]

use core::convert::Infallible;
use core::ops::Range;
use core::ptr::with_exposed_provenance_mut as address;

use aid_runtime::update::Slots;
use aid_runtime::update::embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash};
use aid_runtime::{Model, include_model};
use harness::host::{Input, Output};

static BUILT_IN: Model<5, 3> = include_model!("model.aid");

const SLOTS: Range<u32> = 0x3_0000..0x3_2000;
/// A word of flash that counts the starts. QEMU's flash begins as zeros.
const STARTS: u32 = 0x3_2000;

#[harness::entry]
fn main() -> ! {
    match step() {
        Some(0..4) => set(0xE000_ED0C, 0x05FA_0004), // A system reset.
        Some(_) => harness::exit(0),
        None => harness::fail(c"the update failed\n"),
    }
    loop {
        core::hint::spin_loop();
    }
}

fn step() -> Option<u32> {
    let mut slots = Slots::open(Nvmc, SLOTS, BUILT_IN.file()).ok()?;
    let model = slots.active().map_or(Some(BUILT_IN), load)?;
    Output::open().write(model.predict(&[1.0; 5]).ok()?.sum_bits());

    let starts = u32::from_le_bytes(*mapped(STARTS..STARTS + 4).first_chunk()?);
    slots.flash().erase(STARTS, STARTS + 1024).ok()?;
    slots
        .flash()
        .write(STARTS, &(starts + 1).to_le_bytes())
        .ok()?;
    match starts {
        0 | 1 => receive(&mut slots, starts)?,
        2 | 3 => slots.roll_back().ok()?,
        _ => {}
    }
    Some(starts)
}

/// Takes the host's model with this index, in chunks of 20 bytes.
fn receive(slots: &mut Slots<Nvmc>, index: u32) -> Option<()> {
    let (mut input, mut left, mut chunk) = (Input::open(), 0_u32, [0_u8; 20]);
    slots.begin();
    for model in 0..=index {
        input.read(&mut left);
        while left > 0 {
            let chunk = chunk.get_mut(..left.min(20) as usize)?;
            input.read_slice(chunk);
            left -= chunk.len() as u32;
            if model == index {
                slots.write(chunk).ok()?;
            }
        }
    }
    slots.finish(|_, place| load(place).is_some()).ok()
}

fn load(place: Range<u32>) -> Option<Model<'static, 5, 3>> {
    Model::from_bytes(mapped(place)).ok()
}

fn mapped(place: Range<u32>) -> &'static [u8] {
    // SAFETY: the flash is mapped at address 0, and no model is in use while it is erased.
    unsafe { core::slice::from_raw_parts(address(place.start as usize), place.len()) }
}

fn set(register: u32, value: u32) {
    // SAFETY: each caller names a register, or a word of flash that is enabled for writing.
    unsafe { address::<u32>(register as usize).write_volatile(value) }
}

/// The nRF51's flash controller.
struct Nvmc;

impl Nvmc {
    const READY: usize = 0x4001_E400;
    const CONFIG: u32 = 0x4001_E504;
    const ERASE_PAGE: u32 = 0x4001_E508;
    const WRITING: u32 = 1;
    const ERASING: u32 = 2;

    fn command(mode: u32, target: u32, value: u32) {
        set(Self::CONFIG, mode);
        set(target, value);
        // SAFETY: it is a register.
        while unsafe { address::<u32>(Self::READY).read_volatile() } == 0 {}
        set(Self::CONFIG, 0);
    }
}

impl ErrorType for Nvmc {
    type Error = Infallible;
}

impl ReadNorFlash for Nvmc {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Infallible> {
        let stored = mapped(offset..offset + bytes.len() as u32);
        (bytes.iter_mut().zip(stored)).for_each(|(byte, stored)| *byte = *stored);
        Ok(())
    }

    fn capacity(&self) -> usize {
        256 << 10
    }
}

impl NorFlash for Nvmc {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Infallible> {
        for page in from / 1024..to / 1024 {
            Self::command(Self::ERASING, Self::ERASE_PAGE, page * 1024);
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Infallible> {
        for (index, &word) in bytes.as_chunks().0.iter().enumerate() {
            Self::command(
                Self::WRITING,
                offset + 4 * index as u32,
                u32::from_le_bytes(word),
            );
        }
        Ok(())
    }
}
