//! Builds a plan from the user's options.

use aid_runtime::internal::window::{self as format, Channel, Statistic};
use aid_runtime::stream::FaultKind;

use super::{Bands, WindowError, WindowOptions};
use crate::data::{Feature, FeaturePlan, Form, Menu, Numbers, Spectrogram, Timing};

/// The range of a channel that is never out of it.
pub(super) const UNLIMITED: [f64; 2] = [f32::MIN as f64, f32::MAX as f64];

/// Windows that do not overlap can keep step with a machine's cycle, whose shape then tells much.
const SEGMENTS_APART: usize = 12;

/// Overlapping windows start at any phase, so finer segments would mostly add noise.
const SEGMENTS_OVERLAPPING: usize = 6;

/// A shorter window has too few frequencies for bands to earn their cost.
const SHORTEST_WITH_BANDS: usize = 64;

/// The Hann window spreads a tone over four bins, so a narrower band tells no more.
const BINS_A_BAND: f64 = 4.0;

/// Below this many samples a second, the mel scale is too near a straight line to earn its cost.
const LEAST_RATE_OF_SOUND: f32 = 4000.0;

fn refuse<T>(message: impl Into<String>) -> Result<T, WindowError> {
    Err(WindowError::Options(message.into()))
}

/// The grid that the options ask for, but for what is learned from the training windows.
pub(super) fn plan(
    options: &WindowOptions,
    channels: usize,
    timing: Timing,
) -> Result<FeaturePlan, WindowError> {
    let (window, stride) = (options.length, options.stride.unwrap_or(options.length));
    let Ok(1..) = u16::try_from(window) else {
        return refuse("a window has 1 to 65535 samples");
    };
    let Ok(1..) = u32::try_from(stride) else {
        return refuse("the stride must be from 1 to 4294967295");
    };
    let Ok(1..) = u16::try_from(channels) else {
        return refuse(format!("a log has 1 to 65535 channels, not {channels}"));
    };
    let positive = |value: Option<f32>| value.is_none_or(|v| v.is_normal() && v > 0.0);
    if !positive(options.rate) || !positive(options.max_step) {
        return refuse("the rate and the longest step must be above zero");
    }
    if options.debounce.0 == 0 || options.debounce.1 == 0 {
        return refuse("debouncing counts windows from 1");
    }
    let (frame, bands) = bands(options, timing.rate)?;
    let mut statistics = Statistic::ALL.to_vec();
    statistics.retain(|&statistic| wants(options, Feature::ALL[statistic as usize]));
    let spectrogram = Spectrogram {
        bands,
        frame,
        slices: 1,
    };
    let features = FeaturePlan::grid(channels, &statistics, segments(options)?, &spectrogram);
    if features.is_empty() && named_beyond_grid(options).is_empty() {
        return refuse("no feature is chosen; name some");
    }
    let channel = |level: f32| Channel {
        level: level.into(),
        row: 0,
        range: UNLIMITED,
        fraction_bits: 0,
        watched: false,
        unused: false,
    };
    let tolerated = [FaultKind::Stuck, FaultKind::OutOfRange].into_iter();
    let tolerated = tolerated.filter(|kind| !options.hold_on.contains(kind));
    Ok(FeaturePlan {
        window,
        stride,
        timing,
        labelling: options.labelling,
        debounce: options.debounce,
        numbers: Numbers::Floats,
        channels: zero_levels(options, channels)?
            .into_iter()
            .map(channel)
            .collect(),
        decimals: Vec::new(),
        features,
        form: Form::Grid,
        tolerated: tolerated.map(FaultKind::bit).sum(),
        trigger: None,
        kept_hash: None,
    })
}

/// The kinds that the options name and that no grid can hold.
pub(super) fn named_beyond_grid(options: &WindowOptions) -> Vec<Feature> {
    let named = options.features.iter().flatten().copied();
    named
        .filter(|feature| Feature::BUFFERED.contains(feature))
        .collect()
}

/// What the options name, or without names every kind that suits the log.
pub(super) fn menu(options: &WindowOptions, grid: &FeaturePlan) -> Menu {
    let mut menu = Menu {
        grid: grid.of_each_channel().collect(),
        zero_levels: grid.channels.iter().map(|channel| channel.level).collect(),
        listed: named_beyond_grid(options),
    };
    if options.features.is_none() {
        let is_sound = grid.timing.rate >= LEAST_RATE_OF_SOUND;
        let suits = |&kind: &Feature| kind != Feature::Cepstra || is_sound;
        menu.listed = Feature::BUFFERED.iter().copied().filter(suits).collect();
        // The mean and the deviation hold the RMS, and log-spaced bands stand in for even ones.
        menu.grid.retain(|feature| match feature.feature() {
            Feature::Rms => false,
            Feature::Bands => options.bands.is_some(),
            _ => true,
        });
    }
    menu
}

/// The same plan in integers, for channels whose values reach these sizes, if they fit.
pub(super) fn in_integers(mut plan: FeaturePlan, sizes: &[f32]) -> Option<FeaturePlan> {
    let fits = |size: f32, bits: u8| size <= (format::INTEGER_LIMIT >> bits) as f32;
    let sample = plan.sampler();
    for (index, channel) in plan.channels.iter_mut().enumerate() {
        let size = sample(index, sizes[index]);
        // Four times the size leaves room for the out-of-range flag to act before saturation does.
        let roomy = (0..=format::MAX_SHIFT).rfind(|&bits| fits(4.0 * size, bits));
        channel.fraction_bits = roomy.or(fits(size, 0).then_some(0))?;
    }
    plan.numbers = Numbers::Integers;
    plan.align_fraction_bits();
    Some(plan)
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
            refuse("a zero level must be finite")
        }
        [] => Ok(vec![0.0; channels]),
        [level] => Ok(vec![level; channels]),
        ref each if each.len() == channels => Ok(each.to_vec()),
        ref some => refuse(format!(
            "there are {} zero levels; give one, or one for each of the {channels} channels",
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
        Some(Bands::Edges(_)) if rate == 0.0 => refuse("band edges need a rate or a time column"),
        Some(Bands::Edges(edges)) => {
            let in_range = edges.iter().all(|edge| (0.0..=rate / 2.0).contains(edge));
            if !in_range || !(2..=256).contains(&edges.len()) || !edges.is_sorted_by(|a, b| a < b) {
                return refuse(format!(
                    "band edges are 2 to 256 rising frequencies from 0 to {} Hz, \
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
fn bands(options: &WindowOptions, rate: f32) -> Result<(u16, Vec<[u16; 2]>), WindowError> {
    let edges = band_edges(options, rate)?;
    let widths = edges.windows(2).map(|pair| pair[1] - pair[0]);
    let Some(narrowest) = widths.min_by(f64::total_cmp) else {
        return Ok((0, Vec::new()));
    };
    let (shortest, longest) = format::FRAMES;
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
        .map(|pair| [bin(pair[0]), bin(pair[1])])
        .collect();
    if bands.iter().any(|[first, end]| first >= end) {
        return refuse(format!(
            "a band is too narrow for a window of {} samples, which resolves 1/{frame} of the \
             sample rate; choose fewer or wider bands, or a longer window",
            options.length
        ));
    }
    Ok((frame, bands))
}
