//! `aid inspect` on data.

use std::io::{self, Write};

use aid_trainer::data::Encoding;
use aid_trainer::read::{ColumnSummary, Omission, Role, Summary};
use serde_json::json;

use super::Args;
use super::grid::{self, Interest, Length};
use crate::console;

/// What training would learn from: the rows themselves, or the windows cut from them.
struct Examples {
    count: usize,
    features: usize,
    labels: Vec<String>,
    positives: Vec<usize>,
}

pub fn run(args: &Args, length: Length) -> anyhow::Result<()> {
    let (examples, summary) = match args.window.options() {
        None => rows(args)?,
        Some(_) => windows(args)?,
    };
    if args.json {
        return Ok(console::print_json(&as_json(&examples, summary.as_ref()))?);
    }
    Ok(write(
        &mut io::stdout().lock(),
        &examples,
        summary.as_ref(),
        length,
    )?)
}

fn rows(args: &Args) -> anyhow::Result<(Examples, Option<Summary>)> {
    let summary = Summary::read(&args.files, &args.data.options())?;
    console::warn(&summary.notices);
    let examples = Examples {
        count: summary.rows,
        features: summary.schema.inputs().len(),
        labels: summary.schema.labels.clone(),
        positives: summary.positives.clone(),
    };
    Ok((examples, Some(summary)))
}

/// The columns take a second reading, which a pipe does not allow.
fn windows(args: &Args) -> anyhow::Result<(Examples, Option<Summary>)> {
    let dataset = args.window.read(&args.files, args.data.options())?;
    console::warn(dataset.notices());
    let examples = Examples {
        count: dataset.examples(),
        features: dataset.feature_names().len(),
        labels: dataset.schema().labels.clone(),
        positives: dataset.positives(),
    };
    drop(dataset);
    let are_files = args
        .files
        .iter()
        .all(|path| path.is_file() || path.is_dir());
    let mut options = args.data.options();
    options.is_log = true;
    let summary = are_files.then(|| Summary::read(&args.files, &options));
    Ok((examples, summary.transpose()?))
}

fn as_json(examples: &Examples, summary: Option<&Summary>) -> serde_json::Value {
    let column = |column: &ColumnSummary| {
        let mut entry = json!({ "name": column.name, "role": role(&column.role) });
        match &column.role {
            Role::Feature(encoding) => {
                entry["encoding"] = json!(encoding_name(encoding));
                entry["missing"] = json!(column.missing);
                if let Encoding::Categories(all) = encoding {
                    entry["categories"] = json!(all);
                }
            }
            Role::LeftOut(omission) => entry["reason"] = json!(reason(*omission)),
            _ => {}
        }
        entry
    };
    let mut object = json!({
        "examples": examples.count,
        "features": examples.features,
        "labels": examples.labels,
        "positives": examples.positives,
    });
    if let Some(summary) = summary {
        object["rows"] = json!(summary.rows);
        object["unlabelled"] = json!(summary.unlabelled);
        object["groups"] = json!(summary.groups);
        object["columns"] = summary.columns.iter().map(column).collect();
    }
    object
}

fn write(
    out: &mut impl Write,
    examples: &Examples,
    summary: Option<&Summary>,
    length: Length,
) -> io::Result<()> {
    let count = |get: fn(&Summary) -> Option<usize>| Some(summary.and_then(get)?.to_string());
    let facts = [
        ("format", summary.map(|summary| summary.format.clone())),
        (
            "rows",
            count(|s| Some(s.rows)).filter(|rows| *rows != examples.count.to_string()),
        ),
        ("groups", count(|s| s.groups)),
        ("examples", Some(examples.count.to_string())),
        (
            "unlabelled rows",
            count(|s| Some(s.unlabelled).filter(|&rows| rows > 0)),
        ),
        ("features", Some(examples.features.to_string())),
        ("labels", Some(examples.labels.len().to_string())),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(name, fact)| Some([name.into(), fact?]));
    grid::write(out, &facts.collect::<Vec<_>>())?;

    let columns = summary.iter().flat_map(|summary| &summary.columns);
    let columns = columns.filter(|column| column.role != Role::Label);
    grid::write_list(
        out,
        ["column", "read as", "values"],
        columns.map(describe),
        length,
    )?;

    let labels = examples.labels.iter().zip(&examples.positives);
    let labels = labels.map(|(name, &count)| {
        let share = 100.0 * count as f64 / examples.count.max(1) as f64;
        (
            Interest::Routine,
            [
                name.clone(),
                format!("{count:>9}"),
                format!("{share:>5.1}%"),
            ],
        )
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
    let (interest, read_as) = match &column.role {
        Role::Feature(Encoding::Number | Encoding::Flag) if column.missing == 0 => {
            (Interest::Routine, None)
        }
        Role::LeftOut(omission) => (
            Interest::Notable,
            Some(format!("left out: {}", reason(*omission))),
        ),
        _ => (Interest::Notable, None),
    };
    let read_as = read_as.unwrap_or_else(|| match &column.role {
        Role::Feature(encoding) => encoding_name(encoding).into(),
        other => role(other).into(),
    });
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

fn role(role: &Role) -> &'static str {
    match role {
        Role::Feature(_) => "feature",
        Role::Label => "label",
        Role::Tags => "tags",
        Role::Group => "group",
        Role::Time => "time",
        _ => "left_out",
    }
}

fn reason(omission: Omission) -> &'static str {
    match omission {
        Omission::Empty => "empty",
        Omission::Constant => "constant",
        Omission::Unnamed => "unnamed",
        Omission::Identifier => "identifier",
        Omission::Date => "date",
        _ => "ignored",
    }
}
