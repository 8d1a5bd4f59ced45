//! `aid run`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use aid_toolchain::{Elf, show_log};
use anyhow::Context;

use crate::command::console;
use crate::command::flags::parse::board;
use crate::device::{Board, DeviceError};
use crate::output::escape;

/// Run a firmware in QEMU and print its defmt log
///
/// This is the Cargo runner of the firmware projects. The firmware logs through defmt-semihosting,
/// and ends the run through semihosting too.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aid run --board microbit target/thumbv6m-none-eabi/release/firmware

In .cargo/config.toml:
  runner = \"aid run --board microbit\"")]
pub struct Args {
    /// The firmware's ELF file
    firmware: PathBuf,

    /// The board that QEMU emulates
    #[arg(long, value_parser = board())]
    board: Board,

    /// Stop QEMU after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let bytes = fs::read(&args.firmware)
        .with_context(|| format!("cannot read {}", args.firmware.display()))?;
    let deadline = Duration::from_secs(args.timeout);
    // A message may hold the names of labels, which come from the user's data.
    let show = &mut |line: &str| writeln!(io::stdout(), "{}", escape::terminal(line));
    let messages = Elf::parse(bytes).and_then(|elf| show_log(args.board, &elf, deadline, show));
    if messages.map_err(DeviceError::from)? == 0 {
        console::warning(
            "the firmware logged nothing; build it with DEFMT_LOG=info to keep its messages",
        );
    }
    Ok(())
}
