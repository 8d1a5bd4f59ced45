//! Lists the grids that a search tries where memory is short: they keep no window of samples.

use aid_runtime::internal::window::{FRAMES, Statistic};

use super::bank::{frame_of_sound, log_bins, mel_bands};
use crate::data::{Feature, FeaturePlan, Form, Kind, Spectrogram, Windows};

/// A frame and its number of bands, for the whole window.
const SPECTRA: [(u16, u8); 6] = [(512, 24), (256, 20), (128, 16), (64, 12), (32, 8), (16, 4)];

/// How often the usual frame is halved, the number of bands, and that of slices.
const SPECTROGRAMS: [(u8, u8, u8); 6] = [
    (0, 16, 8),
    (0, 12, 8),
    (1, 12, 8),
    (1, 8, 8),
    (2, 8, 6),
    (2, 6, 4),
];

/// Three families of plans, each from its largest to its smallest: statistics alone, with a
/// spectrum, and a spectrogram.
pub(crate) fn grids(windows: &Windows) -> [Vec<FeaturePlan>; 3] {
    let (menu, window, rate) = (&windows.menu, windows.plan.window, windows.plan.timing.rate);
    let is_named = |statistic: &Statistic| {
        menu.grid
            .iter()
            .any(|it| it.kind == Kind::Statistic(*statistic))
    };
    let statistics = Vec::from_iter(Statistic::ALL.into_iter().filter(is_named));
    let segments = menu
        .grid
        .iter()
        .filter(|it| it.kind == Kind::SegmentMean)
        .count() as u8;
    let grid = |count: usize, segments, spectrogram: Spectrogram| {
        let (mut plan, statistics) = (
            windows.plan.clone(),
            &statistics[..count.min(statistics.len())],
        );
        plan.features = FeaturePlan::grid(plan.channels.len(), statistics, segments, &spectrogram);
        (plan.form, plan.trigger) = (Form::Grid, None);
        (plan.channels.iter_mut().zip(&menu.zero_levels))
            .for_each(|(own, &level)| own.level = level);
        (!plan.features.is_empty()).then_some(plan)
    };
    let none = || Spectrogram {
        bands: Vec::new(),
        frame: 0,
        slices: 1,
    };
    let plain = [
        (usize::MAX, segments),
        (usize::MAX, 0),
        (4, 0),
        (2, 0),
        (1, 0),
    ];
    let plain = plain
        .into_iter()
        .filter_map(|(count, segments)| grid(count, segments, none()));

    let spectral = [Feature::LogBands, Feature::Cepstra]
        .iter()
        .any(|it| menu.listed.contains(it))
        || menu.grid.iter().any(|it| it.kind.frame() > 0);
    let spectra = SPECTRA
        .into_iter()
        .filter(|&(frame, _)| spectral && usize::from(frame) <= window);
    let spectra = spectra.filter_map(|(frame, count)| {
        let bands = log_bins(frame / 2, count);
        grid(
            4,
            0,
            Spectrogram {
                bands,
                frame,
                slices: 1,
            },
        )
    });

    let of_sound = frame_of_sound(window, rate).filter(|_| menu.listed.contains(&Feature::Cepstra));
    let usual = of_sound.unwrap_or(1 << (window / 8).clamp(1, 256).ilog2());
    let spectrograms = SPECTROGRAMS
        .into_iter()
        .filter_map(|(halvings, count, slices)| {
            let frame = usual >> halvings;
            let frames = (2 * window / usize::from(frame.max(FRAMES.0))).saturating_sub(1);
            let bands = match of_sound {
                _ if !spectral || frame < 4 * u16::from(count) || frames < slices.into() => {
                    return None;
                }
                Some(_) => mel_bands(frame, rate, count.into()),
                None => log_bins(frame / 2, count),
            };
            grid(
                2,
                0,
                Spectrogram {
                    bands,
                    frame,
                    slices,
                },
            )
        });
    [plain.collect(), spectra.collect(), spectrograms.collect()]
}
