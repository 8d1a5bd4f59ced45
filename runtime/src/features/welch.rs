//! The spectrum of a whole series by Welch's method, and the features that follow from it.

use bytemuck::Zeroable;

use super::fourier::{Circle, Complex, halves};
use super::statistics::log_above;
use super::{Sample, tuned};
use crate::format::series::MEL_BANDS;
use crate::format::window::{Band, FRAMES, Number};
use crate::kernel::{clear, keep_rolled, keep_rolled_on_thumb1, narrow_quotient};

/// Room for one spectrum at a time.
pub(super) struct Welch<'a, S: Sample> {
    cosines: &'a [Number],
    /// For each bin, the sum over the frames.
    powers: &'a mut [S::Wide],
    scratch: &'a mut [Complex<S>],
    frames: u32,
    /// The length of the frames that `powers` holds; 0 for none.
    frame: usize,
    /// Whether `scratch` holds the levels of their mel bands.
    has_levels: bool,
}

impl<'a, S: Sample> Welch<'a, S> {
    pub fn new(
        cosines: &'a [Number],
        powers: &'a mut [S::Wide],
        scratch: &'a mut [Complex<S>],
    ) -> Self {
        Self {
            cosines,
            powers,
            scratch,
            frames: 0,
            frame: 0,
            has_levels: false,
        }
    }

    /// Makes ready for another series.
    pub fn forget(&mut self) {
        self.frame = 0;
    }

    /// Takes the spectrum, unless it has it. The frames overlap by at least half, and are spread so
    /// that the first starts the series and the last ends it.
    #[inline(never)]
    pub fn of(&mut self, values: &[S], frame: usize) -> Option<&mut Self> {
        if frame < FRAMES.0.into() {
            return None;
        }
        if self.frame == frame {
            return Some(self);
        }
        let circle = Circle::with_steps(self.cosines, frame)?;
        let packed = self.scratch.get_mut(..frame / 2)?;
        let powers = self.powers.get_mut(..frame / 2)?;
        let spare = values.len().checked_sub(frame)?;
        let hops = narrow_quotient(2 * spare + frame - 1, frame);
        clear(
            powers
                .as_chunks_mut::<{ if cfg!(kernels = "vfp") { 4 } else { 1 } }>()
                .0,
        );
        for hop in 0..hops + 1 {
            let start = narrow_quotient(hop * spare, hops);
            let own = values.get(start..)?.get(..frame)?;
            tuned::transform(halves(own, 0)?, circle, packed)?;
            tuned::add_bins(packed, circle, powers)?;
        }
        self.has_levels = false;
        (self.frame, self.frames) = (frame, hops as u32 + 1);
        Some(self)
    }

    /// log₂ of the power from one bin up to another, plus the square of `floor`.
    #[inline(never)]
    pub fn level(&self, [first, end]: [u16; 2], floor: S) -> Option<S> {
        let mut total = S::Wide::zeroed();
        for &power in self.powers.get(first.into()..end.into())? {
            keep_rolled_on_thumb1();
            S::add_wide(power, &mut total);
        }
        // This is `untapered` in less code, and more time.
        S::add_wide(total, &mut total);
        S::add_wide(total, &mut total);
        Some(log_above(S::mean_square(total, 3 * self.frames), floor))
    }

    /// One coefficient of the discrete cosine transform (type II) of the mel bands' levels.
    #[inline]
    pub fn cepstrum(&mut self, bands: &[Band], floor: S, coefficient: usize) -> Option<S> {
        let circle = Circle::with_steps(self.cosines, 4 * MEL_BANDS)?;
        if !self.has_levels {
            for (band, &[first, end]) in bands.get(..MEL_BANDS)?.iter().enumerate() {
                keep_rolled();
                let bins = [u16::from_le_bytes(first), u16::from_le_bytes(end)];
                *self.scratch.as_flattened_mut().get_mut(band)? = self.level(bins, floor)?;
            }
            self.has_levels = true;
        }
        let mut sum = S::zeroed();
        for (band, level) in self
            .scratch
            .as_flattened()
            .get(..MEL_BANDS)?
            .iter()
            .enumerate()
        {
            keep_rolled_on_thumb1();
            sum = sum.plus(level.times(circle.cos(coefficient * (2 * band + 1))?));
        }
        Some(sum)
    }
}
