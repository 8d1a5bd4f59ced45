//! The `aid` command: turns flags into calls of `aid_trainer`, and prints what they return.

mod compare;
mod console;
mod emulate;
mod evaluate;
mod export;
mod flags;
mod inspect;
mod new;
mod predict;
mod run;
mod train;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Multi-label tagging for microcontrollers
#[derive(Parser)]
#[command(name = "aid", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Args),
    Train(train::Args),
    Evaluate(evaluate::Args),
    Predict(predict::Args),
    Emulate(emulate::Args),
    Compare(compare::Args),
    Export(export::Args),
    New(new::Args),
    Run(run::Args),
}

fn main() -> ExitCode {
    if let Err(error) = aid_trainer::clean_up_on_interrupt() {
        return report(error.into());
    }
    let outcome = match Cli::parse().command {
        Command::Inspect(args) => inspect::run(args),
        Command::Train(args) => train::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Emulate(args) => emulate::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Export(args) => export::run(args),
        Command::New(args) => new::run(args),
        Command::Run(args) => run::run(args),
    };
    outcome.map_or_else(report, |()| ExitCode::SUCCESS)
}

/// Says why the run failed, and gives the exit status for it.
fn report(error: anyhow::Error) -> ExitCode {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    let mut causes = error.chain().filter_map(|e| e.downcast_ref::<io::Error>());
    if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        // The reader has all that it wants, as after `| head`.
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
