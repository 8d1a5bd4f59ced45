//! Refuses a matrix that is too large, before it is allocated.

use std::hint::black_box;

/// The most that one matrix may take.
pub(crate) const MOST_BYTES: u64 = 16 << 30;

/// Checks that there is room for `rows` × `columns` values of four bytes. The error completes
/// "they take …".
pub(crate) fn check(rows: usize, columns: usize) -> Result<(), String> {
    let bytes = rows.saturating_mul(columns).saturating_mul(4);
    let size = bytes as f64 / f64::from(1 << 30);
    if bytes as u64 > MOST_BYTES {
        let limit = MOST_BYTES >> 30;
        return Err(format!("{size:.1} GiB, and the limit is {limit} GiB"));
    }
    // Memory that is never touched costs no time.
    black_box(&mut Vec::<u8>::new())
        .try_reserve_exact(bytes)
        .map_err(|_| format!("{size:.1} GiB, which is more memory than this process can get"))
}
