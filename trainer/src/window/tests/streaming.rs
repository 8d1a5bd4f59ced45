//! The runtime's stream, on plans that the trainer writes.

use aid_runtime::MISSING;
use aid_runtime::stream::{Debouncer, Event, Fault, FaultKind, Plan, Sample, Stream, StreamError};
use proptest::prelude::*;

use crate::data::{FeaturePlan, Spectrogram, Timing};
use crate::window::builder::{self, in_integers};
use crate::window::{Bands, Feature, WindowOptions};

/// Every statistic and two segments, and from 8 samples on two bands.
fn planned(length: usize, stride: usize, channels: usize) -> FeaturePlan {
    let mut options = WindowOptions::new(length);
    options.stride = Some(stride);
    options.features = Some(Feature::ALL.to_vec());
    options.segments = Some(length.min(2) as u8);
    options.bands = Some(Bands::Even(if length < 8 { 0 } else { 2 }));
    options.debounce = (2, 3);
    builder::plan(&options, channels, Timing::default()).unwrap()
}

/// The index of each sample that completes a window, with that window.
pub(super) fn run<S: Sample>(section: &[u8], values: &[S]) -> Vec<(usize, Vec<S>, Option<Fault>)> {
    let plan = Plan::from_bytes(section).unwrap();
    let mut memory = vec![u64::MAX; plan.memory_words()];
    let mut stream = Stream::new(plan, &mut memory).unwrap();
    let push = |(at, sample)| {
        let window = stream.push(sample).unwrap()?;
        Some((at, window.features.to_vec(), window.fault))
    };
    values
        .chunks_exact(plan.channels())
        .enumerate()
        .filter_map(push)
        .collect()
}

pub(super) fn features<S: Sample>(section: &[u8], values: &[S]) -> Vec<S> {
    run(section, values).remove(0).1
}

/// The mean, the deviation and the slope, by two passes in f64.
fn exact(values: &[f64]) -> [f64; 3] {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / n;
    let times = (0..values.len()).map(|t| t as f64 - (n - 1.0) / 2.0);
    let covariance: f64 = times.clone().zip(values).map(|(t, x)| t * (x - mean)).sum();
    [
        mean,
        variance.sqrt(),
        n * covariance / times.map(|t| t * t).sum::<f64>(),
    ]
}

#[test]
fn the_features_of_a_small_window_are_those_worked_out_by_hand() {
    let expected = [1.0, 2.0, -1.0, 3.0, 5f32.sqrt(), 3.2, 3.0, 1.0, 1.0];
    let found = features(&planned(4, 4, 1).encode(), &[-1.0f32, 3.0, -1.0, 3.0]);
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
    }
    // Eight fraction bits; 572 is ⌊256·√5⌋, and crossings are a plain count.
    let integer = in_integers(planned(4, 4, 1), &[3.0]).unwrap().encode();
    assert_eq!(
        features(&integer, &[-1, 3, -1, 3]),
        [256, 512, -256, 768, 572, 819, 3, 256, 256]
    );
}

#[test]
fn a_slice_has_the_bands_of_a_window_of_its_own_frames() {
    let grid = |length, stride, slices| {
        let (mut plan, bands) = (planned(length, stride, 3), vec![[1, 3], [3, 4], [4, 8]]);
        plan.features = FeaturePlan::grid(
            3,
            &[],
            0,
            &Spectrogram {
                bands,
                frame: 16,
                slices,
            },
        );
        plan.encode()
    };
    let values = Vec::from_iter((0..300).map(|k| (k * k % 61) as f32));
    let windows = run(&grid(70, 9, 3), &values);
    assert_eq!(windows.len(), 4);
    for (end, sliced, _) in windows {
        // Seven frames, which start 8 samples apart, are dealt out as three, two and two.
        for (own, rows) in sliced.chunks(9).zip([0..32, 24..48, 40..64]) {
            let start = 3 * (end - 69 + rows.start);
            let alone = features(&grid(rows.len(), 1, 1), &values[start..]);
            assert!(
                own.iter().zip(&alone).all(|(a, b)| (a - b).abs() < 1e-3),
                "{own:?} {alone:?}"
            );
        }
    }
    assert!(
        Plan::from_bytes(&grid(70, 70, 7)).is_ok() && Plan::from_bytes(&grid(70, 70, 8)).is_err()
    );
}

proptest! {
    #[test]
    fn a_window_has_the_same_bits_in_a_running_stream_as_on_its_own(
        length in 1..40usize,
        stride in 1..50usize,
        values in prop::collection::vec(prop_oneof![9 => -100.0..100.0f32, 1 => Just(f32::NAN)], 400),
    ) {
        let windows = run(&planned(length, stride, 2).encode(), &values);
        let ends: Vec<_> = windows.iter().map(|window| window.0).collect();
        prop_assert_eq!(ends, (length - 1..200).step_by(stride).collect::<Vec<_>>());
        let alone = planned(length, length, 2).encode();
        for (end, found, _) in windows {
            prop_assert_eq!(found, features(&alone, &values[2 * (end + 1 - length)..2 * (end + 1)]));
        }
    }

    #[test]
    fn a_plan_comes_back_from_its_bytes(length in 1..40usize, channels in 1..4usize, size in 1.0..8e6f32) {
        let mut floats = planned(length, 3, channels);
        floats.trigger = Some(aid_runtime::stream::Trigger::Needed);
        floats.channels.iter_mut().for_each(|channel| channel.range = [-2.0, size.round().into()]);
        for plan in [in_integers(floats.clone(), &[size; 3]).unwrap(), floats] {
            prop_assert_eq!(FeaturePlan::decode(Plan::from_bytes(&plan.encode()).unwrap()), Some(plan));
        }
    }

    #[test]
    fn no_sample_makes_a_feature_infinite(bits in prop::collection::vec(any::<u32>(), 64)) {
        let values: Vec<_> = bits.into_iter().map(f32::from_bits).collect();
        let found = features(&planned(64, 64, 1).encode(), &values);
        prop_assert!(found.iter().all(|feature| feature.is_finite()), "{found:?}");
    }

    #[test]
    fn no_change_to_a_plan_makes_its_stream_panic(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6),
        values in prop::collection::vec(any::<i32>(), 200),
    ) {
        let mut section = in_integers(planned(20, 6, 2), &[9.0; 2]).unwrap().encode();
        for (place, byte) in changes {
            *place.get_mut(&mut section) = byte;
        }
        match Plan::from_bytes(&section) {
            Ok(plan) if plan.is_integer() => drop(run(&section, &values)),
            Ok(_) => drop(run(&section, bytemuck::cast_slice::<_, f32>(&values))),
            Err(error) => prop_assert_eq!(error, StreamError::BadPlan),
        }
    }
}

#[test]
fn a_large_offset_costs_no_accuracy() {
    let wobble = |t: usize| (t * t % 17) as f32 / 16.0 + t as f32 / 1024.0;
    let values: Vec<_> = (0..1024).map(|t| 1e6 + wobble(t)).collect();
    let found = features(&planned(1024, 1024, 1).encode(), &values);
    let [mean, deviation, slope] = exact(&values.iter().map(|&x| x.into()).collect::<Vec<_>>());
    assert_eq!(found[0], mean as f32);
    assert!((f64::from(found[1]) / deviation - 1.0).abs() < 1e-5);
    assert!((f64::from(found[5]) / slope - 1.0).abs() < 1e-5);
    let centred: Vec<_> = values.iter().map(|x| x - 1e6).collect();
    assert_eq!(
        found[9..],
        features(&planned(1024, 1024, 1).encode(), &centred)[9..]
    );
}

#[test]
fn an_outlier_at_the_start_of_the_longest_window_costs_little_accuracy() {
    let mut values: Vec<_> = (0..65535).map(|t| 500.0 + (t % 7) as f32 / 8.0).collect();
    values[0] = 0.0;
    let found = features(&planned(65535, 65535, 1).encode(), &values);
    let [_, deviation, _] = exact(&values.iter().map(|&x| x.into()).collect::<Vec<_>>());
    assert!(
        (f64::from(found[1]) / deviation - 1.0).abs() < 1e-3,
        "{found:?} {deviation}"
    );
}

#[test]
fn a_hundred_million_samples_without_a_reset_leave_no_drift() {
    let mut options = WindowOptions::new(50);
    options.stride = Some(40);
    let section = builder::plan(&options, 1, Timing::default())
        .unwrap()
        .encode();
    let period: Vec<_> = (0..1000)
        .map(|t| 2e4 + (t * t % 1009) as f32 / 100.0)
        .collect();
    let plan = Plan::from_bytes(&section).unwrap();
    let mut memory = vec![0; plan.memory_words()];
    let mut stream = Stream::new(plan, &mut memory).unwrap();
    let (mut windows, mut last) = (0, [0.0; 12]);
    for &value in period.iter().cycle().take(100_000_010) {
        if let Some(window) = stream.push(&[value]).unwrap() {
            windows += 1;
            last.copy_from_slice(window.features);
        }
    }
    assert_eq!(windows, 2_500_000);
    let values = [&period[960..], &period[..10]].concat();
    assert_eq!(last[..], features(&section, &values));
    let [_, deviation, _] = exact(&values.iter().map(|&x| x.into()).collect::<Vec<_>>());
    assert!((f64::from(last[1]) / deviation - 1.0).abs() < 1e-5);
}

#[test]
fn integer_features_saturate_and_never_wrap_at_the_extremes() {
    const LIMIT: f64 = 8_388_607.0;
    let patterns: [fn(usize, usize) -> bool; 4] = [
        |t, _| t == 0,
        |t, _| t % 2 == 0,
        |t, _| t % 8 < 4,
        |t, n| t < n / 2,
    ];
    for (length, low) in [2, 64, 65535]
        .into_iter()
        .flat_map(|n| patterns.map(|low| (n, low)))
    {
        let planned = planned(length, length, 1);
        let pick = |t| {
            if low(t, length) {
                MISSING + 1
            } else {
                i32::MAX
            }
        };
        let values: Vec<_> = (0..length).map(pick).collect();
        let found = features(
            &in_integers(planned.clone(), &[8e6]).unwrap().encode(),
            &values,
        );
        let saturated: Vec<_> = values
            .iter()
            .map(|&x| f64::from(x).clamp(-LIMIT, LIMIT))
            .collect();
        let [mean, deviation, slope] = exact(&saturated);
        let slope = slope.clamp(-16_777_216.0, 16_777_216.0);
        for (feature, expected) in [(0, mean), (1, deviation), (4, LIMIT), (5, slope)] {
            assert!(
                (f64::from(found[feature]) - expected).abs() <= 1.5,
                "{length}: {found:?}"
            );
        }
        let floats: Vec<_> = saturated.iter().map(|&x| x as f32).collect();
        for (&found, float) in found
            .iter()
            .zip(features(&planned.encode(), &floats))
            .skip(9)
        {
            let [found, float] = [found as f32 / 256.0, float].map(|level| (level / 2.0).exp2());
            assert!(
                (found - float).abs() <= 2.0 + 3e-3 * float,
                "{found} for {float}"
            );
        }
    }
}

#[test]
fn a_missing_value_repeats_the_one_before_or_at_the_start_the_one_after() {
    const NAN: f32 = f32::NAN;
    let planned = planned(8, 8, 1);
    let gappy = [NAN, NAN, 5.0, -2.0, f32::INFINITY, NAN, 7.0, NAN];
    let filled = [5.0, 5.0, 5.0, -2.0, -2.0, -2.0, 7.0, 7.0];
    assert_eq!(
        run(&planned.encode(), &gappy),
        run(&planned.encode(), &filled)
    );
    let (integer, whole) = (
        in_integers(planned.clone(), &[7.0]).unwrap().encode(),
        aid_runtime::stream::whole,
    );
    assert_eq!(
        run(&integer, &gappy.map(whole)),
        run(&integer, &filled.map(whole))
    );
}

#[test]
fn a_dead_stuck_or_wild_channel_is_flagged() {
    let mut planned = planned(2, 2, 2);
    (planned.channels[1].range, planned.channels[1].watched) = ([0.0, 10.0], true);
    for (second, kind) in [
        ([0.0, 10.0], None),
        ([f32::NAN; 2], Some(FaultKind::Missing)),
        ([4.0, 4.0], Some(FaultKind::Stuck)),
        ([4.0, 11.0], Some(FaultKind::OutOfRange)),
        ([-1.0, 4.0], Some(FaultKind::OutOfRange)),
    ] {
        let values = [99.0, second[0], 99.0, second[1]];
        let integer = in_integers(planned.clone(), &[99.0; 2]).unwrap().encode();
        let integer = run(&integer, &values.map(aid_runtime::stream::whole))[0].2;
        for fault in [run(&planned.encode(), &values)[0].2, integer] {
            assert_eq!(
                fault.map(|f| (f.channel, f.kind)),
                kind.map(|kind| (1, kind))
            );
        }
    }
}

#[test]
fn a_restart_makes_the_next_sample_start_a_window() {
    let section = planned(10, 3, 1).encode();
    let plan = Plan::from_bytes(&section).unwrap();
    let values: Vec<_> = (0..10).map(|t| (t * t) as f32).collect();
    for before in 0..25 {
        let mut memory = vec![0; plan.memory_words()];
        let mut stream = Stream::new(plan, &mut memory).unwrap();
        (0..before).for_each(|_| assert!(stream.push(&[-7.0]).is_ok()));
        stream.restart();
        let mut push = |&value| Some(stream.push(&[value]).unwrap()?.features.to_vec());
        let windows: Vec<_> = values.iter().filter_map(&mut push).collect();
        assert_eq!(windows, [features(&section, &values)]);
    }
}

#[test]
fn the_memory_of_windows_that_do_not_overlap_does_not_grow_with_their_length() {
    let words = |length, stride| {
        let section = planned(length, stride, 3).encode();
        Plan::from_bytes(&section).unwrap().memory_words()
    };
    assert_eq!(words(100, 100), words(60_000, 60_000));
    // 99 shared samples and the newest, of three 4-byte values each.
    assert_eq!(8 * words(100, 1), 8 * words(100, 100) + 1200);
}

#[test]
fn a_stream_refuses_what_does_not_fit_its_plan() {
    let section = planned(16, 4, 2).encode();
    let plan = Plan::from_bytes(&section).unwrap();
    let memory = &mut vec![0; plan.memory_words()];
    assert_eq!(
        Stream::<f32>::new(plan, &mut memory[1..]).err(),
        Some(StreamError::Memory)
    );
    assert_eq!(
        Stream::<i32>::new(plan, memory).err(),
        Some(StreamError::SampleType)
    );
    assert_eq!(
        Stream::<f32>::without_bands(plan, memory).err(),
        Some(StreamError::Bands)
    );
    assert_eq!(
        Stream::new(plan, memory).unwrap().push(&[1.0]),
        Err(StreamError::Channels)
    );
    assert!((0..section.len()).all(|cut| Plan::from_bytes(&section[..cut]).is_err()));
}

#[test]
fn a_label_turns_on_after_two_windows_and_off_after_three_and_faults_do_not_count() {
    let section = planned(2, 2, 1).encode();
    let fault = run(&section, &[f32::NAN; 2])[0].2;
    let mut memory = [u64::MAX];
    let mut debouncer =
        Debouncer::new(&Plan::from_bytes(&section).unwrap(), 2, &mut memory).unwrap();
    let (mut states, mut events) = (String::new(), Vec::new());
    for (at, window) in "1.1x1..1.x..1".chars().enumerate() {
        debouncer.update(fault.filter(|_| window == 'x'), |label| {
            label == 1 && window == '1'
        });
        states.push(if debouncer.is_on(1) { '1' } else { '.' });
        events.extend(debouncer.events().map(|event| (at, event)));
    }
    assert_eq!(states, "....1111111..");
    assert_eq!(events, [(4, Event::On(1)), (11, Event::Off(1))]);
}
