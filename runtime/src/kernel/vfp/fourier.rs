//! The Fourier transform in floats.

use crate::kernel::fourier::{AddBins, AddPowers, Kernels, Taper, Transform};

pub const KERNELS: Kernels = Kernels {
    taper: Some(Taper(taper)),
    transform: Some(Transform(transform)),
    add_powers: Some(AddPowers {
        kernel: add_powers,
        total_bytes: 4,
    }),
    add_bins: Some(AddBins(add_bins)),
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

/// Adds the squares of a bin to s0, from its value, that of its mirror image, and its root. It
/// overwrites the four parts of the values.
macro_rules! add_bin {
    ($a:literal $b:literal and $c:literal $d:literal by $cos:literal $sin:literal) => {
        concat!(
            // The even part, and the odd one.
            concat!("vadd.f32 s14, ", $a, ", ", $c, "\n vsub.f32 s15, ", $b, ", ", $d, "\n"),
            concat!("vadd.f32 ", $b, ", ", $b, ", ", $d, "\n vsub.f32 ", $a, ", ", $c, ", ", $a, "\n"),
            rotate!($b $a by $cos $sin into $c $d),
            concat!("vadd.f32 s14, s14, ", $c, "\n vadd.f32 s15, s15, ", $d, "\n"),
            "vmul.f32 s14, s14, s14\n vmul.f32 s15, s15, s15\n",
            "vadd.f32 s0, s0, s14\n vadd.f32 s0, s0, s15\n",
        )
    };
}

/// r9 and r11 walk the values and their mirror images, r12 the cosines and lr the sines. Where a
/// band starts at the end r5 of the one before it, they are in place already.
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
            "mov r5, #0",
            "vmov s1, r5",
            "mvn r5, r5",
            "2: ldrh r10, [r1], #4",
            "cmp r10, r5",
            "ldrh r5, [r1, #-2]",
            "bne 7f",
            "3: cmp r5, r7",
            "bhi 8f",
            "subs r10, r5, r10",
            "bls 8f",
            "vmov.f32 s0, s1",
            "lsrs r10, #1",
            "bcs 6f",
            "4: vldmia r9!, {{s2-s5}}",
            "vldmdb r11!, {{s6-s9}}",
            "vldmia r12!, {{s10, s11}}",
            "vldmia lr!, {{s12, s13}}",
            add_bin!("s2" "s3" and "s8" "s9" by "s10" "s12"),
            add_bin!("s4" "s5" and "s6" "s7" by "s11" "s13"),
            "subs r10, #1",
            "bne 4b",
            "5: vldr s2, [r3]",
            "vadd.f32 s2, s2, s0",
            "vstr s2, [r3]",
            "add r3, r8",
            "cmp r1, r2",
            "bne 2b",
            "b 8f",
            // The first of an odd number of bins.
            "6: vldmia r9!, {{s2, s3}}",
            "vldmdb r11!, {{s8, s9}}",
            "vldmia r12!, {{s10}}",
            "vldmia lr!, {{s12}}",
            add_bin!("s2" "s3" and "s8" "s9" by "s10" "s12"),
            "bne 4b",
            "b 5b",
            "7: add r9, r0, r10, lsl #3",
            "sub r11, r7, r10",
            "add r11, r0, r11, lsl #3",
            "add r11, #8",
            "add r12, r4, r10, lsl #2",
            "add lr, r12, r6",
            "cmp r10, #0",
            "bne 3b",
            "8: pop {{r4-r11}}",
        );
    }
}

/// Adds the sum of two squares to a total.
macro_rules! add_squares {
    ($x:literal $y:literal to $total:literal) => {
        concat!(
            concat!("vmul.f32 ", $x, ", ", $x, ", ", $x, "\n"),
            concat!("vmul.f32 ", $y, ", ", $y, ", ", $y, "\n"),
            concat!("vadd.f32 ", $x, ", ", $x, ", ", $y, "\n"),
            concat!("vadd.f32 ", $total, ", ", $total, ", ", $x, "\n"),
        )
    };
}

/// A bin and its mirror image share their even and odd parts, but for signs that a square loses.
/// The middle bin is its own image: both its totals are loaded before either is stored.
unsafe extern "C" fn add_bins(
    packed: *const [u32; 2],
    end: *const [u32; 2],
    cosines: *const u32,
    totals: *mut f32,
    rest: &[usize; 2],
) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = packed, "r1" = end, "r2" = cosines, "r3" = totals, "r12" = rest.as_ptr();
            "push {{r4-r7}}",
            "ldm r12, {{r4, r5}}",
            "sub r12, r1, r0",
            "add r12, r3, r12, lsr #1",
            "adds r0, #8",
            // The cosine and the sine of the bin, and of its image.
            "add r6, r2, r5, lsl #1",
            "add r7, r6, r5",
            "add r5, r2",
            "2: add r2, r4",
            "add r5, r4",
            "sub r6, r4",
            "sub r7, r4",
            "vldmia r0!, {{s0, s1}}",
            "vldmdb r1!, {{s2, s3}}",
            "vldr s4, [r2]",
            "vldr s5, [r5]",
            "vldr s6, [r6]",
            "vldr s7, [r7]",
            "vldr s14, [r3, #4]",
            "vldr s15, [r12, #-4]",
            "vadd.f32 s8, s0, s2",
            "vsub.f32 s9, s1, s3",
            "vadd.f32 s1, s1, s3",
            "vsub.f32 s0, s2, s0",
            "vmul.f32 s10, s1, s6",
            "vmul.f32 s11, s1, s7",
            "vmul.f32 s7, s0, s7",
            "vmul.f32 s6, s0, s6",
            "vadd.f32 s10, s10, s7",
            "vsub.f32 s11, s11, s6",
            "vadd.f32 s10, s8, s10",
            "vsub.f32 s11, s11, s9",
            rotate!("s1" "s0" by "s4" "s5" into "s2" "s3"),
            "vadd.f32 s8, s8, s2",
            "vadd.f32 s9, s9, s3",
            add_squares!("s8" "s9" to "s14"),
            add_squares!("s10" "s11" to "s15"),
            "vstr s14, [r3, #4]",
            "vstr s15, [r12, #-4]",
            "adds r3, #4",
            "sub r12, #4",
            "cmp r0, r1",
            "bls 2b",
            "pop {{r4-r7}}",
        );
    }
}
