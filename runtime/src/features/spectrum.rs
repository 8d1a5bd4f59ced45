//! The energy in frequency bands, by Welch's method, as a logarithm: it spans many decades, and a
//! linear model would otherwise hear only the loudest windows.
//!
//! Frames overlap by half, and each is transformed when its last sample arrives. So the work is
//! spread over the window, and the memory follows the frame's length and not the window's.

use bytemuck::Zeroable;

use super::arena::Arena;
use super::arithmetic::{Levels, distance};
use super::{Plan, Sample};
use crate::format::window::Number;

type Complex<S> = [S; 2];

type Absorb<'a, S> = fn(&mut Spectrum<'a, S>, &Plan, u32, &[Levels<S>], &mut [S]);

pub(crate) struct Spectrum<'a, S: Sample> {
    /// For each channel a ring of its last frame.
    history: &'a mut [S],
    /// The sum over the frames so far: the first band of every channel, then the second, and so on.
    powers: &'a mut [S::Wide],
    scratch: &'a mut [Complex<S>],
    frames: u32,
    /// Only `new` names the function, so firmware that never calls `new` links none of this file.
    absorb: Absorb<'a, S>,
}

impl<'a, S: Sample> Spectrum<'a, S> {
    pub fn new(plan: &Plan, arena: &mut Arena<'a>) -> Option<Self> {
        let sizes = plan.sizes();
        Some(Self {
            history: arena.take(sizes.history)?,
            powers: arena.take(sizes.powers)?,
            scratch: arena.take(sizes.scratch)?,
            frames: 0,
            absorb: Self::advance,
        })
    }

    /// Takes in the window's `count`th sample. After the last it writes the bands' features.
    pub fn absorb(&mut self, plan: &Plan, count: u32, levels: &[Levels<S>], features: &mut [S]) {
        (self.absorb)(self, plan, count, levels, features);
    }

    fn advance(&mut self, plan: &Plan, count: u32, levels: &[Levels<S>], features: &mut [S]) {
        let (count, frame) = (count as usize, plan.section.cosines.len());
        if count == 1 {
            bytemuck::fill_zeroes(self.powers);
            self.frames = 0;
        }
        let newest = (count - 1) & (frame - 1);
        for (channel, levels) in levels.iter().enumerate() {
            if let Some(slot) = self.history.get_mut(channel * frame + newest) {
                *slot = distance(levels);
            }
        }
        if count >= frame && count & (frame / 2 - 1) == 0 {
            for channel in 0..levels.len() {
                self.add_frame(plan, channel, count);
            }
            self.frames += 1;
        }
        if count == plan.window() {
            let before = features.len() - plan.bands() * levels.len();
            for (feature, &power) in features.iter_mut().skip(before).zip(&*self.powers) {
                *feature = S::level(power, self.frames);
            }
        }
    }

    /// The lookups cannot miss in a checked plan; `None` stands in for the panics of indexing.
    fn add_frame(&mut self, plan: &Plan, channel: usize, oldest: usize) -> Option<()> {
        let circle = Circle(plan.section.cosines);
        let frame = plan.section.cosines.len();
        let ring = self.history.get(channel * frame..)?.get(..frame)?;
        taper(ring, oldest, circle, self.scratch)?;
        transform(self.scratch, circle)?;
        for (band, &[first, end]) in plan.section.bands.iter().enumerate() {
            let mut power = S::Wide::zeroed();
            for k in u16::from_le_bytes(first)..u16::from_le_bytes(end) {
                let [re, im] = bin(self.scratch, k.into(), circle)?;
                re.add_square_to(&mut power);
                im.add_square_to(&mut power);
            }
            let total = self.powers.get_mut(band * plan.channels() + channel)?;
            S::add_power(power, total);
        }
        Some(())
    }
}

/// The cosines of a whole turn, in a power of two of steps.
#[derive(Clone, Copy)]
struct Circle<'a>(&'a [Number]);

impl Circle<'_> {
    fn cos<S: Sample>(self, k: usize) -> Option<S> {
        let bytes = self.0.get(k & self.0.len().wrapping_sub(1))?;
        Some(S::from_bytes(*bytes))
    }

    /// exp(−2πik / steps).
    fn root<S: Sample>(self, k: usize) -> Option<Complex<S>> {
        Some([self.cos(k)?, self.cos(k + self.0.len() / 4)?])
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
fn taper<S: Sample>(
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
fn transform<S: Sample>(values: &mut [Complex<S>], circle: Circle) -> Option<()> {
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
fn bin<S: Sample>(packed: &[Complex<S>], k: usize, circle: Circle) -> Option<Complex<S>> {
    let (&[a, b], &[c, d]) = (packed.get(k)?, packed.get(packed.len() - k)?);
    let even = [a.plus(c).half(), b.minus(d).half()];
    let odd = rotate([b.plus(d).half(), c.minus(a).half()], circle.root(k)?);
    Some([even[0].plus(odd[0]), even[1].plus(odd[1])])
}
