//! Reads a log's time column: its rate, and where it breaks.

use super::WindowOptions;
use super::error::{TOLERANCE, WindowError, agree};
use crate::data::{Recording, Timing};

/// A step this many times the usual one has lost a sample.
const GAP: f64 = 1.5;

/// The rate is checked at least once in so many steps.
const BLOCK: usize = 1024;

/// How a sample follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Boundary {
    /// Directly.
    None,
    /// After a gap or a step backward in time.
    Gap,
    /// It starts a group or a file.
    Recording,
}

/// Some steps of a clock, without those that are gaps by their own measure.
#[derive(Clone, Copy, Default)]
struct Pace {
    /// The median step forward. A clock coarser than the samples also has steps of zero.
    tick: f64,
    elapsed: f64,
    count: f64,
}

impl Pace {
    fn of(steps: &[f64], max_step: f64) -> Option<Self> {
        let mut forward: Vec<_> = steps.iter().copied().filter(|&step| step > 0.0).collect();
        let middle = forward.len().checked_sub(1)? / 2;
        let tick = *forward.select_nth_unstable_by(middle, f64::total_cmp).1;
        let regular = 0.0..=max_step.max(GAP * tick);
        let kept = steps.iter().filter(|step| regular.contains(step));
        let (elapsed, count) = kept.fold((0.0, 0.0), |(sum, n), step| (sum + step, n + 1.0));
        Some(Self {
            tick,
            elapsed,
            count,
        })
    }

    fn step(&self) -> f64 {
        self.elapsed / self.count
    }

    /// Whether the steps may be of the `expected` length, if they come from so many `spans`. Either
    /// end of each span may be off by a tick, so a few steps prove nothing.
    fn fits(&self, expected: f64, spans: f64) -> bool {
        let ends = 2.0 * self.tick.max(expected) * spans.sqrt();
        (self.elapsed - self.count * expected).abs() <= TOLERANCE * self.count * expected + ends
    }
}

/// A recording's steps from its first tick to its last, where the clock is coarser than the
/// samples. The samples outside those took a time that the clock does not show.
fn whole_ticks(steps: &[f64]) -> &[f64] {
    if !steps.contains(&0.0) {
        return steps;
    }
    let ticks = |&step: &f64| step != 0.0;
    match (steps.iter().position(ticks), steps.iter().rposition(ticks)) {
        (Some(first), Some(last)) => &steps[first + 1..last + 1],
        _ => &[],
    }
}

/// The steps of the clock that tell of the rate. `None` if no recording has two times.
pub(super) fn steps(recordings: &[Recording]) -> Option<Vec<f64>> {
    let mut telling = Vec::new();
    for recording in recordings {
        let steps: Vec<_> = recording
            .times()?
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect();
        telling.extend_from_slice(whole_ticks(&steps));
    }
    recordings
        .iter()
        .any(|recording| recording.rows() > 1)
        .then_some(telling)
}

/// The steps without the parts that are at another pace than most are.
pub(super) fn at_usual_pace(steps: &[f64]) -> Vec<f64> {
    const PARTS: usize = 31;
    let parts = steps.chunks(steps.len().div_ceil(PARTS).max(1));
    let pace = |part: &[f64]| Pace::of(part, 0.0);
    let mut all: Vec<_> = (parts.clone().filter_map(pace).map(|pace| pace.step())).collect();
    all.sort_by(f64::total_cmp);
    let is_usual = |part: &&[f64]| pace(part).is_none_or(|pace| pace.fits(all[all.len() / 2], 1.0));
    parts.filter(is_usual).flatten().copied().collect()
}

/// A whole rate as it is, and any other to three digits, so that jitter does not give each
/// training of one sensor another schema.
fn tidy(rate: f64) -> f32 {
    if (rate - rate.round()).abs() <= rate * 1e-6 {
        return rate.round() as f32;
    }
    format!("{rate:.2e}").parse().unwrap_or(rate as f32)
}

impl Timing {
    /// Settles the timing from the options and, if the log has a clock, all of its steps.
    pub(super) fn measure(
        steps: Option<&[f64]>,
        options: &WindowOptions,
    ) -> Result<Self, WindowError> {
        let Some(steps) = steps else {
            if options.max_step.is_some() {
                return Err(WindowError::Options(
                    "a longest step needs a time column".into(),
                ));
            }
            let rate = options.rate.unwrap_or(0.0);
            return Ok(Self {
                rate,
                ..Self::default()
            });
        };
        let allowed = options.max_step.map_or(0.0, f64::from);
        let pace = Pace::of(steps, allowed).ok_or(WindowError::StoppedClock)?;
        let measured = tidy(1.0 / pace.step());
        if let Some(stated) = options.rate {
            let fits = |unit: &f64| agree(unit / pace.step(), stated.into());
            if ![1.0, 1e3, 1e6, 1e9].iter().any(fits) {
                return Err(WindowError::RateConflict { stated, measured });
            }
        }
        Ok(Self {
            rate: options.rate.unwrap_or(measured),
            step: pace.step() as f32,
            max_step: options.max_step.unwrap_or((GAP * pace.tick) as f32),
        })
    }
}

/// Follows a log row by row, in constant memory.
pub(super) struct Clock {
    timing: Timing,
    latest: Option<f64>,
    /// The steps since the rate was last checked.
    steps: Vec<f64>,
    /// All the steps before those, which show a rate that no short recording shows by itself.
    earlier: Pace,
    /// How many spans those came in.
    spans: f64,
}

impl Clock {
    pub fn new(mut timing: Timing) -> Self {
        // A model that was told its rate and saw no clock takes a clock for seconds.
        if timing.step == 0.0 && timing.rate > 0.0 {
            (timing.step, timing.max_step) = (1.0 / timing.rate, GAP as f32 / timing.rate);
        }
        Self {
            timing,
            latest: None,
            steps: Vec::new(),
            earlier: Pace::default(),
            spans: 0.0,
        }
    }

    /// Notes the time of the next row of a recording. An error holds the rate that was found.
    pub fn advance(&mut self, time: Option<f64>) -> Result<Boundary, f32> {
        let (Some(before), Some(now)) = (std::mem::replace(&mut self.latest, time), time) else {
            return Ok(Boundary::None);
        };
        let step = now - before;
        self.steps.push(step);
        if self.steps.len() == BLOCK {
            self.end_span()?;
        }
        let too_long = self.timing.step > 0.0 && step as f32 > self.timing.max_step;
        Ok(if step < 0.0 || too_long {
            Boundary::Gap
        } else {
            Boundary::None
        })
    }

    /// Ends a recording. An error holds the rate that was found.
    pub fn end_recording(&mut self) -> Result<(), f32> {
        self.latest = None;
        self.end_span()
    }

    /// Compares the recent steps with the plan's. An error holds the rate that was found.
    pub fn check(&self) -> Result<(), f32> {
        let pace = Pace::of(&self.steps, self.timing.max_step.into());
        pace.map_or(Ok(()), |pace| self.compare(pace, 1.0))
    }

    /// Checks the recent steps, and then all so far.
    fn end_span(&mut self) -> Result<(), f32> {
        self.check()?;
        // Gaps go by the plan's measure here, as they did when its step was measured.
        let max_step = self.timing.max_step;
        self.steps.retain(|&step| step as f32 <= max_step);
        if let Some(pace) = Pace::of(whole_ticks(&self.steps), max_step.into()) {
            self.earlier.tick = pace.tick;
            self.earlier.elapsed += pace.elapsed;
            self.earlier.count += pace.count;
            self.spans += 1.0;
        }
        self.steps.clear();
        self.compare(self.earlier, self.spans)
    }

    fn compare(&self, pace: Pace, spans: f64) -> Result<(), f32> {
        let expected = f64::from(self.timing.step);
        if expected == 0.0 || pace.fits(expected, spans) {
            return Ok(());
        }
        Err(tidy(f64::from(self.timing.rate) * expected / pace.step()))
    }
}
