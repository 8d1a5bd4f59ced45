//! Maps each feature's training range onto the levels of an integer model.

use aid_runtime::internal::{fixed_point, level};

use crate::data::Features;

/// The highest level.
pub(super) const TOP_LEVEL: f64 = i16::MAX as f64;

/// How far a range reaches past the training values at each end, as a share of their span. New
/// examples do fall outside the old ones, and saturating them at once would change decisions.
const HEADROOM: f64 = 0.5;

/// What the training values of one feature are like, with missing ones filled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    min: f64,
    max: f64,
    whole: bool,
    count: f64,
    pub mean: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl Moments {
    pub fn of(training: &Features, fills: &[Option<f32>]) -> Vec<Self> {
        let empty = Self {
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            whole: true,
            count: 0.0,
            mean: 0.0,
            squares: 0.0,
        };
        let mut moments = vec![empty; training.columns()];
        for_each_value(training, |feature, x, times| {
            let own = &mut moments[feature];
            if x.is_finite() {
                own.whole &= x.fract() == 0.0;
                own.add(x.into(), times);
            } else if let Some(fill) = fills[feature] {
                own.add(fill.into(), times);
            }
        });
        for unseen in moments.iter_mut().filter(|own| own.count == 0.0) {
            unseen.add(0.0, 1.0);
        }
        moments
    }

    /// West's update, which stays accurate when the mean dwarfs the spread.
    fn add(&mut self, x: f64, times: f64) {
        (self.min, self.max) = (self.min.min(x), self.max.max(x));
        self.count += times;
        let before = x - self.mean;
        self.mean += before * times / self.count;
        self.squares += before * (x - self.mean) * times;
    }

    pub fn deviation(&self) -> f64 {
        (self.squares / self.count).sqrt()
    }
}

/// level = ⌊(x · 2^exponent − low) · gain / 2¹⁶⌋, with the difference held between 0 and span.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub exponent: i8,
    low: i32,
    span: u32,
    gain: u32,
}

impl Range {
    /// The range of a feature, with one level so far.
    pub fn around(own: &Moments) -> Self {
        let headroom = (own.max - own.min) * HEADROOM;
        let largest = (own.min - headroom).abs().max((own.max + headroom).abs());
        let width = own.max - own.min + 2.0 * headroom;
        // Whole numbers go in as they are, which is the fast path. The rest keep 20 bits of their
        // range, or as many as an i32 has room for.
        let (exponent, headroom) = if width == 0.0 {
            (0, 0.0)
        } else if own.whole && largest.max(width) < f64::from(i32::MAX - 2) {
            (0, headroom.floor())
        } else {
            let exponent = (19 - libm::ilogb(width)).min(29 - libm::ilogb(largest));
            (exponent.clamp(i8::MIN.into(), i8::MAX.into()), headroom)
        };
        let low = libm::scalbn(own.min - headroom, exponent).floor() as i32;
        let high = libm::scalbn(own.max + headroom, exponent).ceil() as i32;
        Self {
            exponent: exponent as i8,
            low,
            span: if width == 0.0 { 0 } else { high.abs_diff(low) },
            gain: 1,
        }
    }

    /// Spreads the range over about this many levels.
    pub fn set_levels(&mut self, levels: f64) {
        let span = self.span.max(1);
        let gain = (levels * 65536.0 / f64::from(span)).ceil() as u32;
        self.gain = gain.min(i32::MAX as u32 / span).max(1);
    }

    /// From one end to the other, in the feature's own unit.
    pub fn width(&self) -> f64 {
        libm::scalbn(self.span.into(), -i32::from(self.exponent))
    }

    /// The level of the high end.
    pub fn top(&self) -> i64 {
        (i64::from(self.span) * i64::from(self.gain)) >> 16
    }

    /// From one level to the next, in the feature's own unit; zero if there is no next.
    pub fn step(&self) -> f64 {
        if self.top() == 0 {
            return 0.0;
        }
        libm::scalbn(65536.0 / f64::from(self.gain), -i32::from(self.exponent))
    }

    /// The level that the runtime gives a finite value.
    pub fn level(&self, x: f32) -> u16 {
        level(fixed_point(x, self.exponent), &self.words())
    }

    /// The level above which the values are greater than `x`.
    pub fn last_level_up_to(&self, x: f32) -> u16 {
        let fixed = libm::scalbn(x.into(), self.exponent.into()).floor();
        level(fixed as i32, &self.words())
    }

    /// The level nearest to a value, even one between two whole numbers, such as a mean.
    pub fn nearest_level(&self, x: f32) -> u16 {
        let above = libm::scalbn(x.into(), self.exponent.into()) - f64::from(self.low);
        (above * f64::from(self.gain) / 65536.0)
            .round()
            .clamp(0.0, self.top() as f64) as u16
    }

    pub fn words(&self) -> [u32; 3] {
        [self.low as u32, self.span, self.gain]
    }
}

/// The mean level of each feature over the training examples.
pub(super) fn mean_levels(
    ranges: &[Range],
    training: &Features,
    fills: &[Option<f32>],
) -> Vec<f64> {
    let mut totals = vec![(0.0, 0.0); ranges.len()];
    for_each_value(training, |feature, x, times| {
        let level = match fills[feature] {
            _ if x.is_finite() => ranges[feature].level(x),
            Some(fill) => ranges[feature].nearest_level(fill),
            None => return,
        };
        let (sum, count) = &mut totals[feature];
        (*sum, *count) = (*sum + f64::from(level) * times, *count + times);
    });
    totals
        .into_iter()
        .map(|(sum, count)| sum / f64::max(count, 1.0))
        .collect()
}

/// Visits each feature's values that are not zero, then its zeros all at once, with their number.
/// The order is the same for dense and sparse storage.
fn for_each_value(training: &Features, mut visit: impl FnMut(usize, f32, f64)) {
    let mut zeros = vec![training.rows(); training.columns()];
    for example in 0..training.rows() {
        training.row(example).for_each(|feature, x| {
            if x != 0.0 {
                zeros[feature] -= 1;
                visit(feature, x, 1.0);
            }
        });
    }
    for (feature, zeros) in zeros
        .into_iter()
        .enumerate()
        .filter(|&(_, zeros)| zeros > 0)
    {
        visit(feature, 0.0, zeros as f64);
    }
}
