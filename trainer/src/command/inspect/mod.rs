//! `aid inspect`.

mod data;
mod grid;
mod model;
mod spans;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use self::grid::Length;
pub use self::grid::write_facts;
pub use self::model::{model_json, write_model};
use crate::command::console;
use crate::command::flags::data::DataFlags;
use crate::command::flags::usage;
use crate::model::Model;

/// Show how data or a file of spans is read, or what a model holds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid inspect log.csv
  aid inspect log.csv --labels leak,overheat --group run --window 60
  aid inspect --intervals labels.txt
  aid inspect model.aid --json")]
pub struct Args {
    /// A model, or data: files, a folder, or `-` for standard input
    #[arg(value_name = "FILE", required_unless_present = "intervals")]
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
    let length = if args.all {
        Length::Full
    } else {
        Length::Short
    };
    let model = match (&args.files[..], &args.data.intervals) {
        ([], Some(path)) => return spans::run(path, &args, length),
        ([path], _) if is_model(path) => Model::open(path)?,
        _ => return data::run(&args, length),
    };
    if args.data.window.options().is_some() {
        return Err(usage("--window is for data, and a model knows its own"));
    }
    if args.data.is_given() {
        console::warning("flags about data have no effect on a model");
    }
    if args.json {
        return console::print_json(&model_json(&model));
    }
    let out = &mut io::stdout().lock();
    write_model(out, &model)?;
    Ok(model::write_schema(out, &model, length)?)
}

/// By its name too, so that a model whose first bytes are damaged is not taken for data.
fn is_model(path: &Path) -> bool {
    let mut start = Vec::new();
    path.extension().is_some_and(|extension| extension == "aid")
        || path.is_file()
            && File::open(path).is_ok_and(|file| file.take(16).read_to_end(&mut start).is_ok())
            && Model::is_model(&start)
}
