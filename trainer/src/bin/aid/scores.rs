//! Scores as text and as JSON.

use std::io::{self, Write};

use aid_trainer::Method;
use aid_trainer::measure::{LabelScores, Measure, Scores};
use aid_trainer::output::table;
use serde_json::{Value, json};

/// The measures of the methods side by side, then each method's labels.
pub fn write(
    out: &mut impl Write,
    results: &[(Method, Scores)],
    labels: &[String],
) -> io::Result<()> {
    let row = |name: &str, cells: Vec<String>| [vec![name.into()], cells].concat();
    let methods = results.iter().map(|(method, _)| method.to_string());
    let mut rows = vec![row("in percent", methods.collect())];
    for &measure in Measure::ALL {
        let name = match measure.is_share() {
            true => measure.title().to_owned(),
            false => format!("{} (labels)", measure.title()),
        };
        let cells = results.iter().map(|(_, scores)| cell(scores, measure));
        rows.push(row(&name, cells.collect()));
    }
    write!(out, "{}", table(rows, 1))?;

    for (method, scores) in results {
        let titles = ["support", "precision", "recall", "F1", "false alarms"];
        let mut rows = vec![row(method.name(), titles.map(String::from).into())];
        let means = [
            ("micro mean", scores.micro_mean()),
            ("macro mean", scores.macro_mean()),
        ];
        let names = labels.iter().map(String::as_str);
        for (name, label) in names.zip(scores.labels()).chain(means) {
            let shares = [label.precision, label.recall, label.f1, label.false_alarms];
            let mut cells = vec![label.support.to_string()];
            cells.extend(shares.map(|share| format!("{:.2}", 100.0 * share)));
            rows.push(row(name, cells));
        }
        write!(out, "\n{}", table(rows, 1))?;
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
    object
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
