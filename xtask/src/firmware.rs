//! Formatting and lints of the code for the devices, which the host's workspace does not see.

use aid_trainer::device::unstable::{Harness, program};
use aid_trainer::device::{Board, Layout, Numbers};
use aid_trainer::model::Model;
use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{setup, workspace};

/// Between them they take every branch of the device code's `cfg`s.
const BOARDS: [Board; 3] = [Board::Microbit, Board::Mps2An386, Board::Virt];

/// Checks the example, the harness with its programs and those of the tests, and the runtime as
/// the devices compile it. Warnings are denied.
pub fn lint(shell: &Shell) -> Result<()> {
    let tests = shell.read_dir("tests/firmware")?.into_iter();
    let tests: Vec<_> = tests
        .filter(|path| path.extension().is_some_and(|end| end == "rs"))
        .collect();
    let programs = shell.read_dir("trainer/firmware/programs")?;
    let roots = [
        "firmware-example/build.rs",
        "firmware-example/src/main.rs",
        "trainer/firmware/harness/src/lib.rs",
        "trainer/firmware/library/lib.rs",
    ];
    let tests_list = &tests;
    cmd!(
        shell,
        "rustfmt --check --edition 2024 {roots...} {programs...} {tests_list...}"
    )
    .run()?;

    let toolchain = setup::prepare(&[])?;
    let model = Model::open(workspace::root().join("firmware-example/src/model.aid"))?;
    let mut harnesses = vec![program(&model, Layout::Samples, Numbers::Integers, 0)];
    for layout in [Layout::Dense, Layout::Sparse] {
        let both = [Numbers::Floats, Numbers::Integers];
        harnesses.extend(both.map(|numbers| program(&model, layout, numbers, 1)));
    }
    for path in &tests {
        let source = shell.read_file(path)?;
        // The others need files that only their tests can make.
        if !source.contains("include") {
            harnesses.push(Harness::new(source).runtime_feature("update"));
        }
    }

    for board in BOARDS {
        eprintln!("Clippy for {}", board.target());
        let clippy = |folder: &str, args: &[&str]| {
            let mut cargo = toolchain.cargo_for(&workspace::root().join(folder), board.target());
            cargo.args(["clippy", "--release", "--locked"]).args(args);
            ensure!(
                cargo.args(["--", "-Dwarnings"]).status()?.success(),
                "{folder} has warnings"
            );
            Ok(())
        };
        clippy("firmware-example", &[])?;
        clippy("runtime", &["--features", "c,defmt,update"])?;
        for harness in &harnesses {
            harness.lint(&toolchain, board)?;
        }
    }
    Ok(())
}
