//! Spans whose cost is known by hand, then compiled code that uses many kinds of instruction.

#![no_std]
#![no_main]

use core::hint::black_box;

use harness::host::{Input, Output};
use harness::mark;

#[harness::entry]
fn main() -> ! {
    by_hand();
    let mut values = [0.0f32; 16];
    Input::open().read(&mut values);
    mark();
    let mixed = mix(black_box(&mut values));
    mark();
    Output::open().write(&[mixed]);
    harness::exit(0)
}

#[inline(never)]
fn mix(values: &mut [f32; 16]) -> f32 {
    values.sort_unstable_by(f32::total_cmp);
    let (mut whole, mut wide, mut sum) = (1u32 << 30, 1.0f64, 0.0);
    for (index, value) in values.iter().enumerate() {
        whole /= black_box(*value as u32 % 3 + 1);
        wide = black_box(wide * f64::from(*value));
        sum += value / black_box(index as i16 + 1) as f32;
    }
    black_box((whole, wide));
    sum
}

/// An empty span, and then one for each line.
#[cfg(target_arch = "arm")]
#[inline(never)]
fn by_hand() {
    // SAFETY: the loads read the stack, and all that is pushed is popped.
    unsafe {
        core::arch::asm!(
            "bl mark",
            "bl mark; ldr r0, [sp]; ldr r1, [sp, #4]; adds r0, r1",
            "bl mark; push {{r4, r5, r6}}; pop {{r4, r5, r6}}",
            "bl mark; movs r0, #3; 2: subs r0, #1; bne 2b",
            "bl mark",
            clobber_abi("C"),
        );
        #[cfg(target_abi = "eabihf")]
        core::arch::asm!(
            "bl mark; vfma.f32 s0, s1, s2; vmla.f32 s0, s1, s2; vmul.f32 s0, s1, s2",
            "bl mark; vpush {{d8, d9}}; vldr d0, [sp]; vstr s0, [sp, #-4]; vpop {{d8, d9}}",
            "bl mark; vdiv.f32 s0, s1, s2; vsqrt.f32 s0, s1; udiv r0, r1, r2; ldrd r0, r1, [sp]",
            "bl mark; vnmla.f32 s0, s1, s2; vfnms.f32 s0, s1, s2; vnmul.f32 s0, s1, s2",
            "vmov r0, r1, d0; vmov s0, r0; vcvt.f32.s32 s0, s0; vneg.f32 s0, s0; pld [sp]",
            "mov r2, sp; ldrex r0, [r2]; ldrexb r0, [r2]; clrex; ldrsh r0, [r2], #2",
            "mov r2, sp; vldm r2!, {{s0-s4}}; ldmdb r2, {{r0, r1, r3, r12}}; mla r0, r1, r2, r3",
            "movs r0, #0; it ne; ldrne r1, [r2]; tbb [pc, r0]; .byte 1, 1",
            clobber_abi("C"),
        );
    }
}

#[cfg(not(target_arch = "arm"))]
fn by_hand() {}
