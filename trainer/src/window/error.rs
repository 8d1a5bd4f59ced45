//! Why a log cannot be cut into windows.

use crate::Setting;
use crate::data::FeaturePlan;
use crate::data::pace::agree;

/// Why a log cannot be cut into windows.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// An option has a value that no log could make sense of.
    #[error("{0}")]
    Options(String),
    /// The time column does not move forward, or too seldom to show a rate.
    #[error(
        "the time column moves forward too seldom to show a rate; sort the log by time, or give \
         the rate in place of the time column"
    )]
    StoppedClock,
    /// The time column contradicts the stated rate.
    #[error(
        "the rate is given as {stated} Hz, but the time column has {measured} samples to its unit, \
         which is not that rate in seconds, milliseconds, microseconds or nanoseconds"
    )]
    #[non_exhaustive]
    RateConflict {
        /// The rate from the options.
        stated: f32,
        /// The rate from the time column.
        measured: f32,
    },
    /// Two parts of one log have different rates.
    #[error(
        "{place}: the log is sampled at {found} Hz here and at {usual} Hz elsewhere{files}; \
         resample it to one rate"
    )]
    #[non_exhaustive]
    MixedRates {
        /// Where the other rate was seen.
        place: String,
        /// The rate there.
        found: f32,
        /// The rate of most of the log.
        usual: f32,
        /// A clause that names the files at each rate, if the log has several.
        files: String,
    },
    /// The log's rate is not the model's.
    #[error(
        "{place}: the log is sampled at {found} Hz, but the model was trained at {expected} Hz; {}",
        remedy(*found, *expected)
    )]
    #[non_exhaustive]
    OtherRate {
        /// Where the other rate was seen.
        place: String,
        /// The log's rate.
        found: f32,
        /// The model's rate.
        expected: f32,
    },
    /// No contiguous run of the log is as long as a window.
    #[error(
        "no window of {window} rows fits: the longest contiguous run has {longest}. {advice}{gaps}"
    )]
    #[non_exhaustive]
    TooShort {
        /// The rows in a window.
        window: usize,
        /// The rows in the longest run.
        longest: usize,
        /// What broke the log up, and what to do.
        advice: &'static str,
        /// A clause that says how long the gaps are, if there are any.
        gaps: String,
        /// The settings that the advice is about.
        settings: &'static [Setting],
    },
    /// A channel has values too large for f32 to hold their squares.
    #[error("the channel {0} has values beyond ±1e15; rescale it, or leave it out")]
    Oversized(String),
    /// The windows' features would take too much memory.
    #[error("{0}; choose a longer stride, or fewer features or channels")]
    TooLarge(String),
    /// There were windows, but none can be used.
    #[error("no window is left to use: {0}")]
    AllLeftOut(String),
}

impl WindowError {
    pub(crate) fn other_rate(place: impl ToString, found: f32, plan: &FeaturePlan) -> Self {
        let (place, expected) = (place.to_string(), plan.timing.rate);
        Self::OtherRate {
            place,
            found,
            expected,
        }
    }
}

fn remedy(found: f32, expected: f32) -> &'static str {
    let is_ratio = |factor: f64| agree(f64::from(found) * factor, expected.into());
    match [1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9].into_iter().any(is_ratio) {
        true => "if its clock counts in another unit than that of training, say which",
        false => "resample the log, or train a model at its rate",
    }
}
