//! What a user can choose about windows.

use std::time::Duration;

use aid_runtime::stream::FaultKind;

use super::WindowError;
use crate::data::{Feature, Labelling};

/// How to cut a log into windows, and what to compute from each.
///
/// ```
/// use aid_trainer::window::{Feature, WindowOptions};
///
/// let mut options = WindowOptions::new(256);
/// options.stride = Some(64);
/// options.features = Some(vec![Feature::Rms, Feature::Bands]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowOptions {
    /// The samples in a window, at most 65,535.
    pub length: usize,
    /// The samples from one window's start to the next. By default it is the length.
    pub stride: Option<usize>,
    /// The length as a time, in place of `length`. It is rounded to whole samples.
    pub duration: Option<Duration>,
    /// The stride as a time, in place of `stride`.
    pub stride_duration: Option<Duration>,
    /// Whether a recording that is shorter than a window is padded to one, by repeating its last
    /// sample. It always is where each file as a whole has its labels.
    pub clips: bool,
    /// How a window gets its labels when they change inside it.
    pub labelling: Labelling,
    /// The features of each channel. By default they are the mean, deviation, minimum, maximum,
    /// RMS, slope and segment means, and for windows of 64 samples or more the bands. A
    /// [search](crate::TrainOptions::auto) chooses among these, or by default among every kind.
    pub features: Option<Vec<Feature>>,
    /// The number of segment means, whatever `features` says. By default it is 12, or 6 where
    /// windows overlap.
    pub segments: Option<u8>,
    /// The frequency bands, whatever `features` says. By default there is one for each 8 samples
    /// of the window, up to 16.
    pub bands: Option<Bands>,
    /// The level at which crossings are counted: none for zero, one for all channels, or one each.
    pub zero_levels: Vec<f32>,
    /// Samples a second. By default it comes from the time column or from the file.
    pub rate: Option<f32>,
    /// The longest step of the time column that is no gap. By default it is 1.5 usual steps, or
    /// what the clock's jitter explains.
    pub max_step: Option<f32>,
    /// How many windows in a row turn a label on, and how many turn it off.
    pub debounce: (u8, u8),
    /// The sensor faults that keep every label as it is. A missing channel always does. Any other
    /// fault is only reported, as the worst failures of a machine are out of range too.
    pub hold_on: Vec<FaultKind>,
}

impl WindowOptions {
    /// Windows of `length` samples that do not overlap, with the default features.
    pub fn new(length: usize) -> Self {
        Self {
            length,
            stride: None,
            duration: None,
            stride_duration: None,
            clips: false,
            labelling: Labelling::default(),
            features: None,
            segments: None,
            bands: None,
            zero_levels: Vec::new(),
            rate: None,
            max_step: None,
            debounce: (1, 1),
            hold_on: vec![FaultKind::Missing],
        }
    }

    /// The same with its times as samples, at a rate that is zero if it is unknown.
    pub(super) fn in_samples(&self, rate: f32) -> Result<Self, WindowError> {
        let samples = |time: Duration, most: u32| {
            let count = (time.as_secs_f64() * f64::from(rate)).round();
            if (1.0..=most.into()).contains(&count) {
                return Ok(count as usize);
            }
            Err(WindowError::Options(match rate > 0.0 {
                true => {
                    format!("{time:?} at {rate} Hz is {count} samples, and must be 1 to {most}")
                }
                false => "a window or a stride as a time needs a rate or a time column".into(),
            }))
        };
        let length = self.duration.map(|time| samples(time, u16::MAX.into()));
        let stride = self.stride_duration.map(|time| samples(time, u32::MAX));
        Ok(Self {
            length: length.transpose()?.unwrap_or(self.length),
            stride: stride.transpose()?.or(self.stride),
            ..self.clone()
        })
    }
}

/// Where the frequency bands lie.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bands {
    /// This many of equal width, up to half the sample rate.
    Even(u8),
    /// One between each two of these rising frequencies, in Hz.
    Edges(Vec<f32>),
}
