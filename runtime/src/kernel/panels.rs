//! The weights as the kernels read them.

/// Weights are stored for this many rows side by side, so that one load of x serves them all.
pub const PANEL: usize = 4;

/// One or more panels of equal length, each with the weights of four rows.
#[derive(Clone, Copy, Debug)]
pub struct Panels<'a> {
    // The tuned kernels rely on it that `words` is `count` times `words_each` long, and not empty.
    pub(super) words: &'a [u32],
    #[cfg(any(kernels = "dsp", kernels = "vfp"))]
    count: usize,
    words_each: usize,
}

impl<'a> Panels<'a> {
    /// `None` unless `words` is just that many panels of that length.
    pub const fn new(words: &'a [u32], count: usize, words_each: usize) -> Option<Self> {
        // `checked_mul` would bring a routine for division into a Cortex-M0's flash.
        if words.is_empty() || (count as u64).wrapping_mul(words_each as u64) != words.len() as u64
        {
            return None;
        }
        Some(Self {
            words,
            #[cfg(any(kernels = "dsp", kernels = "vfp"))]
            count,
            words_each,
        })
    }

    /// The length of a panel.
    #[inline]
    pub const fn words_each(self) -> usize {
        self.words_each
    }

    /// The first four of `logits` for each panel, if there are so many.
    #[cfg(any(kernels = "dsp", kernels = "vfp"))]
    #[inline(always)]
    pub(super) fn room_in(self, logits: &mut [u32]) -> Option<core::ops::Range<*mut u32>> {
        let (fours, _) = logits.as_chunks_mut::<PANEL>();
        Some(
            fours
                .get_mut(..self.count)?
                .as_flattened_mut()
                .as_mut_ptr_range(),
        )
    }

    /// Each panel by itself.
    #[inline]
    pub(crate) fn singly(self) -> impl Iterator<Item = Self> {
        self.iter().map(move |words| Self {
            words,
            #[cfg(any(kernels = "dsp", kernels = "vfp"))]
            count: 1,
            ..self
        })
    }

    /// The words of each panel.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'a [u32]> {
        let mut rest = self.words;
        core::iter::from_fn(move || rest.split_off(..self.words_each))
    }
}
