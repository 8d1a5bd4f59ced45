//! Simulated logs that are made to mislead.

use aid_tests::{Desk, Printed, data};
use serde_json::Value;

fn run(desk: &Desk, traps: &str, line: &str) -> Printed {
    let word = |word: &str| match word.strip_prefix('@') {
        Some(name) => format!("{traps}/{name}.csv.gz"),
        None => word.to_owned(),
    };
    let words = Vec::from_iter(line.split(' ').map(word));
    desk.aid(&Vec::from_iter(words.iter().map(String::as_str)))
}

/// Trains, then gives the labels' scores on another log, and the warnings.
fn tested(traps: &str, training: &str, log: &str) -> (Value, String) {
    let desk = Desk::default();
    run(&desk, traps, &format!("train {training} -o m.aid"));
    let printed = run(
        &desk,
        traps,
        &format!("evaluate {log} --model m.aid --json"),
    );
    (printed.json()["results"]["aid"].take(), printed.err)
}

const RIG: &str = "@rig --labels imbalance,leak --window 100";

#[test]
fn a_fault_far_worse_than_any_in_training_turns_its_tag_on() {
    let (scores, said) = tested(&data!("traps"), RIG, "@rig-severe");
    assert_eq!(scores["labels"]["imbalance"]["recall"], 1.0);
    assert!(said.contains("`vib` is out of range in 40"), "{said}");
    // There is no leak, and none is given.
    assert!(scores["labels"]["leak"]["f1"].is_null());
}

#[test]
fn a_warmer_room_is_reported_and_costs_no_recall() {
    let (scores, said) = tested(&data!("traps"), RIG, "@rig-warm-day");
    assert_eq!(scores["macro"]["recall"], 1.0);
    assert!(said.contains("`ambient` is out of range"), "{said}");
}

#[test]
fn the_alarm_goes_off_when_the_machine_stops() {
    let (scores, said) = tested(&data!("traps"), RIG, "@rig-switched-off");
    let imbalance = &scores["labels"]["imbalance"];
    assert_eq!(
        [&imbalance["recall"], &imbalance["false_alarms"]],
        [1.0, 0.0]
    );
    assert!(said.contains("`vib` is stuck"), "{said}");
}

#[test]
fn a_steady_temperature_holds_no_tag_on() {
    let traps = data!("traps");
    let slow = "@slow --labels worn --window 500";
    let (scores, said) = tested(&traps, slow, "@slow-steady");
    assert_eq!(scores["labels"]["worn"]["false_alarms"], 0.0);
    assert!(scores["labels"]["worn"]["recall"].as_f64() > Some(0.5));
    assert!(said.contains("`temp` is stuck"), "{said}");
    // A search drops the channel.
    assert_eq!(
        tested(&traps, &format!("{slow} --auto"), "@slow-steady").0["macro_f1"],
        1.0
    );
}

#[test]
fn a_model_that_finds_nothing_says_so_before_any_score_of_96() {
    let (desk, traps) = (Desk::default(), data!("traps"));
    for command in ["train -o m.aid", "evaluate"] {
        let line = format!("{command} @noise --labels fault --group run --window 10");
        let Printed { out, err } = run(&desk, &traps, &line);
        assert!(err.contains("never found: `fault`"), "{err}");
        let (before, after) = out.split_once("macro mean").unwrap();
        assert!(!before.contains("96.0") && after.contains("96.0"), "{out}");
        assert_eq!(after.split_whitespace().nth(3), Some("0.00"), "{out}");
        assert!(after.contains("as perfect"), "{out}");
    }
}

#[test]
fn a_machine_that_only_warms_up_gets_a_score_that_is_called_optimistic() {
    let (desk, traps) = (Desk::default(), data!("traps"));
    for command in ["train -o m.aid", "evaluate"] {
        let line = format!("{command} @warming-up --labels worn --window 100");
        let text = run(&desk, &traps, &line).out;
        assert!(
            text.contains("optimistic: there are too few separate episodes of `worn`"),
            "{text}"
        );
        let json = run(&desk, &traps, &format!("{line} --json")).json();
        assert!(json["optimistic"].as_str().unwrap().contains("`worn`"));
    }
}

#[test]
fn a_cap_holds_after_debouncing_and_its_price_is_named() {
    let (desk, traps) = (Desk::default(), data!("traps"));
    let weak = "@weak --labels a,b --group g --window 50 --max-false-alarms 0.01 --debounce 1,5";
    let (scores, _) = tested(&traps, weak, "@weak");
    for label in ["a", "b"] {
        assert!(
            scores["labels"][label]["false_alarms"].as_f64().unwrap() <= 0.01,
            "{scores}"
        );
    }
    let said = run(&desk, &traps, &format!("train {weak} -o m.aid")).err;
    assert!(
        said.contains("on for 4 windows after each episode"),
        "{said}"
    );
}
