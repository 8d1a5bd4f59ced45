//! Training, scoring and prediction see a log alike, and `compare` sees it as `evaluate` does.

use aid_tests::Desk;
use aid_trainer::dataset::{DataOptions, Dataset};
use aid_trainer::model::{Model, Weights};
use aid_trainer::window::WindowOptions;
use aid_trainer::{Method, TrainOptions, train};

/// A log of `rows` rows under `header`.
fn log(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |log, t| log + &row(t) + "\n")
}

/// A wobble, so that no channel is stuck.
fn noise(t: usize) -> f32 {
    (t * t % 13) as f32 / 100.0 + (t % 2) as f32 / 50.0
}

#[test]
fn a_group_saved_as_3_and_as_3_point_0_is_one_recording_in_training_and_in_prediction() {
    let desk = Desk::default();
    // Twelve runs of two windows, whose numbers change their spelling in the middle of the first.
    let row = |t: usize| {
        let (run, spelling) = (t / 8, if t % 8 < 2 { "" } else { ".0" });
        format!(
            "{run}{spelling},{},{}",
            (run % 2) as f32 + noise(t),
            run % 2
        )
    };
    desk.write("log.csv", log("run,x,on", 96, row));
    let trained = desk.run("train log.csv --labels on --group run --window 4 -o m.aid --json");
    assert_eq!(trained.json()["examples"], 24);
    let predicted = desk.run("predict m.aid log.csv --format json").json();
    let windows = predicted.as_array().unwrap().iter();
    let first_rows = windows.map(|window| window["first_row"].as_u64().unwrap());
    assert!(first_rows.eq((1..96).step_by(4)), "{predicted}");
}

#[test]
fn compare_gives_the_warnings_of_evaluate_also_from_its_cache() {
    let desk = Desk::default();
    // Only its place in the cycle tells the label, and one sample is wild.
    let row = |t: usize| {
        let (run, on) = (t / 40, t / 40 % 2);
        let pulse = if t == 205 {
            50.0
        } else {
            f32::from(t % 10 == on)
        };
        format!("{run},{},{on}", pulse + noise(t))
    };
    desk.write("cycle.csv", log("run,x,on", 1600, row));
    let flags = "cycle.csv --labels on --group run --window 10 --folds 4 --method br,aid,mlknn";
    let evaluated = desk.run(&format!("evaluate {flags}")).err;
    for subject in ["needs a trigger", "in 1 of 160 windows"] {
        assert!(evaluated.contains(subject), "{subject}: {evaluated}");
    }
    for _fresh_and_cached in 0..2 {
        let compared = desk.run(&format!("compare {flags}")).err;
        assert_eq!(compared.replace("warning: cycle: ", "warning: "), evaluated);
    }
}

/// A window is two rows. `1` and `.` are high and low ones that are labelled so, and `H` and `L`
/// have no labels.
fn windows(runs: usize, pattern: &str) -> String {
    let row = |t: usize| {
        let (level, label) = match pattern.as_bytes()[t / 2 % pattern.len()] {
            b'1' => (1.0, "1"),
            b'.' => (0.0, "0"),
            b'H' => (1.0, "?"),
            _ => (0.0, "?"),
        };
        format!("{},{},{label}", t / (2 * pattern.len()), level + noise(t))
    };
    log("run,x,on", runs * 2 * pattern.len(), row)
}

#[test]
fn windows_without_labels_move_the_debouncer_in_a_score_as_on_a_device() {
    let flags = "--labels on --group run --window 2 --features mean --debounce 2";
    // Two in a row switch the label, and these have two in a row only if the others count.
    for (pattern, recall) in [("..1L1L1L..", 0.0), ("H1L.H1L.H1L.", 1.0)] {
        let desk = Desk::default();
        desk.write("log.csv", windows(12, pattern));
        desk.run(&format!("train log.csv {flags} -o m.aid"));
        for line in [flags, "--model m.aid"] {
            let scores = desk.run(&format!("evaluate log.csv {line} --json")).json();
            let found = &scores["results"]["aid"]["labels"]["on"]["recall"];
            assert_eq!(*found, recall, "{pattern} {line}");
        }
    }
}

#[test]
fn debouncing_starts_afresh_in_each_recording() {
    let desk = Desk::default();
    desk.write("log.csv", windows(12, "1..11"));
    let line = "evaluate log.csv --labels on --group run --window 2 --debounce 2 --json";
    // Only the last window of a recording is the second in a row.
    let scores = desk.run(line).json();
    assert_eq!(
        scores["results"]["aid"]["labels"]["on"]["recall"],
        1.0 / 3.0
    );
}

#[test]
fn a_fold_learns_no_limits_from_the_windows_that_it_has_purged() {
    let desk = Desk::default();
    let row = |t: usize| {
        let on = t / 50 % 2;
        format!(
            "{},{on}",
            if t == 300 { 50.0 } else { on as f32 + noise(t) }
        )
    };
    desk.write("log.csv", log("x,on", 600, row));
    // 80 windows hold the wild sample, more than a block. Whichever is tested, the others overlap
    // it, so its fold has never seen that sample.
    let said = desk
        .run("evaluate log.csv --labels on --window 80 --stride 1 --features mean")
        .err;
    assert!(said.contains("in 80 of 521 windows"), "{said}");
}

#[test]
fn a_trained_model_equals_the_one_that_its_file_gives() {
    let desk = Desk::default();
    let row = |t: usize| format!("{},{}", t / 50 % 2 * 100 + t * t % 13, t / 50 % 2);
    desk.write("log.csv", log("x,on", 600, row));
    let (mut data, mut training) = (DataOptions::default(), TrainOptions::default());
    data.read.labels = "on".parse().ok();
    data.window = Some(WindowOptions::new(10));
    // An integer model's limits are rounded as they are written.
    training.weights = Weights::I16;
    let dataset = Dataset::read(&[desk.path("log.csv")], &data).unwrap();
    let model = train(&dataset, Method::Aid, &training, &()).unwrap().model;
    assert_eq!(Model::from_bytes(model.bytes()).unwrap(), model);
}
