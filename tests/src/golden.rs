//! The model files in `tests/golden`, which other tests use too, as they need no training.

use aid_trainer::model::Model;

use crate::checkout;

/// The models of format version 1. Each reads the data named by the start of its name.
pub const MODELS: [&str; 9] = [
    "table-f32",
    "table-br",
    "table-basis",
    "table-i16",
    "table-i8",
    "log-f32",
    "log-i16",
    "log-crossings",
    "log-crossings-i16",
];

/// More models of `table.csv`, which differ in how they get from the features' sums to the tags.
/// They stand apart from [`MODELS`], each of which costs an export for every C target.
pub const DECISIONS: [&str; 15] = [
    "table-aid-p",
    "table-repeat",
    "table-repeat-i16",
    "table-pruned",
    "table-pruned-i16",
    "table-and",
    "table-and-i16",
    "table-h2",
    "table-h2-i16",
    "table-blend",
    "table-blend-i16",
    "table-one",
    "table-one-i16",
    "table-known",
    "table-known-i16",
];

/// Models of format version 2 that read `table.csv`: between them, each expansion in each type.
pub const EXPANDED: [&str; 4] = [
    "table-auto-f32",
    "table-auto-i16",
    "table-auto-i8",
    "table-auto-basis",
];

/// Models of format version 2 that read `log.csv`, with every formula.
pub const LISTED: [&str; 2] = ["log-listed-f32", "log-listed-i16"];

/// Models that flag unfamiliar input. Those of a log have alarms too.
pub const ALARMS: [&str; 3] = ["log-alarms-f32", "log-alarms-i16", "table-unfamiliar"];

/// The path of a file in the folder of its version.
pub fn path(name: &str) -> String {
    let is_second = EXPANDED
        .iter()
        .chain(&LISTED)
        .chain(&ALARMS)
        .any(|model| name.starts_with(model));
    let folder = if is_second { "v2" } else { "v1" };
    let path = checkout().join("tests/golden").join(folder).join(name);
    path.display().to_string()
}

/// The path of a model's file.
pub fn file(model: &str) -> String {
    path(&format!("{model}.aid"))
}

/// The path of a model's data.
pub fn data(model: &str) -> String {
    let (kind, _) = model.split_once('-').expect("a name has two parts");
    path(&format!("{kind}.csv"))
}

/// A model.
pub fn open(model: &str) -> Model {
    Model::open(file(model)).expect("this release opens the model")
}

/// The rows of a model's data, with NaN for an empty cell.
pub fn rows(model: &str) -> Vec<Vec<f32>> {
    let text = std::fs::read_to_string(data(model)).expect("the data is there");
    let cell = |cell: &str| cell.parse().unwrap_or(f32::NAN);
    let row = |line: &str| line.split(',').map(cell).collect();
    text.lines().skip(1).map(row).collect()
}
