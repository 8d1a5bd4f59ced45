//! Estimates a log's rate from its clock, and tells its gaps from its jitter.

use super::TimesOf;
use crate::parallel;

/// A long log is measured in parts of up to so many steps, which bounds the memory.
const PART: usize = 1 << 18;

/// How far a measured rate may be from the model's. Cheap oscillators are good to a few percent.
const TOLERANCE: f64 = 0.05;

/// A step this many times the usual one has lost a sample.
pub(super) const GAP: f64 = 1.5;

/// A stamp may be so many usual steps earlier than the one before it, as when two change places.
const BACKWARD: f64 = 1.25;

/// A link that delivers more samples at once cannot be told from a logger that sleeps in between.
const LONGEST_BURST: usize = 64;

/// A serial link and its computer may hold a line back for so many seconds.
const LATENCY: f64 = 0.5;

/// The seconds in each unit that a clock may count. The last is a spreadsheet's day.
const UNITS: [f64; 5] = [1.0, 1e-3, 1e-6, 1e-9, 86_400.0];

/// And in those that only its name can give.
const NAMED_UNITS: [f64; 2] = [60.0, 3600.0];

/// Whether two rates or two steps count as the same.
pub(crate) fn agree(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE * b
}

/// The unit in which a clock with this mean step has this rate, if there is one.
pub(crate) fn unit_at(rate: f32, step: f64) -> Option<f64> {
    let mut units = UNITS.into_iter().chain(NAMED_UNITS);
    units.find(|unit| agree(1.0 / (unit * step), rate.into()))
}

/// A whole rate as it is, and any other to three digits, so that jitter does not give each
/// training of one sensor another schema.
pub(crate) fn tidy(rate: f64) -> f32 {
    if (rate - rate.round()).abs() <= rate * 1e-6 {
        return rate.round() as f32;
    }
    format!("{rate:.2e}").parse().unwrap_or(rate as f32)
}

/// The median step forward. A clock coarser than the samples also has steps of zero.
pub(crate) fn tick(steps: impl Iterator<Item = f64>) -> Option<f64> {
    quantile(steps.filter(|&step| step > 0.0), 0.5)
}

pub(crate) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// Whether a step back in time is only a late stamp, and not a clock that has started again.
pub(crate) fn is_out_of_order(before: f64, step: f64, usual: f64) -> bool {
    before > 0.0 && step >= -BACKWARD * usual
}

/// What a file says of its clock, beside the times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timebase {
    /// The seconds in one unit of the times, if something has shown it.
    pub unit: Option<f64>,
    /// Whether only the column's name or its numbers have shown that.
    pub is_inferred: bool,
    /// In Hz, if the format states it.
    pub rate: Option<f64>,
    /// Whether the times say when the samples arrived, and not when they were taken.
    pub is_arrival: bool,
}

impl Timebase {
    /// In Hz, for this mean step.
    fn rate_at(self, step: f64) -> f32 {
        let measured = 1.0 / (step * self.unit.unwrap_or(1.0));
        let stated = self.rate.filter(|&stated| agree(stated, measured));
        stated.map_or_else(|| tidy(measured), |stated| stated as f32)
    }

    /// Whether a stated rate may be that of this mean step.
    pub fn admits(self, rate: f32, step: f64) -> bool {
        unit_at(rate, step).is_some_and(|unit| UNITS.contains(&unit) || self.unit == Some(unit))
    }
}

/// Some steps of a clock, without those that are gaps by their own measure.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    /// The longest of them.
    pub longest: f64,
    pub elapsed: f64,
    pub count: f64,
}

impl Pace {
    fn of(steps: &[f64], max_step: f64) -> Option<Self> {
        // The median decides only about steps that are out of the ordinary, and takes long to find.
        let tick = match steps.iter().all(|step| (0.0..=max_step).contains(step)) {
            true => 0.0,
            false => tick(steps.iter().copied())?,
        };
        let (mut pace, mut before) = (Self::default(), 0.0);
        for &step in steps {
            if step <= max_step.max(GAP * tick)
                && (step >= 0.0 || is_out_of_order(before, step, tick))
            {
                pace.add(Self {
                    longest: step,
                    elapsed: step,
                    count: 1.0,
                });
            }
            before = step;
        }
        Some(pace).filter(|pace| pace.elapsed > 0.0)
    }

    /// The same without the parts that are at another pace than most are, such as a buffer that is
    /// emptied at the start.
    pub fn usual(steps: &[f64], max_step: f64) -> Option<Self> {
        const PARTS: usize = 31;
        let parts = steps.chunks(steps.len().div_ceil(PARTS).max(1));
        let paces = Vec::from_iter(parts.clone().map(|part| Self::of(part, max_step)));
        let usual = quantile(paces.iter().flatten().map(Self::step), 0.5)?;
        // A part may lie within one burst, or between two ticks.
        let whole = Self::of(steps, max_step)?;
        let longest = whole.longest;
        let is_usual =
            |pace: &Option<Self>| pace.is_none_or(|it| Self { longest, ..it }.fits(usual, 1.0));
        if paces.iter().all(is_usual) {
            return Some(whole);
        }
        let kept = parts.zip(&paces).filter(|(_, pace)| is_usual(pace));
        let kept = Vec::from_iter(kept.flat_map(|(part, _)| part).copied());
        Self::of(&kept, max_step)
    }

    pub fn add(&mut self, other: Self) {
        self.longest = self.longest.max(other.longest);
        self.elapsed += other.elapsed;
        self.count += other.count;
    }

    pub fn step(&self) -> f64 {
        self.elapsed / self.count
    }

    /// Whether the steps may be of the `expected` length, if they come from so many `spans`. Either
    /// end of each span may be off by a step, so a few steps prove nothing.
    pub fn fits(&self, expected: f64, spans: f64) -> bool {
        let ends = 2.0 * self.longest.max(expected) * spans.sqrt();
        (self.elapsed - self.count * expected).abs() <= TOLERANCE * self.count * expected + ends
    }
}

/// The steps from the first tick to the last of each stretch between restarts, where the clock is
/// coarser than the samples. The samples outside those took a time that the clock does not show.
pub(crate) fn whole_ticks(steps: &[f64]) -> Vec<f64> {
    if !steps.contains(&0.0) {
        return steps.into();
    }
    let usual = tick(steps.iter().copied()).unwrap_or(0.0);
    let goes_on = |&before: &f64, &step: &f64| step >= 0.0 || is_out_of_order(before, step, usual);
    let is_tick = |&step: &f64| step > 0.0;
    let whole = steps.chunk_by(goes_on).filter_map(|steps| {
        Some(&steps[steps.iter().position(is_tick)?..steps.iter().rposition(is_tick)?])
    });
    whole.flatten().copied().collect()
}

/// What the user has said that bears on a clock.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hints {
    pub rate: Option<f32>,
    pub max_step: Option<f32>,
    pub window: Option<usize>,
}

/// What a clock shows. Steps are in its own unit.
#[derive(Clone, Copy)]
pub(crate) struct Measured {
    /// In Hz, with a clock of no known unit taken for seconds.
    pub rate: f32,
    /// The mean.
    pub step: f64,
    /// The longest that is no gap.
    pub max_step: f64,
    pub bursts: Option<Bursts>,
}

/// Rows that come in bursts, at even distances.
#[derive(Clone, Copy)]
pub(crate) struct Bursts {
    /// In one burst.
    pub samples: usize,
    /// The mean, with the waits between bursts.
    pub step: f64,
    /// Whether a link delivers evenly taken samples so. A logger that sleeps looks the same, so this
    /// takes a stated rate that agrees, or short bursts in which no window would fit.
    pub are_delivery: bool,
    max_step: f64,
}

/// The times of each recording that has two.
pub(crate) struct Steps<'a>(Vec<TimesOf<'a>>);

impl<'a> Steps<'a> {
    /// `None` if no recording has.
    pub fn of(recordings: impl Iterator<Item = TimesOf<'a>>) -> Option<Self> {
        let telling = Vec::from_iter(recordings.filter(|times| times.len() > 1));
        (!telling.is_empty()).then_some(Self(telling))
    }

    /// `None` if the clock never moves forward. Parts at another pace than most do not count.
    pub fn measure(&self, hints: Hints, timebase: Timebase) -> Option<Measured> {
        let measure = |times: Vec<TimesOf>| Part::of(times).measure(hints, timebase);
        let mut parts = Vec::from_iter(parallel::map(self.parts(), measure).into_iter().flatten());
        let usual = quantile(parts.iter().map(|part| part.step), 0.5)?;
        let typical = *parts.iter().find(|part| part.step == usual)?;
        parts.retain(|part| part.step == usual || agree(part.step, usual));
        let step = parts.iter().map(|part| part.step).sum::<f64>() / parts.len() as f64;
        Some(Measured {
            rate: timebase.rate_at(step),
            step,
            max_step: parts
                .iter()
                .map(|part| part.max_step)
                .fold(typical.max_step, f64::max),
            ..typical
        })
    }

    /// The times, in parts of equally many steps.
    fn parts(&self) -> Vec<Vec<TimesOf<'a>>> {
        let total: usize = self.0.iter().map(|times| times.len() - 1).sum();
        let count = total.div_ceil(PART);
        let (size, mut parts, mut done) = (total.div_ceil(count), vec![Vec::new(); count], 0);
        for times in &self.0 {
            let mut start = 0;
            while let steps @ 1.. = (times.len() - 1 - start).min(size - done % size) {
                parts[done / size].push(times.part(start..start + steps + 1));
                (start, done) = (start + steps, done + steps);
            }
        }
        parts
    }
}

/// The steps that tell of the rate.
struct Part(Vec<f64>);

impl Part {
    fn of(recordings: Vec<TimesOf>) -> Self {
        let telling = |mut times: TimesOf| {
            let mut before = times.next().unwrap_or_default();
            whole_ticks(&Vec::from_iter(
                times.map(|now| now - std::mem::replace(&mut before, now)),
            ))
        };
        Self(Vec::from_iter(recordings.into_iter().map(telling)).concat())
    }

    fn measure(&self, hints: Hints, timebase: Timebase) -> Option<Measured> {
        let (tick, unit) = (tick(self.0.iter().copied())?, timebase.unit.unwrap_or(1.0));
        let (mut max_step, mut bursts) = (GAP * tick, None);
        if let Some(allowed) = hints.max_step {
            max_step = allowed.into();
        } else if timebase.is_arrival {
            max_step = self.with_delays(tick, max_step.max(LATENCY / unit));
        } else if self.0.iter().any(|&step| step > max_step) {
            bursts = self.bursts(tick, hints, timebase);
            let limits = [
                self.jitter(tick),
                self.rounding(tick),
                bursts.filter(|it| it.are_delivery).map(|it| it.max_step),
            ];
            max_step =
                self.with_delays(tick, limits.into_iter().flatten().fold(max_step, f64::max));
        }
        let step = match bursts.filter(|it| it.are_delivery) {
            Some(bursts) => bursts.step,
            None => Pace::usual(&self.0, max_step)?.step(),
        };
        Some(Measured {
            rate: timebase.rate_at(step),
            step,
            max_step,
            bursts,
        })
    }

    /// The longest step that jitter explains. Unlike lost samples, it also makes short steps.
    fn jitter(&self, tick: f64) -> Option<f64> {
        let short = self.0.iter().filter(|&&step| step < 0.75 * tick).count();
        let peaks = self
            .0
            .chunks(32)
            .map(|block| block.iter().copied().fold(0.0, f64::max));
        let habit = quantile(peaks, 0.5).filter(|&habit| habit <= 4.0 * tick)?;
        (short * 20 >= self.0.len()).then_some(GAP * habit)
    }

    /// The longest step of a clock that ticks a little faster than the sensor, and so takes a double
    /// step at even distances: 800 Hz in milliseconds is 1, 1, 1, 2.
    fn rounding(&self, tick: f64) -> Option<f64> {
        let is_double = |&at: &usize| (self.0[at] / tick - 2.0).abs() < 0.1;
        let doubles = Vec::from_iter((0..self.0.len()).filter(is_double));
        let distances = || doubles.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        let usual = quantile(distances(), 0.5)?;
        let even = distances()
            .filter(|it| (it - usual).abs() <= 1.0 + usual / 10.0)
            .count();
        let is_throughout = 2.0 * usual * even as f64 >= self.0.len() as f64;
        let is_even = even >= 3 && even * 5 >= distances().count() * 4;
        (is_even && is_throughout).then_some((1.0 + GAP) * tick)
    }

    /// The mean step with any gaps, in a typical part of the log.
    fn with_gaps(&self) -> Option<f64> {
        let mean = |steps: &[f64]| steps.iter().sum::<f64>() / steps.len() as f64;
        let parts = self.0.chunks((self.0.len() / 8).max(4 * LONGEST_BURST));
        quantile(parts.map(mean), 0.5).filter(|&mean| mean > 0.0)
    }

    fn bursts(&self, tick: f64, hints: Hints, timebase: Timebase) -> Option<Bursts> {
        let usual = self.with_gaps().filter(|&usual| usual > GAP * tick)?;
        let is_wait = |step: &f64| *step > usual;
        let waits = || self.0.iter().copied().filter(is_wait);
        let (short, long) = (quantile(waits(), 0.1)?, quantile(waits(), 0.9)?);
        let whole = &self.0[self.0.iter().position(is_wait)?..self.0.iter().rposition(is_wait)?];
        let (max_step, samples) = (GAP * long, (self.0.len() + 1) / waits().count());
        let step = Pace::usual(whole, max_step)?.step();
        // A link that does not mostly wait is a logger that stalls.
        let is_short = samples <= LONGEST_BURST && usual >= 2.0 * tick;
        let are_delivery = match hints.rate {
            Some(rate) => timebase.admits(rate, step),
            None => is_short && hints.window.is_none_or(|window| window > samples),
        };
        let are_even = long <= 3.0 * short && waits().count() >= 8;
        (are_even && (is_short || are_delivery)).then_some(Bursts {
            samples,
            step,
            are_delivery,
            max_step,
        })
    }

    /// `max_step`, or the longest step after which the clock catches up: a delay, and no loss.
    fn with_delays(&self, tick: f64, max_step: f64) -> f64 {
        const LONGEST_CATCH_UP: usize = 4096;
        let usual = self.with_gaps().map_or(tick, |mean| mean.min(tick));
        let is_caught_up = |&(at, &step): &(usize, &f64)| {
            let span = ((4.0 * step / usual) as usize).min(LONGEST_CATCH_UP);
            let after = self.0[at + 1..].iter().take(span);
            let mut after = after.take_while(|&&it| (-BACKWARD * usual..=max_step).contains(&it));
            let mut lag = step - usual;
            after.any(|later| {
                lag += later - usual;
                lag < step / 5.0
            })
        };
        let long = self
            .0
            .iter()
            .enumerate()
            .filter(|&(_, &step)| step > max_step);
        long.filter(is_caught_up)
            .fold(max_step, |limit, (_, step)| limit.max(1.01 * step))
    }
}
