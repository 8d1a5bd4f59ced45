//! Scores as text and as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::command::advice::with_flags;
use crate::measure::{Events, GroupScores, LabelScores, Measure, Scores, Unfamiliar};
use crate::output::{escape, table};
use crate::{Evaluation, Method, Notice};

const GROUPS_SHOWN: usize = 10;

/// The measures of the methods side by side, and each method's labels. For a log the labels lead.
pub fn write(out: &mut impl Write, evaluation: &Evaluation, labels: &[String]) -> io::Result<()> {
    let results = &evaluation.results;
    let Some((lead, own)) = evaluation.lead() else {
        return Ok(());
    };
    let (is_log, mut parts) = (!own.events().is_empty(), Vec::new());
    parts.extend((!is_log).then(|| measures(results)));
    let mut order = Vec::from_iter(results);
    order.sort_by_key(|(method, _)| is_log && method != lead);
    parts.extend(
        order
            .iter()
            .map(|(method, scores)| per_label(method.name(), scores, labels)),
    );
    if let Some(why) = &evaluation.optimistic {
        parts.insert(1, format!("Note: {why}.\n"));
    }
    parts.extend(is_log.then(|| events(*lead, own.events(), labels)));
    parts.extend((own.groups().len() > 1).then(|| groups(*lead, own.groups())));
    parts.extend(own.unfamiliar().map(unfamiliar));
    parts.extend(is_log.then(|| measures(results) + QUIET_WINDOWS));
    write!(out, "{}", parts.join("\n"))
}

const QUIET_WINDOWS: &str = "All but the micro and macro F1 are means over the windows, \
    in which a quiet window without tags counts as perfect.\n";

pub fn write_next_steps(out: &mut impl Write, steps: &[Notice]) -> io::Result<()> {
    if !steps.is_empty() {
        writeln!(out, "\nNext steps:")?;
    }
    (1..).zip(steps).try_for_each(|(number, step)| {
        writeln!(out, "{number}. {}", with_flags(step, step.settings()))
    })
}

fn row(name: &str, cells: impl IntoIterator<Item: ToString>) -> Vec<String> {
    let cells = cells.into_iter().map(|cell| cell.to_string());
    [name.to_owned()].into_iter().chain(cells).collect()
}

fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.2}"))
}

fn measures(results: &[(Method, Scores)]) -> String {
    let mut rows = vec![row("in percent", results.iter().map(|(method, _)| method))];
    for &measure in Measure::ALL {
        let name = match measure.is_share() {
            true => measure.title().to_owned(),
            false => format!("{} (labels)", measure.title()),
        };
        rows.push(row(
            &name,
            results.iter().map(|(_, scores)| cell(scores, measure)),
        ));
    }
    table(rows, 1)
}

pub fn per_label(title: &str, scores: &Scores, labels: &[String]) -> String {
    let mut rows = vec![row(
        title,
        ["support", "precision", "recall", "F1", "false alarms"],
    )];
    let means = [
        ("micro mean", scores.micro_mean()),
        ("macro mean", scores.macro_mean()),
    ];
    let names = labels.iter().map(String::as_str);
    for (name, label) in names.zip(scores.labels()).chain(means) {
        let shares = [label.precision, label.recall, label.f1, label.false_alarms];
        let cells = shares.map(|share| figure(label.is_scored.then_some(100.0 * share)));
        rows.push(row(
            name,
            [label.support.to_string()].into_iter().chain(cells),
        ));
    }
    table(rows, 1)
}

fn events(method: Method, events: &[Events], labels: &[String]) -> String {
    let has_rate = events
        .iter()
        .any(|it| it.false_alarms_per_hour.or(it.delay_seconds).is_some());
    let delay = if has_rate {
        "delay (s)"
    } else {
        "delay (samples)"
    };
    let titles = ["episodes", "missed", "false alarms", "an hour", delay];
    let mut rows = vec![row(&format!("{method}'s events"), titles)];
    for (name, it) in labels.iter().zip(events) {
        let counts = [it.episodes, it.missed, it.false_alarms].map(|count| count.to_string());
        let timed = [
            it.false_alarms_per_hour,
            it.delay_seconds.or(it.delay_samples),
        ]
        .map(figure);
        rows.push(row(name, counts.into_iter().chain(timed)));
    }
    table(rows, 1)
}

fn groups(method: Method, groups: &[GroupScores]) -> String {
    let mut rows = vec![row(
        &format!("{method}'s groups, worst first"),
        ["examples", "macro F1"],
    )];
    for group in groups.iter().take(GROUPS_SHOWN) {
        let f1 = figure(group.macro_f1.map(|f1| 100.0 * f1));
        rows.push(row(&group.name, [group.examples.to_string(), f1]));
    }
    match groups.len().saturating_sub(GROUPS_SHOWN) {
        0 => table(rows, 1),
        more => format!("{}and {more} more; --json lists them\n", table(rows, 1)),
    }
}

fn unfamiliar(found: &Unfamiliar) -> String {
    let Unfamiliar {
        examples,
        share,
        features,
        ..
    } = found;
    let part = |(name, share): &(String, f64)| {
        format!("{} ({:.0}%)", escape::terminal(name), 100.0 * share)
    };
    let mut text = format!(
        "Unfamiliar: {examples} of the examples ({:.1}%).",
        100.0 * share
    );
    if !features.is_empty() {
        let parts = Vec::from_iter(features.iter().map(part));
        text += &format!(" Their distance lies in {}.", parts.join(", "));
    }
    text + "\n"
}

/// The mean of a measure and, over several folds, its standard deviation.
pub fn cell(scores: &Scores, measure: Measure) -> String {
    let unit = if measure.is_share() { 100.0 } else { 1.0 };
    match (scores.mean(measure), scores.spread(measure)) {
        (Some(mean), Some(spread)) => format!("{:.2} ± {:5.2}", unit * mean, unit * spread),
        (Some(mean), None) => format!("{:.2}", unit * mean),
        (None, _) => "-".into(),
    }
}

/// For each method's name, its measures from 0 to 1.
pub fn results_json(results: &[(Method, Scores)], labels: &[String]) -> Value {
    let entry = |(method, scores): &(Method, Scores)| (method.name(), to_json(scores, labels));
    results.iter().map(entry).collect()
}

pub fn to_json(scores: &Scores, labels: &[String]) -> Value {
    let each = |figure: fn(&Scores, Measure) -> Option<f64>| -> Value {
        let entry = |&measure: &Measure| Some((measure.name(), figure(scores, measure)?));
        Measure::ALL.iter().filter_map(entry).collect()
    };
    let per_label = scores.labels().into_iter().map(label_json);
    let mut object = each(Scores::mean);
    object["spread"] = each(Scores::spread);
    object["labels"] = labels.iter().zip(per_label).collect();
    object["micro"] = label_json(scores.micro_mean());
    object["macro"] = label_json(scores.macro_mean());
    if !scores.events().is_empty() {
        object["events"] = labels
            .iter()
            .zip(scores.events().iter().map(events_json))
            .collect();
    }
    for group in scores.groups() {
        object["groups"][&group.name] =
            json!({ "examples": group.examples, "macro_f1": group.macro_f1 });
    }
    if let Some(found) = scores.unfamiliar() {
        let features: Value = found.features.iter().cloned().collect();
        object["unfamiliar"] =
            json!({ "examples": found.examples, "share": found.share, "features": features });
    }
    object
}

fn events_json(events: &Events) -> Value {
    json!({
        "episodes": events.episodes,
        "missed": events.missed,
        "false_alarms": events.false_alarms,
        "false_alarms_per_hour": events.false_alarms_per_hour,
        "delay_seconds": events.delay_seconds,
    })
}

fn label_json(label: LabelScores) -> Value {
    let score = |share: f64| label.is_scored.then_some(share);
    json!({
        "support": label.support,
        "precision": score(label.precision),
        "recall": score(label.recall),
        "f1": score(label.f1),
        "false_alarms": label.false_alarms,
    })
}
