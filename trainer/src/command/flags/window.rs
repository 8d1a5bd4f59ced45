//! The flags that say how to cut a log into windows.

use std::time::Duration;

use super::parse::{above_zero, choice};
use crate::command::advice;
use crate::window::{Bands, FaultKind, Feature, Labelling, WindowOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Windows over a sensor log", about = None, long_about = None)]
pub struct WindowFlags {
    /// Rows are samples, and an example is N of them, or those of a time such as 2s. `auto`
    /// chooses the window and the stride, and implies --auto
    #[arg(long, value_name = "N", value_parser = window)]
    window: Option<Window>,

    /// Start a window every N samples, or after a time such as 250ms [default: the window]
    #[arg(long, value_name = "N", requires = "window", value_parser = extent::<{ u32::MAX as usize }>)]
    stride: Option<Extent>,

    /// Pad a recording that is shorter than a window with its last sample. Always so where a
    /// file's path or export labels it
    #[arg(long, requires = "window")]
    clips: bool,

    /// Which rows must have a label for their window to have it; `steady` leaves out windows
    /// whose labels change [default: majority]
    #[arg(long, value_name = "RULE", requires = "window")]
    #[arg(value_parser = choice(Labelling::ALL.iter().map(|&rule| (rule.name(), rule))))]
    window_labels: Option<Labelling>,

    /// The features of each channel [default: mean,deviation,min,max,rms,slope,segments, and bands
    /// from a window of 64; --auto chooses among all]
    #[arg(long, value_name = "A,B", requires = "window", value_delimiter = ',')]
    #[arg(value_parser = choice(Feature::ALL.iter().chain(Feature::BUFFERED).map(|&kind| (kind.name(), kind))))]
    features: Option<Vec<Feature>>,

    /// The number of segment means [default: 12, or 6 where windows overlap]
    #[arg(long, value_name = "N", requires = "window")]
    segments: Option<u8>,

    /// The number of frequency bands of equal width [default: up to 16]
    #[arg(long, value_name = "N", requires = "window")]
    bands: Option<u8>,

    /// Bands between these frequencies, such as 10,50,200,1000
    #[arg(long, value_name = "HZ,HZ", value_delimiter = ',')]
    #[arg(requires = "window", conflicts_with = "bands")]
    band_edges: Option<Vec<f32>>,

    /// Count crossings of this level, such as an ADC's midpoint; one value, or one a channel
    /// [default: 0, where --features asks for crossings]
    #[arg(long, value_name = "LEVEL", value_delimiter = ',')]
    #[arg(requires = "window", allow_hyphen_values = true)]
    zero_level: Vec<f32>,

    /// Samples a second [default: from --time, or from the file]
    #[arg(long, value_name = "HZ", requires = "window", value_parser = above_zero())]
    rate: Option<f32>,

    /// The longest step of --time that is no gap, in its own unit [default: 1.5 usual steps, or
    /// what jitter explains]
    #[arg(long, value_name = "STEP", requires = "window", value_parser = above_zero())]
    max_step: Option<f32>,

    /// Turn a label on after ON windows in a row that have it, and off after OFF that lack it
    #[arg(long, value_name = "ON[,OFF]", requires = "window", value_parser = debounce)]
    debounce: Option<(u8, u8)>,

    /// The sensor faults that keep every label as it is. A missing channel always does; the others
    /// are otherwise only reported
    #[arg(
        long,
        value_name = "FAULTS",
        requires = "window",
        value_delimiter = ','
    )]
    #[arg(default_value = "missing", value_parser = choice(FAULTS))]
    hold_on: Vec<FaultKind>,
}

const FAULTS: [(&str, FaultKind); 3] = [
    ("missing", FaultKind::Missing),
    ("stuck", FaultKind::Stuck),
    ("range", FaultKind::OutOfRange),
];

impl WindowFlags {
    /// `None` without `--window`.
    pub fn options(&self) -> Option<WindowOptions> {
        let mut options = WindowOptions::new(0);
        match self.window? {
            Window::Of(Extent::Samples(length)) => options.length = length,
            Window::Of(Extent::Time(time)) => options.duration = Some(time),
            Window::Auto => {}
        }
        match self.stride {
            Some(Extent::Samples(stride)) => options.stride = Some(stride),
            Some(Extent::Time(time)) => options.stride_duration = Some(time),
            None => {}
        }
        options.clips = self.clips;
        options.labelling = self.window_labels.unwrap_or_default();
        options.features = self.features.clone();
        options.segments = self.segments;
        options.bands = (self.band_edges.clone().map(Bands::Edges)).or(self.bands.map(Bands::Even));
        options.zero_levels = self.zero_level.clone();
        options.rate = self.rate;
        options.max_step = self.max_step;
        options.debounce = self.debounce.unwrap_or(options.debounce);
        options.hold_on.clone_from(&self.hold_on);
        Some(options)
    }

    /// Whether the window is to be chosen.
    pub fn is_auto(&self) -> bool {
        matches!(self.window, Some(Window::Auto))
    }

    /// The usage error for a `WindowError::Options`, with the given flags that can cause one.
    pub fn misuse(&self, message: &str) -> anyhow::Error {
        let given = [
            matches!(self.window, Some(Window::Of(Extent::Time(_))))
                .then_some("--window, --rate, --time"),
            self.stride.map(|_| "--stride"),
            self.features.is_some().then_some("--features"),
            self.segments.map(|_| "--segments"),
            self.bands.map(|_| "--bands"),
            self.band_edges.is_some().then_some("--band-edges"),
            self.zero_level.first().map(|_| "--zero-level"),
            self.max_step.map(|_| "--max-step"),
        ];
        super::usage(advice::see(
            message,
            given.into_iter().flatten().map(String::from),
        ))
    }
}

#[derive(Clone, Copy)]
enum Window {
    Of(Extent),
    Auto,
}

fn window(text: &str) -> Result<Window, String> {
    match text {
        "auto" => Ok(Window::Auto),
        _ => extent::<{ u16::MAX as usize }>(text)
            .map(Window::Of)
            .map_err(|why| why + ", or `auto`"),
    }
}

/// A length in a log.
#[derive(Clone, Copy)]
enum Extent {
    Samples(usize),
    Time(Duration),
}

fn extent<const MOST: usize>(text: &str) -> Result<Extent, String> {
    const UNITS: [(&str, f64); 5] = [
        ("us", 1e-6),
        ("ms", 1e-3),
        ("s", 1.0),
        ("min", 60.0),
        ("h", 3600.0),
    ];
    let time = UNITS.into_iter().find_map(|(unit, seconds)| {
        let count: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
        Duration::try_from_secs_f64(count * seconds).ok()
    });
    let samples = text.parse().ok().filter(|count| (1..=MOST).contains(count));
    (samples.map(Extent::Samples).or(time.map(Extent::Time)))
        .ok_or_else(|| format!("expected 1 to {MOST} samples, or a time such as 2s, 250ms or 5min"))
}

fn debounce(text: &str) -> Result<(u8, u8), &'static str> {
    let (on, off) = text.split_once(',').unwrap_or((text, text));
    match (on.trim().parse(), off.trim().parse()) {
        (Ok(on @ 1..), Ok(off @ 1..)) => Ok((on, off)),
        _ => Err("expected one or two counts from 1 to 255, such as 2,3"),
    }
}
