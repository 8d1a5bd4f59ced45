//! The sizes past which a file is refused. `docs/limits.md` states them for users.

/// Columns of a file, and inputs after encoding.
pub(super) const FEATURES: usize = 1_000_000;
pub(super) const LABELS: usize = 10_000;
/// A text column with more distinct values is taken for an identifier.
pub(super) const CATEGORIES: usize = 1_000;
/// A line, or a row that spans lines.
pub(super) const LINE_BYTES: usize = 16 << 20;
pub(super) const XML_BYTES: usize = 16 << 20;
pub(super) const XML_DEPTH: usize = 64;
/// A workbook, which is unpacked in memory.
pub(super) const WORKBOOK_BYTES: u64 = 1 << 30;
/// A JSON or CBOR file, which is parsed in memory, and a file of spans.
pub(super) const DOCUMENT_BYTES: u64 = 256 << 20;
/// All that precedes the samples of a WAV file.
pub(super) const WAV_HEADER_BYTES: u64 = 16 << 20;
/// The files in a zip archive, or below a folder.
pub(super) const FILES: usize = 1_000_000;
/// The spans that hold one instant.
pub(super) const OVERLAP: usize = 1_000;
/// The features and labels of a table in memory.
pub(super) const TABLE_BYTES: u64 = crate::data::allocation::MOST_BYTES;

/// Any packed file may unpack to this much.
pub(super) const UNPACKED_BYTES: u64 = 8 << 20;
/// Beyond that it may grow this many times. A ratio, unlike a size, shows at once.
pub(super) const UNPACKED_RATIO: u64 = 400;

pub(super) fn unpacked(packed: u64) -> u64 {
    UNPACKED_BYTES.max(packed.saturating_mul(UNPACKED_RATIO))
}
