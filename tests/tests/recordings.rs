//! Public recordings as their owners saved them. The expected counts are from the data's README.

use aid_tests::{Desk, Printed, data};
use serde_json::{Value, json};

/// Runs a command on `path`, with flags between semicolons, as some hold spaces.
fn aid(desk: &Desk, command: &str, path: &str, flags: &str) -> Printed {
    let flags = flags.split(';').filter(|flag| !flag.is_empty());
    desk.aid(&Vec::from_iter(
        [command, path, "--json"].into_iter().chain(flags),
    ))
}

#[track_caller]
fn has(found: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&found[key], value, "{key}");
    }
}

/// The macro F1 of the training's own folds.
fn train(desk: &Desk, path: &str, flags: &str) -> f64 {
    let trained = aid(desk, "train", path, &format!("{flags};-o;m.aid")).json();
    trained["inner_scores"]["macro"]["f1"].as_f64().unwrap()
}

#[test]
fn the_fans_folders_are_its_labels_or_hold_them() {
    let (desk, fan) = (Desk::default(), data!("recordings/fan/ceiling-fan"));
    let by_folder = aid(&desk, "inspect", &fan, "");
    has(
        &by_folder.json(),
        json!({"recordings": 411, "rows": 411 * 200, "features": 3}),
    );
    assert_eq!(by_folder.json()["labels"].as_array().unwrap().len(), 7);
    assert!(
        by_folder.err.contains("come from one folder"),
        "{}",
        by_folder.err
    );

    let flags = "--path;fan_0_{speed}_{weight}_weight/*;--tags;speed;--labels;weight;--window;1s;--rate;200";
    has(
        &aid(&desk, "inspect", &fan, flags).json(),
        json!({"labels": ["weight", "high", "low", "med", "off"], "positives": [176, 118, 117, 118, 58]}),
    );
    assert!(train(&desk, &fan, flags) > 0.9);
    assert_eq!(
        aid(&desk, "evaluate", &fan, "--model;m.aid").json()["examples"],
        411
    );
    let later = desk.aid(&[
        "predict",
        "m.aid",
        &data!("recordings/fan/ceiling-fan-deploy"),
    ]);
    assert_eq!(later.out.lines().count(), 1 + 29);
}

#[test]
fn each_spoken_digit_is_one_example() {
    let (desk, digits) = (Desk::default(), data!("recordings/digits"));
    let flags = "--path;{digit}_{speaker}_*.wav;--tags;digit;--group;speaker;--window;1s";
    has(
        &aid(&desk, "inspect", &digits, flags).json(),
        json!({"recordings": 180, "rows": 624_595, "rate": 8000.0, "groups": 6, "positives": vec![18; 10]}),
    );
    train(&desk, &digits, flags);
    assert_eq!(
        desk.aid(&["predict", "m.aid", &digits]).out.lines().count(),
        1 + 180
    );
}

#[test]
fn the_spans_say_when_a_tap_is_and_the_path_says_of_what_kind() {
    let (desk, taps) = (Desk::default(), data!("recordings/taps"));
    let flags = format!("--path;{{kind}}.wav;--tags;kind;--intervals;{taps}");
    let rows = aid(&desk, "inspect", &taps, &flags).json();
    has(
        &rows,
        json!({"recordings": 3, "rate": 48_000.0, "labels": ["knuckle", "nail", "pad"]}),
    );
    for (label, kind) in ["knuckle", "nail", "pad"].into_iter().enumerate() {
        let spans = std::fs::read_to_string(format!("{taps}/{kind}.txt")).unwrap();
        let seconds = spans.lines().map(|line| {
            let times = Vec::from_iter(line.split('\t').map(|it| it.parse::<f64>().unwrap()));
            times[1] - times[0]
        });
        let error = rows["positives"][label].as_f64().unwrap() - 48_000.0 * seconds.sum::<f64>();
        assert!(error.abs() < 10.0, "{kind}: {error}");
    }
    train(&desk, &taps, &format!("{flags};--window;40ms"));
}

#[test]
fn an_export_trains_on_its_training_part_and_is_scored_on_its_testing_part() {
    let desk = Desk::default();
    let coffee = json!({
        "recordings": 8, "rows": 83_285, "channels": ["accZ", "accY", "accX"],
        "labels": ["extract", "grind", "idle", "pump"], "positives": [13_911, 10_297, 41_094, 17_983],
    });
    let gestures = json!({"recordings": 11, "rows": 6_841, "labels": ["idle"]});
    let motion = json!({"recordings": 40, "rows": 23_599, "features": 6});
    for (name, rate, training, testing_rows) in [
        ("coffee", 198.6, coffee, 30_450),
        ("gestures", 62.5, gestures, 9_640),
        ("motion-export.zip", 59.0, motion, 5_428),
    ] {
        let export = data!(&format!("recordings/{name}"));
        let read = aid(&desk, "inspect", &export, "").json();
        has(&read, training);
        assert!(
            (read["rate"].as_f64().unwrap() - rate).abs() < 0.05,
            "{read}"
        );
        // With a window of one sample, the examples are the rows.
        aid(
            &desk,
            "train",
            &export,
            "--window;1;--features;mean;--c;1;-o;m.aid",
        );
        let scored = aid(&desk, "evaluate", &export, "--model;m.aid");
        assert_eq!(scored.json()["examples"], testing_rows, "{name}");
        assert_eq!(
            scored.err.contains("label=testing"),
            name.starts_with("motion")
        );
    }
    let gestures = aid(&desk, "inspect", &data!("recordings/gestures/testing"), "").json();
    has(
        &gestures,
        json!({"recordings": 16, "labels": ["idle", "shake", "snake", "updown", "wave"]}),
    );
    assert!(train(&desk, &data!("recordings/motion-export.zip"), "--window;1s") > 0.9);
}

#[test]
fn each_appliances_own_meter_labels_the_mains() {
    let (desk, folder) = (Desk::default(), data!("recordings/appliances"));
    let rules = ["kettle", "vacuum", "water_heater"]
        .map(|it| format!("--label-when;{it}={it}.csv:Active (W)>100"));
    let flags = format!("--time;Timestamp;{}", rules.join(";"));
    let (training, testing) = (
        format!("{folder}/train_data"),
        format!("{folder}/test_data"),
    );
    has(
        &aid(&desk, "inspect", &training, &flags).json(),
        json!({"rows": 621, "recordings": 1, "positives": [306, 186, 452]}),
    );
    aid(&desk, "train", &training, &format!("{flags};-o;m.aid"));
    let scored = aid(&desk, "evaluate", &testing, "--model;m.aid").json();
    let labels = scored["results"]["aid"]["labels"].as_object().unwrap();
    assert_eq!(
        Vec::from_iter(labels.values().map(|it| it["support"].as_u64().unwrap())),
        [84, 107, 201]
    );
    assert_eq!(scored["examples"], 287);
}

#[test]
fn each_editors_spans_are_counted() {
    let (desk, folder) = (Desk::default(), data!("recordings/annotations"));
    let read = |name| {
        desk.aid(&[
            "inspect",
            "--json",
            "--intervals",
            &format!("{folder}/{name}"),
        ])
        .json()
    };
    has(
        &read("audacity.txt"),
        json!({"labels": ["CRER", "SP"], "positives": [4, 14]}),
    );
    let (raven, dcase) = (read("raven.selections.txt"), read("dcase.tsv"));
    has(&raven, json!({"spans": 279}));
    has(
        &dcase,
        json!({"recordings": 1168, "spans": 4224, "recordings_without_spans": 15}),
    );
    assert_eq!(
        [raven, dcase].map(|it| it["labels"].as_array().unwrap().len()),
        [8, 10]
    );
}
