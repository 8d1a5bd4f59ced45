//! The clusters of the training examples, by which a model knows an unfamiliar input.

use bytemuck::must_cast;

/// A limit on the distance from the nearest centre, and an [`Axis`] for each feature.
#[derive(Clone, Copy, Debug)]
pub struct Clusters<'a> {
    /// A squared distance above this is unfamiliar.
    pub limit: u32,
    /// See [`Axis::parse`].
    pub axes: &'a [[u32; Axis::WORDS]],
}

/// How one feature becomes a coordinate, and where each centre lies along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The power of two that makes the feature a fixed-point number.
    pub exponent: i8,
    /// The fixed-point number at coordinate 0.
    pub origin: i32,
    /// The coordinates to one fixed-point step, in 2⁻¹⁶.
    pub gain: u16,
    /// The coordinate of each centre.
    pub centres: [i16; Clusters::CENTRES],
}

impl<'a> Clusters<'a> {
    /// Fewer centres are repeated up to this number.
    pub const CENTRES: usize = 12;

    /// `None` for a section that is absent, or cut short.
    #[inline]
    pub fn parse(words: &'a [u32]) -> Option<Self> {
        let (&limit, rest) = words.split_first()?;
        let (axes, []) = rest.as_chunks() else {
            return None;
        };
        Some(Self { limit, axes })
    }

    /// Appends the section.
    pub fn emit(&self, out: &mut impl Extend<u32>) {
        out.extend([self.limit]);
        out.extend(self.axes.as_flattened().iter().copied());
    }
}

impl Axis {
    /// The length of a record.
    pub const WORDS: usize = 2 + Clusters::CENTRES / 2;

    /// Any such words are an axis.
    #[inline]
    pub fn parse(&[origin, scale, ref centres @ ..]: &[u32; Self::WORDS]) -> Self {
        Self {
            exponent: (scale >> 16) as i8,
            origin: origin.cast_signed(),
            gain: scale as u16,
            centres: must_cast(*centres),
        }
    }

    /// Its record.
    pub fn emit(&self) -> [u32; Self::WORDS] {
        let mut words = [0; Self::WORDS];
        let [origin, scale, centres @ ..] = &mut words;
        *origin = self.origin.cast_unsigned();
        *scale = u32::from(self.gain) | u32::from(self.exponent.cast_unsigned()) << 16;
        *centres = must_cast(self.centres);
        words
    }
}
