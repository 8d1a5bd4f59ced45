//! The Fourier transform in integers, with the halves of each root in the high registers.

use core::arch::naked_asm;

use crate::kernel::fourier::{BandPower, Kernels, Taper, Transform};

pub const KERNELS: Kernels = Kernels {
    taper: Some(Taper(taper)),
    transform: Some(Transform(transform)),
    band_power: Some(BandPower(band_power)),
    ..Kernels::NONE
};

/// The twin of `scalar::times`. The spare bits of both factors keep the middle terms in one word.
// SAFETY: it follows the C convention.
#[unsafe(naked)]
pub extern "C" fn times(value: i32, cosine: i32) -> i32 {
    naked_asm!(
        "asrs r2, r0, #16",
        "uxth r0, r0",
        "asrs r3, r1, #16",
        "uxth r1, r1",
        "mov r12, r0",
        "muls r0, r1, r0",
        "lsrs r0, #16",
        "muls r1, r2, r1",
        "adds r0, r1",
        "mov r1, r12",
        "muls r1, r3, r1",
        "adds r0, r1",
        "asrs r0, #14",
        "muls r2, r3, r2",
        "lsls r2, #2",
        "adds r0, r2",
        "bx lr",
    )
}

/// r4 walks the values and r5 the cosines. r6 is the offset in the output, which counts in reverse
/// from its top bit down: the carry into 8 ends the earlier half, and that into 4 the later.
#[unsafe(naked)]
unsafe extern "C" fn taper(
    _: *const u32,
    _: *const u32,
    _: *const u32,
    _: *mut [u32; 2],
    _: &[u32; 6],
) {
    naked_asm!(
        "push {{r1-r7, lr}}",
        "movs r4, r0",
        "movs r5, r2",
        "movs r6, #0",
        "2: ldr r3, [sp, #32]",
        "ldm r4!, {{r7}}",
        "ldr r0, [r3, #16]",
        "subs r7, r0",
        "lsls r7, #4",
        "ldr r1, [r5]",
        "ldr r0, [r3, #4]",
        "adds r5, r0",
        "movs r0, r7",
        "bl {times}",
        "subs r7, r0",
        "asrs r7, #1",
        "ldr r0, [sp, #8]",
        "str r7, [r0, r6]",
        "movs r0, #4",
        "eors r6, r0",
        "tst r6, r0",
        "bne 2b",
        "ldr r0, [sp, #32]",
        "ldr r0, [r0, #8]",
        "lsls r0, #4",
        "3: lsrs r0, #1",
        "eors r6, r0",
        "tst r6, r0",
        "beq 3b",
        "cmp r0, #8",
        "bhi 2b",
        "ldr r4, [sp]",
        "beq 2b",
        "pop {{r1-r7, pc}}",
        times = sym times,
    )
}

/// Adds the square of a register to r5:r4.
macro_rules! add_square {
    ($x:literal) => {
        concat!(
            concat!("asrs r1, ", $x, ", #16\n uxth r0, ", $x, "\n"),
            "movs r2, r1\n muls r2, r0, r2\n muls r0, r0, r0\n muls r1, r1, r1\n",
            "adds r4, r0\n adcs r5, r1\n",
            "lsls r0, r2, #17\n asrs r2, #15\n adds r4, r0\n adcs r5, r2\n",
        )
    };
}

/// The four arguments stay on the stack. A bin starts as its even part, in r6 and r7.
#[unsafe(naked)]
unsafe extern "C" fn band_power(
    _: *const [u32; 2],
    _: *const [u32; 2],
    _: *const u32,
    _: &[usize; 3],
) -> i64 {
    naked_asm!(
        "push {{r0-r7, lr}}",
        "sub sp, #4",
        "movs r4, #0",
        "movs r5, #0",
        "2: ldm r0!, {{r2, r3}}",
        "str r0, [sp, #4]",
        "ldr r1, [sp, #8]",
        "subs r1, #8",
        "str r1, [sp, #8]",
        "ldm r1, {{r0, r1}}",
        "adds r6, r2, r0",
        "asrs r6, #1",
        "subs r7, r3, r1",
        "asrs r7, #1",
        "adds r3, r1",
        "asrs r3, #1",
        "subs r2, r0, r2",
        "asrs r2, #1",
        "ldr r0, [sp, #12]",
        "ldr r1, [sp, #16]",
        "ldr r1, [r1, #8]",
        "ldr r1, [r0, r1]",
        "ldr r0, [r0]",
        // The cosine, the sine, and the imaginary and the real half of the odd part.
        "push {{r0-r3}}",
        "movs r1, r3",
        "bl {times}",
        "adds r6, r0",
        "ldr r0, [sp, #4]",
        "ldr r1, [sp, #12]",
        "bl {times}",
        "adds r7, r0",
        "ldr r0, [sp, #4]",
        "ldr r1, [sp, #8]",
        "bl {times}",
        "subs r6, r0",
        "pop {{r0-r3}}",
        "movs r1, r2",
        "bl {times}",
        "adds r7, r0",
        add_square!("r6"),
        add_square!("r7"),
        "ldr r3, [sp, #16]",
        "ldm r3, {{r2, r3}}",
        "ldr r0, [sp, #12]",
        "adds r0, r3",
        "str r0, [sp, #12]",
        "ldr r0, [sp, #4]",
        "cmp r0, r2",
        "bne 2b",
        "movs r0, r4",
        "movs r1, r5",
        "add sp, #20",
        "pop {{r4-r7, pc}}",
        times = sym times,
    )
}

/// [`times()`], from the high and the low half of each factor. It overwrites r1.
macro_rules! times {
    ($high:literal $low:literal by $upper:literal $lower:literal into $out:literal) => {
        concat!(
            concat!(
                "mov ", $out, ", ", $lower, "\n muls ", $out, ", ", $low, ", ", $out, "\n"
            ),
            concat!("lsrs ", $out, ", #16\n"),
            concat!(
                "mov r1, ",
                $lower,
                "\n muls r1, ",
                $high,
                ", r1\n adds ",
                $out,
                ", r1\n"
            ),
            concat!(
                "mov r1, ",
                $upper,
                "\n muls r1, ",
                $low,
                ", r1\n adds ",
                $out,
                ", r1\n"
            ),
            concat!("asrs ", $out, ", #14\n"),
            concat!(
                "mov r1, ",
                $upper,
                "\n muls r1, ",
                $high,
                ", r1\n lsls r1, #2\n adds ",
                $out,
                ", r1\n"
            ),
        )
    };
}

/// Joins r2 + i·r3 with the value at r0, and goes on to the next pair. Half of a − x is half of
/// a + x, less x.
macro_rules! butterfly {
    (then $again:literal) => {
        concat!(
            "ldr r4, [r0]\n ldr r5, [r0, #4]\n",
            "adds r4, r2\n asrs r4, #1\n adds r5, r3\n asrs r5, #1\n",
            "str r4, [r0]\n str r5, [r0, #4]\n",
            "subs r4, r2\n subs r5, r3\n",
            "add r0, lr\n str r4, [r0]\n str r5, [r0, #4]\n",
            concat!("add r0, lr\n cmp r0, r12\n blo ", $again, "\n"),
        )
    };
}

/// lr is the span in bytes, and r12 the end. On the stack are the values, the cosines, the quarter
/// turn, the bytes of cosines between two roots, and the offset in bytes.
#[unsafe(naked)]
unsafe extern "C" fn transform(_: *mut [u32; 2], _: *mut [u32; 2], _: *const u32, _: usize) {
    naked_asm!(
        "push {{r4-r7, lr}}",
        "mov r4, r8",
        "mov r5, r9",
        "mov r6, r10",
        "mov r7, r11",
        "push {{r4-r7}}",
        "lsls r4, r3, #1",
        "push {{r0, r2-r5}}",
        "mov r12, r1",
        "movs r1, #8",
        // At offset 0 the root is 1.
        "2: mov lr, r1",
        "3: mov r3, lr",
        "adds r3, r0",
        "ldm r3, {{r2, r3}}",
        butterfly!(then "3b"),
        "mov r4, lr",
        "b 6f",
        "4: str r4, [sp, #16]",
        "mov r3, sp",
        "ldm r3, {{r0-r3}}",
        "adds r0, r4",
        "muls r3, r4, r3",
        "lsrs r3, #3",
        "adds r1, r3",
        "ldr r2, [r1, r2]",
        "ldr r1, [r1]",
        "asrs r3, r1, #16",
        "mov r8, r3",
        "uxth r3, r1",
        "mov r9, r3",
        "asrs r3, r2, #16",
        "mov r10, r3",
        "uxth r3, r2",
        "mov r11, r3",
        "5: mov r6, lr",
        "adds r6, r0",
        "ldm r6, {{r4, r6}}",
        "asrs r5, r4, #16",
        "uxth r4, r4",
        "asrs r7, r6, #16",
        "uxth r6, r6",
        times!("r5" "r4" by "r8" "r9" into "r2"),
        times!("r7" "r6" by "r10" "r11" into "r3"),
        "subs r2, r3",
        times!("r5" "r4" by "r10" "r11" into "r3"),
        times!("r7" "r6" by "r8" "r9" into "r4"),
        "adds r3, r4",
        butterfly!(then "5b"),
        "ldr r4, [sp, #16]",
        "6: subs r4, #8",
        "bne 4b",
        "ldr r3, [sp, #12]",
        "lsrs r3, #1",
        "str r3, [sp, #12]",
        "ldr r0, [sp]",
        "mov r1, lr",
        "lsls r1, #1",
        "adds r2, r0, r1",
        "cmp r2, r12",
        "bhs 7f",
        "b 2b",
        "7: add sp, #20",
        "pop {{r4-r7}}",
        "mov r8, r4",
        "mov r9, r5",
        "mov r10, r6",
        "mov r11, r7",
        "pop {{r4-r7, pc}}",
    )
}
