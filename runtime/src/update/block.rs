//! The units in which the flash is used.

use bytemuck::must_cast_slice_mut;

/// What the flash is read and written in. It is aligned, as some drivers demand.
#[derive(Debug)]
pub(super) struct Block(pub [u32; 64]);

impl Block {
    pub const ERASED: Self = Self([u32::MAX; _]);

    /// Its first `count` bytes.
    pub fn bytes(&mut self, count: u32) -> &mut [u8] {
        let bytes = must_cast_slice_mut(&mut self.0).get_mut(..count as usize);
        bytes.unwrap_or_default()
    }
}

/// The bytes of a block, which are a power of two, and of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Geometry {
    pub block: u32,
    pub page: u32,
}

impl Geometry {
    /// From the flash's units, at compile time. The smallest block holds a model's header.
    pub const fn new(read: usize, write: usize, erase: usize) -> Self {
        let mut block = 32_usize;
        while !block.is_multiple_of(read) || !block.is_multiple_of(write) {
            block *= 2;
            assert!(
                block <= size_of::<Block>(),
                "the flash's units must divide 256"
            );
        }
        assert!(
            erase.is_multiple_of(block),
            "the flash's pages are too small"
        );
        Self {
            block: block as u32,
            page: erase as u32,
        }
    }
}
