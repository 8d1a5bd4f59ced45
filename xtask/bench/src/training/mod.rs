//! `cargo xtask bench training`: time beside LIBLINEAR's, and how time and memory scale.

mod estimator;
mod generate;
mod logs;
mod peers;
mod process;
mod scale;
mod search;
mod threads;

use std::cell::OnceCell;
use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::process::Aid;

/// Time training beside LIBLINEAR and scikit-learn, and check how it scales
#[derive(clap::Args, Default)]
pub struct Args {
    /// The tables to make [default: all]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// The data sets of the `peers` and `defaults` tables [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    sets: Vec<peers::Set>,
    /// Estimate LIBLINEAR's time from N evenly spaced labels of each set
    #[arg(long, value_name = "N")]
    liblinear_labels: Option<NonZeroUsize>,
    /// Estimate scikit-learn's time in the same way
    #[arg(long, value_name = "N")]
    scikit_learn_labels: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The paper's protocol beside the peers
    Peers,
    /// The default protocol beside the paper's
    Defaults,
    /// `--auto` beside plain training by the first release
    Auto,
    /// Two threads beside one; needs an idle machine
    Threads,
    /// Ten times the rows, and ten times the features
    Growth,
    /// tmc2007-500, a million rows, and delicious
    Large,
    /// An hour at 4 kHz beside the first release and pandas, and a week at 100 Hz
    Logs,
    /// The speed and memory of `aid predict`
    Predict,
    /// The Python package's `fit` beside scikit-learn's
    Python,
}

pub fn run(args: Args) -> Result<()> {
    let built = OnceCell::new();
    let aid = || match built.get() {
        Some(aid) => Ok(aid),
        None => Aid::build().map(|aid| built.get_or_init(|| aid)),
    };
    let mut targets = Targets::default();
    for part in or_all(&args.parts) {
        let (title, table) = match part {
            Part::Peers => (
                "The paper's protocol: processor seconds on one thread",
                peers::against_peers(aid()?, &args, &mut targets)?,
            ),
            Part::Defaults => (
                "The default protocol: processor seconds on one thread",
                peers::against_paper(aid()?, &args, &mut targets)?,
            ),
            Part::Auto => (
                "`aid train --auto`: processor seconds over all threads",
                search::table(aid()?, &mut targets)?,
            ),
            Part::Threads => (
                "Two threads: seconds on the clock",
                threads::table(aid()?, &mut targets)?,
            ),
            Part::Growth => (
                "Growth: generated data, on one thread",
                scale::growth(aid()?, &mut targets)?,
            ),
            Part::Large => (
                "Large sets: `aid train` on all threads",
                scale::large(aid()?, &mut targets)?,
            ),
            Part::Logs => (
                "Long logs: `aid train` on two threads",
                logs::table(aid()?, &mut targets)?,
            ),
            Part::Predict => (
                "`aid predict`: 100 features and 10 labels",
                scale::predict(aid()?, &mut targets)?,
            ),
            Part::Python => (
                "`AIDClassifier.fit`: processor seconds on one thread",
                estimator::table(&mut targets)?,
            ),
        };
        writeln!(io::stdout(), "\n{title}\n{table}")?;
    }
    ensure!(targets.missed == 0, "targets missed: {}", targets.missed);
    Ok(())
}

/// The values that were asked for, or all of them if none was.
fn or_all<T: ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() {
        T::value_variants()
    } else {
        chosen
    }
}

/// Counts the targets that were missed.
#[derive(Default)]
struct Targets {
    missed: usize,
}

impl Targets {
    /// The cell that states a target and its outcome.
    fn check(&mut self, target: &str, met: bool) -> String {
        self.missed += usize::from(!met);
        format!("{target}: {}", if met { "met" } else { "MISSED" })
    }
}
