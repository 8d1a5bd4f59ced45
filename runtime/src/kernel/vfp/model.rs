//! The scaler and the dot products.

use core::ops::Range;
use core::slice;

use crate::kernel::{PANEL, Panels, Scratch};

/// Adds the terms of one input, whose four weights are in the registers named first.
macro_rules! add_terms {
    ($w0:literal $w1:literal $w2:literal $w3:literal times $z:literal) => {
        concat!(
            concat!("vmul.f32 ", $w0, ", ", $w0, ", ", $z, "\n"),
            concat!("vmul.f32 ", $w1, ", ", $w1, ", ", $z, "\n"),
            concat!("vmul.f32 ", $w2, ", ", $w2, ", ", $z, "\n"),
            concat!("vmul.f32 ", $w3, ", ", $w3, ", ", $z, "\n"),
            concat!("vadd.f32 s0, s0, ", $w0, "\n"),
            concat!("vadd.f32 s1, s1, ", $w1, "\n"),
            concat!("vadd.f32 s2, s2, ", $w2, "\n"),
            concat!("vadd.f32 s3, s3, ", $w3, "\n"),
        )
    };
}

/// The twin of [`plain::product_f32`](crate::kernel::plain::product_f32).
#[inline]
pub fn product_f32(panels: Panels<'_>, scaled: &[f32], logits: &mut [u32]) {
    if let Some(logits) = panels.room_in(logits)
        && panels.words_each() == PANEL * scaled.len() + PANEL
    {
        // SAFETY: there is a panel for every four logits, and at least one. Each has four biases,
        // and four weights for each input.
        unsafe { product(panels.words.as_ptr(), scaled, logits) };
    }
}

#[inline(never)]
unsafe fn product(panels: *const u32, scaled: &[f32], logits: Range<*mut u32>) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = panels, "r1" = scaled.as_ptr(), "r2" = scaled.len(),
            "r3" = logits.start, "r12" = logits.end;
            "push {{r1, r2}}",
            "1:",
            "ldrd r1, r2, [sp]",
            "vldmia r0!, {{s0-s3}}",
            "subs r2, #6",
            "blo 3f",
            "2:",
            "vldmia r1!, {{s4-s7}}",
            "vldmia r0!, {{s8-s15}}",
            add_terms!("s8" "s9" "s10" "s11" times "s4"),
            add_terms!("s12" "s13" "s14" "s15" times "s5"),
            "vldmia r0!, {{s8-s15}}",
            add_terms!("s8" "s9" "s10" "s11" times "s6"),
            add_terms!("s12" "s13" "s14" "s15" times "s7"),
            "vldmia r1!, {{s4, s5}}",
            "vldmia r0!, {{s8-s15}}",
            add_terms!("s8" "s9" "s10" "s11" times "s4"),
            add_terms!("s12" "s13" "s14" "s15" times "s5"),
            "subs r2, #6",
            "bhs 2b",
            "3:",
            "adds r2, #6",
            "beq 5f",
            // The last inputs, fewer than six.
            "4:",
            "vldmia r1!, {{s4}}",
            "vldmia r0!, {{s8-s11}}",
            add_terms!("s8" "s9" "s10" "s11" times "s4"),
            "subs r2, #1",
            "bne 4b",
            "5:",
            "vstmia r3!, {{s0-s3}}",
            "cmp r3, r12",
            "bne 1b",
            "add sp, #8",
        );
    }
}

/// The twin of [`plain::scale_all`](crate::kernel::plain::scale_all).
#[inline]
pub fn scale_all<'s>(scaler: &[u32], features: &[f32], scratch: Scratch<'s>) -> &'s mut [f32] {
    let length = features.len().min(scaler.len() / 2).min(scratch.0.len());
    let scaled = scratch.0.as_mut_ptr().cast();
    // SAFETY: there are that many features, pairs in the scaler, and words of room, and the kernel
    // initialises every one of those.
    unsafe {
        scale_into(scaler.as_ptr(), features.as_ptr(), length, scaled);
        slice::from_raw_parts_mut(scaled, length)
    }
}

#[inline(always)]
unsafe fn scale_into(scaler: *const u32, features: *const f32, length: usize, scaled: *mut f32) {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        fpu_asm!(
            "r0" = scaler, "r1" = features, "r2" = length, "r3" = scaled;
            "subs r2, #4",
            "blo 3f",
            "2:",
            "vldmia r1!, {{s0-s3}}",
            "vldmia r0!, {{s4-s11}}",
            "vsub.f32 s0, s0, s4",
            "vsub.f32 s1, s1, s6",
            "vsub.f32 s2, s2, s8",
            "vsub.f32 s3, s3, s10",
            "vmul.f32 s0, s0, s5",
            "vmul.f32 s1, s1, s7",
            "vmul.f32 s2, s2, s9",
            "vmul.f32 s3, s3, s11",
            "vstmia r3!, {{s0-s3}}",
            "subs r2, #4",
            "bhs 2b",
            "3:",
            "adds r2, #4",
            "beq 5f",
            "4:",
            "vldmia r1!, {{s0}}",
            "vldmia r0!, {{s4, s5}}",
            "vsub.f32 s0, s0, s4",
            "vmul.f32 s0, s0, s5",
            "vstmia r3!, {{s0}}",
            "subs r2, #1",
            "bne 4b",
            "5:",
        );
    }
}
