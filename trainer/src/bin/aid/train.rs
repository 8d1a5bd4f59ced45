//! `aid train`.

use std::io::{self, Write};
use std::path::PathBuf;

use aid_trainer::measure::Measure::{self, F1, Hamming, Jaccard, MacroF1, ZeroOne};
use aid_trainer::report::model_page;
use aid_trainer::window::WindowInfo;
use aid_trainer::{Method, OptionsError, Trained};
use serde_json::json;

use crate::console::{self, Bar};
use crate::flags::data::DataFlags;
use crate::flags::outputs::{self, Kind};
use crate::flags::training::TrainingFlags;
use crate::flags::usage;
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
    let outputs = [
        (Kind::Model, Some(&*args.output)),
        (Kind::Report, args.report.as_deref()),
    ];
    outputs::check(&outputs, &args.data.inputs(&args.paths))?;
    let dataset = args.data.read(&args.paths)?;
    console::warn(dataset.notices());

    let trained = aid_trainer::train(&dataset, args.method, &options, &Bar::new())?;
    console::warn(&trained.notices);
    let model = &trained.model;
    model.save(&args.output)?;
    let mut next_steps = None;
    if let Some(path) = &args.report {
        let evaluation = report::cross_validate(&dataset, args.method, options)?;
        let title = report::title(&args.paths);
        report::save(path, &model_page(&dataset, &evaluation, model, &title))?;
        next_steps = Some(evaluation.next_steps);
    }

    let (examples, labels) = (dataset.examples(), &model.schema().labels);
    if args.json {
        let inner = trained.inner_scores.as_ref();
        let mut object = inspect::model_json(model);
        object["examples"] = json!(examples);
        object["changed_decisions"] = json!(trained.changed_decisions);
        object["inner_scores"] = json!(inner.map(|inner| scores::to_json(inner, labels)));
        object["choice"] = json!(trained.choice.as_ref().map(choice::to_json));
        if let Some(why) = &trained.optimistic {
            object["optimistic"] = json!(why.to_string());
        }
        return console::print_json(&object);
    }
    let (out, path) = (&mut io::stdout().lock(), args.output.display());
    writeln!(out, "Wrote {path}, trained on {examples} examples\n")?;
    write(out, &trained, examples * labels.len())?;
    match next_steps {
        Some(steps) => scores::write_next_steps(out, &steps)?,
        None if WindowInfo::of(model).is_some() && trained.choice.is_none() => writeln!(
            out,
            "\nTry --auto: it chooses the features and the model, and on most logs scores higher."
        )?,
        None => {}
    }
    Ok(())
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
    let Some(inner) = &trained.inner_scores else {
        return Ok(());
    };
    let figures = |measures: &[Measure]| {
        let figure = |&m: &Measure| format!("{} {}%", m.title(), scores::cell(inner, m));
        Vec::from_iter(measures.iter().map(figure)).join(", ")
    };
    let by_example = figures(&[F1, Jaccard, Hamming, ZeroOne]);
    if WindowInfo::of(&trained.model).is_some() {
        let labels = scores::per_label("label", inner, &trained.model.schema().labels);
        writeln!(out, "\nCross-validated, in percent:\n\n{labels}")?;
        writeln!(
            out,
            "By window, with every quiet one counted as perfect: {by_example}."
        )?;
    } else {
        let by_label = trained.choice.as_ref().map(|_| figures(&[MacroF1]) + ", ");
        writeln!(
            out,
            "\nCross-validated: {}{by_example}.",
            by_label.unwrap_or_default()
        )?;
    }
    if let Some(why) = &trained.optimistic {
        writeln!(out, "Note: {why}.")?;
    }
    writeln!(
        out,
        "Tuning saw these folds; `aid evaluate` scores on folds that it did not see."
    )
}
