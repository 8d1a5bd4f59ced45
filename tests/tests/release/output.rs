//! Scripts still find what they read: the keys of the JSON, and the columns of the CSV.

use std::collections::BTreeSet;

use serde_json::Value;

use super::transcript::{desk, entries};

const JSON: &str = include_str!("../../golden/commands/json.txt");
const CSV: &str = include_str!("../../golden/commands/csv.txt");

/// Adds each path with its type. A string stands for itself, as all of them are names.
fn add_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a float",
        Value::Number(_) => "an integer",
        Value::String(_) => &value.to_string(),
        Value::Array(items) => {
            for item in items {
                add_paths(item, &format!("{path}[]"), paths);
            }
            "an array"
        }
        Value::Object(members) => {
            for (key, member) in members {
                add_paths(member, &format!("{path}.{key}"), paths);
            }
            "an object"
        }
    };
    paths.insert(format!("{path} is {kind}"));
}

fn paths(value: &Value) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    add_paths(value, "$", &mut paths);
    paths
}

fn keeps_its_keys(command: &str) {
    let desk = desk();
    for (line, released) in entries(JSON, command) {
        let released = paths(&serde_json::from_str(released).unwrap());
        let lost = &released - &paths(&desk.run(line).json());
        assert!(lost.is_empty(), "aid {line}\nhas lost {lost:#?}");
    }
}

#[test]
fn inspect_keeps_its_keys() {
    keeps_its_keys("inspect");
}

#[test]
fn train_keeps_its_keys() {
    keeps_its_keys("train");
}

#[test]
fn evaluate_keeps_its_keys() {
    keeps_its_keys("evaluate");
}

#[test]
fn predict_keeps_its_keys() {
    keeps_its_keys("predict");
}

#[test]
fn compare_keeps_its_keys() {
    keeps_its_keys("compare");
}

/// A log on the M0 gives every key that `emulate` has, so one firmware is enough.
#[test]
fn emulate_keeps_its_keys() {
    keeps_its_keys("emulate");
}

#[test]
fn csv_output_keeps_its_columns_in_order() {
    let desk = desk();
    for (line, header) in entries(CSV, "") {
        assert_eq!(desk.run(line).out.lines().next(), Some(header), "{line}");
    }
}
