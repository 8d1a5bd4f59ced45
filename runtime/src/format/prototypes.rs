//! The section of a radial basis.

use bytemuck::must_cast_slice;

use super::MAX_FEATURES;
use super::weights::{INFINITY, all_below};

/// A radial basis. Each prototype is one input of the panels.
#[derive(Clone, Copy, Debug)]
pub struct Prototypes<'a> {
    /// How many there are.
    pub count: usize,
    /// How fast an input falls with the squared distance.
    pub gamma: f32,
    /// The scaled features of each.
    pub centres: &'a [f32],
}

impl<'a> Prototypes<'a> {
    /// `None` if the model has none.
    #[inline]
    pub const fn parse(words: &'a [u32]) -> Option<Self> {
        let (&[count, gamma], centres) = some!(words.split_first_chunk());
        Some(Self {
            count: count as usize,
            gamma: f32::from_bits(gamma),
            centres: must_cast_slice(centres),
        })
    }

    #[inline(always)]
    pub(super) const fn checked(words: &'a [u32], features: usize) -> Option<Self> {
        let parsed = some!(Self::parse(words));
        let (_, numbers) = some!(words.split_first());
        let values = (parsed.count as u64).wrapping_mul(features as u64);
        let is_sound = parsed.count <= MAX_FEATURES
            && values == parsed.centres.len() as u64
            && all_below(INFINITY, numbers);
        if is_sound { Some(parsed) } else { None }
    }

    /// Appends the section's words.
    pub fn emit(&self, out: &mut impl Extend<u32>) {
        out.extend([self.count as u32, self.gamma.to_bits()]);
        out.extend(self.centres.iter().map(|value| value.to_bits()));
    }
}
