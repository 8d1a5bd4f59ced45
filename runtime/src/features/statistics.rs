//! The features of a series that need no spectrum.
//!
//! Each is a pass over the samples, about their mean, so a large offset costs no accuracy.

use core::iter::zip;

use bytemuck::Zeroable;

use super::Sample;
use crate::kernel::keep_rolled;

/// The samples of a series, with what several features need of them. There is at least one.
pub(super) struct Summary<'a, S: Sample> {
    pub values: &'a [S],
    pub mean: S,
    variance: Option<S::Wide>,
}

pub(super) fn sum_of_products<S: Sample>(pairs: impl Iterator<Item = (S, S)>) -> S::Wide {
    let mut sum = S::Wide::zeroed();
    for (a, b) in pairs {
        keep_rolled();
        a.add_product(b, &mut sum);
    }
    sum
}

/// `square` plus the square of `value`.
pub(super) fn plus_square<S: Sample>(mut square: S::Wide, value: S) -> S::Wide {
    value.add_product(value, &mut square);
    square
}

/// log₂ of a power plus the square of a noise floor.
#[inline(never)]
pub(super) fn log_above<S: Sample>(power: S::Wide, floor: S) -> S {
    S::log(plus_square(power, floor))
}

/// The mean distance from `origin`.
#[inline(never)]
fn mean_from<S: Sample>(origin: S, values: &[S]) -> S {
    let mut sum = S::Wide::zeroed();
    for value in values {
        keep_rolled();
        value.minus(origin).add_to(&mut sum);
    }
    S::mean(sum, values.len() as u32)
}

/// The least and the greatest value.
#[inline(never)]
pub(super) fn extremes<S: Sample>(values: &[S]) -> Option<[S; 2]> {
    let widen = |[least, greatest]: [S; 2], &value: &S| {
        keep_rolled();
        [
            if value < least { value } else { least },
            if value > greatest { value } else { greatest },
        ]
    };
    Some(values.iter().fold([*values.first()?; 2], widen))
}

impl<'a, S: Sample> Summary<'a, S> {
    pub fn of(values: &'a [S]) -> Option<Self> {
        let origin = *values.first()?;
        Some(Self {
            values,
            mean: origin.plus(mean_from(origin, values)),
            variance: None,
        })
    }

    fn count(&self) -> u32 {
        self.values.len() as u32
    }

    fn centred(&self) -> impl Iterator<Item = S> + Clone + use<'a, S> {
        let mean = self.mean;
        self.values.iter().map(move |value| value.minus(mean))
    }

    #[inline(never)]
    pub fn variance(&mut self) -> S::Wide {
        let (centred, count) = (self.centred(), self.count());
        let compute = || S::mean_square(sum_of_products(centred.map(|d| (d, d))), count);
        *self.variance.get_or_insert_with(compute)
    }

    /// How many deviations each value is above the mean.
    fn scores(&mut self) -> impl Iterator<Item = S> + Clone + use<'a, S> {
        let reciprocal = S::root(self.variance()).reciprocal();
        self.centred().map(move |d| d.ratio(reciprocal))
    }

    /// Each score with its square.
    fn squared_scores(&mut self) -> impl Iterator<Item = (S, S)> + use<'a, S> {
        self.scores().map(|z| (z, z.squared_ratio()))
    }

    pub fn slope(&self) -> S {
        let (count, twelve) = (self.count(), S::from_count(12));
        if count < 2 {
            return S::zeroed();
        }
        let first = S::zeroed().minus(S::from_count(6 * (count - 1)));
        let weights = core::iter::successors(Some(first), |weight| Some(weight.plus(twelve)));
        let trend = sum_of_products(zip(weights, self.centred()));
        S::mean(trend, count * count - 1).saturated(1)
    }

    pub fn skewness(&mut self) -> S {
        S::mean_ratio(sum_of_products(self.squared_scores()), self.count())
    }

    /// As a logarithm, since one spike can raise it a hundredfold.
    pub fn kurtosis(&mut self) -> S {
        let fourths = sum_of_products(self.squared_scores().map(|(_, square)| (square, square)));
        S::log(S::mean_square(fourths, self.count()))
    }

    #[inline(never)]
    pub fn crossings(&self, level: S) -> S {
        let steps = zip(self.values, self.values.iter().skip(1));
        let crosses = |(&before, &after): (&S, &S)| u32::from((before < level) != (after < level));
        S::from_count(steps.map(crosses).inspect(|_| keep_rolled()).sum())
    }

    pub fn above(&self, level: S) -> S {
        S::from_count(
            self.values
                .iter()
                .map(|&x| u32::from(x > level))
                .inspect(|_| keep_rolled())
                .sum(),
        )
    }

    pub fn autocorrelation(&mut self, lag: usize) -> Option<S> {
        let pairs = self.values.len().checked_sub(lag).filter(|&n| n > 0)?;
        let scores = self.scores();
        let products = sum_of_products(zip(scores.clone().skip(lag), scores));
        Some(S::mean_ratio(products, pairs as u32))
    }

    pub fn correlation(&mut self, other: &mut Summary<'_, S>) -> S {
        let products = sum_of_products(zip(self.scores(), other.scores()));
        S::mean_ratio(products, self.count())
    }

    /// The mean square of the Haar wavelet's details: half the difference between the means of two
    /// blocks in a row. It is the power in about one octave, with no transform.
    pub fn octave(&self, block: usize) -> Option<S::Wide> {
        let (mut rest, mut sum, mut count) = (self.values, S::Wide::zeroed(), 0);
        while let Some(pair) = rest.split_off(..2 * block).filter(|pair| !pair.is_empty()) {
            let (early, late) = pair.split_at_checked(block)?;
            let detail = mean_from(self.mean, early).minus(mean_from(self.mean, late));
            (sum, count) = (plus_square(sum, detail.half()), count + 1);
        }
        (count > 0).then(|| S::mean_square(sum, count))
    }
}
