//! Formatting and lints of the code for the devices, which the host's workspace does not see.

use std::path::PathBuf;

use aid_trainer::device::unstable::{Harness, program};
use aid_trainer::device::{Board, Layout, Numbers};
use aid_trainer::model::Model;
use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{setup, workspace};

/// Between them they take every branch of the device code's `cfg`s.
const BOARDS: [Board; 3] = [Board::Microbit, Board::Mps2An386, Board::Virt];

/// Where device code lies, beside the tests' own.
const FOLDERS: [&str; 7] = [
    "firmware-example",
    "firmware-example/src",
    "trainer/firmware/harness/src",
    "trainer/firmware/library",
    "trainer/firmware/programs",
    "trainer/firmware/project",
    "xtask/src/bench/device/programs",
];

/// Checks the example, the harness with its programs and those of the tests, and the runtime as
/// the devices compile it. Warnings are denied.
pub fn lint() -> Result<()> {
    let shell = &workspace::shell()?;
    let tests = sources(shell, &["tests/firmware"])?;
    for path in tests.iter().chain(&sources(shell, &FOLDERS)?) {
        // Through a pipe, as some files have their modules only in a generated project.
        let source = shell.read_file(path)?;
        let formatted = cmd!(shell, "rustfmt --edition 2024")
            .stdin(&source)
            .output()?;
        ensure!(
            formatted.stdout == source.as_bytes(),
            "{} needs rustfmt",
            path.display()
        );
    }

    let toolchain = setup::prepare()?;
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
        if board == Board::Microbit {
            clippy("firmware-example", &["--features", "probe"])?;
        }
        clippy("runtime", &["--features", "c,defmt,update"])?;
        for harness in &harnesses {
            harness.lint(&toolchain, board)?;
        }
    }
    Ok(())
}

/// The Rust files directly inside `folders`.
fn sources(shell: &Shell, folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for folder in folders {
        paths.extend(shell.read_dir(folder)?);
    }
    paths.retain(|path| path.extension().is_some_and(|end| end == "rs"));
    Ok(paths)
}
