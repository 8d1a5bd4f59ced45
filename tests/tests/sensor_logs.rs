//! From a raw log to scores that can be trusted.

use std::f64::consts::TAU;
use std::fmt::Write;

use aid_tests::rig::{RIG, as_12_bit_counts};
use aid_tests::{Desk, Printed, data};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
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
    let printed = aid(&desk, "evaluate", &rig, &format!("--method aid {RIG}"));
    assert!(printed.err.contains("needs a trigger"), "{}", printed.err);
    let exact = printed.json();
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
    assert!(
        trained.err.contains("stride, such as 7,"),
        "{}",
        trained.err
    );
    let inspected = desk.aid(&["inspect", "rig.aid", "--json"]).json();
    assert_eq!(inspected["window"]["needs_trigger"], true);

    // The stride that is offered leaves no sample between windows.
    let sparse = format!("{RIG} --stride 600 --c 1 -o rig.aid");
    let trained = aid(&desk, "train", &rig, &sparse);
    assert!(
        trained.err.contains("stride, such as 7,"),
        "{}",
        trained.err
    );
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
#[test]
fn faults_of_all_phases_are_found_away_from_transitions() {
    let (desk, log) = (Desk::default(), data!("sensor/electrical-faults.csv"));
    let scores = evaluate(
        &desk,
        &log,
        "--labels G,C,B,A --window 100 --stride 25 --window-labels steady",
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

/// Twelve runs of ten cycles. In every other run, each cycle of eight samples starts with a pulse;
/// in the rest the pulse comes one sample later. `name` spells the run, and `label` a row's label.
fn cycles(name: fn(usize) -> String, label: fn(usize, bool) -> &'static str) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut log = String::from("x,run,early\n");
    for (run, row) in (0..12).flat_map(|run| (0..80).map(move |row| (run, row))) {
        let x = f32::from(row % 8 == run % 2) + random.random_range(0.0..0.1);
        writeln!(log, "{x:.3},{},{}", name(run), label(row, run % 2 == 0)).unwrap();
    }
    log
}

fn on_every_row(_: usize, on: bool) -> &'static str {
    if on { "1" } else { "0" }
}

#[test]
fn a_column_that_names_the_runs_is_not_taken_as_a_channel_in_silence() {
    let desk = Desk::default();
    let lettered: fn(usize) -> String = |run| format!("run {}", char::from(b'a' + run as u8));
    for (name, keep) in [
        (lettered, "--categories"),
        (|run| run.to_string(), "--numbers"),
    ] {
        desk.write("log.csv", cycles(name, on_every_row));
        let said = |flags: &str| {
            desk.run(&format!(
                "inspect log.csv --labels early --window 8 {flags}"
            ))
            .err
        };
        assert!(
            said("").contains("give the labels away: `run`;"),
            "{}",
            said("")
        );
        for flag in ["--group", "--ignore", keep] {
            assert_eq!(said(&format!("{flag} run")), "");
        }
    }
}

#[test]
fn evaluate_and_its_report_warn_once_of_a_trigger_and_only_where_one_is_needed() {
    let desk = Desk::default();
    desk.write("log.csv", cycles(|run| run.to_string(), on_every_row));
    let line = "evaluate log.csv --labels early --group run --window 8";
    let said = desk.run(&format!("{line} --report page.html")).err;
    for text in [said, String::from_utf8(desk.read("page.html")).unwrap()] {
        assert_eq!(text.matches("needs a trigger: F1").count(), 1, "{text}");
    }
    let free = desk.run(&format!("{line} --features deviation")).err;
    assert!(!free.contains("trigger"), "{free}");
}

#[test]
fn shifted_windows_without_labels_leave_the_trigger_an_open_question() {
    let desk = Desk::default();
    let at_the_end = |row, on| {
        if row % 8 == 7 {
            on_every_row(row, on)
        } else {
            "?"
        }
    };
    desk.write("log.csv", cycles(|run| run.to_string(), at_the_end));
    let flags = "--labels early --group run --window 8 --window-labels last -o m.aid";
    let said = aid(&desk, "train", "log.csv", flags).err;
    assert!(said.contains("the rows and labels for one"), "{said}");
}
