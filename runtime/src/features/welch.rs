//! The spectrum of a whole series by Welch's method, and the features that follow from it.

use bytemuck::Zeroable;

use super::fourier::{Circle, Complex, bins, halves};
use super::statistics::plus_square;
use super::{Sample, tuned};
use crate::format::series::MEL_BANDS;
use crate::format::window::{Band, FRAMES, Number};
use crate::kernel::keep_rolled;

/// Room for one spectrum at a time.
pub(super) struct Welch<'a, S: Sample> {
    cosines: &'a [Number],
    /// For each bin, the sum over the frames.
    powers: &'a mut [S::Wide],
    scratch: &'a mut [Complex<S>],
    frames: u32,
    /// The length of the frames that `powers` holds; 0 for none.
    frame: usize,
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
        }
    }

    /// Makes ready for another series.
    pub fn forget(&mut self) {
        self.frame = 0;
    }

    /// Takes the spectrum, unless it has it. The frames overlap by at least half, and are spread so
    /// that the first starts the series and the last ends it.
    pub fn of(&mut self, values: &[S], frame: usize) -> Option<&Self> {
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
        let hops = (2 * spare + frame - 1).wrapping_shr(frame.trailing_zeros());
        bytemuck::fill_zeroes(powers);
        for hop in 0..hops + 1 {
            let start = (hop * spare).checked_div(hops).unwrap_or(0);
            let own = values.get(start..)?.get(..frame)?;
            tuned::transform(halves(own, 0)?, circle, packed)?;
            let mut totals = powers.iter_mut().skip(1);
            bins(packed, 1..frame / 2, circle, |[re, im]| {
                let mut power = S::POWER_ROUNDING;
                re.add_square_to(&mut power);
                im.add_square_to(&mut power);
                if let Some(total) = totals.next() {
                    S::add_power(power, total);
                }
            })?;
        }
        (self.frame, self.frames) = (frame, hops as u32 + 1);
        Some(self)
    }

    /// log₂ of the power from one bin up to another, plus the square of `floor`.
    pub fn level(&self, [first, end]: [u16; 2], floor: S) -> Option<S> {
        let mut total = S::Wide::zeroed();
        for &power in self.powers.get(first.into()..end.into())? {
            keep_rolled();
            S::add_wide(power, &mut total);
        }
        Some(S::log(plus_square(S::untapered(total, self.frames), floor)))
    }

    /// The level of each mel band.
    pub fn mel_levels(&self, bands: &[Band], floor: S) -> Option<[S; MEL_BANDS]> {
        let mut levels = [S::zeroed(); MEL_BANDS];
        for (level, band) in levels.iter_mut().zip(bands.get(..MEL_BANDS)?) {
            keep_rolled();
            *level = self.level(band.map(u16::from_le_bytes), floor)?;
        }
        Some(levels)
    }

    /// One coefficient of the discrete cosine transform (type II) of some levels.
    pub fn cepstrum(&self, levels: &[S; MEL_BANDS], coefficient: usize) -> Option<S> {
        let (circle, mut sum) = (
            Circle::with_steps(self.cosines, 4 * MEL_BANDS)?,
            S::zeroed(),
        );
        for (band, level) in levels.iter().enumerate() {
            keep_rolled();
            sum = sum.plus(level.times(circle.cos(coefficient * (2 * band + 1))?));
        }
        Some(sum)
    }
}
