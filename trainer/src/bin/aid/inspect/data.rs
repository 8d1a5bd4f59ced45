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
    positives: Vec<usize>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let summary = Summary::read(&args.files, &args.data.options())?;
    console::warn(&summary.notices);
    let examples = Examples {
        count: summary.rows,
        features: summary.schema.inputs().len(),
        positives: summary.positives.clone(),
    };
    if args.json {
        return Ok(console::print_json(&as_json(&summary, &examples))?);
    }
    let length = if args.all {
        Length::Full
    } else {
        Length::Short
    };
    Ok(write(
        &mut io::stdout().lock(),
        &summary,
        &examples,
        length,
    )?)
}

fn as_json(summary: &Summary, examples: &Examples) -> serde_json::Value {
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
    json!({
        "examples": examples.count,
        "features": examples.features,
        "labels": summary.schema.labels,
        "positives": examples.positives,
        "rows": summary.rows,
        "unlabelled": summary.unlabelled,
        "groups": summary.groups,
        "columns": summary.columns.iter().map(column).collect::<Vec<_>>(),
    })
}

fn write(
    out: &mut impl Write,
    summary: &Summary,
    examples: &Examples,
    length: Length,
) -> io::Result<()> {
    let rows = match summary.unlabelled {
        0 => summary.rows.to_string(),
        unknown => format!("{} ({unknown} with unknown labels)", summary.rows),
    };
    let facts = [
        ("format", Some(summary.format.clone())),
        ("rows", Some(rows)),
        ("groups", summary.groups.map(|groups| groups.to_string())),
        ("examples", Some(examples.count.to_string())),
        ("features", Some(examples.features.to_string())),
        ("labels", Some(summary.schema.labels.len().to_string())),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(name, fact)| Some([name.into(), fact?]));
    grid::write(out, &facts.collect::<Vec<_>>())?;

    let columns = summary
        .columns
        .iter()
        .filter(|column| column.role != Role::Label);
    grid::write_list(
        out,
        ["column", "read as", "values"],
        columns.map(describe),
        length,
    )?;

    let labels = summary.schema.labels.iter().zip(&examples.positives);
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
        Omission::Identifier => "identifier",
        Omission::Date => "date",
        _ => "ignored",
    }
}
