//! Simulated clocks: which of their steps are gaps, and what rate they give.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::cutting::{cut, said, timed};
use crate::window::{WindowError, WindowOptions};

const ROWS: u32 = 4000;

/// The rate, the windows of 100 rows, and the notices.
fn read(clock: impl FnMut(u32) -> f64) -> (f32, usize, String) {
    let cut = cut(timed((0..ROWS).map(clock)), &WindowOptions::new(100)).unwrap();
    (cut.rate().unwrap(), cut.examples(), said(&cut).join("\n"))
}

#[test]
fn no_window_is_lost_to_a_clock_that_has_lost_no_sample() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let noise = Vec::from_iter((0..ROWS).map(|_| random.random_range(-0.6..0.6)));
    let true_time = |row: u32| f64::from(row) / 100.0;
    let clocks: [(&str, &dyn Fn(u32) -> f64); 7] = [
        ("jitter", &|row| {
            true_time(row) + noise[row as usize] / 100.0
        }),
        ("long stalls that are caught up", &|row| match row % 1000 {
            1..250 => true_time(row / 1000 * 1000 + 250),
            _ => true_time(row),
        }),
        ("swapped stamps", &|row| {
            true_time(if row % 50 / 2 == 7 { row ^ 1 } else { row })
        }),
        ("a tick of 0.8 samples", &|row| {
            (true_time(row) * 125.0 + 1e-6).floor() / 125.0
        }),
        ("a tick of 0.99 samples", &|row| {
            (true_time(row) * 101.0 + 1e-6).floor() / 101.0
        }),
        ("a full buffer at the start", &|row| {
            true_time(row).max(2.0 + f64::from(row) * 1e-4)
        }),
        ("a delay that is caught up", &|row| match row {
            1010..1040 => 10.4 + f64::from(row - 1010) * 1e-5,
            _ => true_time(row),
        }),
    ];
    for (name, clock) in clocks {
        let (rate, windows, said) = read(clock);
        assert!((rate - 100.0).abs() <= 1.0, "{name}: {rate}");
        assert_eq!((windows, &*said), (40, ""), "{name}");
    }
}

#[test]
fn lost_samples_are_gaps_on_an_exact_clock_and_through_jitter() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let one_by_one = read(|row| {
        f64::from(
            row + [150, 420, 1333, 3050]
                .map(|it| u32::from(row > it))
                .iter()
                .sum::<u32>(),
        ) / 100.0
    });
    assert!(one_by_one.2.contains("in 4 places"), "{one_by_one:?}");
    let jittery =
        read(|row| (f64::from(row + row / 2050 * 10) + random.random_range(-0.6..0.6)) / 100.0);
    assert!(jittery.2.contains("in 1 place"), "{jittery:?}");
    assert_eq!((one_by_one.0, jittery.0), (100.0, 100.0));
}

#[test]
fn bursts_are_delivery_where_no_window_would_fit_or_the_rate_says_so() {
    let bursts = |size: u32| {
        move |row: u32| f64::from(row / size * size) / 100.0 + f64::from(row % size) * 1e-4
    };
    let (rate, windows, said) = read(bursts(10));
    assert_eq!((rate, windows), (100.0, 40));
    assert!(said.contains("bursts of about 10"), "{said}");

    let fitting = cut(timed((0..ROWS).map(bursts(10))), &WindowOptions::new(5)).unwrap();
    assert!(super::cutting::said(&fitting)[0].contains("give the rate 100"));

    // A logger that takes 200 samples at 10 kHz, and then sleeps.
    let (rate, _, said) = read(bursts(200));
    assert_eq!(rate, 10_000.0);
    assert!(said.contains("in 19 places"), "{said}");
    let mut options = WindowOptions::new(400);
    options.rate = Some(100.0);
    assert_eq!(
        cut(timed((0..ROWS).map(bursts(200))), &options)
            .unwrap()
            .examples(),
        10
    );
}

#[test]
fn gaps_that_leave_no_window_are_answered_with_the_step_to_allow() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let stalls = |time: &mut f64, _| {
        *time += if random.random_bool(0.2) { 0.05 } else { 0.01 };
        Some(*time)
    };
    let times = Vec::from_iter((0..ROWS).scan(0.0, stalls));
    let mut options = WindowOptions::new(100);
    let refusal = cut(timed(times.clone()), &options).unwrap_err().to_string();
    assert!(refusal.contains("allow steps of 0.055"), "{refusal}");
    options.max_step = Some(0.055);
    assert_eq!(cut(timed(times), &options).unwrap().examples(), 40);
}

#[test]
fn a_coarse_clock_that_starts_again_keeps_its_rate() {
    for (tick, clip) in [(800, 4096), (800, 2500), (100, 350), (10, 35), (2, 1024)] {
        let times = (0..20 * clip).map(|row| f64::from(row % clip / tick * tick) / 8000.0);
        let cut = cut(timed(times), &WindowOptions::new(clip as usize)).unwrap();
        assert_eq!((cut.rate(), cut.examples()), (Some(8000.0), 20), "{clip}");
    }
}

#[test]
fn a_clock_that_runs_backward_gives_no_window() {
    let outcome = cut(
        timed((0..ROWS).rev().map(f64::from)),
        &WindowOptions::new(4),
    );
    assert_eq!(outcome.err(), Some(WindowError::StoppedClock));
}
