//! `aid predict`.

mod csv;
mod json;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use aid_runtime::stream::{Event, Fault};
use aid_trainer::dataset::{Example, Examples};
use aid_trainer::model::{Model, Source};
use aid_trainer::window::Outline;
use serde::Serialize;

use crate::console;
use crate::flags::data::FormatFlags;
use crate::flags::window::above_zero;

/// How many features, and how many labels, explain a tag.
const PUSHES: usize = 3;

/// Tag each row of a table, or each window of a log
///
/// Columns are matched with the model's by name, and label columns are not needed. The data is
/// streamed, so it may be of any length.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid predict model.aid new.csv > tags.csv
  aid predict model.aid new.csv --scores --format json
  aid predict model.aid new.csv --explain
  aid predict rig.aid log.csv.gz --events")]
pub struct Args {
    /// The model file
    model: PathBuf,

    /// Data files, folders of them, or `-` for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// Add each label's probability
    #[arg(long)]
    scores: bool,

    /// Say for each tag which model set it, and which features and labels pushed it most
    #[arg(long)]
    explain: bool,

    /// Give a row only when a label turns on or off, for a model that reads a log
    #[arg(long, conflicts_with_all = ["scores", "explain"])]
    events: bool,

    /// The form of the output
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,

    /// The column that says which rows belong together [default: the one of training]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,

    /// The column that holds the clock [default: the one of training]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// The log's samples a second. A rate other than the model's is refused
    #[arg(long, value_name = "HZ", value_parser = above_zero)]
    rate: Option<f32>,

    #[command(flatten)]
    file_format: FormatFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A header, then a row for each example with a 0/1 column for each label
    Csv,
    /// An array with an object for each example
    Json,
}

/// What the output holds, in either format.
struct Contents<'a> {
    labels: &'a [String],
    /// Those of a model that reads a log.
    channels: Option<Vec<String>>,
    /// The name of the group column, if the examples have groups.
    group: Option<&'a str>,
    time: Option<&'a str>,
    /// The features' names, if tags are explained.
    explained_by: Option<Vec<String>>,
    scores: bool,
    events: bool,
}

/// An explanation, with names in place of indices.
#[derive(Serialize)]
struct Reason<'a> {
    label: &'a str,
    set_by: &'static str,
    features: Vec<Push<'a>>,
    labels: Vec<Push<'a>>,
}

#[derive(Serialize)]
struct Push<'a> {
    name: &'a str,
    log_odds: f32,
}

fn named<'a>(pushes: &[(usize, f32)], names: &'a [String]) -> Vec<Push<'a>> {
    let push = |&(index, log_odds): &(usize, f32)| Push {
        name: &names[index],
        log_odds,
    };
    pushes.iter().map(push).collect()
}

/// A form of output.
trait Layout {
    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()>;
    fn example(&mut self, out: &mut dyn Write, example: &Example) -> io::Result<()>;
    fn event(
        &mut self,
        out: &mut dyn Write,
        example: &Example,
        label: &str,
        state: &str,
    ) -> io::Result<()>;
    fn end(&mut self, out: &mut dyn Write) -> io::Result<()>;
}

impl Contents<'_> {
    fn reasons(&self, example: &Example) -> Option<Vec<Reason<'_>>> {
        let features = self.explained_by.as_ref()?;
        let reasons = example.explanations().iter().map(|tag| Reason {
            label: &self.labels[tag.label],
            set_by: match tag.source {
                Source::Independent => "h1",
                Source::Dependent => "h2",
                Source::Both => "both",
                _ => "label set",
            },
            features: named(&tag.features, features),
            labels: named(&tag.labels, self.labels),
        });
        Some(reasons.collect())
    }

    fn channel(&self, fault: Fault) -> &str {
        self.channels
            .as_ref()
            .map_or("", |channels| &channels[fault.channel])
    }

    fn write(
        &self,
        layout: &mut dyn Layout,
        out: &mut dyn Write,
        example: &Example,
    ) -> io::Result<()> {
        if !self.events {
            return layout.example(out, example);
        }
        example.events().try_for_each(|event| match event {
            Event::On(label) => layout.event(out, example, &self.labels[label], "on"),
            Event::Off(label) => layout.event(out, example, &self.labels[label], "off"),
        })
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let (schema, reads_log) = (model.schema(), Outline::of(&model).is_some());
    if !reads_log && (args.events || args.rate.is_some()) {
        let message = "--events and --rate need a model that was trained with --window\n";
        return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).into());
    }
    let mut options = args.file_format.options();
    (options.group, options.time) = (args.group, args.time);
    let mut examples = Examples::open(&model, &args.data, &options)?;
    if let Some(rate) = args.rate {
        examples = examples.at_rate(rate)?;
    }
    if args.explain {
        examples = examples.explained(PUSHES);
    }
    let group = options.group.as_deref().or(schema.group.as_deref());
    let time = options.time.as_deref().or(schema.time.as_deref());
    let contents = Contents {
        labels: &schema.labels,
        channels: reads_log.then(|| schema.inputs()),
        group: examples.has_groups().then(|| group.unwrap_or("file")),
        time: time.filter(|_| examples.has_times()),
        explained_by: args.explain.then(|| examples.feature_names()),
        scores: args.scores,
        events: args.events,
    };
    let layout: &mut dyn Layout = match args.format {
        Format::Csv => &mut csv::Csv::new(&contents),
        Format::Json => &mut json::Json::new(&contents),
    };

    // A log on standard input may come from a live sensor, whose tags should not wait in a buffer.
    let is_live = reads_log && args.data.iter().any(|path| path == Path::new("-"));
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // Data that is refused at its start leaves the output empty.
    let mut begun = false;
    let notices = examples.try_for_each(|example| {
        if !std::mem::replace(&mut begun, true) {
            layout.begin(&mut out)?;
        }
        contents.write(layout, &mut out, &example)?;
        if is_live {
            out.flush()?;
        }
        anyhow::Ok(())
    })?;
    if !begun {
        layout.begin(&mut out)?;
    }
    layout.end(&mut out)?;
    out.flush()?;
    console::warn(&notices);
    Ok(())
}
