//! Divides the caller's memory among the parts of a stream.

use bytemuck::Pod;

/// The memory that is not yet given out.
pub(crate) struct Arena<'a>(pub &'a mut [u64]);

impl<'a> Arena<'a> {
    /// The next `words` words, as items of any type that fills them evenly.
    #[inline(always)]
    pub fn take<T: Pod>(&mut self, words: usize) -> Option<&'a mut [T]> {
        bytemuck::try_cast_slice_mut(self.0.split_off_mut(..words)?).ok()
    }
}
