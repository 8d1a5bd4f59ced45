//! `aid new`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::command::console::{self, Bar};
use crate::command::flags::data::FormatFlags;
use crate::command::flags::parse::board;
use crate::device::Board;
use crate::export::{ProjectOptions, new_project};
use crate::model::Model;

/// Write a complete Rust firmware project around a model
///
/// In the project, `cargo run` starts QEMU and prints the log. `cargo flash-microbit` and
/// `cargo flash-nrf52840` flash a real board with probe-rs.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid new firmware --board microbit
  aid new firmware --board mps2-an386 --model rig.aid --data rig.csv")]
pub struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The board that QEMU emulates
    #[arg(long, value_parser = board())]
    board: Board,

    /// The model file [default: a model of a simulated pump]
    #[arg(long)]
    model: Option<PathBuf>,

    /// Data whose start the firmware plays in place of a sensor, and tests itself with
    #[arg(long, requires = "model")]
    data: Vec<PathBuf>,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut options = ProjectOptions::default();
    options.board = args.board;
    options.model = args.model.map(Model::open).transpose()?;
    options.data = args.data;
    options.read = args.format.options();
    let project = new_project(&args.folder, &options, &Bar::new())?;
    console::warn(&project.notices);
    let (folder, board) = (args.folder.display(), options.board);
    writeln!(
        io::stdout(),
        "Wrote {folder}. In it, `cargo run` runs the firmware on QEMU's {board}."
    )?;
    Ok(())
}
