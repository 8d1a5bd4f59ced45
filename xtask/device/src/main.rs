//! The tasks that build firmware. `cargo xtask` builds and starts this program.

mod demo;
mod lint;

use std::env;
use std::process::ExitCode;

use aid_toolchain::{Board, Toolchain};
use anyhow::{Result, anyhow};

fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).collect();
    xtask::exit(
        match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["demo"] => demo::run(),
            ["demo", "--update-example"] => demo::run().and_then(|()| demo::update_example()),
            ["lint", linter] => {
                targets(&lint::BOARDS).and_then(|toolchain| lint::run(&toolchain, linter))
            }
            ["targets"] => targets(Board::ALL).map(drop),
            _ => Err(anyhow!("start this through `cargo xtask`")),
        },
    )
}

/// Gets the Rust targets of these boards, where they are missing.
fn targets(boards: &[Board]) -> Result<Toolchain> {
    let toolchain = Toolchain::with_cache(&xtask::cache())?;
    let mut targets: Vec<_> = boards.iter().map(|board| board.target()).collect();
    targets.retain(|target| !toolchain.has_target(target));
    if !targets.is_empty() {
        eprintln!("Getting Rust's libraries for {}", targets.join(", "));
        toolchain.add_targets(&targets)?;
    }
    // The example's Cargo settings include this file, wherever the target folder is.
    toolchain.share_targets(&xtask::root().join("target/aid"))?;
    Ok(toolchain)
}
