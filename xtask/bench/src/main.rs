//! `cargo xtask bench` and `reproduce`: our speed, size and scores beside a peer's.

mod device;
mod reproduce;
mod sensor_sets;
mod table;
mod training;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure training against LIBLINEAR and inference against CMSIS-DSP
    Bench {
        /// Run one benchmark only
        #[command(subcommand)]
        only: Option<Benchmark>,
    },
    Reproduce(reproduce::Args),
}

#[derive(clap::Subcommand)]
enum Benchmark {
    Training(training::Args),
    Device(device::Args),
}

fn main() -> ExitCode {
    xtask::exit(match Task::parse() {
        Task::Reproduce(args) => reproduce::run(args),
        Task::Bench { only } => match only {
            Some(Benchmark::Training(args)) => training::run(args),
            Some(Benchmark::Device(args)) => device::run(args),
            None => {
                device::run(Default::default()).and_then(|()| training::run(Default::default()))
            }
        },
    })
}
