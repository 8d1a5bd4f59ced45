//! Works out the features of a list from the samples of one window.
//!
//! A lookup misses only in a forged plan. `None` then stands in for the panics of indexing.

use core::iter::zip;

use bytemuck::{Zeroable, must_cast};

use super::statistics::{Summary, extremes, log_above, plus_square};
use super::welch::Welch;
use super::{Linking, RunningPlan, Sample};
use crate::format::series::{Entry, Formula, Segment, Series, Signal};
use crate::format::window::{self, Record};
use crate::kernel::keep_rolled;

/// The samples of a complete window: a row for each channel that is read.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a, S> {
    pub plan: &'a RunningPlan<'a>,
    pub samples: &'a [S],
}

impl<'a, S: Sample> Rows<'a, S> {
    fn record(self, channel: u16) -> Option<&'a Record> {
        self.plan.records.get(usize::from(channel))
    }

    #[inline(never)]
    fn get(self, channel: u16, segment: Segment) -> Option<&'a [S]> {
        let (row, length) = (window::row(self.record(channel)?)?, self.plan.window);
        let row = self.samples.get(row * length..)?.get(..length)?;
        row.get(segment.within(length))
    }

    /// The values of a series. Unless they are a channel's, they are written to `room`.
    fn values<'v, L: Linking>(self, series: &Series, room: &'v mut [S]) -> Option<&'v [S]>
    where
        'a: 'v,
    {
        let of = |channel| self.get(channel, series.segment);
        match series.signal {
            Signal::Channel(channel) => of(channel),
            signal @ Signal::Magnitude([x, y, z]) if L::has(signal.bit()) => {
                let length = |((&x, &y), &z)| {
                    let square = plus_square::<S>(S::Wide::zeroed(), x);
                    S::root(plus_square(plus_square(square, y), z)).half()
                };
                Some(fill(room, zip(of(x)?, of(y)?).zip(of(z)?).map(length)))
            }
            signal @ (Signal::Sum([a, b]) | Signal::Difference([a, b]))
                if L::has(Signal::Sum([a, b]).bit())
                    || L::has(Signal::Difference([a, b]).bit()) =>
            {
                let combine = |(a, &b): (&S, _)| match signal {
                    Signal::Sum(_) => a.plus(b).half(),
                    _ => a.minus(b).half(),
                };
                Some(fill(room, zip(of(a)?, of(b)?).map(combine)))
            }
            signal @ Signal::Envelope(channel) if L::has(signal.bit()) => {
                envelope(of(channel)?, room)
            }
            _ => None,
        }
    }

    /// Writes the features of one series.
    pub fn features<L: Linking>(
        self,
        series: &Series,
        (room, welch): (&mut [S], &mut Welch<S>),
        out: &mut [S],
    ) -> Option<()> {
        let floor = match series.signal {
            Signal::Envelope(_) => S::ENVELOPE_FLOOR,
            signal => S::stored(&self.record(*signal.channels().first()?)?[0]),
        };
        let log = |power| log_above(power, floor);
        let values = self.values::<L>(series, room)?;
        // A spectrum takes the mean of each frame, and has no use for that of the series.
        let is_spectral = |entry: &[[u8; 4]; 2]| entry[0][0] >= Formula::Band as u8;
        let skips_mean = L::has(Formula::Cepstrum.bit()) && series.entries.iter().all(is_spectral);
        let mut own = Summary::of(if skips_mean { values.get(..1)? } else { values })?;
        welch.forget();
        for (entry, feature) in zip(series.entries, out) {
            keep_rolled();
            let entry = Entry::parse(entry)?;
            let (level, counts) = (must_cast(entry.argument), entry.counts());
            let (count, frame) = (usize::from(counts[0]), usize::from(entry.frame));
            // Each arm asks for its own bit, which is what lets the compiler drop it.
            macro_rules! linked {
                ($($formula:ident => $value:expr,)*) => {
                    match entry.formula {
                        $(Formula::$formula if L::has(Formula::$formula.bit()) => $value,)*
                        _ => return None,
                    }
                };
            }
            *feature = linked! {
                Mean => own.mean,
                Deviation => S::root(own.variance()),
                Minimum => extremes(own.values)?[0],
                Maximum => extremes(own.values)?[1],
                Rms => S::root(plus_square(own.variance(), own.mean)),
                Slope => own.slope(),
                Crossings => own.crossings(level),
                LogVariance => log(own.variance()),
                Skewness => own.skewness(),
                Kurtosis => own.kurtosis(),
                MeanCrossings => own.crossings(own.mean),
                Above => own.above(level),
                Autocorrelation => own.autocorrelation(count)?,
                Correlation => own.correlation(&mut Summary::of(self.get(counts[0], series.segment)?)?),
                Octave => log(own.octave(count)?),
                Band => welch.of(values, frame)?.level(counts, floor)?,
                Cepstrum => welch.of(values, frame)?.cepstrum(self.plan.bands, floor, count)?,
            };
        }
        Some(())
    }
}

fn fill<S>(room: &mut [S], values: impl ExactSizeIterator<Item = S>) -> &mut [S] {
    let room = room.get_mut(..values.len()).unwrap_or_default();
    for (slot, value) in zip(&mut *room, values) {
        keep_rolled();
        *slot = value;
    }
    room
}

/// Differencing is a high-pass filter, and taking the size demodulates: knocks that ring at a high
/// frequency become pulses at their own rate, whatever the gain of the sensor.
fn envelope<'v, S: Sample>(values: &[S], room: &'v mut [S]) -> Option<&'v [S]> {
    let mut before = *values.first()?;
    let step = |&value: &S| {
        let before = core::mem::replace(&mut before, value);
        if value < before {
            before.minus(value)
        } else {
            value.minus(before)
        }
    };
    let steps = fill(room, values.iter().map(step));
    let reciprocal = Summary::of(steps)?.mean.reciprocal();
    for step in &mut *steps {
        keep_rolled();
        *step = step.ratio(reciprocal).saturated(0);
    }
    Some(steps)
}
