//! The runtime's stream, on plans that list their features.

use aid_runtime::MISSING;
use aid_runtime::internal::series::{Segment, Signal};
use aid_runtime::internal::window::Statistic;
use aid_runtime::stream::{Debouncer, Fault, FaultKind, Plan, Stream, StreamError, Trigger};
use proptest::prelude::*;

use super::streaming::{features, run};
use crate::data::{Definition, FeaturePlan, Form, Kind, Timing};
use crate::window::WindowOptions;
use crate::window::builder::{self, in_integers};

fn listed(length: usize, stride: usize, features: &[(Signal, Kind)]) -> FeaturePlan {
    let mut options = WindowOptions::new(length);
    options.stride = Some(stride);
    let mut plan = builder::plan(&options, 4, Timing::default()).unwrap();
    let define = |&(signal, kind)| Definition {
        signal,
        segment: Segment::WHOLE,
        kind,
    };
    plan.features = features.iter().map(define).collect();
    plan.form = Form::List {
        mel_bands: (1..17).map(|bin| [bin, bin + 1]).collect(),
    };
    plan.tolerated = FaultKind::Stuck.bit() | FaultKind::OutOfRange.bit();
    plan
}

/// Every formula of every signal. Channel 1 is read by none.
fn everything(length: usize, stride: usize) -> FeaturePlan {
    use Kind::*;
    let statistics = self::Statistic::ALL[..6]
        .iter()
        .copied()
        .map(Kind::Statistic);
    let band = Band {
        index: None,
        bins: [2, 5],
        frame: 16,
    };
    let kinds = [
        Crossings(2.0),
        LogVariance,
        Skewness,
        Kurtosis,
        MeanCrossings,
        Above(-1.0),
        Autocorrelation(3),
        Correlation(3),
        Octave(2),
        band,
        Cepstrum {
            coefficient: 2,
            frame: 64,
        },
    ];
    let signals = [
        Signal::Channel(2),
        Signal::Magnitude([0, 2, 3]),
        Signal::Sum([0, 3]),
        Signal::Difference([2, 0]),
        Signal::Envelope(3),
    ];
    let each = |signal| {
        statistics
            .clone()
            .chain(kinds)
            .map(move |kind| (signal, kind))
    };
    listed(
        length,
        stride,
        &Vec::from_iter(signals.into_iter().flat_map(each)),
    )
}

#[test]
fn the_features_of_a_small_window_are_those_worked_out_by_hand() {
    // The first channel has the mean 1 and the scores −1/√3, thrice, and √3.
    let samples = [[0, 9, 0, 2], [0, 9, 6, 8], [0, 9, 0, 2], [4, 9, 4, 2]];
    let (first, max) = (Signal::Channel(0), Kind::Statistic(Statistic::Maximum));
    let expected = [
        (first, Kind::Skewness, 2.0 / 3_f32.sqrt(), 4096.0),
        (first, Kind::Autocorrelation(1), -1.0 / 9.0, 4096.0),
        (first, Kind::Correlation(3), -1.0 / 3.0, 4096.0),
        (first, Kind::Above(0.0), 1.0, 1.0),
        (first, Kind::MeanCrossings, 1.0, 1.0),
        (first, Kind::Statistic(Statistic::Slope), 4.8, 256.0),
        (Signal::Magnitude([0, 2, 3]), max, 5.0, 256.0),
        (Signal::Sum([2, 3]), max, 7.0, 256.0),
        (Signal::Difference([0, 3]), max, 1.0, 256.0),
        (Signal::Envelope(0), max, 4.0, 4096.0),
    ];
    let plan = listed(4, 4, &expected.map(|(signal, kind, ..)| (signal, kind)));
    let floats = features(
        &plan.encode(),
        samples.map(|row| row.map(|x| x as f32)).as_flattened(),
    );
    let integers = features(
        &in_integers(plan, &[9.0; 4]).unwrap().encode(),
        samples.as_flattened(),
    );
    for (((.., expected, one), float), integer) in expected.into_iter().zip(floats).zip(integers) {
        assert!((float - expected).abs() < 1e-6, "{float} for {expected}");
        assert!(
            (integer as f32 / one - expected).abs() < 0.005,
            "{integer} for {expected}"
        );
    }
}

#[test]
fn a_band_hears_the_end_of_a_window_that_frames_do_not_tile() {
    // A grid's two frames of 64 end at sample 96 of these 120.
    let burst = |t: usize| [if t >= 100 { (t as f32).sin() } else { 0.0 }; 4];
    let samples = Vec::from_iter((0..120).flat_map(burst));
    let band = Kind::Band {
        index: None,
        bins: [8, 13],
        frame: 64,
    };
    let level = features(
        &listed(120, 120, &[(Signal::Channel(0), band)]).encode(),
        &samples,
    )[0];
    assert!(level > -10.0, "{level}");
}

#[test]
fn only_a_missing_channel_that_is_read_holds_the_tags() {
    let mean = Kind::Statistic(Statistic::Mean);
    let mut plan = listed(
        2,
        2,
        &[0, 2].map(|channel| (Signal::Channel(channel), mean)),
    );
    for channel in &mut plan.channels {
        (channel.range, channel.watched) = ([0.0, 9.0], true);
    }
    let (section, nan) = (plan.encode(), f32::NAN);
    let windows = [
        [[1.0, nan, 1.0, 99.0], [2.0, nan, 2.0, 99.0]],
        [[1.0, 0.0, 1.0, 0.0], [1.0, 0.0, 2.0, 0.0]],
        [[1.0, 0.0, 1.0, 0.0], [2.0, 0.0, 99.0, 0.0]],
        [[1.0, 0.0, nan, 0.0], [1.0, 0.0, nan, 0.0]],
    ];
    let faults = Vec::from_iter(
        run(&section, windows.as_flattened().as_flattened())
            .into_iter()
            .map(|it| it.2),
    );
    let kinds = faults
        .iter()
        .map(|fault| fault.map(|Fault { channel, kind, .. }| (channel, kind)));
    let expected = [
        (0, FaultKind::Stuck),
        (2, FaultKind::OutOfRange),
        (2, FaultKind::Missing),
    ];
    assert!(
        kinds.eq([None].into_iter().chain(expected.map(Some))),
        "{faults:?}"
    );

    let memory = &mut [0];
    let mut debouncer = Debouncer::new(&Plan::from_bytes(&section).unwrap(), 1, memory).unwrap();
    for (fault, (tagged, shown)) in
        faults
            .into_iter()
            .zip([(false, false), (true, true), (false, false), (true, false)])
    {
        debouncer.update(fault, |_| tagged);
        assert_eq!(debouncer.is_on(0), shown, "{fault:?}");
    }
}

#[test]
fn a_stream_keeps_only_the_channels_that_it_reads_and_refuses_what_it_did_not_link() {
    let words = |stride, channels: &[u16]| {
        let features = Vec::from_iter(
            channels
                .iter()
                .map(|&k| (Signal::Channel(k), Kind::Skewness)),
        );
        Plan::from_bytes(&listed(640, stride, &features).encode())
            .unwrap()
            .memory_words()
    };
    // Four bytes for each sample, and one bit for each that two windows share.
    let more = |stride| words(stride, &[0, 3]) - words(stride, &[3, 3]);
    assert_eq!([more(640), more(128)], [640 / 2, 640 / 2 + 512 / 64]);

    let section = everything(64, 64).encode();
    let (plan, memory) = (Plan::from_bytes(&section).unwrap(), &mut [0; 999]);
    assert_eq!(
        Stream::<f32>::without_bands(plan, memory).err(),
        Some(StreamError::Features)
    );
    let short = &mut memory[..plan.memory_words() - 1];
    assert_eq!(
        Stream::<f32>::new(plan, short).err(),
        Some(StreamError::Memory)
    );
}

#[test]
fn the_widest_swings_of_the_longest_window_overflow_nothing() {
    let plan = everything(65_535, 65_535);
    let integers = in_integers(plan.clone(), &[8e6; 4]).unwrap().encode();
    let patterns: [fn(usize) -> bool; 3] = [|t| t % 2 == 0, |t| t == 9, |t| t < 30_000];
    for is_high in patterns {
        let signs = Vec::from_iter((0..4 * 65_535).map(|at| if is_high(at / 4) { 1 } else { -1 }));
        let whole = features(
            &integers,
            &Vec::from_iter(signs.iter().map(|sign| sign * i32::MAX)),
        );
        assert!(
            whole.iter().all(|feature| feature.abs() <= 1 << 24),
            "{whole:?}"
        );
        let floats = features(
            &plan.encode(),
            &Vec::from_iter(signs.iter().map(|&sign| sign as f32 * f32::MAX)),
        );
        assert!(
            floats.iter().all(|feature| feature.is_finite()),
            "{floats:?}"
        );
        // The skewness and the correlation of the first signal have no unit.
        for k in [8, 13] {
            assert!(
                (whole[k] as f32 / 4096.0 - floats[k]).abs() < 0.01 * floats[k].abs().max(1.0),
                "{k}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_window_has_the_same_bits_in_a_running_stream_as_on_its_own(
        length in 64..80usize,
        stride in 1..100usize,
        runs in prop::collection::vec((1..90usize, any::<bool>()), 40),
        values in prop::collection::vec(-100..100, 4 * 240),
    ) {
        // Some runs of missing values are longer than a window.
        let (mut values, gaps) = (values, runs.iter().flat_map(|&(rows, gap)| vec![gap; rows * rows / 90 + 1]));
        for (at, _) in gaps.enumerate().take(4 * 240).filter(|&(_, gap)| gap) {
            values[at % 240 * 4 + at / 240] = MISSING;
        }
        let section = |stride| in_integers(everything(length, stride), &[100.0; 4]).unwrap().encode();
        let (windows, alone) = (run(&section(stride), &values), section(length));
        prop_assert!(windows.iter().map(|window| window.0).eq((length - 1..240).step_by(stride)));
        for (end, found, fault) in windows {
            let (_, expected, own_fault) = run(&alone, &values[4 * (end + 1 - length)..4 * (end + 1)]).remove(0);
            prop_assert_eq!((found, fault), (expected, own_fault));
        }
    }

    #[test]
    fn a_missing_value_repeats_the_one_before_it_or_at_the_start_the_first(lead in 0..60usize, gap in 61..64usize) {
        let value = |at: usize| (at * at % 37) as f32;
        let holed = (0..256).map(|at| if at / 4 < lead || at / 4 == gap { f32::NAN } else { value(at) });
        let filled = (0..256).map(|at| value(if at / 4 == gap { at - 4 } else { at.max(4 * lead + at % 4) }));
        let section = everything(64, 64).encode();
        prop_assert_eq!(features(&section, &Vec::from_iter(holed)), features(&section, &Vec::from_iter(filled)));
    }

    #[test]
    fn a_plan_comes_back_from_its_bytes(length in 64..400usize, size in 1.0..8e6f32) {
        let mut floats = everything(length, 3);
        floats.trigger = Some(Trigger::Needed);
        for plan in [in_integers(floats.clone(), &[size, 1.0, 9.0, 1.0]).unwrap(), floats] {
            let section = plan.encode();
            let back = FeaturePlan::decode(Plan::from_bytes(&section).unwrap()).unwrap();
            prop_assert_eq!((back.encode(), back.features), (section, plan.features));
        }
    }

    #[test]
    fn no_sample_makes_a_feature_infinite(bits in prop::collection::vec(any::<u32>(), 256), shift in 0..32) {
        let values: Vec<_> = bits.into_iter().map(|bits| f32::from_bits(bits >> shift)).collect();
        let found = features(&everything(64, 64).encode(), &values);
        prop_assert!(found.iter().all(|feature| feature.is_finite()), "{found:?}");
    }
}

#[test]
fn no_change_to_a_list_makes_its_stream_or_the_host_panic() {
    let whole = in_integers(everything(64, 40), &[9.0; 4]).unwrap().encode();
    let values = Vec::from_iter((0..4 * 110).map(|at: i32| at.wrapping_mul(0x3D4D_51CB)));
    let (mut ran, mut refused) = (0, 0);
    for (at, byte) in (0..whole.len()).flat_map(|at| [0, 1, 4, 0x80, 0xFF].map(|byte| (at, byte))) {
        let mut section = whole.clone();
        section[at] = byte;
        let plan = Plan::from_bytes(&section)
            .ok()
            .filter(|plan| plan.memory_words() < 1 << 16);
        let Some(plan) = plan.filter(|_| byte != whole[at]) else {
            continue;
        };
        FeaturePlan::decode(plan).map(|plan| plan.encode());
        let mut memory = vec![0; plan.memory_words()];
        let Ok(mut stream) = Stream::<i32>::new(plan, &mut memory) else {
            refused += 1;
            continue;
        };
        values.chunks(4).for_each(|sample| _ = stream.push(sample));
        ran += 1;
    }
    assert!(ran > 1000 && refused > 100, "{ran} and {refused}");
}
