//! The firmware that `emulate` builds around a model.

use aid_toolchain::Harness;

use super::script::{Layout, Script};
use crate::data::Numbers;
use crate::model::Model;

const DENSE: &str = include_str!("../../firmware/programs/dense.rs");
const SPARSE: &str = include_str!("../../firmware/programs/sparse.rs");
const SAMPLES: &str = include_str!("../../firmware/programs/samples.rs");

/// The carried program for this input, with the model built in as a user's firmware would have it.
pub(super) fn around(model: &Model, script: &Script) -> Harness {
    let pairs = script.longest_row();
    let (main, size) = match script.layout {
        Layout::Dense => (DENSE, None),
        // Rounded up, so that other data seldom needs another build.
        Layout::Sparse => (SPARSE, Some(("PAIRS", pairs.max(1).next_multiple_of(32)))),
        Layout::Samples => (SAMPLES, Some(("CHANNELS", model.schema().width()))),
    };
    let sizes = [
        ("FEATURES", model.features()),
        ("LABELS", model.schema().labels.len()),
    ];
    let constant = |(name, value)| format!("const {name}: usize = {value};\n");
    let mut constants: String = sizes.into_iter().chain(size).map(constant).collect();
    if script.layout != Layout::Sparse {
        constants += &format!(
            "const FLAGS_UNFAMILIAR: bool = {};\n",
            model.flags_unfamiliar()
        );
    }
    let items = format!(
        "{constants}type Weight = {};\n\
         static MODEL: aid_runtime::Model<FEATURES, LABELS, Weight> =\n    \
         aid_runtime::include_model!(\"model.aid\");\n",
        model.weights(),
    );
    let harness = Harness::new(main).file("src/model.rs", items);
    let harness = harness.file("src/model.aid", model.bytes());
    match script.numbers {
        Numbers::Floats => harness,
        Numbers::Integers => harness.integers(),
    }
}
