//! What the tests of exports and installs share.

use std::path::Path;
use std::process::Command;

use crate::{Desk, Printed, checkout, succeed};

/// Names that break careless code generators, among them several that collide as identifiers.
pub const AWKWARD_LABELS: [&str; 16] = [
    "too hot",
    "too-hot",
    "too hot 2",
    "2nd stage",
    "Self",
    "a l l",
    "type",
    "перегрев",
    "振动",
    "say \"no\"",
    "back\\",
    "*/ x /*",
    "what??/",
    "%s {}",
    "+",
    "\u{202e}-",
];

impl Desk {
    /// Trains `NAME.aid` on a simulated `awkward.csv`, whose labels are [`AWKWARD_LABELS`].
    pub fn train_awkward(&self, name: &str) {
        let table = crate::board::table(40, 4, AWKWARD_LABELS.len(), |x| x.to_string());
        let (_, rows) = table.split_once('\n').expect("it has a header");
        let names = ["fn", "int", "1 [°C]", "1 (°C)"]
            .iter()
            .chain(&AWKWARD_LABELS);
        let quoted = names.map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
        let header = quoted.collect::<Vec<_>>().join(",");
        self.write("awkward.csv", format!("{header}\n{rows}"));
        self.run(&format!(
            "train awkward.csv --labels last:16 --c 1 -o {name}.aid"
        ));
    }

    /// Runs a program that is not `aid` in the folder. It must succeed.
    #[track_caller]
    pub fn tool(&self, program: impl AsRef<Path>, args: &[&str]) -> Printed {
        succeed(
            Command::new(program.as_ref())
                .args(args)
                .current_dir(self.path("")),
        )
    }
}

/// The first block of code in a page of the manual that holds `text`.
pub fn documented(page: &str, text: &str) -> String {
    let page = std::fs::read_to_string(checkout().join("docs").join(page)).expect("it is there");
    let mut blocks = page.split("```").skip(1).step_by(2);
    let block = blocks.find(|block| block.contains(text));
    let (_, code) = block
        .and_then(|it| it.split_once('\n'))
        .expect("the page has such code");
    code.to_owned()
}
