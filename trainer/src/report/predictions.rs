//! The held-out predictions, as a table for other programs.

use std::borrow::Cow;

use crate::Evaluation;
use crate::data::{Dataset, Origin};
use crate::output::{Headings, escape};

/// The heading of a column, and its cell for each step.
type Column<'a> = (String, Box<dyn Fn(usize) -> String + 'a>);

/// What the [lead](Evaluation::lead) method said of each row or window of `dataset` while it was
/// held out. The columns are those of `aid predict --scores`, with each true label and the fold.
pub fn predictions_csv(dataset: &Dataset, evaluation: &Evaluation) -> String {
    let Some(trace) = evaluation.lead().and_then(|(_, scores)| scores.trace()) else {
        return String::new();
    };
    let (schema, log, tested) = (&dataset.schema, dataset.windows.as_ref(), trace.tested());
    let origin = &|step: usize| match log {
        Some(log) => log.origin(log.all[step]),
        None => dataset.origin(step),
    };
    let mut examples = vec![None; dataset.steps()];
    (0..dataset.examples()).for_each(|example| examples[dataset.step(example)] = Some(example));
    let (examples, channels) = (&examples, &schema.inputs());
    let text = |cell: Option<&str>| cell.unwrap_or_default().to_owned();
    let bit = |value: Option<bool>| value.map_or(String::new(), |on| u8::from(on).to_string());

    let (mut columns, mut headings) = (Vec::<Column>::new(), Headings::beside(&schema.labels));
    macro_rules! column {
        ($name:expr, $cell:expr) => {
            columns.push((headings.name($name), Box::new($cell)))
        };
    }
    let Origin {
        file,
        group,
        recording,
        ..
    } = origin(tested[0]);
    let has_own_group = schema.group.is_some() || recording.is_none();
    if has_own_group && group.is_some_and(|group| group != file) {
        column!(schema.group.as_deref().unwrap_or("group"), |i| text(
            origin(i).group.as_deref()
        ));
    }
    if tested.iter().any(|&step| origin(step).file != file) {
        column!("file", |i| origin(i).file.to_string());
    }
    if recording.is_some() {
        column!(
            schema.recording.as_deref().unwrap_or("recording"),
            |i| text(origin(i).recording.as_deref())
        );
    }
    column!(log.map_or("row", |_| "first_row"), |i| (origin(i).row + 1)
        .to_string());
    if let Some(log) = log {
        column!("last_row", |i| (origin(i).row + log.plan.window)
            .to_string());
    }
    let labels = || schema.labels.iter().enumerate();
    for (label, name) in labels() {
        columns.push((
            name.clone(),
            Box::new(move |i| bit(Some(trace.answers.tags[[i, label]]))),
        ));
    }
    if let Some(scores) = &trace.answers.scores {
        for (label, name) in labels() {
            column!(&format!("{name}_score"), move |i| format!(
                "{:?}",
                scores[[i, label]]
            ));
        }
    }
    for (label, name) in labels() {
        column!(&format!("{name}_true"), move |i| bit(
            examples[i].map(|own| dataset.labels[[own, label]])
        ));
    }
    if log.is_some() {
        column!("sensor_fault", |i| {
            let fault = trace.steps[i].fault;
            fault.map_or(String::new(), |it| {
                format!("{} {}", channels[it.channel], it.kind)
            })
        });
    }
    if trace.steps[tested[0]].unfamiliar.is_some() {
        column!("unfamiliar", |i| bit(trace.steps[i].unfamiliar));
    }
    column!("fold", |i| trace.steps[i]
        .fold
        .map_or(0, |fold| fold + 1)
        .to_string());

    let line = |cell: &dyn Fn(&Column) -> String| {
        let cells = Vec::from_iter(
            columns
                .iter()
                .map(|column| Cow::into_owned(escape::csv(&cell(column)))),
        );
        cells.join(",") + "\n"
    };
    let rows = tested.iter().map(|&step| line(&|(_, cell)| cell(step)));
    [line(&|(name, _)| name.clone())]
        .into_iter()
        .chain(rows)
        .collect()
}
