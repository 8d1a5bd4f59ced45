//! Follows a log's time column: its rate, and where it breaks.

use super::{WindowError, WindowOptions};
use crate::data::pace::{self, Hints, Measured, Pace, Steps};
use crate::data::{Recording, Timing};
use crate::output::escape::{listed, quoted, terminal};
use crate::{Notice, NoticeKind, Setting};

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

/// Settles the timing from the options and, if the log has a clock, all of its steps. Notices say
/// what had to be assumed of the `clock`.
pub(super) fn timing(
    recordings: &[Recording],
    clock: &str,
    options: &WindowOptions,
) -> Result<(Timing, Vec<Notice>), WindowError> {
    let Some(steps) = Steps::of(recordings.iter().filter_map(Recording::times)) else {
        if options.max_step.is_some() {
            return Err(WindowError::Options(
                "a longest step needs a time column".into(),
            ));
        }
        let rate = options.rate.unwrap_or(0.0);
        return Ok((
            Timing {
                rate,
                ..Timing::default()
            },
            Vec::new(),
        ));
    };
    let hints = Hints {
        rate: options.rate,
        max_step: options.max_step,
        window: options.duration.is_none().then_some(options.length),
    };
    let timebase = recordings[0].timebase();
    let found = steps
        .measure(hints, timebase)
        .ok_or(WindowError::StoppedClock)?;
    if let Some(stated) = options.rate.filter(|&it| !timebase.admits(it, found.step)) {
        let measured = pace::tidy(1.0 / found.step);
        return Err(WindowError::RateConflict { stated, measured });
    }
    let timing = Timing {
        rate: options.rate.unwrap_or(found.rate),
        step: found.step as f32,
        max_step: found.max_step as f32,
        // The first release took such a clock for seconds, and its firmware accepts no other hash.
        hashed_rate: (timebase.is_inferred && options.rate.is_none())
            .then(|| pace::tidy(1.0 / found.step)),
    };
    let doubts = options
        .rate
        .is_none()
        .then(|| doubts(recordings, clock, found));
    Ok((timing, doubts.unwrap_or_default()))
}

fn doubts(recordings: &[Recording], clock: &str, found: Measured) -> Vec<Notice> {
    let (clock, rate, unit) = (quoted(clock), found.rate, recordings[0].timebase().unit);
    // Only seconds are written in fractions, but for a spreadsheet's days since 1900.
    let first = recordings.iter().find_map(|it| it.times()?.next());
    let may_be_days = first.is_some_and(|it| (30_000.0..60_000.0).contains(&it));
    let of_unit = match unit {
        None if found.step >= 1.0 || may_be_days => Some(format!(
            "{clock} is read as seconds, which makes the rate {rate} Hz; if it has another unit, \
             give that, or the true rate"
        )),
        Some(..1.0) if rate < 0.01 => Some(format!(
            "{clock} makes the rate {rate} Hz; if its unit is misread, give the true one"
        )),
        _ => None,
    };
    let of_bursts = found.bursts.map(|bursts| {
        let even = pace::tidy(1.0 / (bursts.step * unit.unwrap_or(1.0)));
        let (reading, setting) = match bursts.are_delivery {
            true => (
                format!("evenly sampled at {rate} Hz; if the logger sleeps between bursts, give the longest step within one"),
                Setting::MaxStep,
            ),
            false => (
                format!("sampled at {rate} Hz with gaps between; if they are sampled evenly, give the rate {even}"),
                Setting::Rate,
            ),
        };
        let message = format!("the rows come in bursts of about {}, and are taken as {reading}", bursts.samples);
        Notice::new(NoticeKind::Assumed, message).see(&[setting])
    });
    let of_unit = of_unit
        .map(|it| Notice::new(NoticeKind::Assumed, it).see(&[Setting::TimeUnit, Setting::Rate]));
    of_unit.into_iter().chain(of_bursts).collect()
}

/// Names a file at the usual rate and those at other rates, if the log has several.
pub(super) fn files_by_rate(recordings: &[Recording], timing: Timing) -> String {
    let (mut usual, mut others) = (None, Vec::new());
    for recording in recordings {
        let steps = Steps::of(recording.times().into_iter());
        let own = steps.and_then(|it| it.measure(Hints::default(), recording.timebase()));
        let (file, step) = (recording.place(0).file, f64::from(timing.step));
        match own.map(|own| own.step) {
            Some(own) if !pace::agree(own, step) => others.push(file),
            Some(_) => drop(usual.get_or_insert(file)),
            None => {}
        }
    }
    others.dedup();
    match usual.filter(|usual| !others.is_empty() && !others.contains(usual)) {
        Some(usual) => format!(
            ", as in {} (at other rates: {})",
            terminal(&usual),
            listed(others)
        ),
        None => String::new(),
    }
}

/// Follows a log row by row, in constant memory.
pub(super) struct Clock {
    timing: Timing,
    latest: Option<f64>,
    /// The step to the latest row.
    pub step: f64,
    /// The steps since the rate was last checked.
    steps: Vec<f64>,
    /// All the steps before those, which show a rate that no short recording shows by itself.
    earlier: Pace,
    /// How many spans those came in.
    spans: f64,
}

impl Clock {
    pub fn new(timing: Timing) -> Self {
        Self {
            timing: match timing.step == 0.0 && timing.rate > 0.0 {
                true => Timing::at_rate(timing.rate),
                false => timing,
            },
            latest: None,
            step: 0.0,
            steps: Vec::new(),
            earlier: Pace::default(),
            spans: 0.0,
        }
    }

    /// Notes the time of the next row of a recording. An error holds the rate that was found.
    pub fn advance(&mut self, time: Option<f64>) -> Result<Boundary, f32> {
        let (Some(before), Some(now)) = (std::mem::replace(&mut self.latest, time), time) else {
            self.step = 0.0;
            return Ok(Boundary::None);
        };
        let step = now - before;
        let step_before = std::mem::replace(&mut self.step, step);
        self.steps.push(step);
        if self.steps.len() == BLOCK {
            self.end_span()?;
        }
        let too_long = self.timing.step > 0.0 && step as f32 > self.timing.max_step;
        let restarts =
            step < 0.0 && !pace::is_out_of_order(step_before, step, self.timing.step.into());
        Ok(if restarts || too_long {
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

    /// Compares the recent steps with the plan's, by their median too: a few quick ones, as from a
    /// buffer that is emptied, are no other rate. An error holds the rate that was found.
    pub fn check_early(&self) -> Result<(), f32> {
        match pace::tick(self.steps.iter().copied()) {
            Some(tick) if pace::agree(tick, self.timing.step.into()) => Ok(()),
            _ => self.check(),
        }
    }

    fn check(&self) -> Result<(), f32> {
        let pace = Pace::usual(&pace::whole_ticks(&self.steps), self.timing.max_step.into());
        // A delay at the end of one span is caught up in the next.
        let allowed = (self.timing.max_step / 2.0).min(BLOCK as f32 / 4.0 * self.timing.step);
        let longest = |pace: Pace| pace.longest.max(self.earlier.longest).max(allowed.into());
        pace.map_or(Ok(()), |pace| {
            self.compare(
                Pace {
                    longest: longest(pace),
                    ..pace
                },
                1.0,
            )
        })
    }

    /// Checks the recent steps, and then all so far.
    fn end_span(&mut self) -> Result<(), f32> {
        self.check()?;
        // Gaps go by the plan's measure here, as they did when its step was measured.
        let max_step = self.timing.max_step;
        self.steps.retain(|&step| step as f32 <= max_step);
        if let Some(pace) = Pace::usual(&pace::whole_ticks(&self.steps), max_step.into()) {
            self.earlier.add(pace);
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
        Err(pace::tidy(
            f64::from(self.timing.rate) * expected / pace.step(),
        ))
    }
}
