//! `cargo xtask reproduce`: our scores beside the paper's, as the tables of `docs/scores.md`.

mod paper;
mod recipe;
mod table;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use table::Published;

/// The paper's data sets that are public in full.
const SETS: [&str; 7] = [
    "emotions", "genbase", "medical", "scene", "yeast", "enron", "bibtex",
];

/// Cross-validate the paper's methods and ours on its data sets, and print Markdown tables
#[derive(clap::Args)]
pub struct Args {
    /// Make only this part
    #[arg(value_enum)]
    only: Option<Part>,

    /// Reuse the runs that an earlier call has finished
    #[arg(long)]
    resume: bool,

    /// The `aid` to run [default: build one]
    #[arg(long, value_name = "FILE")]
    aid: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The paper's eleven methods under its protocol
    Paper,
    /// Our recipe against the best of them
    Recipe,
    /// `--auto` against the recipe
    Auto,
}

pub fn run(args: Args) -> Result<()> {
    let shell = xtask::shell()?;
    let folder = shell.create_dir(xtask::target().join("reproduce"))?;
    let aid = args.aid.map_or_else(|| xtask::release_aid(&shell), Ok)?;
    let published = Published::read("paper-results.tsv")?;
    let runs = Runs {
        shell,
        aid,
        folder,
        resume: args.resume,
    };
    let wants = |part| args.only.is_none_or(|only| only == part);
    if wants(Part::Paper) {
        paper::print(&runs, &published)?;
    }
    if wants(Part::Recipe) {
        recipe::print(&runs, &published)?;
    }
    if wants(Part::Auto) {
        recipe::print_auto(&runs)?;
    }
    Ok(())
}

/// Runs `aid`, and keeps each run's output.
struct Runs {
    shell: Shell,
    aid: PathBuf,
    folder: PathBuf,
    resume: bool,
}

impl Runs {
    /// The JSON of `aid evaluate` on one set, kept under `name`.
    fn evaluate(&self, set: &str, name: &str, flags: &[&str]) -> Result<Value> {
        let kept = self.folder.join(format!("{set}-{name}.json"));
        if !(self.resume && kept.exists()) {
            let (aid, data) = (&self.aid, xtask::data(&format!("paper/{set}.arff"))?);
            eprintln!("{set} {}", flags.join(" "));
            fs::write(
                &kept,
                cmd!(self.shell, "{aid} evaluate {data} {flags...} --json").read()?,
            )?;
        }
        Ok(serde_json::from_slice(&fs::read(&kept)?)?)
    }
}

/// A score of `aid`'s, in percent.
fn percent(score: &Value) -> Result<f64> {
    Ok(100.0 * score.as_f64().context("aid gave no such score")?)
}
