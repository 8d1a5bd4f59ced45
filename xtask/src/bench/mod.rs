//! `cargo xtask bench`: our speed and size beside a peer's, in the same run.

mod device;
mod training;

/// Measure training against LIBLINEAR and inference against CMSIS-DSP
#[derive(clap::Args)]
pub struct Args {
    /// Run one benchmark only
    #[command(subcommand)]
    only: Option<Benchmark>,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    Training(training::Args),
    Device(device::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.only {
        Some(Benchmark::Training(args)) => training::run(args),
        Some(Benchmark::Device(args)) => device::run(args),
        None => {
            device::run(device::Args::default())?;
            training::run(training::Args::default())
        }
    }
}
