//! Fits the rates to real builds, by non-negative least squares on the relative error.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write as _;
use std::io::Write as _;
use std::{env, fs};

use aid_toolchain::Board;
use statrs::statistics::Statistics;

use super::super::Quantity;
use super::super::terms::{Subject, Terms};
use super::specimens::Specimen;
use super::{QUANTITIES, figures};

const FOLDS: usize = 20;

/// How strongly a rate is drawn to zero, and to that of a like board. The first shares a cost among
/// terms that always come together.
const RIDGES: [f64; 2] = [2e-4, 0.3];

/// A margin is this many deviations of the held-out errors, or else the largest of them.
const DEVIATIONS: f64 = 3.0;

/// With fewer builds than this, the errors of a form and type do not stand alone, and those of
/// the other forms in that type count too.
const ENOUGH: usize = 20;

/// Each board, its number of builds, and an earlier one whose code is much like its own.
const BOARDS: [(Board, u64, Option<Board>); 5] = [
    (Board::Microbit, 252, None),
    (Board::Mps2An386, 252, None),
    (Board::Mps2An385, 56, Some(Board::Mps2An386)),
    (Board::Mps2An505, 28, Some(Board::Mps2An386)),
    (Board::Virt, 56, Some(Board::Mps2An385)),
];

struct Sample {
    terms: Terms,
    measured: f64,
}

type Rates = BTreeMap<String, f64>;

/// With `AID_MEASUREMENTS` naming a file, builds that it has are not repeated. That serves work on
/// the terms, and a run that was cut short.
#[test]
#[ignore = "it builds hundreds of firmwares; `cargo xtask calibrate` runs it"]
fn write_the_table_of_rates() {
    let (mut rows, mut fitted) = (BTreeMap::<_, Vec<String>>::new(), HashMap::new());
    for (board, builds, like) in BOARDS {
        let column = Board::ALL.iter().position(|&it| it == board).unwrap();
        let measured = Vec::from_iter((0..builds).map(|seed| measure(seed, board)));
        for (index, quantity) in QUANTITIES.into_iter().enumerate() {
            let sample = |(specimen, figures): &(Specimen, [Option<u64>; 4])| {
                Some(Sample {
                    terms: quantity.terms(&Subject::of(&specimen.model))?,
                    measured: figures[index]? as f64,
                })
            };
            let samples = Vec::from_iter(measured.iter().filter_map(sample));
            if samples.is_empty() {
                continue;
            }
            let prior = match quantity {
                Quantity::WorstPush => fitted.get(&(board, Quantity::Cycles)),
                _ => like.and_then(|like| fitted.get(&(like, quantity))),
            };
            let rates = fit(&Vec::from_iter(&samples), prior);
            let margins = margins(&samples, prior, (board, quantity));
            for (term, rate) in rates
                .iter()
                .chain(&margins)
                .filter(|&(_, &rate)| rate >= 5e-4)
            {
                let blank = vec!["-".to_owned(); Board::ALL.len()];
                rows.entry((index, term.clone())).or_insert(blank)[column] = format!("{rate:.3}");
            }
            fitted.insert((board, quantity), rates);
        }
    }
    let boards = Vec::from_iter(Board::ALL.iter().map(|board| board.name()));
    let mut table = format!("quantity\tterm\t{}\n", boards.join("\t"));
    for ((index, term), rates) in rows {
        writeln!(table, "{}\t{term}\t{}", QUANTITIES[index], rates.join("\t")).unwrap();
    }
    fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/cost/rates.tsv"),
        table,
    )
    .unwrap();
}

fn measure(seed: u64, board: Board) -> (Specimen, [Option<u64>; 4]) {
    let (key, file) = (format!("{board} {seed} "), env::var_os("AID_MEASUREMENTS"));
    let kept = file
        .as_ref()
        .and_then(|file| fs::read_to_string(file).ok())
        .unwrap_or_default();
    if let Some(line) = kept.lines().find_map(|line| line.strip_prefix(&key)) {
        return (Specimen::new(seed), serde_json::from_str(line).unwrap());
    }
    let specimen = Specimen::new(seed);
    let figures = figures(&specimen.measure(board));
    if let Some(file) = file {
        let mut file = fs::File::options()
            .create(true)
            .append(true)
            .open(file)
            .unwrap();
        file.write_all(format!("{key}{}\n", serde_json::json!(figures)).as_bytes())
            .unwrap();
    }
    (specimen, figures)
}

/// Coordinate descent, from the `prior`'s rates at the scale that suits the samples best.
fn fit(samples: &[&Sample], prior: Option<&Rates>) -> Rates {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (mut all, ridge) = (
        prior.cloned().unwrap_or_default(),
        RIDGES[usize::from(prior.is_some())],
    );
    let shares = Vec::from_iter(samples.iter().map(|it| it.fitted(&all) / it.rest()));
    let scale = shares.iter().sum::<f64>() / dot(&shares, &shares);
    all.values_mut().for_each(|rate| *rate *= scale);
    let mut errors = Vec::from_iter(samples.iter().map(|it| 1.0 - it.fitted(&all) / it.rest()));

    let names: BTreeSet<_> = samples
        .iter()
        .flat_map(|it| it.terms.counts.keys())
        .collect();
    let column = |&name: &&String| {
        let share = |it: &&Sample| it.terms.counts.get(name).unwrap_or(&0.0) / it.rest();
        (
            Vec::from_iter(samples.iter().map(share)),
            all.get(name).copied().unwrap_or(0.0),
        )
    };
    let columns = Vec::from_iter(names.iter().map(column));
    let mut rates = Vec::from_iter(columns.iter().map(|&(_, start)| start));
    for _ in 0..1000 {
        for (rate, (column, start)) in rates.iter_mut().zip(&columns) {
            let free = *rate + dot(column, &errors) / dot(column, column);
            let change = f64::max((free + ridge * start) / (1.0 + ridge), 0.0) - *rate;
            (errors.iter_mut().zip(column)).for_each(|(error, x)| *error -= change * x);
            *rate += change;
        }
    }
    all.extend(names.into_iter().cloned().zip(rates));
    all
}

impl Sample {
    /// What the rates must account for.
    fn rest(&self) -> f64 {
        (self.measured - self.terms.exact as f64).max(32.0)
    }

    fn fitted(&self, rates: &Rates) -> f64 {
        let cost = |(term, count)| count * rates.get(term).unwrap_or(&0.0);
        self.terms.counts.iter().map(cost).sum()
    }
}

/// From estimates by rates that have not seen the build. Prints how far over those would be.
fn margins(
    samples: &[Sample],
    prior: Option<&Rates>,
    (board, quantity): (Board, Quantity),
) -> Rates {
    let mut held_out = Vec::new();
    for fold in 0..FOLDS {
        let (tested, seen): (Vec<_>, Vec<_>) = (0..samples.len()).partition(|k| k % FOLDS == fold);
        let rates = fit(
            &Vec::from_iter(seen.into_iter().map(|k| &samples[k])),
            prior,
        );
        held_out.extend(
            tested
                .into_iter()
                .map(|k| (&samples[k], samples[k].fitted(&rates))),
        );
    }
    let margin = |name: &String| {
        let own = Vec::from_iter(
            held_out
                .iter()
                .filter(|it| it.0.terms.margin == *name)
                .copied(),
        );
        let of_type = |margin: &str| margin.rsplit(' ').next().map(String::from);
        let mut judged = held_out.clone();
        judged.retain(|it| match own.len() < ENOUGH {
            true => of_type(&it.0.terms.margin) == of_type(name),
            false => it.0.terms.margin == *name,
        });
        let ratios = Vec::from_iter(judged.iter().map(|(sample, fitted)| sample.rest() / fitted));
        let (mean, deviation) = (ratios.iter().mean(), ratios.iter().std_dev());
        let margin = ratios
            .into_iter()
            .fold(mean + DEVIATIONS * deviation, f64::max);
        let over = |(it, fitted): &(&Sample, f64)| {
            100.0 * ((it.terms.exact as f64 + margin * fitted) / it.measured - 1.0)
        };
        let (usual, most) = (
            own.iter().map(over).mean(),
            own.iter().map(over).fold(0.0, f64::max),
        );
        println!(
            "{board} {quantity}, {name}: {} builds, {usual:.1}% over in the mean, {most:.1}% at most",
            own.len()
        );
        (name.clone(), margin)
    };
    let names: BTreeSet<_> = samples.iter().map(|it| &it.terms.margin).collect();
    names.into_iter().map(margin).collect()
}
