//! `cargo xtask fuzz`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const TARGETS: [&str; 4] = ["model", "delimited", "sparse", "recordings"];

pub fn run(args: &[&str]) -> Result<()> {
    let (targets, seconds) = match args {
        [targets @ .., "--seconds", seconds] | ["--seconds", seconds, targets @ ..] => {
            (targets, *seconds)
        }
        targets => (targets, "600"),
    };
    let is_sound =
        targets.iter().all(|name| TARGETS.contains(name)) && seconds.parse::<u32>().is_ok();
    ensure!(is_sound, "give any of {TARGETS:?}, and --seconds N");
    let shell = xtask::shell()?;
    let build = xtask::target().join("fuzz");
    let cargo_fuzz = cargo_fuzz(&shell)?;
    for target in if targets.is_empty() {
        &TARGETS
    } else {
        targets
    } {
        let corpus = shell.create_dir(build.join("corpus").join(target))?;
        let seeds = match *target {
            // Between them they have each section of the format.
            "model" => [
                shell.read_dir("tests/golden/v1")?,
                shell.read_dir("tests/golden/v2")?,
            ]
            .concat()
            .into_iter()
            .filter(|path| path.extension().is_some_and(|end| end == "aid"))
            .collect(),
            _ => shell.read_dir(format!("fuzz/seeds/{target}"))?,
        };
        for seed in seeds {
            shell.copy_file(seed, &corpus)?;
        }
        // Without a sanitizer this works on stable Rust. The parsers and the loader are safe code,
        // in which a read out of bounds is a panic, and `-a` makes an overflow one too.
        cmd!(
            shell,
            "{cargo_fuzz} run --sanitizer none -O -a --codegen-units 16 --target-dir {build}
             --features link {target} {corpus} -- -max_total_time={seconds} -timeout=20 -print_final_stats=1"
        )
        .run()?;
    }
    Ok(())
}

fn cargo_fuzz(shell: &Shell) -> Result<PathBuf> {
    let tools = xtask::target().join("tools");
    let program = xtask::program(&tools.join("bin"), "cargo-fuzz");
    if !program.exists() {
        cmd!(
            shell,
            "cargo install cargo-fuzz --locked --debug --root {tools}"
        )
        .run()?;
    }
    Ok(program)
}
