//! The models that go through the C, each with its input.

use std::fs;
use std::path::Path;

use aid_runtime::stream::{Plan, whole};
use aid_tests::golden::{self, ALARMS, DECISIONS, EXPANDED, LISTED, MODELS};
use aid_tests::product::documented;
use aid_tests::{Desk, find_data};
use aid_trainer::model::Model;
use flate2::read::GzDecoder;
use serde_json::{Map, Value};

use super::platform::Case;
use super::{oracle, random};

pub fn golden_names() -> Vec<&'static str> {
    [&MODELS[..], &DECISIONS, &EXPANDED, &LISTED, &ALARMS].concat()
}

pub fn golden(name: &str) -> Case {
    let model = golden::open(name);
    let input = input(&model, golden::rows(name));
    Case::new(name, model, input, Some(golden::data(name)))
}

pub fn random(seed: u64) -> Case {
    let (model, input) = random::model(seed);
    Case::new(&format!("seed {seed}"), model, input, None)
}

fn input(model: &Model, rows: impl IntoIterator<Item = Vec<f32>>) -> Vec<u32> {
    let (plan, mut input) = (Plan::of(oracle::file(model)).ok(), vec![0]);
    let bits = |x: f32| match plan {
        Some(plan) if plan.is_integer() => whole(x).cast_unsigned(),
        _ => x.to_bits(),
    };
    for row in rows {
        input.extend(plan.map(|_| 0));
        input.extend(row.into_iter().map(bits));
    }
    input
}

/// The model's inputs in the first rows of a CSV file. A log is taken as one stream.
pub fn of_csv(name: &str, model: Model, path: &Path, rows: usize) -> Case {
    let file = fs::File::open(path).unwrap();
    let text: Box<dyn std::io::Read> = match path.extension() {
        Some(end) if end == "gz" => Box::new(GzDecoder::new(file)),
        _ => Box::new(file),
    };
    let mut table = csv::Reader::from_reader(text);
    let header = table.headers().unwrap().clone();
    let place = |name: &str| header.iter().position(|own| own == name).unwrap();
    let columns = Vec::from_iter(oracle::file(&model).input_names().map(place));
    let row = |record: csv::Result<csv::StringRecord>| {
        let record = record.unwrap();
        Vec::from_iter(
            columns
                .iter()
                .map(|&k| record[k].parse().unwrap_or(f32::NAN)),
        )
    };
    let input = input(&model, table.records().take(rows).map(row));
    Case::new(name, model, input, None)
}

/// A folder with the tutorial's `log.csv` and `fan.aid`.
pub fn fan() -> Desk {
    let desk = Desk::default();
    desk.tool("sh", &["-ec", &documented("tutorial.md", "awk")]);
    desk.run(&documented("tutorial.md", "-o fan.aid").replace('\\', "")["aid".len()..]);
    desk
}

/// The `--auto` model of each sensor log, with the path of the log.
/// Training takes minutes, so the models are kept in Cargo's folder.
pub fn sensor_models() -> Vec<(String, Model, String)> {
    let Some(list) = find_data("sensor-sets/sets.json") else {
        return Vec::new();
    };
    let sets: Map<String, Value> = serde_json::from_slice(&fs::read(list).unwrap()).unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sensor-models");
    fs::create_dir_all(&folder).unwrap();
    let mut models = Vec::new();
    for (name, set) in sets {
        let data = find_data(&format!("sensor-sets/{}", set["file"].as_str().unwrap())).unwrap();
        let path = folder.join(format!("{name}.aid")).display().to_string();
        if !Path::new(&path).exists() {
            let mut args = vec!["train", &data, "--auto", "-o", &path];
            args.extend(set["flags"].as_str().unwrap().split(' '));
            Desk::default().aid(&args);
        }
        models.push((name, Model::open(path).unwrap(), data));
    }
    models
}
