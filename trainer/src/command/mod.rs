//! The `aid` command: turns flags into calls of the library, and prints what they return.
//!
//! It is here, and not in the binary, so that the Python package has the very same command.
#![allow(
    clippy::field_reassign_with_default,
    reason = "options are set as any other user of the library sets them"
)]

mod advice;
mod choice;
mod compare;
mod console;
mod cost;
pub mod embedded;
mod emulate;
mod evaluate;
mod export;
mod flags;
mod given;
mod inspect;
mod new;
mod predict;
mod record;
mod report;
mod run;
mod scores;
mod train;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use crate::TrainError;

/// Multi-label tagging for microcontrollers
#[derive(Parser)]
#[command(
    name = "aid",
    bin_name = "aid",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  aid inspect rig.csv --labels valve,pump
  aid train rig.csv --labels valve,pump --window 60 -o rig.aid
  aid emulate rig.aid rig.csv --board microbit"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Args),
    Inspect(inspect::Args),
    Train(train::Args),
    Evaluate(evaluate::Args),
    Predict(predict::Args),
    Emulate(emulate::Args),
    Compare(compare::Args),
    Export(export::Args),
    New(new::Args),
    Run(run::Args),
    /// Print a script that lets a shell complete commands and flags
    #[command(after_help = "\
Examples:
  aid completions bash > ~/.local/share/bash-completion/completions/aid
  aid completions fish > ~/.config/fish/completions/aid.fish")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs a command line, which starts with the program's name, and gives the exit status. The
/// process is then the command's: it takes over the signals, and exits at bad usage.
///
/// `library` is the file that holds this code, unless the executable does.
pub fn main(line: Vec<OsString>, library: Option<PathBuf>) -> u8 {
    let command = Cli::parse_from(line).command;
    // For a recording, an interrupt is the usual end.
    if !matches!(command, Command::Record(_))
        && let Err(error) = crate::clean_up_on_interrupt()
    {
        return report(error.into());
    }
    let outcome = match command {
        Command::Record(args) => record::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Train(args) => train::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Emulate(args) => emulate::run(args),
        Command::Compare(args) => compare::run(args, library),
        Command::Export(args) => export::run(args),
        Command::New(args) => new::run(args),
        Command::Run(args) => run::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.map_or_else(report, |()| 0)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "aid", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// Says why the run failed, and gives the exit status for it.
fn report(error: anyhow::Error) -> u8 {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    if let Some(TrainError::Options(options)) = error.downcast_ref() {
        return report(flags::usage(options));
    }
    let mut causes = error.chain().filter_map(|e| e.downcast_ref::<io::Error>());
    if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        // The reader has all that it wants, as after `| head`.
        return 0;
    }
    let message = advice::with_flags(&error, &advice::settings(&error));
    let _ = writeln!(io::stderr(), "error: {message}");
    1
}
