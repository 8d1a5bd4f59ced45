//! The kinds of window feature, and their names.

use aid_runtime::internal::series::{Segment, Signal};
use aid_runtime::internal::window::Statistic;
use strum::{IntoStaticStr, VariantArray};

/// A kind of feature that is computed for each channel, or a further source of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Feature {
    /// The mean.
    Mean,
    /// The standard deviation.
    Deviation,
    /// The least value.
    #[strum(serialize = "min")]
    Minimum,
    /// The greatest value.
    #[strum(serialize = "max")]
    Maximum,
    /// The root of the mean square.
    Rms,
    /// How far the least-squares line rises over one window.
    Slope,
    /// How often the signal crosses its zero level.
    Crossings,
    /// The mean of each of several equal parts of the window.
    Segments,
    /// The logarithm of the energy in each of several frequency bands.
    Bands,
    /// The logarithm of the variance, of the window and of each quarter of a long one.
    LogVariance,
    /// The third standardised moment.
    Skewness,
    /// The logarithm of the fourth.
    Kurtosis,
    /// How often the signal crosses its own mean.
    MeanCrossings,
    /// How many samples are above each of five percentiles of the training samples.
    Above,
    /// The correlation with itself, at lags of 1, 2, 4 and so on.
    Autocorrelation,
    /// The correlation with each nearby channel.
    Correlation,
    /// The logarithm of the power in each octave, from sums of blocks and with no transform.
    Octaves,
    /// As `Bands`, with edges that rise in equal ratios.
    LogBands,
    /// Such bands of the signal's envelope, which show how often it knocks or beats.
    Envelope,
    /// Mel-frequency cepstral coefficients of each quarter and each eighth of the window.
    Cepstra,
    /// The other kinds, of the length of each vector such as `ax`, `ay`, `az`.
    Magnitudes,
    /// The mean, log variance and extremes of the sum and the difference of like channels.
    Pairs,
}

impl Feature {
    /// Every kind that is built up sample by sample, in the order of a model's inputs.
    pub const ALL: &[Self] = Self::VARIANTS.split_at(Self::Bands as usize + 1).0;

    /// The others. A model with any of them keeps a whole window of samples.
    pub const BUFFERED: &[Self] = Self::VARIANTS.split_at(Self::ALL.len()).1;

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One input of a model: a kind of feature, of one part of the window of one signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Definition {
    pub signal: Signal,
    pub segment: Segment,
    pub kind: Kind,
}

/// What a feature computes. Levels are in the unit of the samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Statistic(Statistic),
    /// The mean, as one of a row of segment means.
    SegmentMean,
    /// The level from one bin up to another, of frames of so many samples.
    Band {
        /// Its place among a grid's bands.
        index: Option<u8>,
        bins: [u16; 2],
        frame: u16,
    },
    Crossings(f64),
    LogVariance,
    Skewness,
    Kurtosis,
    MeanCrossings,
    Above(f64),
    /// At this lag.
    Autocorrelation(u16),
    /// With this channel.
    Correlation(u16),
    /// From blocks of so many samples.
    Octave(u16),
    Cepstrum {
        coefficient: u16,
        frame: u16,
    },
}

/// To four digits, which tell the bins of the longest frame apart.
fn rounded(value: f32) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

impl Kind {
    /// A band's edges.
    pub fn hertz(self, rate: Option<f32>) -> Option<[f32; 2]> {
        let (Self::Band { bins, frame, .. }, Some(rate)) = (self, rate) else {
            return None;
        };
        Some(bins.map(|bin| rounded(rate * f32::from(bin) / f32::from(frame))))
    }

    /// The samples in a frame of its spectrum; 0 without one.
    pub fn frame(self) -> u16 {
        match self {
            Self::Band { frame, .. } | Self::Cepstrum { frame, .. } => frame,
            _ => 0,
        }
    }
}

impl Definition {
    /// The choice by which a user asks for its kind.
    pub fn feature(self) -> Feature {
        match (self.kind, self.signal) {
            (Kind::Statistic(statistic), _) => Feature::ALL[statistic as usize],
            (Kind::SegmentMean, _) => Feature::Segments,
            (Kind::Band { .. }, Signal::Envelope(_)) => Feature::Envelope,
            (Kind::Band { .. }, _) => Feature::Bands,
            (Kind::Crossings(_), _) => Feature::Crossings,
            (Kind::LogVariance, _) => Feature::LogVariance,
            (Kind::Skewness, _) => Feature::Skewness,
            (Kind::Kurtosis, _) => Feature::Kurtosis,
            (Kind::MeanCrossings, _) => Feature::MeanCrossings,
            (Kind::Above(_), _) => Feature::Above,
            (Kind::Autocorrelation(_), _) => Feature::Autocorrelation,
            (Kind::Correlation(_), _) => Feature::Correlation,
            (Kind::Octave(_), _) => Feature::Octaves,
            (Kind::Cepstrum { .. }, _) => Feature::Cepstra,
        }
    }

    /// The channels that it reads.
    pub fn channels(&self) -> impl Iterator<Item = usize> {
        let other = match self.kind {
            Kind::Correlation(other) => Some(other),
            _ => None,
        };
        let own = self.signal.channels().iter().copied();
        own.chain(other).map(usize::from)
    }

    /// Such as `PS1 mean` or `|ax, ay, az| 2-4 Hz`.
    pub fn name(self, channels: &[String], rate: Option<f32>) -> String {
        let of = |channel: u16| &channels[usize::from(channel)];
        let signal = match self.signal {
            Signal::Channel(a) => of(a).clone(),
            Signal::Magnitude([x, y, z]) => format!("|{}, {}, {}|", of(x), of(y), of(z)),
            Signal::Sum([a, b]) => format!("({} + {})", of(a), of(b)),
            Signal::Difference([a, b]) => format!("({} - {})", of(a), of(b)),
            Signal::Envelope(a) => format!("{} envelope", of(a)),
        };
        let part = usize::from(self.segment.index) + 1;
        let kind = match (self.kind, self.kind.hertz(rate)) {
            (Kind::SegmentMean, _) => return format!("{signal} segment {part}"),
            (_, Some([from, to])) => format!("{from}-{to} Hz"),
            (
                Kind::Band {
                    index: Some(index), ..
                },
                _,
            ) => format!("band {}", index + 1),
            (
                Kind::Band {
                    bins: [from, to],
                    frame,
                    ..
                },
                _,
            ) => format!("bins {from}-{to} of {frame}"),
            (Kind::Crossings(level), _) => format!("crossings of {}", level as f32),
            (Kind::Above(level), _) => format!("above {}", level as f32),
            (Kind::Autocorrelation(lag), _) => format!("autocorrelation at {lag}"),
            (Kind::Correlation(other), _) => format!("correlation with {}", of(other)),
            (Kind::Octave(block), _) => format!("octave {}", block.max(1).ilog2() + 1),
            (Kind::Cepstrum { coefficient, .. }, _) => format!("cepstrum {coefficient}"),
            _ => self.feature().name().replace('_', " "),
        };
        match self.segment.of {
            1 => format!("{signal} {kind}"),
            parts => format!("{signal} {kind} in part {part} of {parts}"),
        }
    }
}
