//! Formatting and lints of the code for the devices, which the host's workspace does not see.

use std::path::PathBuf;
use std::process::Command;

use aid_toolchain::{Board, Harness, Toolchain};
use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// Between them they take every branch of the device code's `cfg`s.
pub const BOARDS: [Board; 3] = [Board::Microbit, Board::Mps2An386, Board::Virt];

const OWN_CRATES: &str = "RUSTC_WORKSPACE_WRAPPER";

/// Where device code lies, beside the tests' own.
const FOLDERS: [&str; 7] = [
    "firmware-example",
    "firmware-example/src",
    "toolchain/harness/src",
    "trainer/firmware/library",
    "trainer/firmware/programs",
    "trainer/firmware/project",
    "xtask/bench/src/device/programs",
];

/// What `aid emulate` writes beside its programs, for the example's model.
const MODEL: &str = "const CHANNELS: usize = 3;
const FEATURES: usize = 78;
const LABELS: usize = 4;
const PAIRS: usize = 32;
const FLAGS_UNFAMILIAR: bool = true;
type Weight = i16;
static MODEL: aid_runtime::Model<FEATURES, LABELS, Weight> = aid_runtime::include_model!(\"model.aid\");";

/// Checks the example, the harness with its programs and those of the tests, and the runtime as
/// the devices compile it. `linter` stands in for the compiler.
pub fn run(toolchain: &Toolchain, linter: &str) -> Result<()> {
    let shell = &xtask::shell()?;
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

    let mut harnesses = Vec::new();
    for (name, unused) in [
        ("dense", "CHANNELS|PAIRS"),
        ("sparse", "CHANNELS|FLAGS_UNFAMILIAR"),
        ("samples", "PAIRS"),
    ] {
        let is_used = |line: &&str| !unused.split('|').any(|constant| line.contains(constant));
        let program =
            Harness::new(shell.read_file(format!("trainer/firmware/programs/{name}.rs"))?)
                .file(
                    "src/model.rs",
                    MODEL.lines().filter(is_used).collect::<String>(),
                )
                .file(
                    "src/model.aid",
                    shell.read_binary_file("firmware-example/src/model.aid")?,
                );
        harnesses.extend((name != "samples").then(|| program.clone()));
        harnesses.push(program.integers());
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
        let lint = |cargo: &mut Command, wrapper: &str, features: &str| {
            cargo.args(["build", "--release", "--features", features]);
            let status = cargo.env(wrapper, linter).status()?;
            ensure!(status.success(), "the code for {board} has warnings");
            Ok(())
        };
        // The runtime is outside the example's workspace, so this takes the wider wrapper. No other
        // build has these features, so none finds the linter's output in place of its own.
        let example =
            || toolchain.cargo_for(&xtask::root().join("firmware-example"), board.target());
        lint(
            &mut example(),
            "RUSTC_WRAPPER",
            "aid-runtime/c,aid-runtime/update-async",
        )?;
        if board == Board::Microbit {
            lint(&mut example(), OWN_CRATES, "probe")?;
        }
        for harness in &harnesses {
            let (project, features) = (harness.project(board), harness.features(board));
            toolchain.with_project(&project, board.target(), |cargo| {
                Ok(lint(cargo, OWN_CRATES, &features))
            })??;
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
