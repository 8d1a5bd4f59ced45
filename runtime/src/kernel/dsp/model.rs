//! The levels and the dot products.

use core::arch::naked_asm;
use core::slice;

use crate::kernel::{PANEL, Panels, Scratch, plain};

/// The twin of [`plain::product_i16`].
#[inline]
pub fn product_i16(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
    product::<PANEL>(sums_i16, panels, levels, logits);
}

/// The twin of [`plain::product_i8`].
#[inline]
pub fn product_i8(panels: Panels<'_>, levels: &[u32], logits: &mut [u32]) {
    product::<{ PANEL / 2 }>(sums_i8, panels, levels, logits);
}

/// From the panels, the levels and their number of words, fills the logits from a start to an end.
type Sums = unsafe extern "C" fn(*const u32, *const u32, usize, *mut u32, *mut u32);

/// `kernel` reads `WORDS` words of weights for each word of levels.
#[inline(always)]
fn product<const WORDS: usize>(
    kernel: Sums,
    panels: Panels<'_>,
    levels: &[u32],
    logits: &mut [u32],
) {
    if let Some(logits) = panels.room_in(logits)
        && panels.words_each() == WORDS * levels.len() + 2 * PANEL
    {
        let weights = panels.words.as_ptr();
        // SAFETY: there is a panel for every four logits, and at least one. Each is as long as the
        // kernel takes it to be for these levels.
        unsafe {
            kernel(
                weights,
                levels.as_ptr(),
                levels.len(),
                logits.start,
                logits.end,
            )
        };
    }
}

/// Defines a [`Sums`] from the instructions for six pairs of inputs, and for one whose levels are
/// in r7. These read weights at r0 and levels at r1, may use r7 to r12 and lr, and add to r3 to r6.
macro_rules! kernel {
    ($name:ident, six: [$($six:expr),+ $(,)?], one: [$($one:expr),+ $(,)?] $(,)?) => {
        // SAFETY: it follows the C convention, and restores r4 to r11.
        #[unsafe(naked)]
        unsafe extern "C" fn $name(
            _: *const u32,
            _: *const u32,
            _: usize,
            _: *mut u32,
            _: *mut u32,
        ) {
            naked_asm!(
                // The levels, their number and the next logits are kept at the top of the stack.
                "push {{r1-r11, lr}}",
                "1:",
                "movs r3, #0",
                "movs r4, #0",
                "movs r5, #0",
                "movs r6, #0",
                "subs r2, #12",
                "blo 3f",
                "2:",
                $($six,)+
                "6:",
                $($six,)+
                "subs r2, #12",
                "bhs 2b",
                "3:",
                "adds r2, #12",
                "bne 5f",
                "4:",
                "ldm r0!, {{r1, r2, r7-r12}}",
                dsp!(smlawb "r3" "r3" "r1" "r2"),
                dsp!(smlawb "r4" "r4" "r7" "r8"),
                dsp!(smlawb "r5" "r5" "r9" "r10"),
                dsp!(smlawb "r6" "r6" "r11" "r12"),
                "ldr r7, [sp, #8]",
                "ldr r8, [sp, #48]",
                "ldr r1, [sp]",
                "ldr r2, [sp, #4]",
                "stm r7!, {{r3-r6}}",
                "str r7, [sp, #8]",
                "cmp r7, r8",
                "bne 1b",
                "add sp, #12",
                "pop {{r4-r11, pc}}",
                // The last pairs, fewer than twelve: six by the loop's second half, then one by
                // one.
                "5:",
                "subs r2, #6",
                "bhs 6b",
                "adds r2, #6",
                "7:",
                "ldr r7, [r1], #4",
                $($one,)+
                "subs r2, #1",
                "bne 7b",
                "b 4b",
            )
        }
    };
}

/// Loads four rows' weights for a pair of inputs, and adds their products.
macro_rules! pair_i16 {
    ($levels:tt) => {
        concat!(
            "ldm r0!, {{r8-r11}}\n",
            dsp!(smlad "r3" "r8" $levels "r3"),
            dsp!(smlad "r4" "r9" $levels "r4"),
            dsp!(smlad "r5" "r10" $levels "r5"),
            dsp!(smlad "r6" "r11" $levels "r6"),
        )
    };
}

kernel!(
    sums_i16,
    six: [
        ".rept 2",
        "ldm r1!, {{r7, r12, lr}}",
        pair_i16!("r7"), pair_i16!("r12"), pair_i16!("lr"),
        ".endr",
    ],
    one: [pair_i16!("r7")],
);

/// Adds the products of two words of weights. `sxtb16` widens every second byte, and those are one
/// row's weights for the pair.
macro_rules! pair_i8 {
    ($first:tt $second:tt times $levels:tt) => {
        concat!(
            dsp!(sxtb16 "lr" $first),
            dsp!(smlad "r3" "lr" $levels "r3"),
            dsp!(sxtb16 "lr" $first ror 8),
            dsp!(smlad "r4" "lr" $levels "r4"),
            dsp!(sxtb16 "lr" $second),
            dsp!(smlad "r5" "lr" $levels "r5"),
            dsp!(sxtb16 "lr" $second ror 8),
            dsp!(smlad "r6" "lr" $levels "r6"),
        )
    };
}

kernel!(
    sums_i8,
    six: [
        ".rept 3",
        "ldm r1!, {{r7, r12}}",
        "ldm r0!, {{r8-r11}}",
        pair_i8!("r8" "r9" times "r7"), pair_i8!("r10" "r11" times "r12"),
        ".endr",
    ],
    one: ["ldm r0!, {{r8, r9}}", pair_i8!("r8" "r9" times "r7")],
);

/// The twin of [`plain::levels`].
#[inline]
pub fn levels<'s>(scaler: &[u32], features: &[i32], scratch: Scratch<'s>) -> &'s [u32] {
    let (fours, last) = features.as_chunks::<4>();
    let (Some((ranges, last_ranges)), Some((_, rest))) = (
        scaler.split_at_checked(3 * 4 * fours.len()),
        scratch.0.split_at_mut_checked(2 * fours.len()),
    ) else {
        return &[];
    };
    let mut words = 2 * fours.len();
    // The compiler cannot see into the call, so only this lets it drop one that has no work.
    if !last.is_empty() {
        words += plain::levels(last_ranges, last, Scratch::new(rest)).len();
    }
    let start = scratch.0.as_mut_ptr().cast();
    // SAFETY: there are three words of `ranges` for each feature of `fours`, and half a word of
    // room. With the last ones, written above, all of the first `words` are then initialised.
    unsafe {
        if !fours.is_empty() {
            levels_by_four(ranges.as_ptr(), fours.as_ptr(), start, fours.len());
        }
        slice::from_raw_parts(start, words)
    }
}

/// Leaves a feature's level in the high half of its register. Within the range no branch is taken.
macro_rules! level {
    ($x:literal in $low:literal $span:literal $gain:literal else $label:literal) => {
        concat!(
            concat!("sub ", $x, ", ", $x, ", ", $low, "\n"),
            concat!("cmp ", $x, ", ", $span, "\n"),
            concat!("bhi ", $label, "f\n"),
            concat!($label, "0: mul ", $x, ", ", $x, ", ", $gain, "\n"),
        )
    };
}

/// Moves a feature from outside its range to the nearer end, and goes back to `level!`.
macro_rules! saturate {
    ($label:literal: $x:literal in $low:literal $span:literal) => {
        concat!(
            concat!($label, ": add ", $x, ", ", $low, "\n"),
            concat!("cmp ", $x, ", ", $low, "\n"),
            concat!(
                "ite lt\n movlt ",
                $x,
                ", #0\n movge ",
                $x,
                ", ",
                $span,
                "\n"
            ),
            concat!("b ", $label, "0b\n"),
        )
    };
}

// SAFETY: it follows the C convention, and restores r4 to r11.
#[unsafe(naked)]
unsafe extern "C" fn levels_by_four(
    ranges: *const u32,
    features: *const [i32; 4],
    levels: *mut u32,
    fours: usize,
) {
    naked_asm!(
        "push {{r4-r11, lr}}",
        "2:",
        "ldm r1!, {{r4-r7}}",
        "ldm r0!, {{r8-r12, lr}}",
        level!("r4" in "r8" "r9" "r10" else "4"),
        level!("r5" in "r11" "r12" "lr" else "5"),
        "ldm r0!, {{r8-r12, lr}}",
        level!("r6" in "r8" "r9" "r10" else "6"),
        level!("r7" in "r11" "r12" "lr" else "7"),
        dsp!(pkhtb "r4" "r5" "r4" asr 16),
        dsp!(pkhtb "r6" "r7" "r6" asr 16),
        "str r6, [r2, #4]",
        "str r4, [r2], #8",
        "subs r3, #1",
        "bne 2b",
        "pop {{r4-r11, pc}}",
        saturate!("4": "r4" in "r8" "r9"),
        saturate!("5": "r5" in "r11" "r12"),
        saturate!("6": "r6" in "r8" "r9"),
        saturate!("7": "r7" in "r11" "r12"),
    )
}
