//! What `--auto` chose, as text and as JSON.

use std::io::{self, Write};

use aid_trainer::model::{Model, Part};
use aid_trainer::output::table;
use aid_trainer::{Candidate, Choice, Method};
use serde_json::{Value, json};

const RUNNERS_UP: usize = 5;

pub fn write(out: &mut impl Write, choice: &Choice, model: &Model) -> io::Result<()> {
    let row = |(place, candidate): (usize, &Candidate)| {
        let score = candidate
            .score
            .map(|score| format!("{:.2}%", 100.0 * score));
        [
            ["chosen", "runners-up"]
                .get(place)
                .copied()
                .unwrap_or_default()
                .into(),
            candidate.name.into(),
            format!("{} of {}", candidate.features, choice.features),
            score.unwrap_or("-".into()),
        ]
    };
    let measure = format!("{} of h¹ alone", choice.target.measure().title());
    let heading = [String::new(), "inputs".into(), "features".into(), measure];
    let rows = choice
        .candidates
        .iter()
        .enumerate()
        .take(1 + RUNNERS_UP)
        .map(row);
    write!(out, "\n{}", table([heading].into_iter().chain(rows), 2))?;
    match (model.method(), model.parts().contains(&Part::Independent)) {
        (Method::Br, _) => Ok(()),
        (_, true) => writeln!(out, "h² is left out: it has not shown a clear gain."),
        (_, false) => writeln!(out, "h² is kept, and the scores below are with it."),
    }
}

pub fn to_json(choice: &Choice) -> Value {
    let candidate = |candidate: &Candidate| json!({ "name": candidate.name, "features": candidate.features, "score": candidate.score });
    json!({
        "measure": choice.target.to_string(),
        "features": choice.features,
        "candidates": Vec::from_iter(choice.candidates.iter().map(candidate)),
    })
}
