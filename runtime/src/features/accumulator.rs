//! The features of one window, built up sample by sample with no sample kept.

use super::arena::Arena;
use super::arithmetic::{Levels, distance};
use super::fault::{Fault, diagnose};
use super::spectrum::Spectrum;
use super::{Plan, Sample};
use crate::format::window::Statistic;

/// The running state of one window. Each slice but `features` has one item a channel.
pub(crate) struct Accumulator<'a, S: Sample> {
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
        let reach = (index + 1) * u32::from(plan.section.header.window);
        let end = reach
            .checked_div(plan.section.header.segments.into())
            .unwrap_or(0);
        Self { index, start, end }
    }
}

impl<'a, S: Sample> Accumulator<'a, S> {
    pub fn new(
        plan: Plan<'a>,
        spectrum: Option<Spectrum<'a, S>>,
        arena: &mut Arena<'a>,
    ) -> Option<Self> {
        let sizes = plan.sizes();
        Some(Self {
            plan,
            position: 0,
            features: arena.take(sizes.features)?.get_mut(..plan.features())?,
            levels: arena.take(sizes.levels)?,
            sums: arena.take(sizes.sums)?,
            counts: arena.take(sizes.counts)?,
            segment: Segment::default(),
            spectrum,
        })
    }

    /// Takes in the window's next sample, and tells whether it is the last. At position zero it
    /// first forgets the window before.
    pub fn absorb(&mut self, sample: &[S]) -> bool {
        if self.position == 0 {
            bytemuck::fill_zeroes(self.levels);
            bytemuck::fill_zeroes(self.sums);
            bytemuck::fill_zeroes(self.counts);
            self.segment = Segment::new(&self.plan, 0, 0);
        }
        let step = S::step(self.position);
        let count_crossings = self.plan.section.header.statistics & Statistic::Crossings.bit() != 0;
        let states = (self.levels.iter_mut().zip(&mut *self.sums)).zip(&mut *self.counts);
        for ((value, channel), ((levels, sums), [present, crossings])) in
            sample.iter().zip(self.plan.section.records).zip(states)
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
        self.position >= self.plan.section.header.window.into()
    }

    /// The origin is added at the end, as a channel may not have one yet.
    fn close_segment(&mut self) {
        let Segment { index, start, end } = self.segment;
        let feature = self.plan.section.header.statistic_count() + index as usize;
        let means = self.features.iter_mut().skip(feature * self.sums.len());
        for (mean, [.., sum]) in means.zip(&mut *self.sums) {
            *mean = S::mean(*sum, end - start);
            *sum = bytemuck::Zeroable::zeroed();
        }
        self.segment = Segment::new(&self.plan, index + 1, end);
    }

    /// Completes the features of a whole window, and makes ready for the next.
    pub fn finish(&mut self) -> Option<Fault> {
        let (header, channels) = (&self.plan.section.header, self.levels.len());
        let mut fault = None;
        let states = self.levels.iter().zip(&*self.sums).zip(&*self.counts);
        for (channel, (record, ((levels, [sums @ .., _]), &[present, crossings]))) in
            self.plan.section.records.iter().zip(states).enumerate()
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
            fault = diagnose(fault, header, (channel, record), levels, present);
        }
        self.position = 0;
        fault
    }
}
