//! `aid predict`.

mod csv;
mod json;
pub mod table;

use std::io::{self, BufWriter, StdoutLock};
use std::path::PathBuf;

use aid_runtime::stream::Event;
use serde::Serialize;

use crate::command::console;
use crate::command::flags::data::{FormatFlags, PortFlags};
use crate::command::flags::parse::above_zero;
use crate::command::flags::usage;
use crate::dataset::{Example, Examples};
use crate::model::{Model, Source};
use crate::window::WindowInfo;

/// How many features, and how many labels, explain a tag.
const CONTRIBUTIONS: usize = 3;

/// Tag each row of a table, or each window of a log
///
/// Columns are matched with the model's by name, and label columns are not needed. The data is
/// streamed, so it may be of any length. From a serial port, a pipe or a FIFO, each tag comes out as
/// its window ends.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid predict model.aid new.csv > tags.csv
  aid predict model.aid new.csv --scores --format json
  aid predict model.aid new.csv --explain
  aid predict rig.aid log.csv.gz --events
  aid predict rig.aid /dev/ttyACM0")]
pub struct Args {
    /// The model file
    model: PathBuf,

    /// Data files, folders of them, a serial port, or `-` for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// Add each label's probability
    #[arg(long)]
    scores: bool,

    /// Say for each tag which model set it, and which features and labels contributed most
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

    /// The column that tells recordings apart [default: the one of training]
    #[arg(long, value_name = "COLUMN")]
    recording: Option<String>,

    /// The column that holds the clock [default: the one of training]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// The log's samples a second. A rate other than the model's is refused
    #[arg(long, value_name = "HZ", value_parser = above_zero())]
    rate: Option<f32>,

    #[command(flatten)]
    port: PortFlags,
    #[command(flatten)]
    pub file_format: FormatFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A header, then a row for each example with a 0/1 column for each label
    Csv,
    /// An array with an object for each example
    Json,
}

/// What the output holds, in either format.
pub struct Listing<'a> {
    labels: &'a [String],
    /// Those of a model that reads a log.
    channels: Option<Vec<String>>,
    /// The name of the group column, if the examples have groups.
    group: Option<&'a str>,
    recording: Option<&'a str>,
    time: Option<String>,
    /// The features' names, if tags are explained.
    explained_by: Option<Vec<String>>,
    scores: bool,
    events: bool,
    unfamiliar: bool,
}

/// An explanation, with names in place of indices.
#[derive(Serialize)]
struct Reason<'a> {
    label: &'a str,
    set_by: &'static str,
    features: Vec<Contribution<'a>>,
    labels: Vec<Contribution<'a>>,
}

#[derive(Serialize)]
struct Contribution<'a> {
    name: &'a str,
    log_odds: f32,
}

fn named<'a>(contributions: &[(usize, f32)], names: &'a [String]) -> Vec<Contribution<'a>> {
    let contribution = |&(index, log_odds): &(usize, f32)| Contribution {
        name: &names[index],
        log_odds,
    };
    contributions.iter().map(contribution).collect()
}

#[derive(Serialize)]
struct SensorFault<'a> {
    channel: &'a str,
    kind: String,
}

/// A label that has turned on or off.
#[derive(Serialize)]
pub struct Transition<'a> {
    label: &'a str,
    event: &'static str,
}

type Out = BufWriter<StdoutLock<'static>>;

/// A form of output.
pub trait Writer {
    fn begin(&mut self) -> io::Result<()>;
    fn example(&mut self, example: &Example) -> io::Result<()>;
    fn event(&mut self, example: &Example, event: Transition) -> io::Result<()>;
    fn flush(&mut self) -> io::Result<()>;
    fn end(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Listing<'_> {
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

    /// A window's first and last row.
    fn rows(&self, example: &Example) -> Option<(usize, usize)> {
        self.channels.as_ref().map(|_| example.rows().into_inner())
    }

    fn fault(&self, example: &Example) -> Option<SensorFault<'_>> {
        let fault = example.fault()?;
        let (channel, kind) = (
            &self.channels.as_ref()?[fault.channel],
            fault.kind.to_string(),
        );
        Some(SensorFault { channel, kind })
    }

    /// Writes all the examples.
    pub fn stream(&self, mut examples: Examples, writer: &mut dyn Writer) -> anyhow::Result<()> {
        let is_live = examples.is_live();
        if is_live {
            console::warn(&examples.take_notices());
        }
        // Data that is refused at its start leaves the output empty.
        let mut begun = false;
        let notices = examples.try_for_each(|example| {
            if !std::mem::replace(&mut begun, true) {
                writer.begin()?;
            }
            self.write(writer, &example)?;
            if is_live {
                writer.flush()?;
            }
            anyhow::Ok(())
        })?;
        if !begun {
            writer.begin()?;
        }
        writer.end()?;
        writer.flush()?;
        console::warn(&notices);
        Ok(())
    }

    fn write(&self, writer: &mut dyn Writer, example: &Example) -> io::Result<()> {
        if !self.events {
            return writer.example(example);
        }
        example.events().try_for_each(|event| {
            let (label, event) = match event {
                Event::On(label) => (&self.labels[label], "on"),
                Event::Off(label) => (&self.labels[label], "off"),
            };
            writer.event(example, Transition { label, event })
        })
    }
}

/// Opens the data, and settles what is told of each example.
pub fn open<'a>(args: &'a Args, model: &'a Model) -> anyhow::Result<(Examples<'a>, Listing<'a>)> {
    let (schema, reads_log) = (model.schema(), WindowInfo::of(model).is_some());
    if !reads_log && (args.events || args.rate.is_some()) {
        let message = "--events and --rate need a model that was trained with --window";
        return Err(usage(message));
    }
    let mut options = args.file_format.options();
    (options.group, options.time) = (args.group.clone(), args.time.clone());
    (options.recording, options.baud) = (args.recording.clone(), args.port.baud);
    let mut examples = Examples::open(model, &args.data, &options)?;
    if let Some(rate) = args.rate {
        examples = examples.at_rate(rate)?;
    }
    if args.explain {
        examples = examples.explained(CONTRIBUTIONS);
    }
    let group = args.group.as_deref().or(schema.group.as_deref());
    let recording = args.recording.as_deref().or(schema.recording.as_deref());
    let listing = Listing {
        labels: &schema.labels,
        channels: reads_log.then(|| schema.inputs()),
        group: examples.has_groups().then(|| group.unwrap_or("file")),
        recording: recording.filter(|_| examples.has_recordings()),
        time: examples.time_column().map(String::from),
        explained_by: args.explain.then(|| examples.feature_names()),
        scores: args.scores,
        events: args.events,
        unfamiliar: model.flags_unfamiliar() && !args.events,
    };
    Ok((examples, listing))
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let (examples, listing) = open(&args, &model)?;
    let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let writer: &mut dyn Writer = match args.format {
        Format::Csv => &mut table::Table::new(&listing, csv::Csv::new(out)),
        Format::Json => &mut json::Json::new(&listing, out),
    };
    listing.stream(examples, writer)
}
