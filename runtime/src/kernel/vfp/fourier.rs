//! The Fourier transform in floats.

use crate::kernel::fourier::{AddPowers, Kernels, Taper, Transform};

pub const KERNELS: Kernels = Kernels {
    taper: Some(Taper(taper)),
    transform: Some(Transform(transform)),
    add_powers: Some(AddPowers {
        kernel: add_powers,
        total_bytes: 4,
    }),
    ..Kernels::NONE
};

/// (x − mean) · (1 − cosine) · gain, as the plain code rounds it. It overwrites the cosine.
macro_rules! hann {
    ($($x:literal $cosine:literal),*) => {
        concat!($(
            "vsub.f32 ", $x, ", ", $x, ", s0\n",
            "vmul.f32 ", $cosine, ", ", $x, ", ", $cosine, "\n",
            "vsub.f32 ", $x, ", ", $x, ", ", $cosine, "\n",
            "vmul.f32 ", $x, ", ", $x, ", s1\n",
        )*)
    };
}

unsafe extern "C" fn taper(
    early: *const u32,
    late: *const u32,
    cosines: *const u32,
    out: *mut [u32; 2],
    rest: &[u32; 6],
) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = early, "r1" = late, "r2" = cosines, "r3" = out, "r12" = rest.as_ptr();
            "push {{r4-r9}}",
            "ldm r12!, {{r4-r7}}",
            "vldm r12, {{s0, s1}}",
            "add r4, r2",
            "mov r12, #0",
            // Four values of each half. The second two belong half the output further on.
            "2: vldmia r0!, {{s4-s7}}",
            "vldmia r1!, {{s8-s11}}",
            "rbit r8, r12",
            "lsr r8, r7",
            "add r8, r3, r8, lsl #4",
            "add r9, r2, r5",
            "vldr s12, [r2]",
            "vldr s13, [r9]",
            "vldr s14, [r4]",
            "add r9, r4, r5",
            "vldr s15, [r9]",
            hann!("s4" "s12", "s5" "s13", "s8" "s14", "s9" "s15"),
            "vstr d2, [r8]",
            "vstr d4, [r8, #8]",
            "add r2, r2, r5, lsl #1",
            "add r4, r4, r5, lsl #1",
            "add r8, r8, r6, lsl #3",
            "add r9, r2, r5",
            "vldr s12, [r2]",
            "vldr s13, [r9]",
            "vldr s14, [r4]",
            "add r9, r4, r5",
            "vldr s15, [r9]",
            hann!("s6" "s12", "s7" "s13", "s10" "s14", "s11" "s15"),
            "vstr d3, [r8]",
            "vstr d5, [r8, #8]",
            "add r2, r2, r5, lsl #1",
            "add r4, r4, r5, lsl #1",
            "add r12, #2",
            "cmp r12, r6",
            "bne 2b",
            "pop {{r4-r9}}",
        );
    }
}

/// (x + iy) · (cos + i·sin), into two other registers. It overwrites x and y.
macro_rules! rotate {
    ($x:literal $y:literal by $cos:literal $sin:literal into $re:literal $im:literal) => {
        concat!(
            concat!("vmul.f32 ", $re, ", ", $x, ", ", $cos, "\n"),
            concat!("vmul.f32 ", $im, ", ", $x, ", ", $sin, "\n"),
            concat!("vmul.f32 ", $x, ", ", $y, ", ", $sin, "\n"),
            concat!("vmul.f32 ", $y, ", ", $y, ", ", $cos, "\n"),
            concat!("vsub.f32 ", $re, ", ", $re, ", ", $x, "\n"),
            concat!("vadd.f32 ", $im, ", ", $im, ", ", $y, "\n"),
        )
    };
}

/// The sum of two complex numbers in the place of the first, and their difference in a third.
macro_rules! butterfly {
    ($a:literal $b:literal and $x:literal $y:literal into $re:literal $im:literal) => {
        concat!(
            concat!("vsub.f32 ", $re, ", ", $a, ", ", $x, "\n"),
            concat!("vsub.f32 ", $im, ", ", $b, ", ", $y, "\n"),
            concat!("vadd.f32 ", $a, ", ", $a, ", ", $x, "\n"),
            concat!("vadd.f32 ", $b, ", ", $b, ", ", $y, "\n"),
        )
    };
}

/// Loads the root that lies so many bytes into the cosines.
macro_rules! root {
    ($cos:literal $sin:literal at $bytes:literal) => {
        concat!(
            concat!("add r8, r2, ", $bytes, "\n add r9, r8, r3\n"),
            concat!("vldr ", $cos, ", [r8]\n vldr ", $sin, ", [r9]\n"),
        )
    };
}

/// Loads four values that lie r4 bytes apart, from r7 on.
macro_rules! load_four {
    () => {
        "add r8, r7, r4\n add r9, r8, r4\n add r10, r9, r4\n\
         vldr d0, [r7]\n vldr d1, [r8]\n vldr d2, [r9]\n vldr d3, [r10]\n"
    };
}

/// Stores their results, and goes on to the next four.
macro_rules! store_four {
    ($a:literal $b:literal $c:literal $d:literal then $again:literal) => {
        concat!(
            concat!(
                "vstr ",
                $a,
                ", [r7]\n vstr ",
                $b,
                ", [r8]\n vstr ",
                $c,
                ", [r9]\n vstr ",
                $d,
                ", [r10]\n"
            ),
            concat!("add r7, r10, r4\n cmp r7, r1\n blo ", $again, "\n"),
        )
    };
}

/// One pass over the values makes two stages. r4 is the span of the first in bytes, r5 the bytes of
/// cosines between two roots of the second, r6 the offset within the span and r12 that of its root.
unsafe extern "C" fn transform(
    values: *mut [u32; 2],
    end: *mut [u32; 2],
    cosines: *const u32,
    quarter: usize,
) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = values, "r1" = end, "r2" = cosines, "r3" = quarter;
            "push {{r4-r10}}",
            "vpush {{s16, s17}}",
            "movs r4, #8",
            "mov r5, r3",
            // An odd number of stages starts with a single one.
            "sub lr, r1, r0",
            "tst lr, #0xaaaaaaaa",
            "bne 3f",
            "mov r7, r0",
            "2: vldm r7, {{s0-s3}}",
            butterfly!("s0" "s1" and "s2" "s3" into "s4" "s5"),
            "vstr d0, [r7]",
            "vstr d2, [r7, #8]",
            "adds r7, #16",
            "cmp r7, r1",
            "bne 2b",
            "movs r4, #16",
            "lsrs r5, #1",
            // At offset 0, three of the roots are 1.
            "3: mov r7, r0",
            root!("s16" "s17" at "r3"),
            "4:",
            load_four!(),
            butterfly!("s0" "s1" and "s2" "s3" into "s8" "s9"),
            butterfly!("s4" "s5" and "s6" "s7" into "s10" "s11"),
            butterfly!("s0" "s1" and "s4" "s5" into "s2" "s3"),
            rotate!("s10" "s11" by "s16" "s17" into "s4" "s5"),
            butterfly!("s8" "s9" and "s4" "s5" into "s6" "s7"),
            store_four!("d0" "d4" "d1" "d3" then "4b"),
            "movs r6, #8",
            "mov r12, r5",
            "b 7f",
            "5:",
            root!("s12" "s13" at "r12, lsl #1"),
            root!("s14" "s15" at "r12"),
            // The second stage's other root lies a quarter turn on.
            "add r8, r9, r3",
            "vmov.f32 s16, s15",
            "vldr s17, [r8]",
            "add r7, r0, r6",
            "6:",
            load_four!(),
            rotate!("s2" "s3" by "s12" "s13" into "s10" "s11"),
            butterfly!("s0" "s1" and "s10" "s11" into "s8" "s9"),
            rotate!("s6" "s7" by "s12" "s13" into "s2" "s3"),
            butterfly!("s4" "s5" and "s2" "s3" into "s10" "s11"),
            rotate!("s4" "s5" by "s14" "s15" into "s6" "s7"),
            butterfly!("s0" "s1" and "s6" "s7" into "s2" "s3"),
            rotate!("s10" "s11" by "s16" "s17" into "s4" "s5"),
            butterfly!("s8" "s9" and "s4" "s5" into "s6" "s7"),
            store_four!("d0" "d4" "d1" "d3" then "6b"),
            "adds r6, #8",
            "add r12, r5",
            "7: cmp r6, r4",
            "blo 5b",
            "lsls r4, #2",
            "lsrs r5, #2",
            "cmp r4, lr",
            "blo 3b",
            "vpop {{s16, s17}}",
            "pop {{r4-r10}}",
        );
    }
}

unsafe extern "C" fn add_powers(
    packed: *const [u32; 2],
    bands: *const u8,
    end: *const u8,
    totals: *mut u8,
    rest: &[usize; 5],
) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = packed, "r1" = bands, "r2" = end, "r3" = totals, "r12" = rest.as_ptr();
            "push {{r4-r11}}",
            "ldm r12, {{r4-r8}}",
            "mov r9, #0",
            "vmov s10, r9",
            "2: ldrh r9, [r1], #2",
            "ldrh r10, [r1], #2",
            "cmp r10, r7",
            "bhi 4f",
            "subs r10, r9",
            "bls 4f",
            "sub r11, r7, r9",
            "cmp r9, #0",
            "beq 4f",
            "add r11, r0, r11, lsl #3",
            "mla r12, r9, r5, r4",
            "add lr, r12, r6",
            "add r9, r0, r9, lsl #3",
            "vmov.f32 s0, s10",
            "3: vldr d1, [r9]",
            "vldr d2, [r11]",
            "vldr s6, [r12]",
            "vldr s7, [lr]",
            // The even part, and the odd one.
            "vadd.f32 s8, s2, s4",
            "vsub.f32 s9, s3, s5",
            "vadd.f32 s3, s3, s5",
            "vsub.f32 s2, s4, s2",
            rotate!("s3" "s2" by "s6" "s7" into "s4" "s5"),
            "vadd.f32 s8, s8, s4",
            "vadd.f32 s9, s9, s5",
            "vmul.f32 s8, s8, s8",
            "vmul.f32 s9, s9, s9",
            "vadd.f32 s0, s0, s8",
            "vadd.f32 s0, s0, s9",
            "add r9, #8",
            "sub r11, #8",
            "add r12, r5",
            "add lr, r5",
            "subs r10, #1",
            "bne 3b",
            "vldr s1, [r3]",
            "vadd.f32 s1, s1, s0",
            "vstr s1, [r3]",
            "add r3, r8",
            "cmp r1, r2",
            "bne 2b",
            "4: pop {{r4-r11}}",
        );
    }
}
