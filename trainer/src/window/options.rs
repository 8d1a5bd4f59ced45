//! What a user can choose about windows.

use aid_runtime::stream::FaultKind;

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
    /// Samples a second. By default it comes from the time column, read as seconds.
    pub rate: Option<f32>,
    /// The longest step of the time column that is no gap. By default it is 1.5 usual steps.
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
