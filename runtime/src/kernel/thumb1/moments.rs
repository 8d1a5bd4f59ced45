//! The running sums of a window's statistics.

use core::arch::naked_asm;
use core::mem::MaybeUninit;

use crate::kernel::plain::RunSums;

/// The twin of [`plain::run_sums`](crate::kernel::plain::run_sums).
#[inline(always)]
pub fn run_sums(values: &[i32]) -> RunSums {
    let (values, mut words) = (values.as_ptr_range(), MaybeUninit::uninit());
    // SAFETY: it reads the values, and writes all five words.
    let [sum, ramp, high, middle, low] = unsafe {
        add_up(values.start, values.end, &mut words);
        words.assume_init()
    };
    let squares = (i64::from(high) << 24) + (i64::from(middle) << 13) + i64::from(low);
    RunSums { sum, ramp, squares }
}

/// A square is summed in three parts, each of which fits a word: that of the high 12 bits, high
/// times low, and that of the low 12 bits.
// SAFETY: it follows the C convention, and restores r4 to r7.
#[unsafe(naked)]
unsafe extern "C" fn add_up(_: *const i32, _: *const i32, _: &mut MaybeUninit<[i32; 5]>) {
    naked_asm!(
        "push {{r2, r4-r7, lr}}",
        "mov r12, r1",
        "movs r1, #0",
        "movs r2, #0",
        "movs r3, #0",
        "movs r4, #0",
        "mov lr, r1",
        "b 3f",
        "2: ldm r0!, {{r5}}",
        "adds r1, r5",
        "adds r2, r1",
        "asrs r6, r5, #12",
        "lsls r7, r6, #12",
        "subs r5, r7",
        "movs r7, r6",
        "muls r7, r5, r7",
        "adds r4, r7",
        "muls r6, r6, r6",
        "adds r3, r6",
        "muls r5, r5, r5",
        "add lr, r5",
        "3: cmp r0, r12",
        "bne 2b",
        "pop {{r0}}",
        "mov r5, lr",
        "stm r0!, {{r1-r5}}",
        "pop {{r4-r7, pc}}",
    )
}
