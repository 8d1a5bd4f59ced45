//! The Fourier transform of one real frame.
//!
//! The lookups cannot miss in a checked plan; `None` stands in for the panics of indexing.

use bytemuck::Zeroable;

use super::Sample;
use crate::format::window::Number;

pub(super) type Complex<S> = [S; 2];

/// The cosines of a whole turn, in a power of two of steps.
#[derive(Clone, Copy)]
pub(super) struct Circle<'a> {
    cosines: &'a [Number],
    /// How many of the cosines one step passes.
    stride: usize,
}

impl<'a> Circle<'a> {
    /// One step for each cosine.
    pub fn whole(cosines: &'a [Number]) -> Self {
        Self { cosines, stride: 1 }
    }

    /// So many steps, if the cosines have them.
    pub fn with_steps(cosines: &'a [Number], steps: usize) -> Option<Self> {
        let stride = cosines.len().checked_shr(steps.trailing_zeros())?;
        (steps.is_power_of_two() && stride > 0).then_some(Self { cosines, stride })
    }

    pub fn cos<S: Sample>(self, k: usize) -> Option<S> {
        self.stored(k * self.stride)
    }

    fn stored<S: Sample>(self, index: usize) -> Option<S> {
        let bytes = self
            .cosines
            .get(index & self.cosines.len().wrapping_sub(1))?;
        Some(S::from_bytes(*bytes))
    }

    /// exp(−2πik / steps).
    fn root<S: Sample>(self, k: usize) -> Option<Complex<S>> {
        let later = k * self.stride + self.cosines.len() / 4;
        Some([self.cos(k)?, self.stored(later)?])
    }
}

fn rotate<S: Sample>([re, im]: Complex<S>, [cos, sin]: Complex<S>) -> Complex<S> {
    [
        re.times(cos).minus(im.times(sin)),
        re.times(sin).plus(im.times(cos)),
    ]
}

/// Takes the mean out of a frame, applies the Hann window, and packs each pair of values as one
/// complex number, in bit-reversed order.
pub(super) fn taper<S: Sample>(
    ring: &[S],
    oldest: usize,
    circle: Circle,
    out: &mut [Complex<S>],
) -> Option<()> {
    let mut sum = S::Wide::zeroed();
    ring.iter().for_each(|value| value.add_to(&mut sum));
    let mean = S::mean(sum, ring.len() as u32);
    let tapered = |t: usize| {
        let value = ring.get((oldest + t) & (ring.len() - 1))?;
        let value = value.minus(mean).guarded();
        Some(value.minus(value.times(circle.cos(t)?)).half())
    };
    let spare_bits = out.len().leading_zeros() + 1;
    for pair in 0..out.len() {
        let place = pair.reverse_bits().wrapping_shr(spare_bits);
        *out.get_mut(place)? = [tapered(2 * pair)?, tapered(2 * pair + 1)?];
    }
    Some(())
}

/// The radix-2 Fourier transform. Each stage halves its values, so that none grows.
pub(super) fn transform<S: Sample>(values: &mut [Complex<S>], circle: Circle) -> Option<()> {
    let (mut span, mut turn) = (1, values.len());
    while span < values.len() {
        for offset in 0..span {
            let root = circle.root(offset * turn)?;
            let mut low = offset;
            while let Some([a, .., b]) = values.get_mut(low..low + span + 1) {
                let ([re, im], [x, y]) = (*a, if offset == 0 { *b } else { rotate(*b, root) });
                *a = [re.plus(x).half(), im.plus(y).half()];
                *b = [re.minus(x).half(), im.minus(y).half()];
                low += 2 * span;
            }
        }
        (span, turn) = (2 * span, turn / 2);
    }
    Some(())
}

/// Bin `k` of the real frame, times 2 / frame, from the transform of its packed pairs.
pub(super) fn bin<S: Sample>(
    packed: &[Complex<S>],
    k: usize,
    circle: Circle,
) -> Option<Complex<S>> {
    let (&[a, b], &[c, d]) = (packed.get(k)?, packed.get(packed.len() - k)?);
    let even = [a.plus(c).half(), b.minus(d).half()];
    let odd = rotate([b.plus(d).half(), c.minus(a).half()], circle.root(k)?);
    Some([even[0].plus(odd[0]), even[1].plus(odd[1])])
}
