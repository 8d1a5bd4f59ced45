//! `aid emulate`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::slice;
use std::time::Duration;

use anyhow::bail;
use serde_json::json;

use crate::command::console::{self, Bar};
use crate::command::flags::data::FormatFlags;
use crate::command::flags::outputs::{self, Kind};
use crate::command::flags::parse::board;
use crate::device::{Board, Cost, EmulateOptions, Emulation, Layout, Numbers, emulate};
use crate::model::Model;

/// Run a model in QEMU beside the host, and measure it there
///
/// Builds firmware around the model, runs it over the data, and compares each example's tags and
/// the bits of its logits with the host's. The exit status is 1 if any differ. Cycles come from a
/// model of the core, not from silicon.
///
/// This needs Cargo and QEMU. Builds are kept in the folder that AID_CACHE names, or else in
/// ~/.cache/aid.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid emulate model.aid test.csv --board microbit
  aid emulate model.aid log.csv.gz --board mps2-an386 --limit 6000 --json")]
pub struct Args {
    /// The model
    model: PathBuf,

    /// The data: files, a folder, or `-` for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// The board that QEMU emulates
    #[arg(long, value_parser = board())]
    board: Board,

    /// Take only the first ROWS rows; in a log, a row is a sample
    #[arg(long, value_name = "ROWS")]
    limit: Option<NonZeroUsize>,

    /// Count the cost of the first N examples [default: as many as two million instructions hold]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,

    /// Keep the firmware as FILE, and the counted examples as FILE.in, which it reads
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,

    /// Stop QEMU when it has given no sign of life for this long
    #[arg(long, value_name = "SECONDS", default_value_t = EmulateOptions::default().timeout.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(elf) = &args.elf {
        let inputs = [&args.data, slice::from_ref(&args.model)].concat();
        let mut counted = elf.clone().into_os_string();
        counted.push(".in");
        let outputs = [
            (Kind::Firmware, Some(&**elf)),
            (Kind::FirmwareInput, Some(counted.as_ref())),
        ];
        outputs::check(&outputs, &inputs)?;
    }
    let model = Model::open(&args.model)?;
    let mut options = EmulateOptions::default();
    options.board = args.board;
    options.read = args.format.options();
    options.limit = args.limit.map(NonZeroUsize::get);
    options.count = args.count.map(NonZeroUsize::get);
    options.timeout = Duration::from_secs(args.timeout);

    let run = emulate(&model, &args.data, &options, &Bar::new())?;
    console::warn(&run.notices);
    if let Some(path) = &args.elf {
        run.save_firmware(path)?;
    }
    let printed = match args.json {
        true => console::print_json(&as_json(options.board, &model, &run)),
        false => print(options.board, &model, &run),
    };
    // A closed pipe must not turn a mismatch into a success.
    if let Some(first) = run.mismatches.first() {
        let (count, all, first) = (run.mismatches.len(), run.examples, first + 1);
        bail!("{count} of {all} examples differ from the host's, the first being number {first}");
    }
    printed
}

fn as_json(board: Board, model: &Model, run: &Emulation) -> serde_json::Value {
    let add_cost = |keys: &mut serde_json::Value, cost: Cost| {
        keys["instructions"] = cost.instructions.into();
        if let Some(cycles) = cost.modelled_cycles {
            keys["modelled_cycles"] = cycles.into();
        }
    };
    let mut keys = json!({
        "board": board.name(),
        "input": input(run),
        "examples": run.examples,
        "mismatches": run.mismatches.len(),
        "flash_bytes": run.flash_bytes,
        "model_bytes": model.bytes().len(),
        "ram_bytes": run.ram_bytes,
        "stack_bytes": run.stack_bytes,
        "counted_examples": run.counted,
    });
    add_cost(&mut keys, run.cost);
    if let Some(worst) = run.worst_push {
        add_cost(&mut keys["worst_push"], worst);
    }
    keys
}

fn print(board: Board, model: &Model, run: &Emulation) -> anyhow::Result<()> {
    let (example, call) = match run.layout {
        Layout::Samples => ("window", "push"),
        _ => ("prediction", "prediction"),
    };
    let counted = match run.counted {
        all if all == run.examples => format!("all {all}"),
        some => format!("the first {some}"),
    };
    let (flash, model) = (run.flash_bytes, model.bytes().len());
    let flash = format!("{flash} bytes, of which the model is {model}");
    let mut lines = vec![
        ("board", format!("{board} ({}), emulated", board.core())),
        ("input", input(run)),
        ("examples", run.examples.to_string()),
        ("mismatches", run.mismatches.len().to_string()),
        ("flash", flash),
        ("RAM", format!("{} bytes at the peak", run.ram_bytes)),
        ("stack", format!("{} bytes for one {call}", run.stack_bytes)),
        (example, format!("{} (mean of {counted})", cost(run.cost))),
    ];
    if let Some(worst) = run.worst_push.map(cost) {
        lines.push(("slowest push", format!("{worst} (in those windows)")));
    }
    for (name, value) in lines {
        writeln!(io::stdout(), "{name:<14}{value}")?;
    }
    Ok(())
}

fn input(run: &Emulation) -> String {
    let numbers = match run.numbers {
        Numbers::Floats => "f32",
        Numbers::Integers => "integer",
    };
    let layout = match run.layout {
        Layout::Samples => "samples",
        Layout::Sparse => "pairs",
        _ => "features",
    };
    format!("{numbers} {layout}")
}

fn cost(cost: Cost) -> String {
    let instructions = cost.instructions;
    match cost.modelled_cycles {
        Some(cycles) => format!("{instructions} instructions, {cycles} modelled cycles"),
        None => format!("{instructions} instructions"),
    }
}
