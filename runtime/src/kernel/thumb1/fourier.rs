//! The Fourier transform in integers, with the halves of each root in the high registers.

use core::arch::naked_asm;

use crate::kernel::fourier::{Kernels, Transform};

pub const KERNELS: Kernels = Kernels {
    transform: Some(Transform(transform)),
    ..Kernels::NONE
};

/// The twin of `scalar::times`, from the high and the low half of each factor. It overwrites r1.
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
