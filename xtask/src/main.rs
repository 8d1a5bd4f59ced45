//! `cargo xtask`: the one entry point for developer tasks.

mod bench;
mod demo;
mod firmware;
mod fuzz;
mod lint;
mod reproduce;
mod setup;
mod test;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Demo(demo::Args),
    Test(test::Args),
    Lint(lint::Args),
    Setup(setup::Args),
    Bench(bench::Args),
    Reproduce(reproduce::Args),
    Fuzz(fuzz::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Demo(args) => demo::run(args),
        Task::Test(args) => test::run(args),
        Task::Lint(args) => lint::run(args),
        Task::Setup(args) => setup::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Reproduce(args) => reproduce::run(args),
        Task::Fuzz(args) => fuzz::run(args),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
