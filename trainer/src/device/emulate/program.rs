//! The firmware that `emulate` builds around a model.

use super::script::{Layout, Numbers, Script};
use crate::device::board::Memory;
use crate::device::elf::Elf;
use crate::device::harness::Harness;
use crate::device::toolchain::Toolchain;
use crate::device::{Board, DeviceError};
use crate::model::Model;

/// One of the carried programs, with the model built in as a user's firmware would have it.
pub(super) struct Program(Harness);

impl Program {
    pub fn new(model: &Model, script: &Script) -> Self {
        let (main, constant) = match script.layout {
            Layout::Dense => (
                include_str!("../../../firmware/programs/dense.rs"),
                String::new(),
            ),
            Layout::Sparse => (
                include_str!("../../../firmware/programs/sparse.rs"),
                // Rounded up, so that other data seldom needs another build.
                format!(
                    "pub const PAIRS: usize = {};\n",
                    script.longest_row().next_multiple_of(32)
                ),
            ),
            Layout::Samples => (
                include_str!("../../../firmware/programs/samples.rs"),
                format!("pub const CHANNELS: usize = {};\n", model.schema().width()),
            ),
        };
        let module = format!(
            "use aid_runtime::{{Model, include_model}};\n\
             pub const FEATURES: usize = {};\n\
             pub const LABELS: usize = {};\n\
             {constant}\
             pub type Weight = {};\n\
             pub static MODEL: Model<FEATURES, LABELS, Weight> = include_model!(\"model.aid\");\n",
            model.features(),
            model.schema().labels.len(),
            model.weights(),
        );
        let harness = Harness::new(main).file("src/model.rs", module);
        let harness = harness.file("src/model.aid", model.bytes());
        Self(match script.numbers {
            Numbers::Floats => harness,
            Numbers::Integers => harness.integers(),
        })
    }

    pub fn build(
        &self,
        toolchain: &Toolchain,
        board: Board,
        memory: Memory,
    ) -> Result<Elf, DeviceError> {
        self.0.build_in(toolchain, board, memory)
    }
}
