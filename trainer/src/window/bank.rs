//! Lists every feature that a menu allows for a log: the bank that a search chooses from.

use aid_runtime::internal::series::{MEL_BANDS, Segment, Signal};
use aid_runtime::internal::window::Statistic;

use super::survey::{self, Survey};
use crate::data::{Definition, Feature, FeaturePlan, Form, Kind, Menu, Schema, Windows};

/// A channel is paired with so many of those after it, so that the bank grows with the channels
/// and not with their square.
const NEIGHBOURS: usize = 8;

/// Channels whose deviations differ more than this are hardly in one unit, and their sum would be
/// the larger one again.
const LIKE_SCALES: f64 = 4.0;

/// Frames of sound last up to this many seconds, over which speech and most noises are steady.
const FRAME_SECONDS: f32 = 0.032;

/// The higher coefficients of a cepstrum follow the pitch, which tells speakers apart and not words.
const COEFFICIENTS: u16 = 12;

/// The letters that tell the three channels of a vector apart.
const AXES: [[&str; 3]; 3] = [["x", "y", "z"], ["a", "b", "c"], ["u", "v", "w"]];

/// The plan that lists all of the menu, with its levels from the `examples` alone.
pub(crate) fn bank(windows: &Windows, schema: &Schema, examples: &[usize]) -> FeaturePlan {
    let (surveys, mut plan) = (survey::channels(windows, examples), windows.plan.clone());
    let bank = Bank {
        menu: &windows.menu,
        surveys: &surveys,
        window: plan.window,
        rate: plan.timing.rate,
        decimals: &windows.plan.decimals,
    };
    let channels = 0..surveys.len() as u16;
    let mut signals = Vec::from_iter(channels.clone().map(Signal::Channel));
    if bank.wants(Feature::Magnitudes) {
        signals.extend(vectors(&schema.inputs()).map(Signal::Magnitude));
    }
    if bank.wants(Feature::Pairs) {
        let pairs = channels
            .clone()
            .flat_map(|a| bank.neighbours(a).map(move |b| [a, b]));
        let alike = pairs.filter(|&pair| bank.are_alike(pair));
        signals.extend(alike.flat_map(|pair| [Signal::Sum(pair), Signal::Difference(pair)]));
    }
    if bank.wants(Feature::Envelope) {
        signals.extend(channels.map(Signal::Envelope));
    }
    plan.features = signals
        .into_iter()
        .flat_map(|signal| bank.features(signal))
        .collect();
    plan.form = Form::List {
        mel_bands: frame_of_sound(bank.window, bank.rate)
            .map_or(Vec::new(), |frame| mel_bands(frame, bank.rate, MEL_BANDS)),
    };
    for (channel, survey) in plan.channels.iter_mut().zip(&surveys) {
        channel.level = survey.floor;
    }
    plan.trigger = None;
    plan.align_fraction_bits();
    plan
}

struct Bank<'a> {
    menu: &'a Menu,
    surveys: &'a [Survey],
    window: usize,
    rate: f32,
    decimals: &'a [i8],
}

impl Bank<'_> {
    fn wants(&self, feature: Feature) -> bool {
        self.menu.listed.contains(&feature)
    }

    fn neighbours(&self, channel: u16) -> impl Iterator<Item = u16> + use<> {
        (channel..self.surveys.len() as u16)
            .skip(1)
            .take(NEIGHBOURS)
    }

    fn are_alike(&self, pair: [u16; 2]) -> bool {
        let [a, b] = pair.map(|channel| self.surveys[usize::from(channel)].deviation);
        let [first, second] = pair.map(|channel| self.decimals.get(usize::from(channel)));
        a.max(b) < LIKE_SCALES * a.min(b) && first == second
    }

    /// The longest frame that the window has room for, up to `most`.
    fn frame(&self, most: usize) -> u16 {
        1 << self.window.min(most).max(1).ilog2()
    }

    /// Those of one series stand together.
    fn features(&self, signal: Signal) -> Vec<Definition> {
        use Statistic::{Maximum, Mean, Minimum};
        let mut kinds = match signal {
            Signal::Sum(_) | Signal::Difference(_) => {
                let plain = [Mean, Minimum, Maximum].map(Kind::Statistic);
                whole(plain.into_iter().chain([Kind::LogVariance]))
            }
            // Knocks come slowly beside the ringing that carries them.
            Signal::Envelope(_) if self.window >= 256 => {
                let frame = self.frame(1024);
                whole(log_bands(frame, frame / 16, 32))
            }
            Signal::Envelope(_) => Vec::new(),
            Signal::Channel(_) | Signal::Magnitude(_) => {
                let listed = Feature::BUFFERED
                    .iter()
                    .filter(|&&feature| self.wants(feature));
                let listed = listed.flat_map(|&feature| self.kinds(feature, signal));
                self.of_grid(signal).chain(listed).collect()
            }
        };
        kinds.sort_by_key(|(segment, _)| (segment.of, segment.index));
        let define = |(segment, kind)| Definition {
            signal,
            segment,
            kind,
        };
        kinds.into_iter().map(define).collect()
    }

    fn of_grid(&self, signal: Signal) -> impl Iterator<Item = (Segment, Kind)> {
        self.menu.grid.iter().filter_map(move |feature| {
            let kind = match (feature.kind, signal) {
                (Kind::Statistic(Statistic::Crossings), Signal::Channel(channel)) => {
                    Kind::Crossings(self.menu.zero_levels[usize::from(channel)])
                }
                (Kind::Statistic(Statistic::Crossings), _) => return None,
                (Kind::Band { bins, frame, .. }, _) => Kind::Band {
                    index: None,
                    bins,
                    frame,
                },
                (kind, _) => kind,
            };
            Some((feature.segment, kind))
        })
    }

    /// The features of one kind that the window is long enough for.
    fn kinds(&self, feature: Feature, signal: Signal) -> Vec<(Segment, Kind)> {
        let doublings = |most: usize| {
            let powers = (0..).map(|exponent| 1_u16 << exponent);
            powers.take_while(move |&power| usize::from(power) <= most.min(self.window / 4))
        };
        match (feature, signal) {
            (Feature::LogVariance, _) => {
                let quarters = segments(4).filter(|_| self.window >= 64);
                let parts = [Segment::WHOLE].into_iter().chain(quarters);
                parts.map(|segment| (segment, Kind::LogVariance)).collect()
            }
            (Feature::Skewness, _) => whole([Kind::Skewness]),
            (Feature::Kurtosis, _) => whole([Kind::Kurtosis]),
            (Feature::MeanCrossings, _) => whole([Kind::MeanCrossings]),
            (Feature::Above, Signal::Channel(channel)) => {
                let levels = &self.surveys[usize::from(channel)].levels;
                whole(levels.iter().copied().map(Kind::Above))
            }
            (Feature::Autocorrelation, _) => whole(doublings(64).map(Kind::Autocorrelation)),
            (Feature::Correlation, Signal::Channel(channel)) => {
                whole(self.neighbours(channel).map(Kind::Correlation))
            }
            (Feature::Octaves, _) => whole(doublings(1024).map(Kind::Octave)),
            (Feature::LogBands, _) if self.window >= 16 => {
                let frame = self.frame(512);
                whole(log_bands(
                    frame,
                    frame / 2,
                    if frame < 512 { 12 } else { 24 },
                ))
            }
            (Feature::Cepstra, Signal::Channel(_)) => self.cepstra(),
            _ => Vec::new(),
        }
    }

    /// Of each quarter and each eighth that holds a frame, or else of the whole window.
    fn cepstra(&self) -> Vec<(Segment, Kind)> {
        let Some(frame) = frame_of_sound(self.window, self.rate) else {
            return Vec::new();
        };
        let fits = |&of: &u8| self.window / usize::from(of) >= frame.into();
        let mut parts = Vec::from_iter([4, 8].into_iter().filter(fits).flat_map(segments));
        parts.extend(parts.is_empty().then_some(Segment::WHOLE));
        let each = |segment| {
            (0..COEFFICIENTS)
                .map(move |coefficient| (segment, Kind::Cepstrum { coefficient, frame }))
        };
        parts.into_iter().flat_map(each).collect()
    }
}

pub(super) fn frame_of_sound(window: usize, rate: f32) -> Option<u16> {
    let shortest = 4 * MEL_BANDS;
    let frame = ((rate * FRAME_SECONDS) as usize)
        .clamp(shortest, 1024)
        .min(window);
    (rate > 0.0 && frame >= shortest).then(|| 1 << frame.ilog2())
}

fn whole(kinds: impl IntoIterator<Item = Kind>) -> Vec<(Segment, Kind)> {
    kinds
        .into_iter()
        .map(|kind| (Segment::WHOLE, kind))
        .collect()
}

fn segments(of: u8) -> impl Iterator<Item = Segment> {
    (0..of).map(move |index| Segment { index, of })
}

/// Up to `count` bands from bin 1 to bin `end`, whose edges rise in equal ratios.
pub(super) fn log_bins(end: u16, count: u8) -> Vec<[u16; 2]> {
    let edge = |k| libm::pow(end.into(), f64::from(k) / f64::from(count)).round() as u16;
    let bands = (0..count).map(|k| [edge(k), edge(k + 1)]);
    bands.filter(|[first, end]| first < end).collect()
}

fn log_bands(frame: u16, end: u16, count: u8) -> impl Iterator<Item = Kind> {
    let (index, bins) = (None, log_bins(end, count));
    bins.into_iter()
        .map(move |bins| Kind::Band { index, bins, frame })
}

/// Bands of equal width on the mel scale, and of at least one bin, up to half the rate.
pub(super) fn mel_bands(frame: u16, rate: f32, count: usize) -> Vec<[u16; 2]> {
    // The scale is the logarithm of the frequency plus 700 Hz.
    let knee = 700.0 / f64::from(rate) * f64::from(frame);
    let ratio = (knee + f64::from(frame / 2)) / (knee + 1.0);
    let band = |first: &mut u16, k: usize| {
        let end = (knee + 1.0) * libm::pow(ratio, k as f64 / count as f64) - knee;
        let end = (end.round() as u16).max(*first + 1);
        Some([std::mem::replace(first, end), end])
    };
    (1..=count).scan(1, band).collect()
}

/// Each three channels whose names differ only in the letter of an axis or a phase.
pub(super) fn vectors(names: &[String]) -> impl Iterator<Item = [u16; 3]> + use<> {
    let names: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let mut vectors = Vec::new();
    for (first, name) in (0..).zip(&names) {
        for [own, second, third] in AXES {
            for (at, _) in name.match_indices(own) {
                let sibling = |axis| {
                    let wanted = [&name[..at], axis, &name[at + own.len()..]].concat();
                    Some(names.iter().position(|name| *name == wanted)? as u16)
                };
                vectors.extend(
                    sibling(second)
                        .zip(sibling(third))
                        .map(|(y, z)| [first, y, z]),
                );
            }
        }
    }
    vectors.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_is_found_by_its_names_in_any_order_and_case() {
        let names = [
            "Acc_Z", "max", "acc_x", "ACC_Y", "Ia [A]", "Ib [A]", "Ic [A]", "gx", "gy",
        ];
        assert!(vectors(&names.map(String::from)).eq([[2, 3, 0], [4, 5, 6]]));
    }

    #[test]
    fn mel_bands_tile_the_spectrum_at_any_rate() {
        for (frame, rate) in [
            (64, 100.0),
            (64, 4000.0),
            (256, 8000.0),
            (64, 48e3),
            (1024, 192e3),
        ] {
            let bands = mel_bands(frame, rate, MEL_BANDS);
            assert_eq!((bands[0][0], bands[MEL_BANDS - 1][1]), (1, frame / 2));
            assert!(bands.iter().all(|[first, end]| first < end));
            assert!(bands.windows(2).all(|pair| pair[0][1] == pair[1][0]));
        }
    }
}
