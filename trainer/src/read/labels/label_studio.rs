//! Label Studio's JSON and JSON-MIN, for audio and for time series.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::annotation::{Annotation, span};
use super::spans::Scale;
use crate::read::clock::Clock;
use crate::read::error::Cause;
use crate::read::number::Notation;

/// The key under which a region lists its labels, and what its ends then count.
const KINDS: [(&str, Scale); 2] = [
    ("labels", Scale::Elapsed),
    ("timeserieslabels", Scale::ClockOrRows),
];

/// `clock` reads the recordings' times.
pub(super) fn parse(text: &str, clock: &Clock) -> Result<Annotation, Cause> {
    let document = serde_json::from_str(text).map_err(|error| Cause::Spans(error.to_string()))?;
    let tasks = match document {
        Value::Array(tasks) => tasks,
        task => vec![task],
    };
    let (mut annotation, mut clock) = (
        Annotation::new("Label Studio", Scale::Elapsed),
        clock.clone(),
    );
    let mut found = 0;
    for (index, task) in tasks.iter().enumerate() {
        let invalid = |what: &str| Cause::Spans(format!("task {}: {what}", index + 1));
        let Some(regions) = regions(task) else {
            continue;
        };
        let mut spans = Vec::new();
        for region in regions {
            let kind = |&(key, scale)| Some((region.get::<&str>(key)?.as_array()?, scale));
            let Some((labels, scale)) = KINDS.iter().find_map(kind) else {
                continue;
            };
            let [start, end] = ["start", "end"].map(|key| match &region[key] {
                Value::String(text) => clock.time(text, Notation::POINT),
                number => number
                    .as_f64()
                    .ok_or_else(|| invalid("a region lacks its start or end")),
            });
            let (start, mut end) = (start?, end?);
            // A region of a time series ends with its last sample, and not after it.
            if scale == Scale::ClockOrRows {
                end = end.next_up();
            }
            annotation.scale = if clock.has_dates == Some(true) {
                Scale::Dates
            } else {
                scale
            };
            for label in labels.iter().filter_map(Value::as_str) {
                spans.push(span(start, end, label).map_err(invalid)?);
            }
        }
        found += spans.len();
        annotation.spans_of(subject(task).as_deref()).extend(spans);
    }
    match found {
        0 => Err(Cause::Spans(
            "it has no labelled region as Label Studio writes them".into(),
        )),
        _ => Ok(annotation),
    }
}

/// The regions of a task's last annotation that was not skipped, if it has one.
fn regions(task: &Value) -> Option<Vec<&Value>> {
    let Some(annotations) = task["annotations"].as_array() else {
        // JSON-MIN has the regions under the name of their control.
        let lists = task.as_object()?.values().filter_map(Value::as_array);
        return Some(lists.flatten().collect());
    };
    let last = annotations.iter().rfind(|it| it["was_cancelled"] != true)?;
    Some(
        last["result"]
            .as_array()?
            .iter()
            .map(|it| &it["value"])
            .collect(),
    )
}

/// The path of a task's recording, from an address such as `/data/local-files/?d=pump%201.wav`.
fn subject(task: &Value) -> Option<String> {
    let data = task["data"].as_object().or(task.as_object())?;
    let texts = data
        .values()
        .chain([&task["file_upload"]])
        .filter_map(Value::as_str);
    texts
        .filter_map(|address| {
            let path = address.split_once("?d=").map_or(address, |(_, path)| path);
            let path = percent_decode_str(path.split('?').next()?).decode_utf8_lossy();
            let (_, ending) = path.rsplit_once('.')?;
            let is_file =
                ending.len() <= 4 && ending.starts_with(|c: char| c.is_ascii_alphabetic());
            is_file.then(|| path.into_owned())
        })
        .max_by_key(|path| path.contains('/'))
}
