//! The two kinds of logit: floats, and integers in a unit that the model states.

/// A score in log-odds. Integer logits wrap only in a model that breaks the format's bounds.
pub trait Logit: bytemuck::Pod + PartialOrd {
    /// Wide enough to add up the margins of a label set.
    type Total: Copy + PartialOrd;

    const ZERO: Self;
    /// What h² is given for a label that is on.
    const ON: Self;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// A label weight, times what h² is given for its label, which is not zero.
    fn times(self, given: Self) -> Self;
    /// So many times this.
    fn multiple(self, count: i8) -> Self;
    /// (1 − share) · a + share · b. An integer share counts in 2⁻¹⁴.
    fn blend(share: Self, a: Self, b: Self) -> Self;
    fn total(self) -> Self::Total;
    fn add_to(self, total: Self::Total) -> Self::Total;

    fn from_word(word: u32) -> Self {
        bytemuck::must_cast(word)
    }
}

impl Logit for f32 {
    type Total = Self;

    const ZERO: Self = 0.0;
    const ON: Self = 1.0;

    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        self - other
    }

    #[inline]
    fn times(self, given: Self) -> Self {
        self * given
    }

    #[inline]
    fn multiple(self, count: i8) -> Self {
        self * Self::from(count)
    }

    #[inline]
    fn blend(share: Self, a: Self, b: Self) -> Self {
        (1.0 - share) * a + share * b
    }

    #[inline]
    fn total(self) -> Self {
        self
    }

    #[inline]
    fn add_to(self, total: Self) -> Self {
        total + self
    }
}

impl Logit for i32 {
    type Total = i64;

    const ZERO: Self = 0;
    const ON: Self = 1;

    #[inline]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline]
    fn times(self, _on: Self) -> Self {
        self
    }

    #[inline]
    fn multiple(self, count: i8) -> Self {
        self.wrapping_mul(count.into())
    }

    #[inline]
    fn blend(share: Self, a: Self, b: Self) -> Self {
        let part = |value, share| crate::kernel::plain::rescale(value, share as u32, 0);
        part(a, (1 << 14).minus(share)).plus(part(b, share)) << 2
    }

    #[inline]
    fn total(self) -> i64 {
        self.into()
    }

    #[inline]
    fn add_to(self, total: i64) -> i64 {
        total.wrapping_add(self.into())
    }
}
