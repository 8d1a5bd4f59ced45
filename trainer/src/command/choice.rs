//! What `--auto` chose, as text and as JSON.

use std::io::{self, Write};
use std::ptr;

use serde_json::{Value, json};

use crate::command::cost;
use crate::model::{Model, Part};
use crate::output::table;
use crate::{Candidate, Choice, Method, WindowChoice};

const RUNNERS_UP: usize = 5;

fn percent(score: Option<f64>) -> String {
    score.map_or("-".into(), |score| format!("{:.2}%", 100.0 * score))
}

pub fn write(out: &mut impl Write, choice: &Choice, model: &Model) -> io::Result<()> {
    let measure = format!("{} of h¹ alone", choice.target.measure().title());
    let rows = match choice.budget {
        Some(_) => trade(choice, measure),
        None => ranking(choice, measure),
    };
    write!(out, "\n{}", table(rows, 2))?;
    match (model.method(), model.parts().contains(&Part::Independent)) {
        (Method::Br, _) => Ok(()),
        (_, true) if choice.budget.is_some_and(|it| it.has_limits()) => {
            writeln!(
                out,
                "h² is left out: it has not shown a clear gain, or does not fit."
            )
        }
        (_, true) => writeln!(out, "h² is left out: it has not shown a clear gain."),
        (_, false) => writeln!(out, "h² is kept, and the scores below are with it."),
    }
}

fn ranking(choice: &Choice, measure: String) -> Vec<Vec<String>> {
    let row = |(place, candidate): (usize, &Candidate)| {
        vec![
            ["chosen", "runners-up"]
                .get(place)
                .copied()
                .unwrap_or_default()
                .into(),
            candidate.name.into(),
            format!("{} of {}", candidate.features, choice.features),
            percent(candidate.score),
        ]
    };
    let heading = vec![String::new(), "inputs".into(), "features".into(), measure];
    let rows = choice
        .candidates
        .iter()
        .enumerate()
        .take(1 + RUNNERS_UP)
        .map(row);
    [heading].into_iter().chain(rows).collect()
}

/// The chosen one among those that score best for their flash, from the smallest up.
fn trade(choice: &Choice, measure: String) -> Vec<Vec<String>> {
    let (chosen, mut shown) = (
        &choice.candidates[0],
        choice.frontier(|it| it.flash_bytes as f64),
    );
    // The ends say most: the least that will do, and what more would buy, if that is nothing too.
    while shown.len() > 1 + RUNNERS_UP {
        shown.remove(1);
    }
    let best_beyond = choice.candidates.iter().find(|it| !it.fits);
    for candidate in best_beyond.into_iter().chain([chosen]) {
        shown.retain(|&it| !ptr::eq(it, candidate));
        shown.push(candidate);
    }
    shown.sort_by_key(|it| it.footprint.map(|it| it.flash_bytes));
    let row = |candidate: &Candidate| {
        let verdict = match candidate.fits {
            _ if ptr::eq(candidate, chosen) => "chosen",
            true => "",
            false => "over",
        };
        let costs = candidate
            .footprint
            .map(|it| [Some(it.flash_bytes), Some(it.ram_bytes), it.cycles]);
        let costs = costs
            .unwrap_or_default()
            .map(|cost| cost.map_or("-".into(), |it| it.to_string()));
        let inputs = [
            candidate.name,
            if candidate.is_grid { ", on a grid" } else { "" },
        ]
        .concat();
        let start = [verdict.into(), inputs, candidate.features.to_string()];
        [&start[..], &costs, &[percent(candidate.score)]].concat()
    };
    let heading = ["", "inputs", "features", "flash", "RAM", "cycles", &measure].map(String::from);
    [heading.into()]
        .into_iter()
        .chain(shown.into_iter().map(row))
        .collect()
}

pub fn to_json(choice: &Choice) -> Value {
    let candidate = |candidate: &Candidate| {
        let mut object = json!({ "name": candidate.name, "features": candidate.features, "score": candidate.score });
        if let Some(footprint) = &candidate.footprint {
            (object["cost"], object["fits"]) = (cost::to_json(footprint), json!(candidate.fits));
        }
        object
    };
    json!({
        "measure": choice.target.to_string(),
        "features": choice.features,
        "candidates": Vec::from_iter(choice.candidates.iter().map(candidate)),
    })
}

pub fn write_window(out: &mut impl Write, choice: &WindowChoice) -> io::Result<()> {
    let row = |&(length, score): &(usize, f64)| {
        let verdict = if length == choice.length {
            "chosen"
        } else {
            ""
        };
        [verdict.into(), length.to_string(), percent(Some(score))]
    };
    let heading = ["", "window", "macro F1 of a small forest"].map(String::from);
    writeln!(
        out,
        "{}",
        table(
            [heading]
                .into_iter()
                .chain(choice.candidates.iter().map(row)),
            1
        )
    )
}

pub fn window_json(choice: &WindowChoice) -> Value {
    let candidate = |&(length, score): &(usize, f64)| json!({ "length": length, "score": score });
    json!({
        "length": choice.length,
        "stride": choice.stride,
        "candidates": Vec::from_iter(choice.candidates.iter().map(candidate)),
    })
}
