//! The Fourier transform of one real frame.
//!
//! The lookups cannot miss in a checked plan; `None` stands in for the panics of indexing.

use core::iter::zip;
use core::ops::Range;

use bytemuck::Zeroable;

use super::Sample;
use crate::format::window::Number;
use crate::kernel::{keep_rolled, narrow_quotient};

pub(super) type Complex<S> = [S; 2];

/// The cosines of a whole turn, in a power of two of steps.
#[derive(Clone, Copy)]
pub struct Circle<'a> {
    pub(super) cosines: &'a [Number],
    /// How many of the cosines one step passes.
    pub(super) stride: usize,
}

impl<'a> Circle<'a> {
    /// One step for each cosine.
    pub fn whole(cosines: &'a [Number]) -> Self {
        Self { cosines, stride: 1 }
    }

    /// So many steps, if the cosines have them.
    pub fn with_steps(cosines: &'a [Number], steps: usize) -> Option<Self> {
        let stride = narrow_quotient(cosines.len(), steps);
        (steps.is_power_of_two() && stride > 0).then_some(Self { cosines, stride })
    }

    pub fn cos<S: Sample>(self, k: usize) -> Option<S> {
        self.stored(k * self.stride)
    }

    fn stored<S: Sample>(self, index: usize) -> Option<S> {
        let bytes = self
            .cosines
            .get(index & self.cosines.len().wrapping_sub(1))?;
        Some(S::stored(bytes))
    }
}

/// The earlier and the later half of a frame, and its mean.
pub struct Frame<'a, S> {
    pub halves: [&'a [S]; 2],
    pub mean: S,
}

/// Of a ring that starts at its start or its middle. The mean is summed from its start.
#[inline(never)]
pub(super) fn halves<S: Sample>(ring: &[S], oldest: usize) -> Option<Frame<'_, S>> {
    let mut sum = S::Wide::zeroed();
    for eight in ring.as_chunks::<8>().0 {
        keep_rolled();
        S::add_eight(eight, &mut sum);
    }
    let (first, second) = ring.split_at_checked(ring.len() / 2)?;
    Some(Frame {
        halves: if oldest == 0 {
            [first, second]
        } else {
            [second, first]
        },
        mean: S::mean(sum, ring.len() as u32),
    })
}

/// Takes the mean out of a frame, applies the Hann window, and packs each pair of values as one
/// complex number, in bit-reversed order.
#[inline(never)]
pub(super) fn taper<S: Sample>(
    frame: Frame<S>,
    circle: Circle,
    out: &mut [Complex<S>],
) -> Option<()> {
    let (gain, mut at) = (S::taper_gain(2 * out.len()), 0);
    let out = out.as_chunks_mut::<2>().0;
    // A pair of the first half and its twin of the second become neighbours.
    for (side, half) in frame.halves.into_iter().enumerate() {
        keep_rolled();
        let mut place = 0;
        for (index, &[a, b]) in half.as_chunks::<2>().0.iter().enumerate() {
            keep_rolled();
            let mut tapered = |value: S| {
                let (value, cosine) = (value.minus(frame.mean).guarded(), circle.cosines.get(at)?);
                at += circle.stride;
                Some(value.minus(value.times(S::stored(cosine))).tapered(gain))
            };
            out.get_mut(place)?[side % 2] = [tapered(a)?, tapered(b)?];
            place = (index + 1)
                .reverse_bits()
                .wrapping_shr(out.len().leading_zeros() + 1);
        }
    }
    Some(())
}

/// The radix-2 Fourier transform.
#[inline(never)]
pub(super) fn transform<S: Sample>(values: &mut [Complex<S>], circle: Circle) -> Option<()> {
    let sines = circle.cosines.get(circle.cosines.len() / 4..)?;
    let (mut span, mut turn) = (1, values.len() * circle.stride);
    while span < values.len() {
        butterflies(values, 0, span, |value| value);
        for offset in 1..span {
            keep_rolled();
            let root = [
                circle.cosines.get(offset * turn)?,
                sines.get(offset * turn)?,
            ];
            let root = root.map(S::stored);
            butterflies(values, offset, span, |value| S::rotate(value, root));
        }
        (span, turn) = (2 * span, turn / 2);
    }
    Some(())
}

/// Those of one stage that share a root.
#[inline(always)]
fn butterflies<S: Sample>(
    values: &mut [Complex<S>],
    mut low: usize,
    span: usize,
    rotate: impl Fn(Complex<S>) -> Complex<S>,
) {
    while let Some((high, before)) = values
        .get_mut(..=low + span)
        .and_then(<[_]>::split_last_mut)
        && let Some(own) = before.get_mut(low)
    {
        keep_rolled();
        let ([x, y], [re, im]) = (rotate(*high), *own);
        *own = [re.plus(x).shed(), im.plus(y).shed()];
        *high = [re.minus(x).shed(), im.minus(y).shed()];
        low += 2 * span;
    }
}

/// Adds the squares of some bins to `power`.
#[inline(always)]
pub(super) fn add_squares<S: Sample>(
    packed: &[Complex<S>],
    circle: Circle,
    [first, end]: [usize; 2],
    power: &mut S::Wide,
) -> Option<()> {
    bins(packed, first..end, circle, |[re, im]| {
        re.add_square_to(power);
        im.add_square_to(power);
    })
}

/// Shows some bins of the real frame, times 2 / frame, from the transform of its packed pairs.
#[inline(always)]
pub(super) fn bins<S: Sample>(
    packed: &[Complex<S>],
    range: Range<usize>,
    circle: Circle,
    mut visit: impl FnMut(Complex<S>),
) -> Option<()> {
    let mirrored =
        (packed.len() + 1).checked_sub(range.end)?..(packed.len() + 1).checked_sub(range.start)?;
    let (mut at, sines) = (
        range.start * circle.stride,
        circle.cosines.get(circle.cosines.len() / 4..)?,
    );
    for (&[a, b], &[c, d]) in zip(packed.get(range)?, packed.get(mirrored)?.iter().rev()) {
        keep_rolled();
        let root = [
            S::stored(circle.cosines.get(at)?),
            S::stored(sines.get(at)?),
        ];
        let even = [a.plus(c).shed(), b.minus(d).shed()];
        let odd = S::rotate([b.plus(d).shed(), c.minus(a).shed()], root);
        visit([even[0].plus(odd[0]), even[1].plus(odd[1])]);
        at += circle.stride;
    }
    Some(())
}
