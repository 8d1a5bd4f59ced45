//! The Fourier transform in integers.
//!
//! With both factors doubled, a product with a root is the high word that `smmul` gives. And half
//! of a − x is half of a + x, less x.

use core::arch::naked_asm;

use crate::kernel::fourier::{AddPowers, Kernels, Taper, Transform};

pub const KERNELS: Kernels = Kernels {
    taper: Some(Taper(taper)),
    transform: Some(Transform(transform)),
    add_powers: Some(AddPowers {
        kernel: add_powers,
        total_bytes: 8,
    }),
    ..Kernels::NONE
};

/// Tapers the next pair of one half, and stores it so many bytes after lr.
macro_rules! hann_pair {
    ($values:literal $cosines:literal to $first:literal $second:literal) => {
        concat!(
            concat!("ldm ", $values, "!, {{r9, r10}}\n ldr r11, [", $cosines, "]\n"),
            hann!("r9" to $first),
            concat!("ldr r11, [", $cosines, ", r5]\n"),
            hann!("r10" to $second),
            concat!("add ", $cosines, ", ", $cosines, ", r5, lsl #1\n"),
        )
    };
}

/// The four guard bits, and two more for the product.
macro_rules! hann {
    ($x:tt to $place:literal) => {
        concat!(
            concat!("sub ", $x, ", r8\n lsl ", $x, ", #6\n"),
            dsp!(smmul "r11" $x "r11"),
            concat!(
                "rsb r11, r11, ",
                $x,
                ", asr #2\n asr r11, #1\n str r11, [lr, #",
                $place,
                "]\n"
            ),
        )
    };
}

#[unsafe(naked)]
unsafe extern "C" fn taper(
    _: *const u32,
    _: *const u32,
    _: *const u32,
    _: *mut [u32; 2],
    _: &[u32; 6],
) {
    naked_asm!(
        "ldr r12, [sp]",
        "push {{r4-r11, lr}}",
        "ldm r12, {{r4-r8}}",
        "add r4, r2",
        "mov r12, #0",
        // A pair of the first half and its twin of the second become neighbours.
        "2: rbit lr, r12",
        "lsr lr, r7",
        "add lr, r3, lr, lsl #4",
        hann_pair!("r0" "r2" to "0" "4"),
        hann_pair!("r1" "r4" to "8" "12"),
        "add r12, #1",
        "cmp r12, r6",
        "bne 2b",
        "pop {{r4-r11, pc}}",
    )
}

/// Joins r12 + i·r10 with the value r4 bytes before r7, and goes on to the next pair.
macro_rules! butterfly {
    (then $again:literal) => {
        concat!(
            "subs r7, r4\n ldr r11, [r7]\n ldr lr, [r7, #4]\n",
            "add r11, r12\n asr r11, #1\n add lr, r10\n asr lr, #1\n",
            "str r11, [r7]\n str lr, [r7, #4]\n",
            "sub r11, r12\n sub lr, r10\n",
            "add r7, r4\n str r11, [r7]\n str lr, [r7, #4]\n",
            concat!("add r7, r7, r4, lsl #1\n cmp r7, r1\n blo ", $again, "\n"),
        )
    };
}

/// r4 is the span in bytes, r5 the bytes of cosines between two roots, and r6 the offset in bytes.
#[unsafe(naked)]
unsafe extern "C" fn transform(_: *mut [u32; 2], _: *mut [u32; 2], _: *const u32, _: usize) {
    naked_asm!(
        "push {{r4-r11, lr}}",
        "movs r4, #8",
        "lsls r5, r3, #1",
        // At offset 0 the root is 1.
        "2: adds r7, r0, r4",
        "3: ldr r12, [r7]",
        "ldr r10, [r7, #4]",
        butterfly!(then "3b"),
        "subs r6, r4, #8",
        "beq 6f",
        "4: mul r10, r6, r5",
        "add r10, r2, r10, lsr #3",
        "ldr r8, [r10]",
        "ldr r9, [r10, r3]",
        "lsl r8, #1",
        "lsl r9, #1",
        "adds r7, r0, r4",
        "add r7, r6",
        "5: ldr r10, [r7]",
        "ldr r11, [r7, #4]",
        "lsl r10, #1",
        "lsl r11, #1",
        dsp!(smmul "r12" "r10" "r8"),
        dsp!(smmul "lr" "r11" "r9"),
        "sub r12, lr",
        dsp!(smmul "r10" "r10" "r9"),
        dsp!(smmla "r10" "r11" "r8" "r10"),
        butterfly!(then "5b"),
        "subs r6, #8",
        "bne 4b",
        "6: lsls r4, #1",
        "lsrs r5, #1",
        "adds r7, r0, r4",
        "cmp r7, r1",
        "blo 2b",
        "pop {{r4-r11, pc}}",
    )
}

/// The first four arguments wait on the stack, as a bin takes every register.
#[unsafe(naked)]
unsafe extern "C" fn add_powers(
    _: *const [u32; 2],
    _: *const u8,
    _: *const u8,
    _: *mut u8,
    _: &[usize; 5],
) {
    naked_asm!(
        "push {{r0-r11, lr}}",
        "2: ldr r12, [sp, #52]",
        "ldm r12, {{r4-r7}}",
        "ldr r0, [sp]",
        "ldrh r8, [r1], #2",
        "ldrh r9, [r1], #2",
        "str r1, [sp, #4]",
        "cmp r9, r7",
        "bhi 4f",
        "cmp r8, r9",
        "bhs 4f",
        "cmp r8, #0",
        "beq 4f",
        "mla r4, r8, r5, r4",
        "sub r7, r8",
        "add r7, r0, r7, lsl #3",
        "adds r7, #8",
        "add r1, r0, r9, lsl #3",
        "add r0, r0, r8, lsl #3",
        "movs r2, #0",
        "movs r3, #0",
        "3: ldm r0!, {{r8, r9}}",
        "ldmdb r7!, {{r10, r11}}",
        "ldr r12, [r4]",
        "ldr lr, [r4, r6]",
        // The even part is r10 + i·r11, and the odd one r9 + i·r8.
        "add r10, r8",
        "asr r10, #1",
        "sub r8, r10, r8",
        "add r9, r11",
        "asr r9, #1",
        "sub r11, r9, r11",
        "lsl r8, #1",
        "lsl r9, #1",
        "lsl r12, #1",
        "lsl lr, #1",
        dsp!(smmla "r10" "r9" "r12" "r10"),
        dsp!(smmla "r11" "r9" "lr" "r11"),
        dsp!(smmla "r11" "r8" "r12" "r11"),
        dsp!(smmul "r8" "r8" "lr"),
        "sub r10, r8",
        "smlal r2, r3, r10, r10",
        "smlal r2, r3, r11, r11",
        "add r4, r5",
        "cmp r0, r1",
        "bne 3b",
        // Without the guard bits.
        "ldr r12, [sp, #52]",
        "ldr r1, [sp, #4]",
        "ldr r4, [sp, #8]",
        "ldr r5, [sp, #12]",
        "ldr r12, [r12, #16]",
        "ldr r6, [r5]",
        "ldr r7, [r5, #4]",
        "lsrs r2, #8",
        "orr r2, r2, r3, lsl #24",
        "adds r6, r2",
        "adc r7, r7, r3, asr #8",
        "str r6, [r5]",
        "str r7, [r5, #4]",
        "add r5, r12",
        "str r5, [sp, #12]",
        "cmp r1, r4",
        "bne 2b",
        "4: add sp, #16",
        "pop {{r4-r11, pc}}",
    )
}
