//! The list of features that ends a window section of version 2.
//!
//! A feature is a formula over a series, and a series is one part of the window of one signal.
//! Features that share a series stand together, so that its mean and spectrum are worked out once.

use crate::kernel::narrow_quotient;

/// The source of a series, with the indices of its channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    /// A channel as it is.
    Channel(u16),
    /// Half the length of a vector.
    Magnitude([u16; 3]),
    /// Half the sum.
    Sum([u16; 2]),
    /// Half the first less the second.
    Difference([u16; 2]),
    /// The size of each step from one sample to the next, over the mean size.
    Envelope(u16),
}

impl Signal {
    /// The channels that it reads.
    pub const fn channels(&self) -> &[u16] {
        match self {
            Self::Channel(channel) | Self::Envelope(channel) => core::slice::from_ref(channel),
            Self::Sum(pair) | Self::Difference(pair) => pair,
            Self::Magnitude(vector) => vector,
        }
    }

    const fn code(self) -> u8 {
        match self {
            Self::Channel(_) => 0,
            Self::Magnitude(_) => 1,
            Self::Sum(_) => 2,
            Self::Difference(_) => 3,
            Self::Envelope(_) => 4,
        }
    }

    /// Its bit in [`List::needs`].
    pub(crate) const fn bit(self) -> u32 {
        1 << (24 + self.code())
    }
}

/// One of some equal parts of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    /// Which, from 0.
    pub index: u8,
    /// Of how many.
    pub of: u8,
}

impl Segment {
    /// The whole window.
    pub const WHOLE: Self = Self { index: 0, of: 1 };

    /// Its samples in a window of this length.
    pub fn within(self, window: usize) -> core::ops::Range<usize> {
        let edge = |index: usize| narrow_quotient(index * window, self.of.into());
        edge(self.index.into())..edge(usize::from(self.index) + 1)
    }
}

/// What a feature computes of its series. The format's page defines each, and its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Formula {
    Mean,
    Deviation,
    Minimum,
    Maximum,
    Rms,
    Slope,
    Crossings,
    LogVariance,
    Skewness,
    Kurtosis,
    MeanCrossings,
    Above,
    Autocorrelation,
    Correlation,
    Octave,
    Band,
    Cepstrum,
}

impl Formula {
    /// Every formula, at its code.
    pub const ALL: [Self; 17] = {
        use Formula::*;
        [
            Mean,
            Deviation,
            Minimum,
            Maximum,
            Rms,
            Slope,
            Crossings,
            LogVariance,
            Skewness,
            Kurtosis,
            MeanCrossings,
            Above,
            Autocorrelation,
            Correlation,
            Octave,
            Band,
            Cepstrum,
        ]
    };

    /// Its bit in [`List::needs`].
    pub(crate) const fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// The mel bands that a cepstrum is taken over.
pub const MEL_BANDS: usize = 16;

/// The fraction bits of a ratio in an integer plan.
pub const RATIO_BITS: u32 = 12;

type Word = [u8; 4];

/// One feature of a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    /// What it computes.
    pub formula: Formula,
    /// The samples in one frame of its spectrum; 0 without one.
    pub frame: u16,
    /// A level, a lag, a channel, an index or two bins, as the formula has it.
    pub argument: Word,
}

impl Entry {
    /// `None` for an unknown formula.
    pub const fn parse(&[[code, _, low, high], argument]: &[Word; 2]) -> Option<Self> {
        if code as usize >= Formula::ALL.len() {
            return None;
        }
        Some(Self {
            formula: Formula::ALL[code as usize],
            frame: u16::from_le_bytes([low, high]),
            argument,
        })
    }

    /// Its record.
    pub const fn emit(self) -> [Word; 2] {
        let [low, high] = self.frame.to_le_bytes();
        [[self.formula as u8, 0, low, high], self.argument]
    }

    /// The argument as two whole numbers.
    pub const fn counts(self) -> [u16; 2] {
        halves(self.argument)
    }
}

const fn halves([a, b, c, d]: Word) -> [u16; 2] {
    [u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d])]
}

/// Some features of one series.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// Its source.
    pub signal: Signal,
    /// Its part of the window.
    pub segment: Segment,
    /// The record of each [`Entry`]; at most 255.
    pub entries: &'a [[Word; 2]],
}

/// The features of a plan, in the order of the model's inputs.
#[derive(Clone, Copy, Debug)]
pub struct List<'a> {
    /// How many there are.
    pub features: usize,
    /// The rows of a window's samples that a stream keeps: one for each channel that is read, and
    /// one more if any signal is not a channel.
    pub rows: usize,
    rest: &'a [Word],
}

impl<'a> List<'a> {
    #[inline]
    pub(super) const fn parse(words: &'a [Word]) -> Option<Self> {
        let (&[features, rows], rest) = some!(words.split_first_chunk());
        Some(Self {
            features: u32::from_le_bytes(features) as usize,
            rows: u32::from_le_bytes(rows) as usize,
            rest,
        })
    }

    /// Takes the first series off. `None` if there is none, or it breaks the format.
    pub const fn pop(&mut self) -> Option<Series<'a>> {
        let (&[[code, index, of, count], first, last], rest) = some!(self.rest.split_first_chunk());
        let (entries, rest) = some!(rest.split_at_checked(2 * count as usize));
        let ([a, b], [c, _]) = (halves(first), halves(last));
        let signal = match code {
            0 => Signal::Channel(a),
            1 => Signal::Magnitude([a, b, c]),
            2 => Signal::Sum([a, b]),
            3 => Signal::Difference([a, b]),
            4 => Signal::Envelope(a),
            _ => return None,
        };
        self.rest = rest;
        Some(Series {
            signal,
            segment: Segment { index, of },
            entries: entries.as_chunks().0,
        })
    }

    /// A bit for each signal and each formula that the list has. `None` if it breaks the format.
    pub const fn needs(mut self) -> Option<u32> {
        let (mut needs, mut features) = (0, 0);
        while let Some(mut series) = self.pop() {
            needs |= series.signal.bit();
            features += series.entries.len();
            while let [entry, rest @ ..] = series.entries {
                needs |= some!(Entry::parse(entry)).formula.bit();
                series.entries = rest;
            }
        }
        if self.rest.is_empty() && features == self.features {
            Some(needs)
        } else {
            None
        }
    }

    /// Appends a list of `series`, which between them read so many channels.
    pub fn emit(series: &[Series<'_>], channels: usize, out: &mut impl Extend<u8>) {
        let features: usize = series.iter().map(|series| series.entries.len()).sum();
        let derives = |series: &Series| !matches!(series.signal, Signal::Channel(_));
        let rows = channels + usize::from(series.iter().any(derives));
        out.extend(
            [features, rows]
                .into_iter()
                .flat_map(|count| (count as u32).to_le_bytes()),
        );
        for series in series {
            let Segment { index, of } = series.segment;
            out.extend([series.signal.code(), index, of, series.entries.len() as u8]);
            let channels = series.signal.channels().iter().chain(&[0; 4]).take(4);
            out.extend(channels.flat_map(|channel| channel.to_le_bytes()));
            out.extend(series.entries.as_flattened().as_flattened().iter().copied());
        }
    }
}
