//! The flags that say how to train.

use std::num::NonZeroUsize;
use std::thread;

use anyhow::Context;

use super::parse::{amount, board, choice, count};
use super::usage;
use crate::device::Board;
use crate::measure::Target;
use crate::model::Weights;
use crate::{Aggregate, Budget, FalseAlarmCap, Fill, Protocol, Rounds, TrainOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Training", about = None, long_about = None)]
pub struct TrainingFlags {
    /// Choose a log's features, an expansion such as trees, and the decision, in inner folds. Start
    /// with this
    #[arg(long)]
    auto: bool,

    /// `paper` does just what the paper does: no scaling, C by accuracy, thresholds of zero
    #[arg(long, default_value = "tuned")]
    #[arg(value_parser = choice([("tuned", Protocol::Tuned), ("paper", Protocol::Paper)]))]
    protocol: Protocol,

    /// Choose the thresholds, the aggregation and the rule for label sets for a measure: f1,
    /// jaccard, hamming, zero_one or macro_f1. `evaluate` takes a list [default: macro_f1
    /// under --auto; otherwise OR, with thresholds for f1]
    #[arg(long, value_name = "MEASURE", value_delimiter = ',')]
    pub optimize: Vec<Target>,

    /// Join h¹ and h² this way, whatever the measure
    #[arg(long, value_name = "HOW", value_parser = choice(AGGREGATES))]
    aggregate: Option<Aggregate>,

    /// Cap the false alarms of every label, or of one: a share of the examples without it, such as
    /// 0.01, or for a log a number such as 1/h or 2/day, for which the threshold, hysteresis and
    /// debouncing are chosen together. May be repeated
    #[arg(long, value_name = "[LABEL=]RATE", value_parser = cap)]
    max_false_alarms: Vec<FalseAlarmCap>,

    /// Also flag examples that are unlike the training data, and about this share of those that
    /// are like it, such as 0.02
    #[arg(long, value_name = "RATE")]
    unfamiliar: Option<f64>,

    /// A fixed C for every binary model, in place of the search
    #[arg(long, value_name = "VALUE")]
    c: Option<f64>,

    /// Learn on the nearness to N prototypes, up to 4096, for labels that no plane separates; 0 for
    /// none
    #[arg(long, value_name = "N", default_value_t = 0)]
    basis: usize,

    /// Apply h² again to the enlarged label set, until it adds nothing
    #[arg(long)]
    repeat: bool,

    /// Show h² only the labels whose phi coefficient with its own is at least PHI in size
    #[arg(long, value_name = "PHI", default_value_t = 0.0)]
    prune: f64,

    /// Let the model fill a missing value in any column with the training mean
    #[arg(long)]
    fill_missing: bool,

    /// The type of the stored weights: f32, or i16 or i8 for chips without an FPU [default: f32, or
    /// under a budget the widest that fits]
    #[arg(long, value_name = "TYPE")]
    pub weights: Option<Weights>,

    /// Decides the folds and all else that is random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How many threads to use, up to 256 or the cores; the result is the same with any [default:
    /// one for each core]
    #[arg(long, value_name = "N", value_parser = count(1..=most_threads()))]
    threads: Option<NonZeroUsize>,

    /// The most flash for the model with its code, such as 16K. K is 1,024
    #[arg(long, value_name = "BYTES", value_parser = amount, help_heading = BUDGETS)]
    flash: Option<u64>,

    /// The most RAM for the buffers with the stack
    #[arg(long, value_name = "BYTES", value_parser = amount, help_heading = BUDGETS)]
    ram: Option<u64>,

    /// The most modelled cycles for one window or row, on microbit or mps2-an386
    #[arg(long, value_name = "N", value_parser = amount, help_heading = BUDGETS)]
    cycles: Option<u64>,

    /// The core that the costs are for. Alone, it sets no budget [default: mps2-an386]
    #[arg(long, value_name = "BOARD", value_parser = board(), help_heading = BUDGETS)]
    board: Option<Board>,
}

pub const BUDGETS: &str = "Budgets, each of which implies --auto";
pub const USUAL_BOARD: Board = Board::Mps2An386;

const AGGREGATES: [(&str, Aggregate); 5] = [
    ("or", Aggregate::Or),
    ("and", Aggregate::And),
    ("h1", Aggregate::Independent),
    ("h2", Aggregate::Dependent),
    ("blend", Aggregate::Blend),
];

impl TrainingFlags {
    /// The options for a command that tunes for one measure. Starts the threads.
    pub fn options(&self) -> anyhow::Result<TrainOptions> {
        let options = self.first_options()?;
        if self.optimize.len() > 1 {
            let message = "--optimize takes one measure here; only `aid evaluate` takes a list";
            return Err(usage(message));
        }
        Ok(options)
    }

    /// The options for the first measure of `--optimize`. Starts the threads.
    pub fn first_options(&self) -> anyhow::Result<TrainOptions> {
        let mut options = TrainOptions::default();
        options.auto = self.auto;
        options.protocol = self.protocol;
        options.optimize = self.optimize.first().copied();
        options.aggregate = self.aggregate;
        options.false_alarm_caps = self.max_false_alarms.clone();
        options.unfamiliar = self.unfamiliar;
        options.c = self.c;
        options.basis = self.basis;
        options.prune = self.prune;
        if self.repeat {
            options.rounds = Rounds::UntilStable;
        }
        if self.fill_missing {
            options.fill = Fill::Everywhere;
        }
        options.weights = self.weights.unwrap_or_default();
        let mut budget = Budget::new(self.board.unwrap_or(USUAL_BOARD));
        (budget.flash_bytes, budget.ram_bytes, budget.cycles) = (self.flash, self.ram, self.cycles);
        budget.keeps_weights = self.weights.is_some();
        options.budget = (budget.has_limits() || self.board.is_some()).then_some(budget);
        options.seed = self.seed;
        options.check().map_err(usage)?;

        // An embedded command is on its own threads already.
        if rayon::current_thread_index().is_none() {
            rayon::ThreadPoolBuilder::new()
                .num_threads(self.threads.map_or(0, NonZeroUsize::get))
                .build_global()
                .context("cannot start the threads")?;
        }
        Ok(options)
    }
}

/// Idle threads search each other for work, so thousands of them would do little else.
fn most_threads() -> usize {
    thread::available_parallelism()
        .map_or(1, NonZeroUsize::get)
        .max(256)
}

fn cap(text: &str) -> Result<FalseAlarmCap, String> {
    let (label, rate) = text.rsplit_once('=').unzip();
    let rate = rate.unwrap_or(text);
    let invalid = || format!("`{rate}` is not a rate such as 0.01, 1/h or 2/day");
    let (count, period) = rate.split_once('/').unzip();
    let count: f64 = count
        .unwrap_or(rate)
        .trim()
        .parse()
        .map_err(|_| invalid())?;
    let hours = match period.map(str::trim) {
        None => return Ok(FalseAlarmCap::new(label, count)),
        Some("min" | "minute") => 1.0 / 60.0,
        Some("h" | "hour") => 1.0,
        Some("d" | "day") => 24.0,
        Some("week") => 168.0,
        Some(_) => return Err(invalid()),
    };
    Ok(FalseAlarmCap::per_hour(label, count / hours))
}
