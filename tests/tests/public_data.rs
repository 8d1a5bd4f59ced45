//! The public data sets read with the counts that liac-arff and pandas give for them.

use aid_tests::{Desk, data};
use serde_json::{Value, json};

fn inspect(path: &str, flags: &[&str]) -> Value {
    let args = [&["inspect", path, "--json"], flags].concat();
    Desk::default().aid(&args).json()
}

fn list<'a>(summary: &'a Value, key: &str) -> &'a [Value] {
    summary[key].as_array().unwrap()
}

#[test]
fn every_arff_and_libsvm_file_has_its_known_counts() {
    // Examples, attributes, labels and positives.
    for (name, expected) in [
        ("paper/emotions.arff", [593, 72, 6, 1_108]),
        ("paper/emotions-train.arff", [391, 72, 6, 709]),
        ("paper/emotions-test.arff", [202, 72, 6, 399]),
        ("paper/scene.arff", [2_407, 294, 6, 2_585]),
        ("paper/yeast.arff", [2_417, 103, 14, 10_241]),
        ("paper/medical.arff", [978, 1_449, 45, 1_218]),
        ("paper/enron.arff", [1_702, 1_001, 53, 5_750]),
        ("paper/genbase.arff", [662, 1_186, 27, 829]),
        ("paper/bibtex.arff", [7_395, 1_836, 159, 17_762]),
        ("paper/mediamill-2500.arff", [2_500, 120, 101, 10_882]),
        ("scale/tmc2007-500.arff", [28_596, 500, 22, 61_708]),
        ("scale/delicious.arff", [16_105, 500, 983, 306_317]),
        ("formats/Music.arff", [592, 71, 6, 1_107]),
        ("formats/birds-train.arff", [322, 260, 19, 341]),
        ("formats/flags.arff", [194, 19, 7, 658]),
        ("formats/foodtruck.arff", [407, 21, 12, 932]),
        ("formats/hierarchical-train.arff", [800, 82, 364, 5_704]),
        ("formats/sparseDataSet-train.arff", [154, 499, 6, 263]),
        ("formats/yeast-300.svm", [300, 103, 14, 1_228]),
    ] {
        let summary = inspect(&data!(name), &[]);
        let columns = list(&summary, "columns").iter();
        let attributes =
            columns.filter(|column| column["role"] != "label" && column["role"] != "tags");
        let positives = list(&summary, "positives").iter().filter_map(Value::as_u64);
        let found = [
            summary["examples"].as_u64().unwrap(),
            attributes.count() as u64,
            list(&summary, "labels").len() as u64,
            positives.sum(),
        ];
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn genbase_loses_its_identifier_and_keeps_one_input_for_each_yes_or_no() {
    let printed = Desk::default().aid(&["inspect", &data!("paper/genbase.arff"), "--json"]);
    assert_eq!(printed.json()["features"], 1_185);
    assert!(
        printed.err.contains("identifier: `protein`"),
        "{}",
        printed.err
    );
}

#[test]
fn escaped_apostrophes_in_arff_match_plain_ones_in_xml() {
    let summary = inspect(&data!("formats/birds-train.arff"), &[]);
    assert!(list(&summary, "labels").contains(&json!("Swainson's Thrush")));
}

#[test]
fn the_sensor_logs_have_their_known_counts() {
    let flags = [
        "--labels", "last:4", "--group", "run", "--ignore", "cycle", "--window", "60",
    ];
    let rig = inspect(&data!("sensor/hydraulic.csv.gz"), &flags);
    assert_eq!([&rig["examples"], &rig["groups"]], [2_205, 194]);
    assert_eq!(rig["positives"], json!([1_464, 1_080, 984, 1_606]));

    let grid = inspect(
        &data!("sensor/electrical-faults.csv"),
        &["--labels", "G,C,B,A"],
    );
    assert_eq!([&grid["examples"], &grid["features"]], [7_861, 6]);
    assert_eq!(grid["positives"], json!([3_396, 3_233, 4_367, 4_492]));
}

#[test]
fn a_spreadsheets_export_is_read_as_it_was_saved() {
    let summary = inspect(
        &data!("formats/ai4i2020-edited.csv"),
        &["--labels", "TWF,HDF,PWF,OSF,RNF"],
    );
    assert_eq!(summary["examples"], 10_000);
    assert_eq!(summary["positives"], json!([46, 115, 95, 98, 19]));
    let columns = list(&summary, "columns");
    assert_eq!(columns[0]["name"], "Class");
    assert_eq!(columns[1]["categories"], json!(["H", "L", "M"]));
    assert_eq!(columns[7]["reason"], "empty");
}

#[test]
fn a_file_without_known_labels_is_predicted_but_not_trained_on() {
    let (known, unknown) = (
        data!("formats/Music.arff"),
        data!("formats/Music_missing_classes.arff"),
    );
    let desk = Desk::default();
    desk.aid(&["train", &known, "--c", "1", "-o", "m.aid"]);
    let tags = desk.aid(&["predict", "m.aid", &unknown]).out;
    assert_eq!(tags.lines().count(), 1 + 592);
    assert_eq!(tags, desk.aid(&["predict", "m.aid", &known]).out);

    let refusal = desk.aid_exits(1, &["train", &unknown, "-o", "n.aid"]).err;
    assert!(refusal.contains("unknown label"), "{refusal}");
}

#[test]
fn a_target_of_five_values_is_refused_by_name() {
    let path = data!("formats/solar_flare.arff");
    let refusal = Desk::default()
        .aid_exits(1, &["train", &path, "-o", "m.aid"])
        .err;
    assert!(refusal.contains("column `c-class`"), "{refusal}");
}
