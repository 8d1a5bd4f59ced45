//! The features of one window, built up in short runs of samples, of which none is kept.

use core::iter::zip;

use bytemuck::Zeroable;

use super::arena::Arena;
use super::arithmetic::Levels;
use super::fault::{Fault, diagnose};
use super::run::Run;
use super::spectrum::Spectrum;
use super::{Plan, RunningPlan, Sample, tuned};
use crate::format::window::{Header, Statistic};
use crate::kernel::{RUN, clear, keep_rolled, keep_rolled_on_thumb1, narrow_quotient};

/// The running state of one window. Each slice but `features` has one item a channel.
pub(crate) struct Accumulator<'a, S: Sample> {
    pub plan: RunningPlan<'a>,
    /// The number of samples in the runs so far.
    position: u32,
    /// The values of the first feature for every channel, then those of the second, and so on.
    pub features: &'a mut [S],
    levels: &'a mut [Levels<S>],
    /// The three sums of the moments, and that of the current segment.
    sums: &'a mut [[S::Wide; 4]],
    /// Whether a value was present, and how many crossed the zero level.
    counts: &'a mut [[u32; 2]],
    /// These three are from the plan's header.
    statistics: u8,
    statistic_count: u8,
    segments: u8,
    segment: Segment,
    spectrum: Option<Spectrum<'a, S>>,
}

#[derive(Clone, Copy)]
struct Segment {
    index: u32,
    start: u32,
    /// Zero, or beyond the window, when there is no segment left.
    end: u32,
}

impl Segment {
    fn new(window: usize, segments: u8, index: u32, start: u32) -> Self {
        let end = narrow_quotient((index + 1) as usize * window, segments.into()) as u32;
        Self { index, start, end }
    }
}

impl<'a, S: Sample> Accumulator<'a, S> {
    #[inline(always)]
    pub fn new(
        plan: Plan<'a>,
        spectrum: Option<Spectrum<'a, S>>,
        arena: &mut Arena<'a>,
    ) -> Option<Self> {
        let sizes = plan.sizes();
        let Header {
            statistics,
            segments,
            ..
        } = plan.section.header;
        Some(Self {
            plan: RunningPlan::of(&plan),
            position: 0,
            features: arena.take(sizes.features)?.get_mut(..plan.features())?,
            levels: arena.take(sizes.levels)?,
            sums: arena.take(sizes.sums)?,
            counts: arena.take(sizes.counts)?,
            statistics,
            statistic_count: statistics.count_ones() as u8,
            segments,
            segment: Segment::new(plan.window(), segments, 0, 0),
            spectrum,
        })
    }

    /// Forgets the window that has begun.
    pub fn restart(&mut self) {
        self.position = 0;
        self.segment = Segment::new(self.plan.window, self.segments, 0, 0);
    }

    /// The rows of the next run: at least one, and otherwise no more than fit so many values. A run
    /// ends with each segment and each half frame.
    #[inline]
    pub fn next_run(&self, room: usize) -> usize {
        let (position, channels) = (self.position as usize, self.plan.channels());
        // Where there is no segment left, or no frame, these wrap or pass the window.
        let in_segment = (self.segment.end as usize).wrapping_sub(position + 1);
        let in_frame = !position & (self.plan.cosines.len() / 2).wrapping_sub(1);
        let rows = (in_segment.min(in_frame).min(RUN - 1) + 1).min(self.plan.window - position);
        match room {
            _ if rows * channels <= room => rows,
            _ if room < 2 * channels => 1,
            _ => narrow_quotient(room, channels),
        }
    }

    /// Takes one sample of a plan without bands, and tells whether it is the window's last.
    #[inline(never)]
    pub fn absorb(&mut self, sample: &[S]) -> bool {
        self.prepare(sample);
        self.run(sample, 1).add_row();
        self.advance(1)
    }

    /// Adds a run of no more rows than [`Self::next_run`] allows.
    #[inline(always)]
    pub fn add_run(&mut self, values: &[S], rows: usize) {
        self.prepare(values);
        tuned::add_run(self.run(values, rows));
    }

    #[inline(always)]
    fn prepare(&mut self, values: &[S]) {
        if self.position == 0 {
            self.forget();
        }
        if self.statistics & Statistic::Crossings.bit() != 0 {
            self.count_crossings(values);
        }
    }

    #[inline(never)]
    fn forget(&mut self) {
        clear(self.levels.as_flattened_mut());
        clear(self.sums.as_flattened_mut());
        clear(self.counts.as_flattened_mut());
    }

    /// Comes before the values are added, as it starts from each channel's latest one.
    #[inline(never)]
    fn count_crossings(&mut self, values: &[S]) {
        let (records, states) = (self.plan.records, zip(&*self.levels, &mut *self.counts));
        for (mut at, (record, (levels, [present, crossings]))) in zip(records, states).enumerate() {
            keep_rolled();
            let (zero, fraction_bits) = (S::stored(&record[0]), record[3][0]);
            let mut was_below = (*present != 0).then(|| levels[1] < zero);
            while let Some(value) = values.get(at) {
                keep_rolled();
                if let Some(is_below) = value.admit(fraction_bits).map(|it| it < zero) {
                    *crossings += u32::from(was_below.replace(is_below) == Some(!is_below));
                }
                at += records.len();
            }
        }
    }

    #[inline(always)]
    fn run<'r>(&'r mut self, values: &'r [S], rows: usize) -> Run<'r, S> {
        let (position, frame) = (self.position as usize, self.plan.cosines.len());
        let history = self
            .spectrum
            .as_mut()
            .and_then(|it| it.history.get_mut(position & frame.wrapping_sub(1)..));
        Run {
            values,
            rows,
            position,
            records: self.plan.records,
            levels: self.levels,
            sums: self.sums,
            counts: self.counts,
            history: (history.unwrap_or_default(), frame),
        }
    }

    /// Follows each run, and tells whether it was the window's last. With bands, `scratch` has room
    /// for a frame.
    #[inline(always)]
    pub fn end_run(&mut self, rows: usize, scratch: &mut [S]) -> bool {
        let is_complete = self.advance(rows);
        if let Some(spectrum) = &mut self.spectrum {
            spectrum.end_run(&self.plan, self.position, scratch, self.features);
        }
        is_complete
    }

    #[inline(always)]
    fn advance(&mut self, rows: usize) -> bool {
        self.position += rows as u32;
        if self.position == self.segment.end {
            self.close_segment();
        }
        self.position as usize >= self.plan.window
    }

    /// The origin is added at the end, as a channel may not have one yet.
    fn close_segment(&mut self) {
        let Segment { index, start, end } = self.segment;
        let feature = usize::from(self.statistic_count) + index as usize;
        let means = self.features.get_mut(feature * self.sums.len()..);
        for (mean, [.., sum]) in zip(means.unwrap_or_default(), &mut *self.sums) {
            keep_rolled();
            *mean = S::mean(*sum, end - start);
            *sum = Zeroable::zeroed();
        }
        self.segment = Segment::new(self.plan.window, self.segments, index + 1, end);
    }

    /// Completes the features of a whole window, and makes ready for the next.
    pub fn finish(&mut self) -> Option<Fault> {
        let channels = self.levels.len();
        let mut fault = None;
        let states = self.levels.iter().zip(&*self.sums).zip(&*self.counts);
        for (channel, (record, ((levels, [sums @ .., _]), &[present, crossings]))) in
            self.plan.records.iter().zip(states).enumerate()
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
                keep_rolled_on_thumb1();
                if let (1, Some(feature)) =
                    (self.statistics >> bit & 1, self.features.get_mut(place))
                {
                    *feature = value;
                    place += channels;
                }
            }
            for _ in 0..self.segments {
                keep_rolled();
                if let Some(mean) = self.features.get_mut(place) {
                    *mean = origin.plus(*mean);
                }
                place += channels;
            }
            let extremes = (present != 0).then_some([least, greatest]);
            diagnose(&mut fault, self.plan.tolerance, (channel, record), extremes);
        }
        self.restart();
        fault
    }
}
