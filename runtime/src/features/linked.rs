//! The choice of which code for features firmware links.

/// The bit for the features of a grid, beside those for a list's signals and formulas.
pub const GRID: u32 = 1 << 31;

/// Links the code that has a bit in `CODE`, and no other.
#[derive(Clone, Copy, Debug)]
pub struct Linked<const CODE: u32>;

/// As the last parameter of a [`Memory`](crate::stream::Memory), links every kind of feature, so
/// that the tagger takes any plan that `aid train --auto` may choose.
pub type AnyPlan = Linked<{ u32::MAX }>;

/// Any [`Linked`].
pub trait Linking {
    /// Its bits.
    const CODE: u32;

    /// Whether it has all of `bits`. A branch on this is gone from firmware where it does not.
    #[inline(always)]
    fn has(bits: u32) -> bool {
        Self::CODE & bits == bits
    }
}

impl<const CODE: u32> Linking for Linked<CODE> {
    const CODE: u32 = CODE;
}
