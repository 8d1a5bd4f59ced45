//! The paper's eleven methods under the paper's protocol.

use std::fs;

use anyhow::Result;
use serde_json::Value;
use xshell::cmd;

use super::table::{Published, figure, print_header, print_row};
use super::{Runs, SETS, percent};

const FAMILY: [&str; 7] = ["br", "aid", "aid-p", "sta-y", "aid-yp", "sta", "sta-p"];
const BASELINES: [&str; 4] = ["mlknn", "iblr", "rakel", "ecc"];
const MEASURES: [&str; 6] = [
    "precision",
    "recall",
    "f1",
    "jaccard",
    "hamming",
    "zero_one",
];

/// For each set, the `results` of all methods.
type Results = Vec<(&'static str, Value)>;

pub fn print(runs: &Runs, published: &Published) -> Result<()> {
    let mut results = Results::new();
    for set in SETS {
        let run = |name, methods: &str| {
            runs.evaluate(set, name, &["--protocol", "paper", "--method", methods])
        };
        let mut all = run("family", &FAMILY.join(","))?["results"].take();
        for baseline in BASELINES {
            all[baseline] = run(baseline, baseline)?["results"][baseline].take();
        }
        results.push((set, all));
    }
    print_reproduction(&results, published)?;
    print_other_methods(&results, published)?;
    print_ranks(runs, &results)
}

fn print_reproduction(results: &Results, published: &Published) -> Result<()> {
    let rerun = Published::read("reference-results.tsv")?;
    print_header(
        "BR, AID and AID^p",
        &[
            "Set",
            "Method",
            "F1",
            "paper",
            "LIBLINEAR",
            "Jaccard",
            "paper",
            "LIBLINEAR",
            "Hamming",
            "paper",
            "LIBLINEAR",
        ],
    );
    for (set, ours) in results {
        for method in &FAMILY[..3] {
            let mut cells = vec![set.to_string(), method.to_string()];
            for measure in ["f1", "jaccard", "hamming"] {
                let ours = Some(percent(&ours[method][measure])?);
                let theirs = [
                    published.cell(measure, set, method),
                    rerun.cell(set, method, measure),
                ];
                cells.extend([ours].into_iter().chain(theirs).map(figure));
            }
            print_row(cells);
        }
    }
    Ok(())
}

fn print_other_methods(results: &Results, published: &Published) -> Result<()> {
    print_header(
        "F1 of the other methods: ours (the paper's)",
        &[&["Method"], &SETS[..]].concat(),
    );
    for method in FAMILY[3..].iter().chain(&BASELINES) {
        let mut cells = vec![method.to_string()];
        for (set, ours) in results {
            let paper = figure(published.cell("f1", set, method));
            cells.push(format!("{:.2} ({paper})", percent(&ours[method]["f1"])?));
        }
        print_row(cells);
    }
    Ok(())
}

/// Hands the scores to `aid compare` for their ranks.
fn print_ranks(runs: &Runs, results: &Results) -> Result<()> {
    let methods = [&FAMILY[..], &BASELINES].concat();
    let mut text = format!("measure\tdata\t{}\n", methods.join("\t"));
    for measure in MEASURES {
        for (set, ours) in results {
            let scores: Vec<_> = methods
                .iter()
                .map(|method| ours[method][measure].to_string())
                .collect();
            text += &format!("{measure}\t{set}\t{}\n", scores.join("\t"));
        }
    }
    let (aid, scores) = (&runs.aid, runs.folder.join("scores.tsv"));
    fs::write(&scores, text)?;
    let comparison: Value =
        serde_json::from_str(&cmd!(runs.shell, "{aid} compare --table {scores} --json").read()?)?;

    print_header("Mean ranks", &[&["Measure"], &methods[..]].concat());
    for measure in MEASURES {
        let ranks = &comparison["measures"][measure]["mean_ranks"];
        let ranks = methods.iter().map(|method| figure(ranks[method].as_f64()));
        print_row([measure.to_owned()].into_iter().chain(ranks));
    }
    Ok(())
}
