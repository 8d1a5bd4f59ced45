//! `aid train`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::command::console::{self, Bar};
use crate::command::flags::data::DataFlags;
use crate::command::flags::outputs::{self, Kind};
use crate::command::flags::training::{BUDGETS, TrainingFlags, USUAL_BOARD};
use crate::command::flags::{parse, usage};
use crate::command::given::Given;
use crate::command::{choice, cost, inspect, report, scores};
use crate::dataset::Dataset;
use crate::device::{Duty, Footprint};
use crate::measure::Measure::{self, F1, Hamming, Jaccard, MacroF1, ZeroOne};
use crate::model::Model;
use crate::report::model_page;
use crate::window::WindowInfo;
use crate::{Budget, Method, Notice, OptionsError, Replacement, Trained, WindowChoice};

/// Train a model on labelled data and write it to a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid train rig.csv --labels valve,pump --group run --window 60 --stride 7 --auto -o rig.aid
  aid train rig.csv --labels valve,pump --window auto --flash 16K --ram 4K --board microbit -o rig.aid
  aid train more.csv --replaces rig.aid -o update.aid
  aid train emotions.arff -o emotions.aid
  aid train rig.csv --labels last:2 --optimize hamming --weights i16 -o small.aid")]
pub struct Args {
    /// Data files, or a folder of them; `-` is standard input
    #[arg(required = true, value_name = "DATA")]
    paths: Vec<PathBuf>,

    /// The model file to write
    #[arg(short, long, value_name = "MODEL", required = true)]
    output: Option<PathBuf>,

    /// br, aid or aid-p [default: aid, or that of the model which it replaces]
    #[arg(long, value_name = "NAME")]
    method: Option<Method>,

    /// Train an update that the firmware of this model accepts. It keeps that model's columns,
    /// windows, features and type of weights
    #[arg(long, value_name = "OLD.aid")]
    replaces: Option<PathBuf>,

    /// Choose the update's features afresh, for firmware that has room for N
    #[arg(long, value_name = "N", requires = "replaces", value_parser = clap::value_parser!(u16).range(1..))]
    room: Option<u16>,

    /// The board's speed, such as 48MHz, to give a window's time and the share of the processor
    #[arg(long, value_name = "HZ", value_parser = parse::hertz, help_heading = BUDGETS)]
    clock: Option<f64>,

    /// Also cross-validate, and write an HTML page of the model's scores, weights and size
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub data: DataFlags,
    #[command(flatten)]
    training: TrainingFlags,
}

/// What `aid train` has to tell.
pub struct Training {
    pub trained: Trained,
    pub page: Option<String>,
    examples: usize,
    window: Option<WindowChoice>,
    costs: Option<(Budget, Footprint)>,
    duty: Option<Duty>,
    /// Those of the report's cross-validation.
    next_steps: Option<Vec<Notice>>,
}

/// Trains, and writes the files that the flags name.
pub fn work(args: &Args, given: &Given) -> anyhow::Result<Training> {
    if let Some(baseline) = args.method.filter(|method| !method.runs_on_device()) {
        return Err(usage(OptionsError::Baseline(baseline)));
    }
    let mut options = args.training.options()?;
    if args.clock.is_some() {
        let board = options.budget.get_or_insert(Budget::new(USUAL_BOARD)).board;
        if !board.has_cycle_model() {
            return Err(usage(OptionsError::NoCycles(board)));
        }
    }
    let outputs = [
        (Kind::Model, args.output.as_deref()),
        (Kind::Report, args.report.as_deref()),
    ];
    let inputs = [&args.data.inputs(&args.paths), args.replaces.as_slice()].concat();
    outputs::check(&outputs, &inputs)?;
    options.replaces = args
        .replaces
        .as_deref()
        .map(|old| replacement(args, given.open(old)?))
        .transpose()?;
    let old = options.replaces.as_ref().map(|old| &old.model);
    let method = args.method.or(old.map(Model::method)).unwrap_or_default();
    let (dataset, window) = match old {
        Some(old) => (
            Dataset::read_for(&args.paths, old, &args.data.options())?,
            None,
        ),
        None => args.data.read_to_train(&args.paths, &mut options)?,
    };
    console::warn(dataset.notices());

    let trained = crate::train(&dataset, method, &options, &Bar::new())?;
    console::warn(&trained.notices);
    let (model, costs) = (&trained.model, options.budget.zip(trained.footprint));
    let duty = trained.footprint.zip(args.clock);
    let duty = duty.and_then(|(footprint, hertz)| Duty::of(model, &footprint, hertz));
    console::warn(duty.and_then(|duty| duty.notice()).as_slice());
    args.output.iter().try_for_each(|path| model.save(path))?;
    let (mut page, mut next_steps) = (None, None);
    if args.report.is_some() || given.wants_page {
        let mut evaluation = report::cross_validate(&dataset, method, options)?;
        evaluation.choice.clone_from(&trained.choice);
        let title = report::title(&args.paths);
        let html = page.insert(model_page(&dataset, &evaluation, model, &title));
        (args.report.iter()).try_for_each(|path| report::save(path, html))?;
        next_steps = Some(evaluation.next_steps);
    }
    Ok(Training {
        trained,
        page,
        examples: dataset.examples(),
        window,
        costs,
        duty,
        next_steps,
    })
}

impl Training {
    pub fn to_json(&self) -> Value {
        let (trained, labels) = (&self.trained, &self.trained.model.schema().labels);
        let inner = trained.inner_scores.as_ref();
        let mut object = inspect::model_json(&trained.model);
        object["examples"] = json!(self.examples);
        object["changed_decisions"] = json!(trained.changed_decisions);
        object["inner_scores"] = json!(inner.map(|inner| scores::to_json(inner, labels)));
        object["choice"] = json!(trained.choice.as_ref().map(choice::to_json));
        if let Some((budget, footprint)) = &self.costs {
            object["cost"] = cost::to_json(footprint);
            object["cost"]["board"] = json!(budget.board.name());
            (self.duty).inspect(|duty| cost::add_duty(&mut object["cost"], duty));
        }
        if let Some(window) = &self.window {
            object["window_choice"] = choice::window_json(window);
        }
        if let Some(why) = &trained.optimistic {
            object["optimistic"] = json!(why.to_string());
        }
        object
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let training = work(&args, &Given::default())?;
    if args.json {
        return console::print_json(&training.to_json());
    }
    let (trained, examples) = (&training.trained, training.examples);
    let (out, model) = (&mut io::stdout().lock(), &trained.model);
    if let Some(path) = &args.output {
        let path = path.display();
        writeln!(out, "Wrote {path}, trained on {examples} examples\n")?;
    }
    (training.window.iter()).try_for_each(|window| choice::write_window(out, window))?;
    inspect::write_model(out, model)?;
    if let Some((budget, footprint)) = &training.costs {
        cost::write(out, budget, footprint, training.duty.as_ref())?;
    }
    write(out, trained, examples * model.schema().labels.len())?;
    match &training.next_steps {
        Some(steps) => scores::write_next_steps(out, steps)?,
        None if WindowInfo::of(model).is_some()
            && trained.choice.is_none()
            && args.replaces.is_none() =>
        {
            writeln!(
                out,
                "\nTry --auto: it chooses the features and the model, and on most logs scores higher."
            )?
        }
        None => {}
    }
    Ok(())
}

/// Says which flags the old model overrules.
fn replacement(args: &Args, model: Model) -> anyhow::Result<Replacement> {
    let mut old = Replacement::of(model);
    old.room = args.room.map(usize::from);
    let weights = old.model.weights();
    if args.training.weights.is_some_and(|asked| asked != weights) {
        return Err(usage(format!(
            "the old model's firmware takes {weights} weights; leave out --weights"
        )));
    }
    args.data.warn_beside_model();
    if args.data.window.options().is_some() {
        console::warning(
            "the window's flags have no effect: an update keeps the old model's windows",
        );
    }
    Ok(old)
}

fn write(out: &mut impl Write, trained: &Trained, decisions: usize) -> io::Result<()> {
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
