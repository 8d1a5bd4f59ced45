//! Scores as text and as JSON.

use std::io::{self, Write};

use aid_trainer::measure::{LabelScores, Measure, Scores};
use aid_trainer::table::Table;
use aid_trainer::{Method, escape};
use serde_json::{Map, Value, json};

/// The measures of the methods side by side, then each method's labels.
pub fn write(
    out: &mut impl Write,
    results: &[(Method, Scores)],
    labels: &[String],
) -> io::Result<()> {
    let methods = results.iter().map(|(method, _)| method.name());
    let mut table = Table::new(["in percent"].into_iter().chain(methods));
    for &measure in Measure::ALL {
        let name = match measure.is_share() {
            true => measure.title().to_owned(),
            false => format!("{} (labels)", measure.title()),
        };
        let cells = results.iter().map(|(_, scores)| cell(scores, measure));
        table.row([name].into_iter().chain(cells));
    }
    write!(out, "{table}")?;

    for (method, scores) in results {
        let mut table = Table::new([
            method.name(),
            "support",
            "precision",
            "recall",
            "F1",
            "false alarms",
        ]);
        let names = labels.iter().map(|name| escape::terminal(name).to_string());
        let means = [
            ("micro mean".into(), scores.micro_mean()),
            ("macro mean".into(), scores.macro_mean()),
        ];
        for (name, label) in names.zip(scores.labels()).chain(means) {
            let shares = [label.precision, label.recall, label.f1, label.false_alarms];
            let shares = shares.map(|share| format!("{:.2}", 100.0 * share));
            table.row([name, label.support.to_string()].into_iter().chain(shares));
        }
        write!(out, "\n{table}")?;
    }
    Ok(())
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
    results
        .iter()
        .map(|(method, scores)| (method.name(), to_json(scores, labels)))
        .collect()
}

pub fn to_json(scores: &Scores, labels: &[String]) -> Value {
    let each = |figure: fn(&Scores, Measure) -> Option<f64>| -> Map<String, Value> {
        let entry =
            |&measure: &Measure| Some((measure.name().into(), figure(scores, measure)?.into()));
        Measure::ALL.iter().filter_map(entry).collect()
    };
    let per_label = labels.iter().zip(scores.labels());
    let mut object = each(Scores::mean);
    object.insert("spread".into(), each(Scores::spread).into());
    object.insert(
        "labels".into(),
        per_label
            .map(|(name, label)| (name, label_json(label)))
            .collect(),
    );
    object.insert("micro".into(), label_json(scores.micro_mean()));
    object.insert("macro".into(), label_json(scores.macro_mean()));
    object.into()
}

fn label_json(label: LabelScores) -> Value {
    json!({
        "support": label.support,
        "precision": label.precision,
        "recall": label.recall,
        "f1": label.f1,
        "false_alarms": label.false_alarms,
    })
}
