//! `aid compare`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;
use std::str::FromStr;

use aid_trainer::compare::{self, CompareOptions, Comparison, Format, TableOptions};
use aid_trainer::escape;
use aid_trainer::report::comparison_page;
use clap::ValueEnum;

use crate::console::{self, Bar};
use crate::flags::data::DataFlags;
use crate::flags::rivals::RivalFlags;
use crate::flags::training::TrainingFlags;
use crate::flags::window::WindowFlags;
use crate::flags::{check_output, usage};
use crate::report;

/// Rank methods on one or more data sets, and test whether they differ
///
/// All methods get the same folds. Each finished fold is kept, so an interrupted comparison goes on
/// where it stopped when you give the command again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid compare emotions.arff
  aid compare emotions.arff scene.arff yeast.arff --method br,aid,ecc,mlknn --report ranks.html
  aid compare --table scores.tsv --measure f1 --format markdown")]
pub struct Args {
    /// The data sets: a file each, or a folder of recordings
    #[arg(value_name = "DATA", required_unless_present = "table")]
    sets: Vec<PathBuf>,

    /// Compare finished scores: a header `measure,data,METHOD,...` and a row for each measure and
    /// data set. A file with that header is recognised as DATA too
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["sets", "folds", "TrainingFlags", "RivalFlags"])]
    table: Option<PathBuf>,

    /// Any of br, aid, aid-p, aid-yp, sta, sta-y, sta-p, cc, ecc, pcc, epcc, lp, rakel, mlknn and
    /// iblr, or of a table's columns [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    method: Vec<String>,

    /// Any of precision, recall, f1, jaccard, hamming, zero_one, micro_f1, macro_f1, one_error,
    /// coverage, ranking_loss and average_precision, or of a table's measures [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    measure: Vec<String>,

    /// Measures of a table by which lower is better, beside the losses above
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    lower_is_better: Vec<String>,

    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 10)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(2..))]
    folds: usize,

    /// The level of significance
    #[arg(long, value_name = "LEVEL", default_value_t = 0.05, value_parser = level)]
    alpha: f64,

    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: FormatName,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Also write one HTML page, with critical-difference diagrams
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Where finished folds are kept
    #[arg(long, value_name = "DIR", default_value = ".aid-cache")]
    cache: PathBuf,

    /// Neither use nor keep finished folds
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,

    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    training: TrainingFlags,
    #[command(flatten)]
    rivals: RivalFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Text,
    Json,
    Csv,
    Markdown,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if let Some(report) = &args.report {
        check_output(report, &[&args.sets, args.table.as_slice()].concat())?;
    }
    let reading = args.data.options();
    let names_labels = reading.labels.is_some() || reading.tags.is_some();
    let comparison = match (&args.table, &args.sets[..]) {
        (Some(table), _) => read(table, &args)?,
        (None, [table]) if !names_labels && compare::is_score_table(table) => read(table, &args)?,
        (None, _) => cross_validate(&args)?,
    };
    console::warn(comparison.notices());
    // A reader that closes the pipe must not cost the page, nor a full disk the tables.
    let reported = args.report.as_ref().map_or(Ok(()), |path| {
        report::save(path, &comparison_page(&comparison))
    });
    let format = match (args.json, args.format) {
        (true, _) | (_, FormatName::Json) => Format::Json,
        (_, FormatName::Text) => Format::Text,
        (_, FormatName::Csv) => Format::Csv,
        (_, FormatName::Markdown) => Format::Markdown,
    };
    let printed = write!(io::stdout(), "{}", comparison.render(format));
    reported.and(printed.map_err(Into::into))
}

fn read(table: &Path, args: &Args) -> anyhow::Result<Comparison> {
    let mut options = TableOptions::default();
    options.methods.clone_from(&args.method);
    options.measures.clone_from(&args.measure);
    options.lower_is_better.clone_from(&args.lower_is_better);
    options.alpha = args.alpha;
    Ok(Comparison::read(table, &options)?)
}

fn cross_validate(args: &Args) -> anyhow::Result<Comparison> {
    if !args.lower_is_better.is_empty() {
        return Err(usage("--lower-is-better is for the measures of a --table"));
    }
    let mut options = CompareOptions::default();
    options.evaluate.methods = chosen(&args.method, options.evaluate.methods)?;
    options.evaluate.folds = args.folds;
    options.evaluate.training = args.training.options()?;
    options.evaluate.rivals = args.rivals.options();
    options.measures = chosen(&args.measure, options.measures)?;
    options.alpha = args.alpha;
    options.cache = (!args.no_cache).then(|| args.cache.clone());

    let names = names(&args.sets)?;
    let mut datasets = Vec::new();
    for (name, path) in names.iter().zip(&args.sets) {
        let dataset = args
            .window
            .read(slice::from_ref(path), args.data.options())?;
        for notice in dataset.notices() {
            let _ = writeln!(
                io::stderr(),
                "warning: {}: {notice}",
                escape::terminal(name)
            );
        }
        datasets.push(dataset);
    }
    let data: Vec<_> = names.iter().map(String::as_str).zip(&datasets).collect();
    Ok(Comparison::run(&data, &options, &Bar::new())?)
}

fn chosen<T: FromStr<Err: std::error::Error>>(
    names: &[String],
    all: Vec<T>,
) -> anyhow::Result<Vec<T>> {
    if names.is_empty() {
        return Ok(all);
    }
    names
        .iter()
        .map(|name| name.parse().map_err(usage))
        .collect()
}

/// Each data set's file name without its endings, or its whole path where that is not unique.
fn names(paths: &[PathBuf]) -> anyhow::Result<Vec<String>> {
    let stem = |path: &PathBuf| {
        let unpacked = if path.extension().is_some_and(|ending| ending == "gz") {
            path.with_extension("")
        } else {
            path.clone()
        };
        unpacked
            .file_stem()
            .unwrap_or(path.as_os_str())
            .display()
            .to_string()
    };
    let files: Vec<_> = paths
        .iter()
        .map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()))
        .collect();
    let name = |(place, path): (usize, &PathBuf)| {
        if files[..place].contains(&files[place]) {
            return Err(usage(format!(
                "{} is given twice, and would count as two data sets",
                path.display()
            )));
        }
        let is_unique = paths
            .iter()
            .filter(|other| stem(other) == stem(path))
            .count()
            == 1;
        Ok(if is_unique {
            stem(path)
        } else {
            path.display().to_string()
        })
    };
    paths.iter().enumerate().map(name).collect()
}

fn level(text: &str) -> Result<f64, &'static str> {
    let level = text
        .parse()
        .ok()
        .filter(|&level| level > 0.0 && level < 1.0);
    level.ok_or("give a number between 0 and 1, such as 0.05")
}
