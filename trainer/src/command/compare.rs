//! `aid compare`.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;
use std::str::FromStr;

use crate::baselines::BaselineOptions;
use crate::command::advice::with_flags;
use crate::command::console::{self, Bar};
use crate::command::flags::baselines::BaselineFlags;
use crate::command::flags::data::DataFlags;
use crate::command::flags::outputs::{self, Kind};
use crate::command::flags::parse::{choice, number};
use crate::command::flags::training::TrainingFlags;
use crate::command::flags::usage;
use crate::command::report;
use crate::compare::{self, CompareOptions, Comparison, Format, TableOptions};
use crate::output::escape;
use crate::report::comparison_page;
use crate::{EvaluateOptions, TrainOptions};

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
    #[arg(conflicts_with_all = ["sets", "folds", "TrainingFlags", "BaselineFlags"])]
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

    /// The number of folds, up to 1000
    #[arg(long, value_name = "K", default_value_t = 10)]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(2..=1000))]
    folds: usize,

    /// The level of significance
    #[arg(long, value_name = "LEVEL", default_value_t = 0.05)]
    #[arg(value_parser = number(|p: f64| p > 0.0 && p < 1.0, "between 0 and 1, such as 0.05"))]
    alpha: f64,

    /// How to print the results
    #[arg(long, default_value = "text", value_parser = choice(FORMATS))]
    format: Format,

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
    training: TrainingFlags,
    #[command(flatten)]
    baselines: BaselineFlags,
}

const FORMATS: [(&str, Format); 4] = [
    ("text", Format::Text),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("markdown", Format::Markdown),
];

pub fn run(args: Args, library: Option<PathBuf>) -> anyhow::Result<()> {
    let inputs = [&args.data.inputs(&args.sets), args.table.as_slice()].concat();
    outputs::check(&[(Kind::Report, args.report.as_deref())], &inputs)?;
    let reading = args.data.options();
    let names_labels = reading.labels.is_some()
        || reading.tags.is_some()
        || reading.intervals.is_some()
        || !reading.label_when.is_empty();
    let comparison = match (&args.table, &args.sets[..]) {
        (Some(table), _) => read(table, &args)?,
        (None, [table]) if !names_labels && compare::is_score_table(table) => read(table, &args)?,
        (None, _) => cross_validate(&args, library)?,
    };
    console::warn(comparison.notices());
    // A reader that closes the pipe must not cost the page, nor a full disk the tables.
    let reported = args.report.as_ref().map_or(Ok(()), |path| {
        report::save(path, &comparison_page(&comparison))
    });
    let format = if args.json { Format::Json } else { args.format };
    let printed = write!(io::stdout(), "{}", comparison.render(format));
    reported.and(printed.map_err(Into::into))
}

fn read(table: &Path, args: &Args) -> anyhow::Result<Comparison> {
    let trains = args.training.options()? != TrainOptions::default()
        || args.baselines.options() != BaselineOptions::default()
        || args.folds != EvaluateOptions::default().folds;
    if trains || args.data.is_given() {
        console::warning("flags about data and training have no effect on a table of scores");
    }
    let mut options = TableOptions::default();
    options.methods.clone_from(&args.method);
    options.measures.clone_from(&args.measure);
    options.lower_is_better.clone_from(&args.lower_is_better);
    options.alpha = args.alpha;
    Ok(Comparison::read(table, &options)?)
}

fn cross_validate(args: &Args, library: Option<PathBuf>) -> anyhow::Result<Comparison> {
    if !args.lower_is_better.is_empty() {
        return Err(usage("--lower-is-better is for the measures of a --table"));
    }
    let mut options = CompareOptions::default();
    options.evaluate.methods = chosen(&args.method, options.evaluate.methods)?;
    options.evaluate.folds = args.folds;
    options.evaluate.training = args.training.options()?;
    options.evaluate.rivals = args.baselines.options();
    options.measures = chosen(&args.measure, options.measures)?;
    options.alpha = args.alpha;
    options.library = library;
    options.cache = (!args.no_cache).then(|| args.cache.clone());

    let names = names(&args.sets)?;
    let mut datasets = Vec::new();
    for (name, path) in names.iter().zip(&args.sets) {
        let (dataset, _) = args
            .data
            .read_to_train(slice::from_ref(path), &mut options.evaluate.training)?;
        for notice in dataset.notices() {
            let notice = with_flags(notice, notice.settings());
            console::warning(format!("{}: {notice}", escape::terminal(name)));
        }
        datasets.push(dataset);
    }
    let data: Vec<_> = names.iter().map(String::as_str).zip(&datasets).collect();
    Ok(Comparison::run(&data, &options, &Bar::new())?)
}

fn chosen<T: FromStr<Err: Display>>(names: &[String], all: Vec<T>) -> anyhow::Result<Vec<T>> {
    match names {
        [] => Ok(all),
        _ => names.iter().map(|it| it.parse().map_err(usage)).collect(),
    }
}

/// Each data set's file name without its endings, or its whole path where that is not unique.
fn names(paths: &[PathBuf]) -> anyhow::Result<Vec<String>> {
    let stem = |path: &PathBuf| {
        let unpacked = match path.extension() {
            Some(ending) if ending == "gz" => path.with_extension(""),
            _ => path.clone(),
        };
        let stem = unpacked.file_stem().unwrap_or(path.as_os_str());
        stem.display().to_string()
    };
    let mut files = HashSet::new();
    let name = |path: &PathBuf| {
        let (own, whole) = (stem(path), path.display().to_string());
        if !files.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            let message = format!("{whole} is given twice, and would count as two data sets");
            return Err(usage(message));
        }
        let namesakes = paths.iter().filter(|other| stem(other) == own).count();
        Ok(if namesakes == 1 { own } else { whole })
    };
    paths.iter().map(name).collect()
}
