//! `aid evaluate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::command::console::{self, Bar};
use crate::command::flags::baselines::BaselineFlags;
use crate::command::flags::data::DataFlags;
use crate::command::flags::outputs::{self, Kind};
use crate::command::flags::training::TrainingFlags;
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
    data: DataFlags,
    #[command(flatten)]
    training: TrainingFlags,
    #[command(flatten)]
    baselines: BaselineFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let outputs = [
        (Kind::Report, args.report.as_deref()),
        (Kind::Predictions, args.predictions.as_deref()),
    ];
    outputs::check(
        &outputs,
        &[&args.data.inputs(&args.paths), args.model.as_slice()].concat(),
    )?;
    match &args.model {
        Some(model) => held_out(&args, model),
        None => cross_validate(&args),
    }
}

fn held_out(args: &Args, path: &Path) -> anyhow::Result<()> {
    let model = Model::open(path)?;
    args.data.warn_beside_model();
    let dataset = Dataset::read_for(&args.paths, &model, &args.data.options())?;
    console::warn(dataset.notices());
    let evaluation = Evaluation::of_model(&model, &dataset)?;
    console::warn(&evaluation.notices);
    save_predictions(args, &dataset, &evaluation)?;
    if let Some(path) = &args.report {
        let title = report::title(&args.paths);
        report::save(path, &model_page(&dataset, &evaluation, &model, &title))?;
    }

    if args.json {
        return console::print_json(&to_json(&dataset, &evaluation));
    }
    let (out, examples) = (&mut io::stdout().lock(), dataset.examples());
    writeln!(out, "{} on {examples} examples\n", path.display())?;
    scores::write(out, &evaluation, &model.schema().labels)?;
    Ok(scores::write_next_steps(out, &evaluation.next_steps)?)
}

fn cross_validate(args: &Args) -> anyhow::Result<()> {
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

    let targets = &args.training.optimize[..];
    let evaluations = match targets {
        [] => vec![crate::evaluate(&dataset, &options, &Bar::new())?],
        _ => crate::evaluate_targets(&dataset, &options, targets, &Bar::new())?,
    };
    let first = &evaluations[0];
    console::warn(&first.notices);
    save_predictions(args, &dataset, first)?;
    if let Some(path) = &args.report {
        let mut evaluation = first.clone();
        let model = report::train(&dataset, &mut evaluation, options)?;
        let title = report::title(&args.paths);
        report::save(path, &model_page(&dataset, &evaluation, &model, &title))?;
    }

    let (examples, labels) = (dataset.examples(), &dataset.schema().labels);
    let (folds, rule) = (first.results[0].1.folds(), &first.rule);
    if args.json {
        let results = |of: &Evaluation| scores::results_json(&of.results, labels);
        let mut object = to_json(&dataset, first);
        (object["folds"], object["fold_rule"]) = (json!(folds), json!(rule.name()));
        for (target, evaluation) in targets.iter().zip(&evaluations) {
            object["optimized"][target.to_string()] = results(evaluation);
        }
        return console::print_json(&object);
    }
    let out = &mut io::stdout().lock();
    let legend = "A figure after ± is the standard deviation among the folds";
    writeln!(out, "{examples} examples in {folds} folds {rule}\n{legend}")?;
    for (index, evaluation) in evaluations.iter().enumerate() {
        if let Some(target) = targets.get(index) {
            writeln!(out, "\nOptimised for {}", target.measure().title())?;
        }
        writeln!(out)?;
        scores::write(out, evaluation, labels)?;
    }
    Ok(scores::write_next_steps(out, &first.next_steps)?)
}

fn save_predictions(args: &Args, dataset: &Dataset, evaluation: &Evaluation) -> anyhow::Result<()> {
    let mut path = args.predictions.iter();
    path.try_for_each(|path| report::save(path, &predictions_csv(dataset, evaluation)))
}

fn to_json(dataset: &Dataset, evaluation: &Evaluation) -> Value {
    let mut object = json!({
        "examples": dataset.examples(),
        "results": scores::results_json(&evaluation.results, &dataset.schema().labels),
        "next_steps": Vec::from_iter(evaluation.next_steps.iter().map(ToString::to_string)),
    });
    if let Some(why) = &evaluation.optimistic {
        object["optimistic"] = json!(why.to_string());
    }
    object
}
