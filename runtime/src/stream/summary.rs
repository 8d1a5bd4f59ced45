//! The features of one window, built up sample by sample with no sample kept.

use core::fmt;

use super::arena::Arena;
use super::layout::{Channel, statistic};
use super::spectrum::Spectrum;
use super::{Plan, Sample};

/// A reason not to trust the tags of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Fault {
    /// The index of the first channel at fault.
    pub channel: usize,
    /// What is wrong with it.
    pub kind: FaultKind,
}

/// What can be wrong with a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FaultKind {
    /// It had no value in the whole window.
    Missing,
    /// It never changed, though it did in every window of training.
    Stuck,
    /// It left its training range by more than half of that range.
    OutOfRange,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing",
            Self::Stuck => "stuck",
            Self::OutOfRange => "out of range",
        })
    }
}

/// A channel's first, latest, least and greatest value.
///
/// Every sum is over the distance from the first value, so a large offset costs no accuracy. All
/// four are zero until a value is present, which makes the distance zero, just as if the first
/// value had been there from the start.
pub(super) type Levels<S> = [S; 4];

pub(super) fn distance<S: Sample>(&[origin, latest, ..]: &Levels<S>) -> S {
    latest.minus(origin)
}

/// The running state of one window. Each slice but `features` has one item a channel.
pub(super) struct Summary<'a, S: Sample> {
    pub plan: Plan<'a>,
    /// The number of samples so far.
    pub position: u32,
    /// The values of the first feature for every channel, then those of the second, and so on.
    pub features: &'a mut [S],
    pub levels: &'a mut [Levels<S>],
    /// The three sums of the moments, and that of the current segment.
    sums: &'a mut [[S::Wide; 4]],
    /// How many values were present, and how many crossed the zero level.
    counts: &'a mut [[u32; 2]],
    segment: Segment,
    spectrum: Option<Spectrum<'a, S>>,
}

#[derive(Clone, Copy, Default)]
struct Segment {
    index: u32,
    start: u32,
    /// Zero, or beyond the window, when there is no segment left.
    end: u32,
}

impl Segment {
    fn new(plan: &Plan, index: u32, start: u32) -> Self {
        let reach = (index + 1) * u32::from(plan.header.window);
        let end = reach.checked_div(plan.header.segments.into()).unwrap_or(0);
        Self { index, start, end }
    }
}

impl<'a, S: Sample> Summary<'a, S> {
    pub fn new(
        plan: Plan<'a>,
        spectrum: Option<Spectrum<'a, S>>,
        arena: &mut Arena<'a>,
    ) -> Option<Self> {
        let parts = plan.parts();
        Some(Self {
            plan,
            position: 0,
            features: arena.take(parts.features)?.get_mut(..plan.features())?,
            levels: arena.take(parts.levels)?,
            sums: arena.take(parts.sums)?,
            counts: arena.take(parts.counts)?,
            segment: Segment::default(),
            spectrum,
        })
    }

    /// Takes in the window's next sample. At position zero it first forgets the window before.
    pub fn absorb(&mut self, sample: &[S]) {
        if self.position == 0 {
            bytemuck::fill_zeroes(self.levels);
            bytemuck::fill_zeroes(self.sums);
            bytemuck::fill_zeroes(self.counts);
            self.segment = Segment::new(&self.plan, 0, 0);
        }
        let step = S::step(self.position);
        let count_crossings = self.plan.header.statistics & statistic::CROSSINGS != 0;
        let states = (self.levels.iter_mut().zip(&mut *self.sums)).zip(&mut *self.counts);
        for ((value, channel), ((levels, sums), [present, crossings])) in
            sample.iter().zip(self.plan.channels).zip(states)
        {
            let &[ref zero, _, _, [fraction_bits, ..]] = channel;
            if let Some(value) = value.admit(fraction_bits) {
                if *present == 0 {
                    *levels = [value; 4];
                }
                *present += 1;
                let [_, latest, least, greatest] = levels;
                if count_crossings {
                    let zero = S::from_bytes(*zero);
                    *crossings += u32::from((value < zero) != (*latest < zero));
                }
                *latest = value;
                if value < *least {
                    *least = value;
                } else if value > *greatest {
                    *greatest = value;
                }
            }
            let ([moments @ .., segment], distance) = (sums, distance(levels));
            distance.accumulate(moments, step);
            distance.add_to(segment);
        }
        self.position += 1;

        if self.position == self.segment.end {
            self.close_segment();
        }
        if let Some(spectrum) = &mut self.spectrum {
            spectrum.absorb(&self.plan, self.position, self.levels, self.features);
        }
    }

    /// The origin is added at the end, as a channel may not have one yet.
    fn close_segment(&mut self) {
        let Segment { index, start, end } = self.segment;
        let feature = self.plan.header.statistic_count() + index as usize;
        let means = self.features.iter_mut().skip(feature * self.sums.len());
        for (mean, [.., sum]) in means.zip(&mut *self.sums) {
            *mean = S::mean(*sum, end - start);
            *sum = bytemuck::Zeroable::zeroed();
        }
        self.segment = Segment::new(&self.plan, index + 1, end);
    }

    /// Completes the features of a whole window, and makes ready for the next.
    pub fn finish(&mut self) -> Option<Fault> {
        let (header, channels) = (&self.plan.header, self.levels.len());
        let mut fault = None;
        let states = self.levels.iter().zip(&*self.sums).zip(&*self.counts);
        for (channel, (record, ((levels, [sums @ .., _]), &[present, crossings]))) in
            self.plan.channels.iter().zip(states).enumerate()
        {
            let &[origin, _, least, greatest] = levels;
            let moments = S::moments(sums, origin, self.position);
            let statistics = [
                moments.mean,
                moments.deviation,
                least,
                greatest,
                moments.rms,
                moments.slope,
                S::from_count(crossings),
            ];
            let mut place = channel;
            for (bit, &value) in statistics.iter().enumerate() {
                if let (1, Some(feature)) =
                    (header.statistics >> bit & 1, self.features.get_mut(place))
                {
                    *feature = value;
                    place += channels;
                }
            }
            for _ in 0..header.segments {
                if let Some(mean) = self.features.get_mut(place) {
                    *mean = origin.plus(*mean);
                }
                place += channels;
            }
            let kind = diagnose(record, levels, present);
            fault = fault.or(kind.map(|kind| Fault { channel, kind }));
        }
        self.position = 0;
        fault
    }
}

fn diagnose<S: Sample>(record: &Channel, levels: &Levels<S>, present: u32) -> Option<FaultKind> {
    let (&[_, low, high, [_, watched, ..]], &[.., least, greatest]) = (record, levels);
    if present == 0 {
        Some(FaultKind::Missing)
    } else if watched != 0 && least == greatest {
        Some(FaultKind::Stuck)
    } else if least < S::from_bytes(low) || greatest > S::from_bytes(high) {
        Some(FaultKind::OutOfRange)
    } else {
        None
    }
}
