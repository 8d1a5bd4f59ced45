//! `aid train`.

use std::io::{self, Write};
use std::path::{self, PathBuf};

use aid_trainer::measure::Measure::{F1, Hamming, Jaccard, MacroF1, ZeroOne};
use aid_trainer::report::model_page;
use aid_trainer::window::WindowInfo;
use aid_trainer::{Method, OptionsError, Trained};
use serde_json::json;

use crate::console::{self, Bar};
use crate::flags::data::DataFlags;
use crate::flags::training::TrainingFlags;
use crate::flags::{check_output, usage};
use crate::{choice, inspect, report, scores};

/// Train a model on labelled data and write it to a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid train rig.csv --labels valve,pump --group run --window 60 --stride 7 --auto -o rig.aid
  aid train emotions.arff -o emotions.aid
  aid train rig.csv --labels last:2 --optimize hamming --weights i16 -o small.aid")]
pub struct Args {
    /// Data files, or a folder of them; `-` is standard input
    #[arg(required = true, value_name = "DATA")]
    paths: Vec<PathBuf>,

    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// br, aid or aid-p
    #[arg(long, value_name = "NAME", default_value = "aid")]
    method: Method,

    /// Also cross-validate, and write an HTML page of the model's scores, weights and size
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    training: TrainingFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if !args.method.runs_on_device() {
        return Err(usage(OptionsError::Baseline(args.method)));
    }
    let options = args.training.options()?;
    check_output(&args.output, &args.paths)?;
    if let Some(report) = &args.report {
        check_output(report, &args.paths)?;
        if path::absolute(report)? == path::absolute(&args.output)? {
            return Err(usage("--report and --output name the same file"));
        }
    }
    let dataset = args.data.read(&args.paths)?;
    console::warn(dataset.notices());

    let trained = aid_trainer::train(&dataset, args.method, &options, &Bar::new())?;
    console::warn(&trained.notices);
    let model = &trained.model;
    model.save(&args.output)?;
    if let Some(path) = &args.report {
        let evaluation = report::cross_validate(&dataset, args.method, options)?;
        let title = report::title(&args.paths);
        report::save(path, &model_page(&dataset, &evaluation, model, &title))?;
    }

    let (examples, labels) = (dataset.examples(), &model.schema().labels);
    if args.json {
        let inner = trained.inner_scores.as_ref();
        let mut object = inspect::model_json(model);
        object["examples"] = json!(examples);
        object["changed_decisions"] = json!(trained.changed_decisions);
        object["inner_scores"] = json!(inner.map(|inner| scores::to_json(inner, labels)));
        object["choice"] = json!(trained.choice.as_ref().map(choice::to_json));
        return console::print_json(&object);
    }
    let (out, path) = (&mut io::stdout().lock(), args.output.display());
    writeln!(out, "Wrote {path}, trained on {examples} examples\n")?;
    Ok(write(out, &trained, examples * labels.len())?)
}

fn write(out: &mut impl Write, trained: &Trained, decisions: usize) -> io::Result<()> {
    inspect::write_model(out, &trained.model)?;
    if let Some(changed) = trained.changed_decisions {
        let share = 100.0 * changed as f64 / decisions as f64;
        writeln!(
            out,
            "\n{changed} of {decisions} decisions ({share:.3}%) differ from the f32 model's."
        )?;
    }
    if let Some(choice) = &trained.choice {
        choice::write(out, choice, &trained.model)?;
    }
    let window = WindowInfo::of(&trained.model);
    if let Some(inner) = &trained.inner_scores {
        let measures = trained
            .choice
            .iter()
            .map(|_| MacroF1)
            .chain([F1, Jaccard, Hamming, ZeroOne]);
        let figures =
            Vec::from_iter(measures.map(|m| format!("{} {}%", m.title(), scores::cell(inner, m))));
        let when = match &window {
            Some(window) if window.debounce != (1, 1) => ", before debouncing",
            _ => "",
        };
        writeln!(out, "\nCross-validated{when}: {}.", figures.join(", "))?;
        writeln!(
            out,
            "Tuning saw these folds; `aid evaluate` scores on folds that it did not see."
        )?;
    }
    if window.is_some() && trained.choice.is_none() {
        writeln!(
            out,
            "\nTry --auto: it chooses the features and the model, and on most logs scores higher."
        )?;
    }
    Ok(())
}
