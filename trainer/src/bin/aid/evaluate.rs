//! `aid evaluate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aid_trainer::dataset::Dataset;
use aid_trainer::measure::Target;
use aid_trainer::model::Model;
use aid_trainer::{EvaluateOptions, Evaluation, Method};
use serde_json::json;

use crate::console::{self, Bar};
use crate::flags::check_output;
use crate::flags::data::DataFlags;
use crate::flags::rivals::RivalFlags;
use crate::flags::training::TrainingFlags;
use crate::flags::window::WindowFlags;
use crate::report::Report;
use crate::scores;

/// Cross-validate methods on labelled data, or score a model on a held-out file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid evaluate emotions.arff --protocol paper
  aid evaluate rig.csv --labels valve,pump --group run --window 60 --report rig.html
  aid evaluate emotions-test.arff --model emotions.aid")]
pub struct Args {
    /// Data files, or a folder of them; `-` is standard input
    #[arg(required = true, value_name = "DATA")]
    paths: Vec<PathBuf>,

    /// Score this model, and train nothing
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["method", "folds", "WindowFlags", "TrainingFlags", "RivalFlags"])]
    model: Option<PathBuf>,

    /// Any of br, aid, aid-p, aid-yp, sta, sta-y, sta-p, cc, ecc, pcc, epcc, lp, rakel, mlknn, iblr
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "br,aid"
    )]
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
    window: WindowFlags,
    #[command(flatten)]
    training: TrainingFlags,
    #[command(flatten)]
    rivals: RivalFlags,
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
    let results = [(
        model.method(),
        aid_trainer::evaluate_model(&model, &dataset)?,
    )];
    let (examples, labels) = (dataset.examples(), &model.schema().labels);

    if args.json {
        let results = scores::results_json(&results, labels);
        return Ok(console::print_json(
            &json!({ "examples": examples, "results": results }),
        )?);
    }
    let out = &mut io::stdout().lock();
    writeln!(out, "{} on {examples} examples\n", path.display())?;
    Ok(scores::write(out, &results, labels)?)
}

fn cross_validate(args: &Args) -> anyhow::Result<()> {
    let (training, targets) = args.training.options_and_targets()?;
    let mut options = EvaluateOptions::default();
    options.methods.clear();
    for method in &args.method {
        if !options.methods.contains(method) {
            options.methods.push(*method);
        }
    }
    (options.folds, options.training, options.rivals) =
        (args.folds as usize, training, args.rivals.options());
    if let Some(report) = &args.report {
        check_output(report, &args.paths)?;
    }
    let dataset = args.window.read(&args.paths, args.data.options())?;
    console::warn(dataset.notices());

    let evaluations = match targets {
        [] => vec![aid_trainer::evaluate(&dataset, &options, &Bar::new())?],
        _ => aid_trainer::evaluate_targets(&dataset, &options, targets, &Bar::new())?,
    };
    console::warn(&evaluations[0].notices);
    if let Some(path) = &args.report {
        let (inputs, dataset) = (&args.paths[..], &dataset);
        Report {
            path,
            inputs,
            dataset,
        }
        .of_evaluation(evaluations[0].clone(), options)?;
    }
    if args.json {
        console::print_json(&to_json(&dataset, &evaluations, targets))?;
    } else {
        write(&mut io::stdout().lock(), &dataset, &evaluations, targets)?;
    }
    Ok(())
}

fn to_json(dataset: &Dataset, evaluations: &[Evaluation], targets: &[Target]) -> serde_json::Value {
    let results = |evaluation: &Evaluation| {
        scores::results_json(&evaluation.results, &dataset.schema().labels)
    };
    let first = &evaluations[0];
    let mut object = json!({
        "examples": dataset.examples(),
        "folds": first.results[0].1.folds(),
        "fold_rule": first.rule.name(),
        "results": results(first),
    });
    if !targets.is_empty() {
        let each = targets.iter().zip(evaluations);
        object["optimized"] = each
            .map(|(target, e)| (target.to_string(), results(e)))
            .collect();
    }
    object
}

fn write(
    out: &mut impl Write,
    dataset: &Dataset,
    evaluations: &[Evaluation],
    targets: &[Target],
) -> io::Result<()> {
    let (examples, first) = (dataset.examples(), &evaluations[0]);
    writeln!(
        out,
        "{examples} examples in {} folds {}",
        first.results[0].1.folds(),
        first.rule
    )?;
    writeln!(
        out,
        "Each figure is a mean ± the standard deviation among the folds"
    )?;
    for (place, evaluation) in evaluations.iter().enumerate() {
        if let Some(target) = targets.get(place) {
            writeln!(out, "\nOptimised for {}", target.measure().title())?;
        }
        writeln!(out)?;
        scores::write(out, &evaluation.results, &dataset.schema().labels)?;
    }
    Ok(())
}
