//! A grid's energy in frequency bands, by Welch's method, as a logarithm: it spans many decades, and a
//! linear model would otherwise hear only the loudest windows.
//!
//! Frames overlap by half, and each is transformed when its last sample arrives. So the work is
//! spread over the window, and the memory follows the frame's length and not the window's.
//! With several slices, each run of frames has bands of its own: a coarse spectrogram.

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
    /// The slices of a window, and those that are complete.
    slices: u8,
    complete: u8,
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
            slices: plan.section.header.slices,
            complete: 0,
            end_run: Self::advance,
        })
    }

    /// Follows a run that ends with the window's `count`th sample. After a slice's last frame it
    /// writes the bands' features. `scratch` has room for a frame.
    pub fn end_run(
        &mut self,
        plan: &RunningPlan,
        count: u32,
        scratch: &mut [S],
        features: &mut [S],
    ) {
        let half = plan.cosines.len() / 2;
        if count as usize & half.wrapping_sub(1) == 0 {
            (self.end_run)(self, plan, count as usize, scratch, features);
        }
    }

    fn advance(&mut self, plan: &RunningPlan, count: usize, scratch: &mut [S], features: &mut [S]) {
        let frame = plan.cosines.len();
        if count < frame {
            (self.frames, self.complete) = (0, 0);
            return;
        }
        if self.frames == 0 {
            clear(self.powers);
        }
        for channel in 0..plan.channels() {
            self.add_frame(plan, channel, count, scratch.as_chunks_mut().0);
        }
        self.frames += 1;
        // The frames so far and those of a window, each times half a frame.
        let half = frame / 2;
        let (done, all) = (count - half, (plan.window & !(half - 1)) - half);
        let (slices, complete) = (usize::from(self.slices), usize::from(self.complete));
        if done * slices >= (complete + 1) * all {
            let each = plan.bands.len() * plan.channels();
            let before = features.len().wrapping_sub((slices - complete) * each);
            // A spare power at the end lands in the next slice, before that is written.
            for (feature, &power) in features.iter_mut().skip(before).zip(&*self.powers) {
                keep_rolled();
                *feature = S::log(S::untapered(power, self.frames));
            }
            (self.frames, self.complete) = (0, self.complete + 1);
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
