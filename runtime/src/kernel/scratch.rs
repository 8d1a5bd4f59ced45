//! Room for the scaled features, which is not cleared first: on a Cortex-M that would cost a
//! tenth of a prediction.

use core::hint::black_box;
use core::mem::MaybeUninit;
use core::slice;

use super::{hidden_if_many, keep_rolled, keep_rolled_on_thumb1};

/// Words that may hold anything, and can be read only after they have been written.
pub struct Scratch<'a>(pub(super) &'a mut [MaybeUninit<u32>]);

impl<'a> Scratch<'a> {
    #[inline]
    pub(crate) fn new(words: &'a mut [MaybeUninit<u32>]) -> Self {
        Self(words)
    }

    /// Room in words that hold something already.
    #[inline]
    pub fn reusing(words: &'a mut [u32]) -> Self {
        // SAFETY: the two types have one layout, and a `Scratch` only ever writes initialised
        // words, so the caller's are still initialised afterwards.
        Self(unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), words.len()) })
    }

    /// Stores as many of `words` as fit.
    #[inline]
    pub(crate) fn collect(self, words: impl Iterator<Item = u32>) -> &'a mut [u32] {
        let mut written = 0;
        for (slot, word) in self.0.iter_mut().zip(words) {
            keep_rolled();
            slot.write(word);
            written += 1;
        }
        // SAFETY: the first `written` words have just been written.
        unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), written) }
    }

    /// Stores levels two to a word, the first in the low half. A last odd one is paired with zero.
    #[inline]
    pub(crate) fn pack(self, mut levels: impl Iterator<Item = u16>) -> &'a [u32] {
        self.collect(core::iter::from_fn(|| {
            let low = u32::from(levels.next()?);
            Some(low | u32::from(levels.next().unwrap_or(0)) << 16)
        }))
    }
}

/// Fills `room` with zeros, in a third of the time that `memclr` takes for so few.
#[inline(always)]
pub(crate) fn cleared<const M: usize>(room: &mut MaybeUninit<[[u32; M]; 4]>) -> &mut [[u32; M]; 4] {
    let fours = room.as_mut_ptr().cast::<[u32; 4]>();
    // SAFETY: four rows of `M` words are `M` times four words, and each of those is written.
    unsafe {
        for four in 0..hidden_if_many::<M, _>(M) {
            keep_rolled();
            // Volatile, or the compiler would put `memclr` back.
            (0..4).for_each(|word| fours.add(four).cast::<u32>().add(word).write_volatile(0));
        }
        room.assume_init_mut()
    }
}

/// Zeroes a few items without `memclr`, which is larger than all its callers.
#[inline(always)]
pub(crate) fn clear<T: bytemuck::Zeroable>(items: &mut [T]) {
    for item in items {
        keep_rolled();
        *item = T::zeroed();
    }
}

/// Copies as many items as there are and fit. The smallest cores do without `memcpy`.
#[inline(always)]
pub(crate) fn copy<T: Copy>(items: &[T], room: &mut [T]) {
    for (slot, &item) in room.iter_mut().zip(items) {
        keep_rolled_on_thumb1();
        *slot = item;
    }
}

/// A copy of some words for which a microcontroller needs no `memcpy`. The compiler calls that for
/// more than 64 bytes, and has this write to where the result ends up.
#[inline(always)]
pub(crate) fn copied<const M: usize>(rows: &[[u32; M]; 2]) -> [[u32; M]; 2] {
    #[inline(never)]
    fn write(room: &mut [MaybeUninit<u32>], words: &[u32]) {
        Scratch(room).collect(words.iter().copied());
    }
    if size_of_val(rows) <= 64 || cfg!(not(target_os = "none")) {
        return *rows;
    }
    let mut copy = MaybeUninit::<[[u32; M]; 2]>::uninit();
    // SAFETY: the copy is 2 · M words, and each of those is written.
    unsafe {
        let room = slice::from_raw_parts_mut(copy.as_mut_ptr().cast(), 2 * M);
        write(room, black_box(rows.as_flattened()));
        copy.assume_init()
    }
}
