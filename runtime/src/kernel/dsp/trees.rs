//! The walk down the trees of an integer model.

use core::arch::naked_asm;

/// The twin of the loop in `expansion::trees`, with a logit for each row. Like that, it stops at a
/// tree that is cut short, a feature that has no level, or a leaf that has no weights.
#[inline(always)]
pub fn add_leaves(trees: &[u32], step: u32, levels: &[u32], logits: &mut [u32]) {
    let (rows, count) = (logits.len(), 2 * levels.len());
    if (1..1 << 20).contains(&rows) {
        let (first, bytes) = (trees.as_ptr(), size_of_val(trees));
        // SAFETY: it checks each place against these sizes, and none of its products overflows.
        unsafe {
            walk(
                first,
                bytes,
                levels.as_ptr(),
                count,
                logits.as_mut_ptr(),
                rows,
                step,
            )
        };
    }
}

/// r4 is the tree's number of splits, r5 the node, and r7 the bytes of its splits and weights.
#[unsafe(naked)]
unsafe extern "C" fn walk(
    trees: *const u32,
    bytes: usize,
    levels: *const u32,
    level_count: usize,
    logits: *mut u32,
    rows: usize,
    step: u32,
) {
    naked_asm!(
        "push {{r4-r11, lr}}",
        "add r4, sp, #36",
        "ldm r4, {{r10-r12}}",
        "b 5f",
        "2: ldr r4, [r0], #4",
        "subs r5, r4, #1",
        "cmp r5, #127",
        "bhs 6f",
        "mla r6, r4, r11, r11",
        "adds r6, #3",
        "bic r6, #3",
        "add r7, r6, r4, lsl #3",
        "subs r1, r7",
        "blo 6f",
        "mov r5, r0",
        "3: ldrh r8, [r5, #4]",
        "ldr r9, [r5]",
        "cmp r8, r3",
        "bhs 6f",
        "ldrh r8, [r2, r8, lsl #1]",
        "cmp r8, r9",
        "it hi",
        "addhi r5, #1",
        "ldrb r8, [r5, #6]",
        "add r5, r0, r8, lsl #3",
        "cmp r8, r4",
        "blo 3b",
        "sub r8, #128",
        "cmp r8, r4",
        "bhi 6f",
        "add r5, r0, r4, lsl #3",
        "mla r5, r8, r11, r5",
        "sub r6, r11, #1",
        "4: ldrsb r8, [r5, r6]",
        "ldr r9, [r10, r6, lsl #2]",
        "mla r9, r8, r12, r9",
        "str r9, [r10, r6, lsl #2]",
        "subs r6, #1",
        "bhs 4b",
        "add r0, r7",
        "5: subs r1, #4",
        "bhs 2b",
        "6: pop {{r4-r11, pc}}",
    )
}
