//! A grid's energy in frequency bands, by Welch's method, as a logarithm: it spans many decades, and a
//! linear model would otherwise hear only the loudest windows.
//!
//! Frames overlap by half, and each is transformed when its last sample arrives. So the work is
//! spread over the window, and the memory follows the frame's length and not the window's.

use bytemuck::Zeroable;

use super::arena::Arena;
use super::arithmetic::{Levels, distance};
use super::fourier::{Circle, Complex, bin, taper, transform};
use super::{Plan, Sample};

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
                *feature = S::log(S::untapered(power, self.frames));
            }
        }
    }

    fn add_frame(&mut self, plan: &Plan, channel: usize, oldest: usize) -> Option<()> {
        let circle = Circle::whole(plan.section.cosines);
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
