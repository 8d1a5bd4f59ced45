//! The kinds of window feature, and their names.

use aid_runtime::internal::window::Statistic;
use strum::{IntoStaticStr, VariantArray};

/// A kind of feature that is computed for each channel.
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
}

impl Feature {
    /// Every kind, in the order of a model's inputs.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What one feature of a plan computes of its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Statistic(Statistic),
    /// The mean of one of so many equal parts of the window.
    Segment {
        index: u8,
        of: u8,
    },
    /// The level from one bin up to another, of frames of so many samples.
    Band {
        index: u8,
        bins: [u16; 2],
        frame: u16,
    },
}

impl Kind {
    /// The choice by which a user asks for it.
    pub fn feature(self) -> Feature {
        match self {
            Self::Statistic(statistic) => Feature::ALL[statistic as usize],
            Self::Segment { .. } => Feature::Segments,
            Self::Band { .. } => Feature::Bands,
        }
    }

    /// A band's edges to four digits, which tell the bins of the longest frame apart.
    pub fn hertz(self, rate: Option<f32>) -> Option<[f32; 2]> {
        let (Self::Band { bins, frame, .. }, Some(rate)) = (self, rate) else {
            return None;
        };
        let exact = bins.map(|bin| rate * f32::from(bin) / f32::from(frame));
        Some(exact.map(|hertz| format!("{hertz:.3e}").parse().unwrap_or(hertz)))
    }

    pub fn name(self, rate: Option<f32>) -> String {
        match (self, self.hertz(rate)) {
            (_, Some([from, to])) => format!("{from}-{to} Hz"),
            (Self::Band { index, .. }, _) => format!("band {}", index + 1),
            (Self::Segment { index, .. }, _) => format!("segment {}", index + 1),
            (Self::Statistic(_), _) => self.feature().name().into(),
        }
    }
}
