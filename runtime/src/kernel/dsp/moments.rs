//! The running sums of a window's statistics.

use core::arch::naked_asm;

/// Adds every `channels`th value to one channel's levels and squares, as `Run::add` does, and writes
/// their distances. It gives the sum of those, and the sum of their running sums.
#[inline(always)]
pub fn follow_run(
    (values, channels): (&[i32], usize),
    shift: u8,
    (levels, present, squares): (&mut [i32; 4], &mut u32, &mut i64),
    distances: &mut [i32],
) -> Option<[i32; 2]> {
    values.get(distances.len().checked_sub(1)?.checked_mul(channels)?)?;
    let (row, out) = (channels.wrapping_mul(4), distances.as_mut_ptr_range());
    // SAFETY: there is a distance, and a value for each.
    let sums = unsafe {
        follow(
            values.as_ptr(),
            row,
            out.start,
            out.end,
            levels,
            present,
            shift.into(),
            squares,
        )
    };
    Some(bytemuck::must_cast(sums))
}

/// A value lies between the extremes if it is at most r5 above r4, both unshifted. r6 is the shift,
/// r7 the distance of the least value, and r12 the latest distance. The sums are in r8 to r11.
#[unsafe(naked)]
unsafe extern "C" fn follow(
    values: *const i32,
    row_bytes: usize,
    distances: *mut i32,
    distances_end: *mut i32,
    levels: &mut [i32; 4],
    present: &mut u32,
    shift: u32,
    squares: &mut i64,
) -> u64 {
    naked_asm!(
        "push {{r4-r11, lr}}",
        "ldr lr, [sp, #36]",
        "ldr r8, [sp, #40]",
        "ldr r6, [sp, #44]",
        "ldr r9, [sp, #48]",
        "ldr r7, [lr]",
        "ldr r12, [lr, #4]",
        "ldr r4, [lr, #8]",
        "ldr r5, [lr, #12]",
        "ldr r8, [r8]",
        "ldr r10, [r9]",
        "ldr r11, [r9, #4]",
        "sub r12, r7",
        "subs r7, r4, r7",
        "subs r5, r4",
        "lsrs r5, r6",
        "asrs r4, r6",
        // Until a value is present the levels are 0, and only a missing one passes, at distance 0.
        "cmp r8, #0",
        "it eq",
        "moveq r4, #0x80000000",
        "mov r8, #0",
        "mov r9, #0",
        "2: ldr lr, [r0]",
        "sub lr, r4",
        "cmp lr, r5",
        "bhi 4f",
        "lsl lr, r6",
        "add r12, lr, r7",
        "3: str r12, [r2], #4",
        "add r8, r12",
        "add r9, r8",
        "smlal r10, r11, r12, r12",
        "add r0, r1",
        "cmp r2, r3",
        "bne 2b",
        "ldr r2, [sp, #36]",
        "ldr r3, [sp, #48]",
        "ldr r0, [r2]",
        "add r0, r12",
        "str r0, [r2, #4]",
        "str r10, [r3]",
        "str r11, [r3, #4]",
        "mov r0, r8",
        "mov r1, r9",
        "pop {{r4-r11, pc}}",
        // The rare cases: missing, too large, the first, or a new extreme.
        "4: add lr, r4",
        "cmp lr, #0x80000000",
        "beq 3b",
        "mvn r5, #0xFF000000",
        "lsrs r5, #1",
        "lsrs r5, r6",
        "cmp lr, r5",
        "it gt",
        "movgt lr, r5",
        "negs r5, r5",
        "cmp lr, r5",
        "it lt",
        "movlt lr, r5",
        "lsl lr, r6",
        "ldr r4, [sp, #40]",
        "ldr r7, [sp, #36]",
        "ldr r5, [r4]",
        "cbnz r5, 5f",
        "movs r5, #1",
        "str r5, [r4]",
        "str lr, [r7]",
        "strd lr, lr, [r7, #8]",
        "5: ldrd r4, r5, [r7, #8]",
        "cmp lr, r4",
        "it lt",
        "movlt r4, lr",
        "cmp lr, r5",
        "it gt",
        "movgt r5, lr",
        "strd r4, r5, [r7, #8]",
        "ldr r7, [r7]",
        "sub r12, lr, r7",
        "subs r7, r4, r7",
        "subs r5, r4",
        "lsrs r5, r6",
        "asrs r4, r6",
        "b 3b",
    )
}
