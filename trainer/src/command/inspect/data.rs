//! `aid inspect` on data.

use std::io::{self, Write};

use serde_json::json;

use super::Args;
use super::grid::{self, Interest, Length};
use crate::command::console;
use crate::data::Encoding;
use crate::read::{ColumnSummary, Role, Summary};

/// What training would learn from: the rows themselves, or the windows cut from them.
struct Overview {
    examples: usize,
    features: usize,
    labels: Vec<String>,
    positives: Vec<usize>,
    channels: Vec<String>,
    rate: Option<f32>,
    summary: Option<Summary>,
}

pub fn run(args: &Args, length: Length) -> anyhow::Result<()> {
    let data = match args.data.window.options() {
        None => rows(args)?,
        Some(_) => windows(args)?,
    };
    if args.json {
        return console::print_json(&as_json(&data));
    }
    Ok(write(&mut io::stdout().lock(), &data, length)?)
}

fn rows(args: &Args) -> anyhow::Result<Overview> {
    let summary = Summary::read(&args.files, &args.data.options())?;
    console::warn(&summary.notices);
    Ok(Overview {
        examples: summary.rows,
        features: summary.schema.inputs().len(),
        labels: summary.schema.labels.clone(),
        positives: summary.positives.clone(),
        channels: summary.schema.inputs(),
        rate: summary.rate,
        summary: Some(summary),
    })
}

/// The columns take a second reading, which a pipe does not allow.
fn windows(args: &Args) -> anyhow::Result<Overview> {
    let dataset = args.data.read(&args.files)?;
    console::warn(dataset.notices());
    let mut data = Overview {
        examples: dataset.examples(),
        features: dataset.feature_names().len(),
        labels: dataset.schema().labels.clone(),
        positives: dataset.positives(),
        channels: dataset.schema().inputs(),
        rate: dataset.rate(),
        summary: None,
    };
    drop(dataset);
    if args.files.iter().all(|it| it.is_file() || it.is_dir()) {
        data.summary = Some(Summary::read_log(&args.files, &args.data.options())?);
    }
    Ok(data)
}

fn as_json(data: &Overview) -> serde_json::Value {
    let column = |column: &ColumnSummary| {
        let mut entry = json!({ "name": column.name, "role": <&str>::from(&column.role) });
        match &column.role {
            Role::Feature(encoding) => {
                entry["encoding"] = json!(encoding_name(encoding));
                entry["missing"] = json!(column.missing);
                if let Encoding::Categories(all) = encoding {
                    entry["categories"] = json!(all);
                }
            }
            Role::LeftOut(omission) => entry["reason"] = json!(<&str>::from(omission)),
            _ => {}
        }
        entry
    };
    let mut object = json!({
        "examples": data.examples,
        "features": data.features,
        "labels": data.labels,
        "positives": data.positives,
        "rate": data.rate.and_then(|rate| rate.to_string().parse::<f64>().ok()),
        "channels": data.channels,
    });
    if let Some(summary) = &data.summary {
        object["rows"] = json!(summary.rows);
        object["unlabelled"] = json!(summary.unlabelled);
        object["recordings"] = json!(summary.recordings);
        object["groups"] = json!(summary.groups);
        object["columns"] = summary.columns.iter().map(column).collect();
    }
    object
}

fn write(out: &mut impl Write, data: &Overview, length: Length) -> io::Result<()> {
    let summary = data.summary.as_ref();
    let rows = summary.map(|it| it.rows).filter(|&n| n != data.examples);
    let unlabelled = summary.map(|it| it.unlabelled).filter(|&n| n > 0);
    let counts = [
        ("rows", rows),
        (
            "recordings",
            summary.map(|it| it.recordings).filter(|&n| n > 1),
        ),
        ("groups", summary.and_then(|it| it.groups)),
        ("examples", Some(data.examples)),
        ("unlabelled rows", unlabelled),
        ("features", Some(data.features)),
        ("labels", Some(data.labels.len())),
    ];
    let mut facts = Vec::from_iter(summary.map(|it| ("format", it.format.clone())));
    facts.extend(data.rate.map(|rate| ("rate", format!("{rate} Hz"))));
    for (name, count) in counts {
        facts.extend(count.map(|count| (name, count.to_string())));
    }
    grid::write_facts(out, &facts)?;

    let columns = summary.iter().flat_map(|summary| &summary.columns);
    let columns = columns.filter(|it| it.role != Role::Label).map(describe);
    grid::write_list(out, ["column", "read as", "values"], columns, length)?;

    let labels = data
        .labels
        .iter()
        .zip(&data.positives)
        .map(|(name, &count)| {
            let share = 100.0 * count as f64 / data.examples.max(1) as f64;
            let row = [
                name.clone(),
                format!("{count:>9}"),
                format!("{share:>5.1}%"),
            ];
            (Interest::Routine, row)
        });
    grid::write_list(out, ["label", "positives", " share"], labels, length)
}

fn describe(column: &ColumnSummary) -> (Interest, [String; 3]) {
    let mut values = match (&column.role, &column.range) {
        (Role::Feature(Encoding::Categories(all)), _) => some_of(all),
        (_, Some(range)) if range.start() == range.end() => {
            format!("always {:?}", *range.end() as f32)
        }
        (_, Some(range)) => format!("{:?} to {:?}", *range.start() as f32, *range.end() as f32),
        _ => String::new(),
    };
    if column.missing > 0 {
        let joint = if values.is_empty() { "" } else { "; " };
        values += &format!("{joint}{} missing", column.missing);
    }
    let interest = match column.role {
        Role::Feature(Encoding::Number | Encoding::Flag) if column.missing == 0 => {
            Interest::Routine
        }
        _ => Interest::Notable,
    };
    let read_as = match &column.role {
        Role::Feature(encoding) => encoding_name(encoding).into(),
        Role::LeftOut(omission) => format!("left out: {}", <&str>::from(omission)),
        other => <&str>::from(other).into(),
    };
    (interest, [column.name.clone(), read_as, values])
}

/// The first few categories of a column.
pub fn some_of(categories: &[String]) -> String {
    const SHOWN: usize = 6;
    match categories.len().saturating_sub(SHOWN) {
        0 => categories.join(", "),
        more => format!("{} and {more} more", categories[..SHOWN].join(", ")),
    }
}

pub fn encoding_name(encoding: &Encoding) -> &'static str {
    match encoding {
        Encoding::Flag => "flag",
        Encoding::Categories(_) => "categories",
        _ => "number",
    }
}
