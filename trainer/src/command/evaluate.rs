//! `aid evaluate`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::command::console::{self, Bar};
use crate::command::flags::baselines::BaselineFlags;
use crate::command::flags::data::DataFlags;
use crate::command::flags::outputs::{self, Kind};
use crate::command::flags::training::TrainingFlags;
use crate::command::given::Given;
use crate::command::{report, scores};
use crate::dataset::Dataset;
use crate::model::Model;
use crate::report::{model_page, predictions_csv};
use crate::{EvaluateOptions, Evaluation, Method};

/// Cross-validate methods on labelled data, or score a model on a held-out file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid evaluate emotions.arff --protocol paper
  aid evaluate rig.csv --labels valve,pump --group run --window 60 --auto --report rig.html
  aid evaluate emotions-test.arff --model emotions.aid")]
pub struct Args {
    /// Data files, or a folder of them; `-` is standard input
    #[arg(required = true, value_name = "DATA")]
    paths: Vec<PathBuf>,

    /// Score this model, and train nothing
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["method", "folds", "WindowFlags", "TrainingFlags", "BaselineFlags"])]
    model: Option<PathBuf>,

    /// Any of br, aid, aid-p, aid-yp, sta, sta-y, sta-p, cc, ecc, pcc, epcc, lp, rakel, mlknn, iblr
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(default_value = "br,aid")]
    method: Vec<Method>,

    /// The number of outer folds, up to 1000
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(2..=1000))]
    folds: u32,

    /// Write an HTML page of the scores, the mistakes, the weights and the size. Without --model,
    /// it also trains on all the examples
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Write the held-out tags and scores of each example
    #[arg(long, value_name = "FILE.csv")]
    predictions: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub data: DataFlags,
    #[command(flatten)]
    training: TrainingFlags,
    #[command(flatten)]
    baselines: BaselineFlags,
}

/// What `aid evaluate` has to tell.
pub struct Scoring {
    dataset: Dataset,
    /// One for each measure of `--optimize`, or else one.
    evaluations: Vec<Evaluation>,
    pub page: Option<String>,
}

/// Scores, and writes the files that the flags name.
pub fn work(args: &Args, given: &Given) -> anyhow::Result<Scoring> {
    let outputs = [
        (Kind::Report, args.report.as_deref()),
        (Kind::Predictions, args.predictions.as_deref()),
    ];
    outputs::check(
        &outputs,
        &[&args.data.inputs(&args.paths), args.model.as_slice()].concat(),
    )?;
    let (dataset, evaluations, subject) = match &args.model {
        Some(path) => {
            let model = given.open(path)?;
            let dataset = read_for(args, &model)?;
            let evaluation = Evaluation::of_model(&model, &dataset)?;
            (dataset, vec![evaluation], Subject::Model(model.into()))
        }
        None => cross_validate(args)?,
    };
    let first = &evaluations[0];
    console::warn(&first.notices);
    if let Some(path) = &args.predictions {
        report::save(path, &predictions_csv(&dataset, first))?;
    }
    let mut page = None;
    if args.report.is_some() || given.wants_page {
        let mut evaluation = first.clone();
        let model = match subject {
            Subject::Model(model) => *model,
            Subject::Methods(options) => report::train(&dataset, &mut evaluation, *options)?,
        };
        let title = report::title(&args.paths);
        let html = page.insert(model_page(&dataset, &evaluation, &model, &title));
        (args.report.iter()).try_for_each(|path| report::save(path, html))?;
    }
    Ok(Scoring {
        dataset,
        evaluations,
        page,
    })
}

/// What has been scored.
enum Subject {
    Model(Box<Model>),
    Methods(Box<EvaluateOptions>),
}

/// The data as a model sees it.
pub fn read_for(args: &Args, model: &Model) -> anyhow::Result<Dataset> {
    args.data.warn_beside_model();
    let dataset = Dataset::read_for(&args.paths, model, &args.data.options())?;
    console::warn(dataset.notices());
    Ok(dataset)
}

fn cross_validate(args: &Args) -> anyhow::Result<(Dataset, Vec<Evaluation>, Subject)> {
    let mut options = EvaluateOptions::default();
    options.training = args.training.first_options()?;
    (options.folds, options.rivals) = (args.folds as usize, args.baselines.options());
    options.methods.clear();
    for method in &args.method {
        if !options.methods.contains(method) {
            options.methods.push(*method);
        }
    }
    let (dataset, _) = args
        .data
        .read_to_train(&args.paths, &mut options.training)?;
    console::warn(dataset.notices());

    let evaluations = match &args.training.optimize[..] {
        [] => vec![crate::evaluate(&dataset, &options, &Bar::new())?],
        targets => crate::evaluate_targets(&dataset, &options, targets, &Bar::new())?,
    };
    Ok((dataset, evaluations, Subject::Methods(options.into())))
}

impl Scoring {
    pub fn to_json(&self, args: &Args) -> Value {
        let first = &self.evaluations[0];
        let results =
            |of: &Evaluation| scores::results_json(&of.results, &self.dataset.schema().labels);
        let mut object = json!({
            "examples": self.dataset.examples(),
            "results": results(first),
            "next_steps": Vec::from_iter(first.next_steps.iter().map(ToString::to_string)),
        });
        if let Some(why) = &first.optimistic {
            object["optimistic"] = json!(why.to_string());
        }
        if args.model.is_none() {
            object["folds"] = json!(first.results[0].1.folds());
            object["fold_rule"] = json!(first.rule.name());
        }
        for (target, evaluation) in args.training.optimize.iter().zip(&self.evaluations) {
            object["optimized"][target.to_string()] = results(evaluation);
        }
        object
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let scoring = work(&args, &Given::default())?;
    if args.json {
        return console::print_json(&scoring.to_json(&args));
    }
    let (out, first) = (&mut io::stdout().lock(), &scoring.evaluations[0]);
    let examples = scoring.dataset.examples();
    if let Some(path) = &args.model {
        writeln!(out, "{} on {examples} examples", path.display())?;
    } else {
        let (folds, rule) = (first.results[0].1.folds(), &first.rule);
        let legend = "A figure after ± is the standard deviation among the folds";
        writeln!(out, "{examples} examples in {folds} folds {rule}\n{legend}")?;
    }
    for (index, evaluation) in scoring.evaluations.iter().enumerate() {
        if let Some(target) = args.training.optimize.get(index) {
            writeln!(out, "\nOptimised for {}", target.measure().title())?;
        }
        writeln!(out)?;
        scores::write(out, evaluation, &scoring.dataset.schema().labels)?;
    }
    Ok(scores::write_next_steps(out, &first.next_steps)?)
}
