//! Settles a plan from the user's options, and writes it as a model's window section.

use std::f64::consts::TAU;
use std::ops::Range;

use aid_runtime::stream::Trigger;
use aid_runtime::stream::layout::{self, Header, statistic};

use super::clock::Timing;
use super::{Bands, Feature, WindowError, WindowOptions};

/// Windows that do not overlap can keep step with a machine's cycle, whose shape then tells much.
const SEGMENTS_APART: usize = 12;

/// Overlapping windows start at any phase, so finer segments would mostly add noise.
const SEGMENTS_OVERLAPPING: usize = 6;

/// A shorter window has too few frequencies for bands to earn their cost.
const SHORTEST_WITH_BANDS: usize = 64;

/// The Hann window spreads a tone over four bins, so a narrower band tells no more.
const BINS_A_BAND: f64 = 4.0;

/// The statistics and their bits, in the order of the features.
pub(super) const STATISTICS: [(Feature, u8); 7] = [
    (Feature::Mean, statistic::MEAN),
    (Feature::Deviation, statistic::DEVIATION),
    (Feature::Minimum, statistic::MINIMUM),
    (Feature::Maximum, statistic::MAXIMUM),
    (Feature::Rms, statistic::RMS),
    (Feature::Slope, statistic::SLOPE),
    (Feature::Crossings, statistic::CROSSINGS),
];

/// A plan, but for what is learned from the training windows.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub header: Header,
    zero_levels: Vec<f32>,
    fraction_bits: Vec<u8>,
    bands: Vec<Range<u16>>,
}

/// What a channel did in training.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limits {
    pub low: f32,
    pub high: f32,
    /// Whether it changed in every window.
    pub lively: bool,
}

impl Limits {
    /// Limits that flag nothing.
    pub const NONE: Self = Self {
        low: f32::MIN,
        high: f32::MAX,
        lively: false,
    };
}

fn refuse<T>(message: impl Into<String>) -> Result<T, WindowError> {
    Err(WindowError::Options(message.into()))
}

impl Draft {
    pub fn new(
        options: &WindowOptions,
        channels: usize,
        timing: Timing,
    ) -> Result<Self, WindowError> {
        let Ok(window @ 1..) = u16::try_from(options.length) else {
            return refuse("--window must be from 1 to 65535");
        };
        let Ok(stride @ 1..) = u32::try_from(options.stride.unwrap_or(options.length)) else {
            return refuse("--stride must be from 1 to 4294967295");
        };
        let Ok(channel_count @ 1..) = u16::try_from(channels) else {
            return refuse(format!("a log has 1 to 65535 channels, not {channels}"));
        };
        let positive = |value: Option<f32>| value.is_none_or(|v| v.is_normal() && v > 0.0);
        if !positive(options.rate) || !positive(options.max_step) {
            return refuse("--rate and --max-step must be above zero");
        }
        if options.debounce.0 == 0 || options.debounce.1 == 0 {
            return refuse("--debounce counts windows from 1");
        }
        let (frame, bands) = bands(options, timing.rate)?;
        let chosen = STATISTICS
            .iter()
            .filter(|(feature, _)| wants(options, *feature));
        let header = Header {
            rate: timing.rate,
            step: timing.step,
            max_step: timing.max_step,
            stride,
            window,
            channels: channel_count,
            frame,
            segments: segments(options)?,
            bands: bands.len() as u8,
            statistics: chosen.map(|(_, bit)| bit).sum(),
            arithmetic: 0,
            trigger: Trigger::NotNeeded as u8,
            labelling: options.labelling as u8,
            on_after: options.debounce.0,
            off_after: options.debounce.1,
        };
        if (header.statistics, header.segments, header.bands) == (0, 0, 0) {
            return refuse("no feature is chosen; name some with --features");
        }
        Ok(Self {
            header,
            zero_levels: zero_levels(options, channels)?,
            fraction_bits: vec![0; channels],
            bands,
        })
    }

    /// The same plan in integers, for channels whose values reach these sizes, if they fit.
    pub fn in_integers(&self, sizes: &[f32]) -> Option<Self> {
        let fits = |size: f32, bits: u8| size <= (layout::INTEGER_LIMIT >> bits) as f32;
        // Four times the size leaves room for the out-of-range flag to act before saturation does.
        let bits = |&size: &f32| {
            let roomy = (0..=layout::MAX_SHIFT).rfind(|&bits| fits(4.0 * size, bits));
            roomy.or(fits(size, 0).then_some(0))
        };
        let mut draft = self.clone();
        draft.header.arithmetic = 1;
        draft.fraction_bits = sizes.iter().map(bits).collect::<Option<_>>()?;
        Some(draft)
    }

    /// The window section with limits that flag nothing.
    pub fn blank(&self) -> Vec<u8> {
        self.encode(std::iter::repeat(Limits::NONE), Trigger::NotNeeded)
    }

    /// The window section, with one item of `limits` for each channel.
    pub fn encode(&self, limits: impl IntoIterator<Item = Limits>, trigger: Trigger) -> Vec<u8> {
        let number = |value: f64, fraction_bits: u32| match self.header.arithmetic {
            0 => (value as f32).to_le_bytes(),
            _ => ((value * f64::from(1 << fraction_bits)).round() as i32).to_le_bytes(),
        };
        let mut section = Vec::new();
        let trigger = trigger as u8;
        Header {
            trigger,
            ..self.header
        }
        .write(&mut section);
        let channels = self.zero_levels.iter().zip(&self.fraction_bits);
        for ((&zero, &bits), limits) in channels.zip(limits) {
            for value in [zero, limits.low, limits.high] {
                section.extend(number(value.into(), bits.into()));
            }
            section.extend([bits, limits.lively.into(), 0, 0]);
        }
        for band in &self.bands {
            section.extend([band.start, band.end].map(u16::to_le_bytes).as_flattened());
        }
        let frame = f64::from(self.header.frame);
        for k in 0..self.header.frame {
            let cosine = libm::cos(TAU * f64::from(k) / frame);
            section.extend(number(cosine, layout::COSINE_BITS));
        }
        section
    }
}

fn wants(options: &WindowOptions, feature: Feature) -> bool {
    match (&options.features, feature) {
        (_, Feature::Crossings) if !options.zero_levels.is_empty() => true,
        (Some(chosen), _) => chosen.contains(&feature),
        (None, Feature::Crossings) => false,
        (None, Feature::Bands) => options.length >= SHORTEST_WITH_BANDS,
        (None, _) => true,
    }
}

fn segments(options: &WindowOptions) -> Result<u8, WindowError> {
    match options.segments {
        Some(count) if usize::from(count) > options.length => refuse(format!(
            "a window of {} samples has no {count} segments",
            options.length
        )),
        Some(count) => Ok(count),
        None if !wants(options, Feature::Segments) => Ok(0),
        None if options.stride.is_some_and(|stride| stride < options.length) => {
            Ok(SEGMENTS_OVERLAPPING.min(options.length) as u8)
        }
        None => Ok(SEGMENTS_APART.min(options.length) as u8),
    }
}

fn zero_levels(options: &WindowOptions, channels: usize) -> Result<Vec<f32>, WindowError> {
    match options.zero_levels[..] {
        ref all if all.iter().any(|level| !level.is_finite()) => {
            refuse("--zero-level must be finite")
        }
        [] => Ok(vec![0.0; channels]),
        [level] => Ok(vec![level; channels]),
        ref each if each.len() == channels => Ok(each.to_vec()),
        ref some => refuse(format!(
            "--zero-level has {} values; give one, or one for each of the {channels} channels",
            some.len()
        )),
    }
}

/// The bands' edges as shares of the sample rate; none without bands.
fn band_edges(options: &WindowOptions, rate: f32) -> Result<Vec<f64>, WindowError> {
    let even = |count: usize| (0..=count).map(|i| 0.5 * i as f64 / count as f64).collect();
    match &options.bands {
        None if wants(options, Feature::Bands) => {
            Ok(even(1 << (options.length / 8).clamp(1, 16).ilog2()))
        }
        None | Some(Bands::Even(0)) => Ok(Vec::new()),
        Some(Bands::Even(count)) => Ok(even((*count).into())),
        Some(Bands::Edges(_)) if rate == 0.0 => refuse("--band-edges needs --rate or --time"),
        Some(Bands::Edges(edges)) => {
            let in_range = edges.iter().all(|edge| (0.0..=rate / 2.0).contains(edge));
            if !in_range || !(2..=256).contains(&edges.len()) || !edges.is_sorted_by(|a, b| a < b) {
                return refuse(format!(
                    "--band-edges takes 2 to 256 rising frequencies from 0 to {} Hz, \
                     which is half the sample rate",
                    rate / 2.0
                ));
            }
            Ok(edges
                .iter()
                .map(|&edge| f64::from(edge) / f64::from(rate))
                .collect())
        }
    }
}

/// The shortest frame that resolves the bands, and each band's bins.
fn bands(options: &WindowOptions, rate: f32) -> Result<(u16, Vec<Range<u16>>), WindowError> {
    let edges = band_edges(options, rate)?;
    let widths = edges.windows(2).map(|pair| pair[1] - pair[0]);
    let Some(narrowest) = widths.min_by(f64::total_cmp) else {
        return Ok((0, Vec::new()));
    };
    let (shortest, longest) = layout::FRAMES;
    if options.length < shortest.into() {
        return refuse(format!(
            "bands need a window of at least {shortest} samples"
        ));
    }
    let longest = longest.min(1 << options.length.ilog2());
    let wanted = (BINS_A_BAND / narrowest).round().min(longest.into()) as u16;
    let frame = wanted.next_power_of_two().max(shortest);
    // Bin 0 is the mean, which is a feature of its own.
    let bin = |edge: f64| ((edge * f64::from(frame)).ceil() as u16).max(1);
    let bands: Vec<_> = edges
        .windows(2)
        .map(|pair| bin(pair[0])..bin(pair[1]))
        .collect();
    if bands.iter().any(Range::is_empty) {
        return refuse(format!(
            "a band is too narrow for a window of {} samples, which resolves 1/{frame} of the \
             sample rate; choose fewer or wider bands, or a longer window",
            options.length
        ));
    }
    Ok((frame, bands))
}
