//! From a raw log to scores that can be trusted.

use std::f64::consts::TAU;
use std::fmt::Write;

use aid_tests::rig::{RIG, as_12_bit_counts};
use aid_tests::{Desk, Printed, data};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

/// Runs a command on a file with `--json`.
fn aid(desk: &Desk, command: &str, file: &str, flags: &str) -> Printed {
    let words = [command, file, "--json"]
        .into_iter()
        .chain(flags.split(' '));
    desk.aid(&words.collect::<Vec<_>>())
}

fn evaluate(desk: &Desk, file: &str, flags: &str) -> Value {
    aid(desk, "evaluate", file, &format!("--method aid {flags}")).json()
}

fn score(evaluation: &Value, measure: &str) -> f64 {
    evaluation["results"]["aid"][measure].as_f64().unwrap()
}

#[test]
fn the_rig_scores_well_by_run_and_loses_little_to_integer_weights() {
    let (desk, rig) = (Desk::default(), data!("sensor/hydraulic.csv.gz"));
    let exact = evaluate(&desk, &rig, RIG);
    assert_eq!(exact["fold_rule"], "groups");
    assert!(score(&exact, "f1") >= 0.985, "{exact}");
    assert!(score(&exact, "zero_one") <= 0.04, "{exact}");
    let small = evaluate(&desk, &rig, &format!("{RIG} --weights i8"));
    assert!(
        score(&small, "f1") >= score(&exact, "f1") - 0.005,
        "{small}"
    );
}

#[test]
fn the_rig_needs_a_trigger_when_windows_start_with_its_cycle() {
    let (desk, rig) = (Desk::default(), data!("sensor/hydraulic.csv.gz"));
    let trained = aid(&desk, "train", &rig, &format!("{RIG} -o rig.aid"));
    assert!(trained.err.contains("needs a trigger"), "{}", trained.err);
    assert!(trained.err.contains("--stride 7"), "{}", trained.err);
    let inspected = desk.aid(&["inspect", "rig.aid", "--json"]).json();
    assert_eq!(inspected["window"]["needs_trigger"], true);

    // The stride that is offered leaves no sample between windows.
    let sparse = format!("{RIG} --stride 600 --c 1 -o rig.aid");
    let trained = aid(&desk, "train", &rig, &sparse);
    assert!(trained.err.contains("--stride 7,"), "{}", trained.err);
}

#[test]
fn the_rig_runs_free_with_a_stride_of_seven() {
    let (desk, rig) = (Desk::default(), data!("sensor/hydraulic.csv.gz"));
    let trained = aid(
        &desk,
        "train",
        &rig,
        &format!("{RIG} --stride 7 -o rig.aid"),
    );
    assert!(!trained.err.contains("trigger"), "{}", trained.err);
    let inspected = desk.aid(&["inspect", "rig.aid", "--json"]).json();
    assert_eq!(inspected["window"]["needs_trigger"], false);
    // The folds of training itself: ten outer folds of 17,407 windows would take minutes.
    let scores = &trained.json()["inner_scores"];
    assert!(scores["f1"].as_f64().unwrap() >= 0.93, "{scores}");
}

#[test]
fn twelve_bit_counts_of_the_rig_lose_under_a_point_on_the_integer_path() {
    let desk = Desk::default();
    desk.write(
        "adc.csv",
        as_12_bit_counts(&data!("sensor/hydraulic.csv.gz")),
    );
    aid(
        &desk,
        "train",
        "adc.csv",
        &format!("{RIG} --weights i16 -o adc.aid"),
    );
    let inspected = desk.aid(&["inspect", "adc.aid", "--json"]).json();
    assert_eq!(inspected["window"]["sample_type"], "i32");
    let float = evaluate(&desk, "adc.csv", RIG);
    let integer = evaluate(&desk, "adc.csv", &format!("{RIG} --weights i16"));
    assert!(
        score(&integer, "f1") >= score(&float, "f1") - 0.01,
        "{integer} {float}"
    );
}

/// Each phase may be wrong in at most 3% of the windows.
fn finds_the_faulty_phases(flags: &str) {
    let (desk, log) = (Desk::default(), data!("sensor/electrical-faults.csv"));
    let scores = evaluate(
        &desk,
        &log,
        &format!("--labels G,C,B,A --window 100 --stride 25{flags}"),
    );
    assert_eq!(scores["fold_rule"], "time_blocks");
    let windows = scores["examples"].as_f64().unwrap();
    for phase in ["A", "B", "C"] {
        let label = &scores["results"]["aid"]["labels"][phase];
        let [support, recall, false_alarms] =
            ["support", "recall", "false_alarms"].map(|key| label[key].as_f64().unwrap());
        let wrong = (1.0 - recall) * support + false_alarms * (windows - support);
        assert!(wrong / windows <= 0.03, "{phase}: {label}");
    }
}

#[test]
fn faults_of_all_phases_are_found_in_blocks_of_time() {
    finds_the_faulty_phases("");
}

#[test]
fn faults_of_all_phases_are_found_away_from_transitions() {
    finds_the_faulty_phases(" --window-labels steady");
}

/// Simulated vibration: each label is a tone of the same energy, at a random phase in each run.
/// A run without a tone has noise of that energy in its place, so loudness tells nothing.
fn vibration() -> String {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut log = String::from("run,x,bearing,gear,belt,fan\n");
    for run in 0..80 {
        let tones = [0.11, 0.19, 0.27, 0.42].map(|frequency| {
            let (on, phase) = (random.random_bool(0.5), random.random_range(0.0..TAU));
            (on, frequency * random.random_range(0.98..1.02), phase)
        });
        let labels = tones.map(|(on, ..)| u8::from(on).to_string()).join(",");
        for t in 0..512 {
            let part = |(on, frequency, phase): (bool, f64, f64)| match on {
                true => (TAU * frequency * f64::from(t) + phase).sin(),
                false => random.random_range(-1.0..1.0) * 1.5f64.sqrt(),
            };
            writeln!(
                log,
                "{run},{:.4},{labels}",
                tones.map(part).iter().sum::<f64>()
            )
            .unwrap();
        }
    }
    log
}

#[test]
fn tones_of_equal_energy_are_told_apart_by_the_bands_alone() {
    let desk = Desk::default();
    desk.write("shaft.csv", vibration());
    let flags = "--labels last:4 --group run --window 256";
    let with = evaluate(&desk, "shaft.csv", flags);
    assert!(score(&with, "f1") >= 0.95, "{with}");
    let without = evaluate(&desk, "shaft.csv", &format!("{flags} --bands 0"));
    assert!(score(&without, "f1") < 0.75, "{without}");
}

/// Forty groups with random labels, whose features say which group it is and nothing else.
fn fingerprints() -> String {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    let names: Vec<_> = (0..40).map(|k| format!("x{k}")).collect();
    let mut log = format!("unit,{},a,b,c,d,e,f\n", names.join(","));
    for group in 0..40 {
        let print: [f32; 40] = random.random();
        let labels = random
            .random::<[bool; 6]>()
            .map(|on| u8::from(on).to_string());
        for _ in 0..12 {
            let row = print.map(|x| format!("{:.4}", x + random.random_range(0.0..0.01)));
            writeln!(log, "{group},{},{}", row.join(","), labels.join(",")).unwrap();
        }
    }
    log
}

#[test]
fn features_that_reveal_only_the_group_score_as_chance_does() {
    let desk = Desk::default();
    desk.write("units.csv", fingerprints());
    let hamming = |flags: &str| {
        let flags = format!("--labels last:6 --optimize hamming {flags}");
        score(&evaluate(&desk, "units.csv", &flags), "hamming")
    };
    // The leak that the folds must close.
    assert!(hamming("--ignore unit") < 0.05);
    // 240 tosses of a coin have a deviation of 0.032.
    for flags in [
        "--group unit",
        "--group unit --window 4 --stride 1 --features mean",
    ] {
        let loss = hamming(flags);
        assert!((0.4..0.65).contains(&loss), "{flags}: {loss}");
    }
}
