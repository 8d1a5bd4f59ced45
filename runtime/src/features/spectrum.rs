//! A grid's energy in frequency bands, by Welch's method, as a logarithm: it spans many decades, and a
//! linear model would otherwise hear only the loudest windows.
//!
//! Frames overlap by half, and each is transformed when its last sample arrives. So the work is
//! spread over the window, and the memory follows the frame's length and not the window's.

use super::arena::Arena;
use super::fourier::{Circle, Complex, halves};
use super::{Plan, RunningPlan, Sample, tuned};
use crate::kernel::{clear, keep_rolled};

type EndRun<'a, S> = fn(&mut Spectrum<'a, S>, &RunningPlan, usize, &mut [S], &mut [S]);

pub(crate) struct Spectrum<'a, S: Sample> {
    /// For each channel a ring of its last frame.
    pub history: &'a mut [S],
    /// The sum over the frames so far: the first band of every channel, then the second, and so on.
    powers: &'a mut [S::Wide],
    frames: u32,
    /// Only `new` names the function, so firmware that never calls `new` links none of this file.
    end_run: EndRun<'a, S>,
}

impl<'a, S: Sample> Spectrum<'a, S> {
    #[inline(always)]
    pub fn new(plan: &Plan, arena: &mut Arena<'a>) -> Option<Self> {
        let sizes = plan.sizes();
        Some(Self {
            history: arena.take(sizes.history)?,
            powers: arena.take(sizes.powers)?,
            frames: 0,
            end_run: Self::advance,
        })
    }

    /// Follows a run that ends with the window's `count`th sample. After the last it writes the
    /// bands' features. `scratch` has room for a frame.
    pub fn end_run(
        &mut self,
        plan: &RunningPlan,
        count: u32,
        scratch: &mut [S],
        features: &mut [S],
    ) {
        let half = plan.cosines.len() / 2;
        if count as usize & half.wrapping_sub(1) == 0 || count as usize == plan.window {
            (self.end_run)(self, plan, count as usize, scratch, features);
        }
    }

    fn advance(&mut self, plan: &RunningPlan, count: usize, scratch: &mut [S], features: &mut [S]) {
        let frame = plan.cosines.len();
        if count == frame {
            clear(self.powers);
            self.frames = 0;
        }
        if count >= frame && count & (frame / 2 - 1) == 0 {
            for channel in 0..plan.channels() {
                self.add_frame(plan, channel, count, scratch.as_chunks_mut().0);
            }
            self.frames += 1;
        }
        if count == plan.window {
            let before = features.len() - plan.bands.len() * plan.channels();
            for (feature, &power) in features.iter_mut().skip(before).zip(&*self.powers) {
                keep_rolled();
                *feature = S::log(S::untapered(power, self.frames));
            }
        }
    }

    fn add_frame(
        &mut self,
        plan: &RunningPlan,
        channel: usize,
        oldest: usize,
        packed: &mut [Complex<S>],
    ) -> Option<()> {
        let circle = Circle::whole(plan.cosines);
        let frame = plan.cosines.len();
        let ring = self.history.get(channel * frame..)?.get(..frame)?;
        tuned::transform(halves(ring, oldest & (frame - 1))?, circle, packed)?;
        let totals = (self.powers.get_mut(channel..)?, plan.channels());
        tuned::add_powers(packed, circle, plan.bands, totals)
    }
}
