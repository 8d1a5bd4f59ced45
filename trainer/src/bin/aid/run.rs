//! `aid run`.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use aid_trainer::device::unstable::{Elf, show_log};
use anyhow::Context;

use crate::console;
use crate::flags::board::BoardFlag;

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

    #[command(flatten)]
    board: BoardFlag,

    /// Stop QEMU after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let bytes = fs::read(&args.firmware);
    let elf =
        Elf::parse(bytes.with_context(|| format!("cannot read {}", args.firmware.display()))?)?;
    let deadline = Duration::from_secs(args.timeout);
    let notice = show_log(args.board.get(), &elf, deadline, &mut io::stdout())?;
    console::warn(&notice);
    Ok(())
}
