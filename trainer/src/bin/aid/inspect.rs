//! `aid inspect`.

mod data;
mod grid;

use std::path::PathBuf;

use crate::flags::data::DataFlags;

/// Show how a data file is read, or what a model holds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid inspect log.csv
  aid inspect log.csv --labels leak,overheat --group run --window 60
  aid inspect model.aid --json")]
pub struct Args {
    /// A model, or data: files, a folder, or `-` for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// List every column and label, however many there are
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    data: DataFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    data::run(&args)
}
