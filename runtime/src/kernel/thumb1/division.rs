//! Long division, in a tenth of the code of the library's routines.

use core::arch::naked_asm;

/// Rounded down, and 0 for a divisor of 0.
///
/// The dividend moves up out of r1:r0 into the remainder in r3, and the quotient follows it in.
// SAFETY: it follows the C convention, and restores r4 and r5.
#[unsafe(naked)]
pub extern "C" fn quotient(dividend: u64, divisor: u32) -> u64 {
    naked_asm!(
        "push {{r4, r5, lr}}",
        "movs r4, #64",
        "cmp r2, #0",
        "beq 7f",
        // A power of two is all taken out of both.
        "2: lsrs r3, r2, #1",
        "bcs 3f",
        "movs r2, r3",
        "lsls r3, r1, #31",
        "lsrs r0, #1",
        "orrs r0, r3",
        "lsrs r1, #1",
        "b 2b",
        "3: beq 8f",
        "movs r3, #0",
        "cmp r1, #0",
        "bne 4f",
        "movs r1, r0",
        "movs r0, #0",
        "movs r4, #32",
        // The dividend's leading zeros pass a byte at a time.
        "4: lsrs r5, r1, #24",
        "bne 5f",
        "lsls r1, #8",
        "lsrs r5, r0, #24",
        "orrs r1, r5",
        "lsls r0, #8",
        "subs r4, #8",
        "bne 4b",
        "7: movs r0, #0",
        "movs r1, #0",
        "8: pop {{r4, r5, pc}}",
        "5: adds r0, r0",
        "adcs r1, r1",
        "adcs r3, r3",
        "bcs 6f",
        "cmp r3, r2",
        "blo 9f",
        "6: subs r3, r2",
        "adds r0, #1",
        "9: subs r4, #1",
        "bne 5b",
        "pop {{r4, r5, pc}}",
    )
}
