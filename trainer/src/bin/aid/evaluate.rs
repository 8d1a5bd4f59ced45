//! `aid evaluate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aid_trainer::dataset::Dataset;
use aid_trainer::model::Model;
use aid_trainer::report::model_page;
use aid_trainer::{EvaluateOptions, Evaluation, Method};
use serde_json::json;

use crate::console::{self, Bar};
use crate::flags::baselines::BaselineFlags;
use crate::flags::check_output;
use crate::flags::data::DataFlags;
use crate::flags::training::TrainingFlags;
use crate::{report, scores};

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

    /// The number of outer folds
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(2..))]
    folds: u32,

    /// Also train on all the examples, and write an HTML page of the scores, weights and size
    #[arg(long, value_name = "FILE.html", conflicts_with = "model")]
    report: Option<PathBuf>,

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
    let scores = aid_trainer::evaluate_model(&model, &dataset)?;
    let results = [(model.method(), scores)];
    let (examples, labels) = (dataset.examples(), &model.schema().labels);

    if args.json {
        let results = scores::results_json(&results, labels);
        return console::print_json(&json!({ "examples": examples, "results": results }));
    }
    let out = &mut io::stdout().lock();
    writeln!(out, "{} on {examples} examples\n", path.display())?;
    Ok(scores::write(out, &results, labels)?)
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
    if let Some(report) = &args.report {
        check_output(report, &args.paths)?;
    }
    let dataset = args.data.read(&args.paths)?;
    console::warn(dataset.notices());

    let targets = &args.training.optimize[..];
    let evaluations = match targets {
        [] => vec![aid_trainer::evaluate(&dataset, &options, &Bar::new())?],
        _ => aid_trainer::evaluate_targets(&dataset, &options, targets, &Bar::new())?,
    };
    console::warn(&evaluations[0].notices);
    if let Some(path) = &args.report {
        let mut evaluation = evaluations[0].clone();
        let model = report::train(&dataset, &mut evaluation, options)?;
        let title = report::title(&args.paths);
        report::save(path, &model_page(&dataset, &evaluation, &model, &title))?;
    }

    let (examples, labels) = (dataset.examples(), &dataset.schema().labels);
    let (folds, rule) = (evaluations[0].results[0].1.folds(), &evaluations[0].rule);
    if args.json {
        let results = |of: &Evaluation| scores::results_json(&of.results, labels);
        let mut object = json!({
            "examples": examples,
            "folds": folds,
            "fold_rule": rule.name(),
            "results": results(&evaluations[0]),
        });
        for (target, evaluation) in targets.iter().zip(&evaluations) {
            object["optimized"][target.to_string()] = results(evaluation);
        }
        return console::print_json(&object);
    }
    let out = &mut io::stdout().lock();
    let legend = "Each figure is a mean ± the standard deviation among the folds";
    writeln!(out, "{examples} examples in {folds} folds {rule}\n{legend}")?;
    for (index, evaluation) in evaluations.iter().enumerate() {
        if let Some(target) = targets.get(index) {
            writeln!(out, "\nOptimised for {}", target.measure().title())?;
        }
        writeln!(out)?;
        scores::write(out, &evaluation.results, labels)?;
    }
    Ok(())
}
