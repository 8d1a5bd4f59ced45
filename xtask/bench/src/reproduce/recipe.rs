//! One recipe for all sets, against the best of the paper's methods in each cell.

use anyhow::Result;
use serde_json::Value;

use super::table::{Published, figure, print_header, print_row};
use super::{Runs, SETS, percent};

const SEEDS: [&str; 3] = ["0", "1", "2"];
const MEASURES: [&str; 4] = ["f1", "jaccard", "hamming", "zero_one"];
/// The sets whose features are real numbers. Those of the others are yes or no.
const REAL_VALUED: [&str; 3] = ["emotions", "scene", "yeast"];
/// The cells whose best score is unreadable in our copy of the paper.
const LOWER_BOUNDS: [[&str; 2]; 3] = [
    ["emotions", "f1"],
    ["genbase", "f1"],
    ["genbase", "jaccard"],
];

pub fn print(runs: &Runs, published: &Published) -> Result<()> {
    print_header(
        "Each measure tuned for itself",
        &["Set", "Measure", "Best in the paper", "AID", "BR", "Beaten"],
    );
    let mut beaten = 0;
    for set in SETS {
        let basis = if REAL_VALUED.contains(&set) {
            "128"
        } else {
            "0"
        };
        let seeds = each_seed(runs, set, "seed", &["--basis", basis])?;
        for measure in MEASURES {
            let mean = |method| scores(&seeds, measure, method).map(mean);
            let sign = if matches!(measure, "hamming" | "zero_one") {
                -1.0
            } else {
                1.0
            };
            let theirs = published
                .row(measure, set)
                .iter()
                .map(|(_, score)| sign * score);
            let best = theirs.reduce(f64::max).map(|best| sign * best);
            let ours = mean("aid")?;
            // Compared at the paper's two decimals, so that a tie is no win.
            let wins =
                best.map(|best| sign * ((100.0 * ours).round() - (100.0 * best).round()) > 0.0);
            beaten += usize::from(wins == Some(true));
            let bound = if LOWER_BOUNDS.contains(&[set, measure]) {
                "≥ "
            } else {
                ""
            };
            print_row([
                set.into(),
                measure.into(),
                format!("{bound}{}", figure(best)),
                figure(Some(ours)),
                figure(Some(mean("br")?)),
                wins.map_or("–", |wins| if wins { "yes" } else { "**no**" })
                    .into(),
            ]);
        }
    }
    println!("\nBeaten: {beaten} of {}.", SETS.len() * MEASURES.len());
    Ok(())
}

/// `--auto` beside the recipe, where that has prototypes.
pub fn print_auto(runs: &Runs) -> Result<()> {
    print_header(
        "`--auto` beside the recipe",
        &["Set", "Measure", "Recipe", "`--auto`"],
    );
    for set in REAL_VALUED {
        let recipe = each_seed(runs, set, "seed", &["--basis", "128"])?;
        let auto = each_seed(runs, set, "auto", &["--auto", "--method", "aid"])?;
        for measure in MEASURES {
            let cell = |seeds: &[Value]| -> Result<String> {
                let scores = scores(seeds, measure, "aid")?;
                let [least, most] =
                    [f64::min, f64::max].map(|pick| scores.iter().copied().reduce(pick));
                Ok(format!(
                    "{} ({} to {})",
                    figure(Some(mean(scores))),
                    figure(least),
                    figure(most)
                ))
            };
            print_row([set.into(), measure.into(), cell(&recipe)?, cell(&auto)?]);
        }
    }
    Ok(())
}

fn each_seed(runs: &Runs, set: &str, name: &str, flags: &[&str]) -> Result<Vec<Value>> {
    let run = |seed: &&str| {
        let more = ["--optimize", &MEASURES.join(","), "--seed", seed];
        runs.evaluate(set, &format!("{name}-{seed}"), &[flags, &more].concat())
    };
    SEEDS.iter().map(run).collect()
}

/// For each seed, a method's score in the measure that it was tuned for.
fn scores(seeds: &[Value], measure: &str, method: &str) -> Result<Vec<f64>> {
    seeds
        .iter()
        .map(|run| percent(&run["optimized"][measure][method][measure]))
        .collect()
}

fn mean(scores: Vec<f64>) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}
