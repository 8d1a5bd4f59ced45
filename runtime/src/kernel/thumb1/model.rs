//! The levels and the dot products.

use core::arch::naked_asm;
use core::iter::zip;
use core::slice;

use bytemuck::must_cast_slice_mut;

use crate::kernel::{PANEL, Panels, Scratch, keep_rolled, plain};

/// The twin of [`plain::product_i16`].
#[inline(never)]
pub fn product_i16(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
    product::<PANEL>(dots_i16, panels, levels, logits);
}

/// The twin of [`plain::product_i8`].
#[inline(never)]
pub fn product_i8(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
    product::<{ PANEL / 2 }>(dots_i8, panels, levels, logits);
}

/// Gives the dot products of a panel's weights and the levels from a start to a later end.
type Dots = unsafe extern "C" fn(*const u32, *const u32, *const u32, &mut [i32; PANEL]);

/// `kernel` reads `WORDS` words of weights for each word of levels.
#[inline(always)]
fn product<const WORDS: usize>(
    kernel: Dots,
    panels: Panels<'_>,
    levels: &[u32],
    logits: &mut [u32],
) {
    let (fours, _) = must_cast_slice_mut::<_, i32>(logits).as_chunks_mut();
    for (logits, panel) in zip(fours, panels.iter()) {
        keep_rolled();
        let Some((pairs, tail)) = panel.split_last_chunk::<{ 2 * PANEL }>() else {
            return;
        };
        if !levels.is_empty() && pairs.len() / WORDS == levels.len() {
            let levels = levels.as_ptr_range();
            // SAFETY: there is a level, and there are weights for every one.
            unsafe { kernel(pairs.as_ptr(), levels.start, levels.end, logits) };
        } else {
            *logits = [0; PANEL];
        }
        for (logit, &[multiplier, bias]) in zip(logits, tail.as_chunks().0) {
            keep_rolled();
            *logit = plain::rescale(*logit, multiplier, bias);
        }
    }
}

/// Defines a [`Dots`] from the instructions for one pair of inputs. These find the weights at r0
/// and the two levels in r1 and r2, may use r3 to r7, and add to r8 to r11.
macro_rules! kernel {
    ($name:ident, $($pair:expr),+ $(,)?) => {
        // SAFETY: it follows the C convention, and restores r4 to r11.
        #[unsafe(naked)]
        unsafe extern "C" fn $name(_: *const u32, _: *const u32, _: *const u32, _: &mut [i32; PANEL]) {
            naked_asm!(
                "push {{r4-r7, lr}}",
                "mov r4, r8", "mov r5, r9", "mov r6, r10", "mov r7, r11",
                "push {{r3-r7}}",
                "mov r12, r1", "mov lr, r2",
                "movs r4, #0", "mov r8, r4", "mov r9, r4", "mov r10, r4", "mov r11, r4",
                "2:",
                "mov r3, r12", "ldm r3!, {{r2}}", "mov r12, r3",
                "sxth r1, r2", "asrs r2, r2, #16",
                $($pair,)+
                "cmp r12, lr",
                "bne 2b",
                "mov r0, r8", "mov r1, r9", "mov r2, r10", "mov r3, r11",
                "pop {{r4}}",
                "stm r4!, {{r0-r3}}",
                "pop {{r4-r7}}",
                "mov r8, r4", "mov r9, r5", "mov r10, r6", "mov r11, r7",
                "pop {{r4-r7, pc}}",
            )
        }
    };
}

/// Adds the weight in r3, times a level, to a dot product.
macro_rules! add {
    ($level:literal to $dot:literal) => {
        concat!("muls r3, ", $level, ", r3\n add ", $dot, ", r3")
    };
}

kernel!(
    dots_i16,
    "ldm r0!, {{r4-r7}}",
    "sxth r3, r4",
    add!("r1" to "r8"),
    "asrs r3, r4, #16",
    add!("r2" to "r8"),
    "sxth r3, r5",
    add!("r1" to "r9"),
    "asrs r3, r5, #16",
    add!("r2" to "r9"),
    "sxth r3, r6",
    add!("r1" to "r10"),
    "asrs r3, r6, #16",
    add!("r2" to "r10"),
    "sxth r3, r7",
    add!("r1" to "r11"),
    "asrs r3, r7, #16",
    add!("r2" to "r11"),
);

// With the bytes of each half swapped, every weight is the lowest or the highest of a word.
kernel!(
    dots_i8,
    "ldm r0!, {{r4, r5}}",
    "rev16 r6, r4",
    "rev16 r7, r5",
    "sxtb r3, r4",
    add!("r1" to "r8"),
    "asrs r3, r6, #24",
    add!("r2" to "r8"),
    "sxtb r3, r6",
    add!("r1" to "r9"),
    "asrs r3, r4, #24",
    add!("r2" to "r9"),
    "sxtb r3, r5",
    add!("r1" to "r10"),
    "asrs r3, r7, #24",
    add!("r2" to "r10"),
    "sxtb r3, r7",
    add!("r1" to "r11"),
    "asrs r3, r5, #24",
    add!("r2" to "r11"),
);

/// The twin of [`plain::levels`].
#[inline]
pub fn levels<'s>(scaler: &[u32], features: &[i32], scratch: Scratch<'s>) -> &'s [u32] {
    let room = scratch
        .0
        .get_mut(..features.len().div_ceil(2))
        .unwrap_or_default();
    match room.last_mut() {
        // An odd last level fills only half of its word.
        Some(last) if scaler.len() >= 3 * features.len() => last.write(0),
        _ => return &[],
    };
    let (start, features) = (room.as_mut_ptr().cast::<u32>(), features.as_ptr_range());
    // SAFETY: there is a feature, and for each there are three words of `scaler` and half a word
    // of room. Those halves and the zero above initialise all of it.
    unsafe {
        write_levels(scaler.as_ptr(), features.start, features.end, start.cast());
        slice::from_raw_parts(start, room.len())
    }
}

// SAFETY: it follows the C convention, and restores r4 to r7.
#[unsafe(naked)]
unsafe extern "C" fn write_levels(
    ranges: *const u32,
    features: *const i32,
    features_end: *const i32,
    levels: *mut u16,
) {
    naked_asm!(
        "push {{r4-r7, lr}}",
        "2:",
        "ldm r1!, {{r4}}",
        "ldm r0!, {{r5-r7}}",
        "subs r4, r4, r5",
        "cmp r4, r6",
        "bhi 4f",
        "3:",
        "muls r4, r7, r4",
        "lsrs r4, r4, #16",
        "strh r4, [r3]",
        "adds r3, #2",
        "cmp r1, r2",
        "bne 2b",
        "pop {{r4-r7, pc}}",
        // Outside the range, the feature counts as the nearer end.
        "4:",
        "adds r4, r4, r5",
        "cmp r4, r5",
        "mov r4, r6",
        "bge 3b",
        "movs r4, #0",
        "b 3b",
    )
}
