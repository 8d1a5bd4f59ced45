//! `aid inspect` on spans, without their recordings.

use std::io;
use std::path::Path;

use serde_json::json;

use super::Args;
use super::grid::{self, Interest, Length};
use crate::command::console;
use crate::read::SpanSummary;

pub fn run(path: &Path, args: &Args, length: Length) -> anyhow::Result<()> {
    let summary = SpanSummary::read(path, &args.data.options())?;
    let spans: usize = summary.labels.values().sum();
    if args.json {
        return console::print_json(&json!({
            "recordings": summary.recordings,
            "recordings_without_spans": summary.empty,
            "spans": spans,
            "labels": Vec::from_iter(summary.labels.keys()),
            "positives": Vec::from_iter(summary.labels.values()),
        }));
    }
    let out = &mut io::stdout().lock();
    let facts = [
        ("format", summary.format),
        ("recordings", summary.recordings.to_string()),
        ("without spans", summary.empty.to_string()),
        ("spans", spans.to_string()),
    ];
    grid::write_facts(out, &facts)?;
    let row = |(label, count)| (Interest::Routine, [label, format!("{count:>5}")]);
    Ok(grid::write_list(
        out,
        ["label", "spans"],
        summary.labels.into_iter().map(row),
        length,
    )?)
}
