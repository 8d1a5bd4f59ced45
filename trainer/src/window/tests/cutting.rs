//! Where windows lie, which labels they get, and what a model's plan learns from them.

use aid_runtime::stream::Trigger;
use ndarray::Array2;

use crate::data::pace::Timebase;
use crate::data::{Dataset, Features, Place, RowLabels, Table, Windows};
use crate::window::{
    Cut, Feature, Labelling, TriggerCheck, WindowError, WindowOptions, extract, trained_plan,
};

/// One channel, and one label for each character: `1` is on, `.` off and `?` unknown.
fn log(marks: &str, value: impl Fn(usize) -> f32) -> Table {
    let (rows, mut labels) = (marks.len(), RowLabels::new(1));
    for mark in marks.chars() {
        labels.push((mark != '?').then_some(&[mark == '1']), 1);
    }
    Table {
        features: Features::Dense(Array2::from_shape_fn((rows, 1), |(row, _)| value(row))),
        labels,
        groups: None,
        times: None,
        timebase: Default::default(),
        starts: vec![0],
        places: vec![(0, Place::file("log").at(0))],
        origins: Default::default(),
    }
}

fn ramp(labels: &str) -> Table {
    log(labels, |row| row as f32)
}

pub(super) fn timed(times: impl IntoIterator<Item = f64>) -> Table {
    let times: Vec<_> = times.into_iter().collect();
    let log = ramp(&".".repeat(times.len()));
    let timebase = Timebase {
        unit: Some(1.0),
        ..Timebase::default()
    };
    Table {
        times: Some(times.into_iter().collect()),
        timebase,
        ..log
    }
}

pub(super) fn cut(log: Table, options: &WindowOptions) -> Result<Dataset, WindowError> {
    let named = Dataset::from_examples(&["x"], &["y"], [([0.0], [true])]);
    let schema = named.unwrap().schema;
    Cut::by_options(&log.into_recordings(), &schema, options, &())?.into_dataset(
        schema,
        Vec::new(),
        &(),
    )
}

fn windows(log: Table, options: &WindowOptions) -> Windows {
    cut(log, options).unwrap().windows.unwrap()
}

/// The first row of each example, within its recording.
fn starts(cut: &Dataset) -> Vec<(usize, usize)> {
    let windows = cut.windows.as_ref().unwrap().of(0..cut.examples());
    windows.iter().map(|it| (it.recording, it.start)).collect()
}

/// A model whose one label is on where a feature is above 0.5.
fn above_half(features: &Features, feature: usize) -> Array2<bool> {
    let Features::Dense(x) = features else {
        unreachable!("window features are dense")
    };
    Array2::from_shape_fn((x.nrows(), 1), |(i, _)| x[[i, feature]] > 0.5)
}

pub(super) fn said(cut: &Dataset) -> Vec<String> {
    cut.notices.iter().map(ToString::to_string).collect()
}

#[test]
fn each_rule_labels_a_changing_window_its_own_way() {
    for (rule, expected) in [
        (Labelling::Majority, "1.1.1"),
        (Labelling::Last, "11..11"),
        (Labelling::Any, "11111"),
        (Labelling::All, "1...."),
        (Labelling::Steady, "1"),
    ] {
        let mut options = WindowOptions::new(4);
        options.labelling = rule;
        let cut = cut(ramp("1111...1111.11....11?..1"), &options).unwrap();
        let found: String = cut
            .labels
            .iter()
            .map(|&on| if on { '1' } else { '.' })
            .collect();
        assert_eq!(found, expected, "{rule}");
    }
}

#[test]
fn no_window_spans_two_recordings_a_gap_or_a_step_backward() {
    let mut log = timed([0..7, 9..14, 3..18].into_iter().flatten().map(f64::from));
    log.starts.extend([15, 21]);
    let cut = cut(log, &WindowOptions::new(4)).unwrap();
    assert_eq!(starts(&cut), [(0, 0), (0, 7), (1, 0), (2, 0)]);
    assert_eq!(
        said(&cut),
        [
            "the time column has a gap or a step backward in 2 places; no window spans one",
            "left out 11 of 27 rows: 3 in contiguous runs shorter than a window, \
             8 after the last window of a contiguous run"
        ]
    );
}

#[test]
fn windows_without_labels_or_values_are_counted() {
    let log = log("..?.....", |row| if row >= 5 { f32::NAN } else { 1.0 });
    let cut = cut(log, &WindowOptions::new(2)).unwrap();
    assert_eq!(starts(&cut), [(0, 0), (0, 4)]);
    assert_eq!(
        said(&cut)[0],
        "left out 2 of 4 windows: 1 with rows whose labels are unknown, \
         1 in which a channel has no value"
    );
}

#[test]
fn the_rate_is_found_through_jitter_and_a_coarse_clock() {
    let jittery = |t: u32| f64::from(t) / 100.0 + f64::from(t * t % 7) / 4000.0;
    let clocks: [(&dyn Fn(u32) -> f64, f32); 3] = [
        (&jittery, 100.0),
        (&|t| f64::from(t / 10), 10.0),
        (&|t| f64::from(t) / 44100.0, 44100.0),
    ];
    for (clock, rate) in clocks {
        let cut = cut(timed((0..5000).map(clock)), &WindowOptions::new(50)).unwrap();
        assert_eq!(
            (said(&cut), cut.windows.unwrap().plan.rate()),
            (vec![], Some(rate))
        );
    }
}

#[test]
fn a_stated_rate_must_fit_the_clock_in_some_unit() {
    let mut options = WindowOptions::new(10);
    let milliseconds = || timed((0..100).map(|t| f64::from(t) * 20.0));
    options.rate = Some(50.0);
    assert_eq!(windows(milliseconds(), &options).plan.rate(), Some(50.0));
    options.rate = Some(100.0);
    assert!(matches!(
        cut(milliseconds(), &options),
        Err(WindowError::RateConflict { .. })
    ));
}

#[test]
fn a_log_at_another_rate_than_the_plan_is_refused() {
    let at = |rate: f64| timed((0..200).map(|t| f64::from(t) / rate));
    let plan = windows(at(100.0), &WindowOptions::new(10)).plan;
    let read = |rate| Cut::by_plan(&at(rate).into_recordings(), &Default::default(), &plan).err();
    assert_eq!(read(101.0), None);
    for rate in [10.0, 50.0, 90.0, 110.0, 1000.0] {
        let refusal = read(rate.into());
        assert!(matches!(refusal, Some(WindowError::OtherRate { found, .. }) if found == rate));
    }
}

#[test]
fn recordings_at_two_rates_are_refused() {
    let mut log = timed((0..300).map(|t| f64::from(t) * if t < 200 { 1.0 } else { 2.0 }));
    log.starts.push(200);
    let outcome = cut(log, &WindowOptions::new(10));
    assert!(matches!(
        outcome,
        Err(WindowError::MixedRates {
            found: 0.5,
            usual: 1.0,
            ..
        })
    ));
}

/// A hundred recordings of `rows` rows, whose clock gives the time of a row of the whole log.
fn short_recordings(rows: u32, clock: impl Fn(u32) -> f64) -> Table {
    let starts = (0..100).map(|run| run * rows as usize).collect();
    let log = timed((0..100 * rows).map(clock));
    Table { starts, ..log }
}

#[test]
fn recordings_too_short_to_show_a_rate_show_it_together() {
    let at = |rate: f64| short_recordings(8, |row| f64::from(row) / rate);
    let plan = windows(at(10.0), &WindowOptions::new(8)).plan;
    let read = |log: Table| Cut::by_plan(&log.into_recordings(), &Default::default(), &plan).err();
    for rate in [7.1, 9.0, 11.0, 14.3] {
        let refusal = read(at(rate.into()));
        assert!(matches!(refusal, Some(WindowError::OtherRate { found, .. }) if found == rate));
    }
    let jittery = |row: u32| f64::from(row) / 10.0 + f64::from(row * row % 7) / 200.0;
    for log in [at(9.6), at(10.4), short_recordings(8, jittery)] {
        assert_eq!(read(log), None);
    }
}

#[test]
fn gaps_do_not_count_towards_the_rate_of_short_recordings() {
    // In every fourth recording most steps are gaps, so they look usual there.
    let step = |row: u32| {
        if (row / 4).is_multiple_of(4) {
            1.6
        } else {
            1.0
        }
    };
    let log = short_recordings(4, |row| f64::from(row % 4) * step(row));
    let cut = cut(log, &WindowOptions::new(4)).unwrap();
    assert_eq!(cut.windows.unwrap().plan.rate(), Some(1.0));
}

#[test]
fn short_recordings_on_a_coarse_clock_agree_on_their_rate() {
    for rows in [23, 25, 30, 47] {
        let log = short_recordings(rows, |row| f64::from(row % rows / 10));
        let cut = cut(log, &WindowOptions::new(8)).unwrap();
        assert_eq!(cut.windows.unwrap().plan.rate(), Some(10.0));
    }
}

#[test]
fn the_recording_at_another_rate_is_the_one_that_is_named() {
    for (odd, step, stated) in [
        (7, 0.5, None),
        (0, 0.5, None),
        (3, 0.5, Some(1.0)),
        (7, 2.0, None),
    ] {
        let time = |row: u32| f64::from(row % 200) * if row / 200 == odd { step } else { 1.0 };
        let mut log = timed((0..1600).map(time));
        log.starts = (0..1600).step_by(200).collect();
        let mut options = WindowOptions::new(10);
        options.rate = stated;
        let Err(WindowError::MixedRates {
            place,
            found,
            usual,
            ..
        }) = cut(log, &options)
        else {
            panic!("recording {odd} is not refused for its rate");
        };
        assert_eq!(place, format!("log, line {}", 200 * odd + 199));
        assert_eq!((found, usual), (1.0 / step as f32, 1.0));
    }
}

#[test]
fn the_limits_of_a_channel_come_from_the_training_windows_alone() {
    let values = [10.0, 20.0, 12.0, 14.0, 6.0, 24.0, 10.0, 26.0, 15.0, 15.0];
    let windows = windows(
        log(&".".repeat(10), |row| values[row]),
        &WindowOptions::new(2),
    );
    let flagged = |training: &[usize]| {
        let plan = trained_plan(&windows, training, Trigger::NotNeeded);
        let (_, faults) = extract(&windows.recordings, &plan, &windows.all);
        faults.iter().map(Option::is_some).collect::<Vec<_>>()
    };
    assert_eq!(flagged(&[0, 1]), [false, false, false, true, true]);
    assert_eq!(flagged(&[0, 3, 4]), [false; 5]);
}

#[test]
fn only_a_model_that_reads_the_phase_needs_a_trigger() {
    // Where the label is on, each cycle of ten samples starts with a pulse.
    let labels = ["1".repeat(500), ".".repeat(500)].concat();
    let pulses = log(&labels, |row| f32::from(row < 500 && row % 10 == 0));
    let mut options = WindowOptions::new(10);
    options.features = Some(vec![Feature::Maximum]);
    options.segments = Some(10);
    let windows = windows(pulses, &options);
    let verdict = |feature: usize, examples: &[usize]| {
        let predict = |features: &Features| above_half(features, feature);
        TriggerCheck::of(&windows, examples, &predict)
            .unwrap()
            .verdict()
    };
    let (peak, first_sample, all) = (0, 1, Vec::from_iter(0..100));
    assert_eq!(verdict(peak, &all), Trigger::NotNeeded);
    assert_eq!(verdict(first_sample, &all), Trigger::Needed);
    assert_eq!(verdict(first_sample, &[99]), Trigger::Unknown);
}

#[test]
fn labels_that_change_between_windows_now_and_then_call_for_no_trigger() {
    let verdict = |episode: usize| {
        let is_on = |row: usize| (row / episode).is_multiple_of(2);
        let labels: String = (0..1000)
            .map(|row| if is_on(row) { '1' } else { '.' })
            .collect();
        let mut options = WindowOptions::new(4);
        options.features = Some(vec![Feature::Maximum]);
        let windows = windows(log(&labels, |row| is_on(row).into()), &options);
        let check = TriggerCheck::of(&windows, &Vec::from_iter(0..250), &|features| {
            above_half(features, 0)
        });
        check.unwrap().verdict()
    };
    assert_eq!(verdict(16), Trigger::NotNeeded);
    assert_eq!(verdict(4), Trigger::Needed);
}

#[test]
fn a_clock_that_is_measured_in_parts_gives_one_rate_and_its_delays_are_no_gaps() {
    // One stamp in the last part is late, and the next ones catch up.
    let lag = |row: u32| {
        if (590_000..590_004).contains(&row) {
            f64::from(590_004 - row) * 0.75
        } else {
            0.0
        }
    };
    let log = timed((0..600_000).map(|row| (f64::from(row) + lag(row)) / 4096.0));
    let windows = windows(log, &WindowOptions::new(64));
    assert_eq!(windows.plan.rate(), Some(4096.0));
    assert!(windows.all.iter().all(|window| window.run_end == 600_000));
}
