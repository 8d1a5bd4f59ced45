//! A released `train` command still gives a model that fits the firmware built for its last one.

use aid_runtime::ModelFile;
use aid_runtime::stream::{Debouncer, Plan};
use aid_trainer::model::Model;

use super::transcript::{desk, entries};

const TRAIN: &str = include_str!("../../golden/commands/train.txt");

/// What firmware depends on, in the words of `train.txt`.
fn sizes(bytes: &[u8]) -> String {
    let file = ModelFile::from_bytes(bytes).unwrap();
    let mut sizes = format!(
        "version={} weights={} features={} labels={} schema_hash={:08x}",
        u16::from_le_bytes([bytes[4], bytes[5]]),
        file.weights(),
        file.features(),
        file.labels(),
        file.schema_hash(),
    );
    if let Ok(plan) = Plan::of(file) {
        sizes += &format!(
            " channels={} samples={} window={} stride={} stream_bytes={}",
            plan.channels(),
            if plan.is_integer() { "i32" } else { "f32" },
            plan.window(),
            plan.stride(),
            8 * (plan.memory_words() + Debouncer::memory_words(file.labels())),
        );
    }
    sizes
}

#[test]
fn each_released_command_gives_a_version_1_file_of_the_same_sizes_and_schema_hash() {
    let desk = desk();
    for (line, released) in entries(TRAIN, "train") {
        desk.run(line);
        let mut found = sizes(Model::open(desk.path("m.aid")).unwrap().bytes());
        // Tuning decides whether h² and the known sets are stored, and may differ by processor.
        if !line.contains("--optimize") {
            found += &format!(" bytes={}", desk.read("m.aid").len());
        }
        assert_eq!(found, released, "{line}");
    }
}
