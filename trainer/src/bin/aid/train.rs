//! `aid train`.

use std::io::{self, Write};
use std::path::{self, PathBuf};

use aid_trainer::measure::Measure;
use aid_trainer::window::Outline;
use aid_trainer::{Method, OptionsError, Trained};
use serde_json::json;

use crate::console::{self, Bar};
use crate::flags::data::DataFlags;
use crate::flags::training::TrainingFlags;
use crate::flags::window::WindowFlags;
use crate::flags::{check_output, usage};
use crate::report::Report;
use crate::{inspect, scores};

/// Train a model on labelled data and write it to a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid train emotions.arff -o emotions.aid
  aid train rig.csv --labels valve,pump --group run --window 60 --stride 7 -o rig.aid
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
    window: WindowFlags,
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
    let dataset = args.window.read(&args.paths, args.data.options())?;
    console::warn(dataset.notices());

    let trained = aid_trainer::train(&dataset, args.method, &options, &Bar::new())?;
    console::warn(&trained.notices);
    trained.model.save(&args.output)?;
    if let Some(path) = &args.report {
        let (inputs, dataset) = (&args.paths[..], &dataset);
        Report {
            path,
            inputs,
            dataset,
        }
        .of_model(&trained.model, options)?;
    }

    if args.json {
        console::print_json(&to_json(&trained, dataset.examples()))?;
    } else {
        write(
            &mut io::stdout().lock(),
            &args,
            &trained,
            dataset.examples(),
        )?;
    }
    Ok(())
}

fn to_json(trained: &Trained, examples: usize) -> serde_json::Value {
    let model = &trained.model;
    let labels = &model.schema().labels;
    let mut object = inspect::model_json(model);
    object["examples"] = json!(examples);
    object["changed_decisions"] = json!(trained.changed_decisions);
    object["inner_scores"] = json!(
        trained
            .inner_scores
            .as_ref()
            .map(|s| scores::to_json(s, labels))
    );
    object
}

fn write(out: &mut impl Write, args: &Args, trained: &Trained, examples: usize) -> io::Result<()> {
    let model = &trained.model;
    let labels = model.schema().labels.len();
    writeln!(
        out,
        "Wrote {}, trained on {examples} examples\n",
        args.output.display()
    )?;
    inspect::write_model(out, model)?;
    if let Some(changed) = trained.changed_decisions {
        let decisions = examples * labels;
        let share = 100.0 * changed as f64 / decisions as f64;
        writeln!(
            out,
            "\n{changed} of {decisions} decisions ({share:.3}%) differ from the f32 model's."
        )?;
    }
    if let Some(inner) = &trained.inner_scores {
        let measures = [
            Measure::F1,
            Measure::Jaccard,
            Measure::Hamming,
            Measure::ZeroOne,
        ];
        let figures = measures.map(|m| format!("{} {}%", m.title(), scores::cell(inner, m)));
        let is_debounced = Outline::of(model).is_some_and(|window| window.debounce != (1, 1));
        let when = if is_debounced {
            ", before debouncing"
        } else {
            ""
        };
        writeln!(out, "\nCross-validated{when}: {}.", figures.join(", "))?;
        writeln!(
            out,
            "Tuning saw these folds; `aid evaluate` scores on folds that it did not see."
        )?;
    }
    Ok(())
}
