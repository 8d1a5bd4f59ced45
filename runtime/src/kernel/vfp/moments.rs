//! The running sums of a window's statistics.

use core::arch::asm;
use core::mem::MaybeUninit;

use crate::kernel::RUN;

/// The twin of `libm::sqrtf`. Both round correctly.
#[inline(always)]
pub fn sqrt(value: f32) -> f32 {
    let mut bits = value.to_bits();
    // SAFETY: it changes only the registers that it names. Rust takes no operand in an FPU that
    // lacks doubles.
    unsafe {
        asm!(
            "vmov s0, {0}", "vsqrt.f32 s0, s0", "vmov {0}, s0",
            inout(reg) bits, out("s0") _, options(pure, nomem, nostack),
        );
    }
    f32::from_bits(bits)
}

/// What the kernel reads, in the order of its registers. Distances are in bytes.
#[repr(C)]
struct Arguments {
    values: *const f32,
    row: usize,
    shares: *const f32,
    shares_end: *const f32,
    levels: *mut [f32; 4],
    sums: *mut [f32; 4],
    counts: *mut [u32; 2],
    distances: *mut f32,
    distances_apart: usize,
}

/// The twin of `Run::add`, whose fields these are. There is one of `shares` for each sample.
#[inline(always)]
pub fn add_run(
    (values, shares, position): (&[f32], &[f32], usize),
    levels: &mut [[f32; 4]],
    sums: &mut [[f32; 4]],
    counts: &mut [[u32; 2]],
    (history, stride): (&mut [f32], usize),
    limit: f32,
) -> Option<()> {
    let (channels, rows, mut unkept) = (
        levels.len(),
        shares.len(),
        [MaybeUninit::<f32>::uninit(); RUN],
    );
    // These are 16 bits in a plan, so nothing below overflows.
    let is_sound =
        (1..1 << 16).contains(&channels) && (1..=RUN).contains(&rows) && stride < 1 << 16;
    if !is_sound
        || values.len() < channels * rows
        || sums.len() < channels
        || counts.len() < channels
    {
        return None;
    }
    let (distances, stride) = match history.len() >= (channels - 1) * stride + rows {
        true => (history.as_mut_ptr(), stride),
        false => (unkept.as_mut_ptr().cast(), 0),
    };
    let arguments = Arguments {
        values: values.as_ptr(),
        row: 4 * channels,
        shares: shares.as_ptr(),
        shares_end: shares.as_ptr_range().end,
        levels: levels.as_mut_ptr(),
        sums: sums.as_mut_ptr(),
        counts: counts.as_mut_ptr(),
        distances,
        distances_apart: 4 * stride,
    };
    // SAFETY: there is a row and a channel. For each channel there is state, a value in each row,
    // and room for its distances.
    unsafe { welford(&arguments, position as f32 * 0.5, limit) };
    Some(())
}

/// Takes a value into `$new`, and adds its distance to the sums. The labels lead to the rare cases
/// and back.
macro_rules! add_value {
    ($new:literal, $share:literal, $distance:literal, $rare:literal, $back:literal) => {
        concat!(
            concat!("vldr ", $new, ", [r0]\n"),
            "add r0, r2\n",
            // NaN is less than anything here.
            concat!(
                "vcmp.f32 ",
                $new,
                ", s2\n vmrs APSR_nzcv, fpscr\n blt ",
                $rare,
                "f\n"
            ),
            concat!(
                "vcmp.f32 ",
                $new,
                ", s3\n vmrs APSR_nzcv, fpscr\n bgt ",
                $rare,
                "f\n"
            ),
            concat!($back, ": vsub.f32 ", $distance, ", ", $new, ", s0\n"),
            concat!("vadd.f32 s7, s7, ", $distance, "\n"),
            concat!("vsub.f32 s13, ", $distance, ", s4\n"),
            concat!("vmul.f32 ", $share, ", s13, ", $share, "\n"),
            concat!("vadd.f32 s4, s4, ", $share, "\n"),
            concat!("vsub.f32 ", $share, ", ", $distance, ", s4\n"),
            concat!("vmul.f32 ", $share, ", s13, ", $share, "\n"),
            concat!("vadd.f32 s5, s5, ", $share, "\n"),
            "vmul.f32 s13, s13, s14\n vadd.f32 s6, s6, s13\n vadd.f32 s14, s14, s15\n",
        )
    };
}

/// The rare cases of a value in `$new`: missing, and so `$old` again; too large; the first; or a
/// new extreme.
macro_rules! admit_value {
    ($new:literal, $old:literal, $rare:literal, $back:literal) => {
        concat!(
            concat!($rare, ": vabs.f32 s13, ", $new, "\n"),
            "vcmp.f32 s13, s17\n vmrs APSR_nzcv, fpscr\n bls 8f\n",
            concat!(
                "vmov r11, s13\n cmp r11, #0x7f800000\n itt hs\n vmovhs.f32 ",
                $new,
                ", ",
                $old,
                "\n"
            ),
            concat!("bhs ", $back, "b\n"),
            concat!("vcmp.f32 ", $new, ", #0\n vmrs APSR_nzcv, fpscr\n"),
            concat!(
                "ite mi\n vnegmi.f32 ",
                $new,
                ", s17\n vmovpl.f32 ",
                $new,
                ", s17\n"
            ),
            "8: ldr r11, [r7]\n cmp r11, #0\n beq 9f\n",
            concat!(
                "vcmp.f32 ",
                $new,
                ", s2\n vmrs APSR_nzcv, fpscr\n it mi\n vmovmi.f32 s2, ",
                $new,
                "\n"
            ),
            concat!(
                "vcmp.f32 ",
                $new,
                ", s3\n vmrs APSR_nzcv, fpscr\n it gt\n vmovgt.f32 s3, ",
                $new,
                "\n"
            ),
            concat!("b ", $back, "b\n"),
            "9: mov r11, #1\n str r11, [r7]\n",
            concat!(
                "vmov.f32 s0, ",
                $new,
                "\n vmov.f32 s2, s0\n vmov.f32 s3, s0\n b ",
                $back,
                "b\n"
            ),
        )
    };
}

/// `lead` is half the first sample's position. The levels are in s0 to s3, the sums in s4 to s7,
/// and two values go through each turn of the loop.
#[inline(always)]
unsafe fn welford(arguments: *const Arguments, lead: f32, limit: f32) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = arguments, "r1" = lead.to_bits(), "r2" = limit.to_bits();
            "push {{r4-r11}}",
            "vpush {{s16, s17}}",
            "vmov s16, s17, r1, r2",
            "vmov.f32 s15, #0.5",
            "ldm r0, {{r1-r9}}",
            "add r12, r1, r2",
            // Each channel.
            "2: vldm r5, {{s0-s3}}",
            "vldm r6, {{s4-s7}}",
            "vmov.f32 s14, s16",
            "mov r0, r1",
            "mov r10, r3",
            "mov lr, r8",
            // No value lies between the extremes of none.
            "ldr r11, [r7]",
            "cmp r11, #0",
            "it eq",
            "vmoveq.f32 s2, s15",
            // An odd number of values starts with the second of a turn.
            "sub r11, r4, r3",
            "tst r11, #4",
            "beq 3f",
            "vmov.f32 s8, s1",
            "vldmia r10!, {{s10}}",
            "sub lr, #4",
            "b 4f",
            "3: vldmia r10!, {{s9, s10}}",
            add_value!("s8", "s9", "s11", "20", "21"),
            "vstr s11, [lr]",
            "4:",
            add_value!("s1", "s10", "s11", "30", "31"),
            "vstr s11, [lr, #4]",
            "add lr, #8",
            "cmp r10, r4",
            "bne 3b",
            "ldr r11, [r7], #8",
            "cmp r11, #0",
            "it ne",
            "vstmne r5, {{s0-s3}}",
            "vstmia r6!, {{s4-s7}}",
            "adds r5, #16",
            "add r8, r9",
            "adds r1, #4",
            "cmp r1, r12",
            "bne 2b",
            "b 5f",
            admit_value!("s8", "s1", "20", "21"),
            admit_value!("s1", "s8", "30", "31"),
            "5: vpop {{s16, s17}}",
            "pop {{r4-r11}}",
        );
    }
}
