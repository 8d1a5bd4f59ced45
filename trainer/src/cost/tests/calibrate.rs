//! Fits the rates to real builds, by non-negative least squares on the relative error.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::ops::Range;
use std::{env, fs};

use aid_toolchain::Board;

use super::super::Quantity;
use super::super::terms::{Shape, Terms};
use super::specimens::Specimen;
use super::{QUANTITIES, figures};

const FOLDS: usize = 10;
const SWEEPS: usize = 6000;

/// How strongly a rate is drawn to zero, and to that of a like board. The first shares a cost among
/// terms that always come together.
const RIDGES: [f64; 2] = [2e-4, 0.1];

/// The least margins, of bytes and of cycles. A few dozen builds can agree more than all would.
const LEAST: [f64; 2] = [1.1, 1.06];

/// Each board, the seeds of its logs and of its tables, and an earlier board whose code is much
/// like its own. Tables vary more, and are built sooner.
const BOARDS: [(Board, [u64; 2], Option<Board>); 5] = [
    (Board::Microbit, [756, 756], None),
    (Board::Mps2An386, [756, 1512], None),
    (Board::Mps2An385, [252, 540], Some(Board::Microbit)),
    (Board::Mps2An505, [162, 540], Some(Board::Mps2An386)),
    (Board::Virt, [252, 900], Some(Board::Mps2An386)),
];

/// The seeds of long windows, which serve only the cycles.
const LONG_SEEDS: u64 = 252;

/// The seeds of builds that serve neither the rates nor the margins, and so can test both.
const FURTHER: Range<u64> = 40_000..40_090;

struct Sample {
    terms: Terms,
    measured: f64,
    is_log: bool,
}

type Rates = BTreeMap<String, f64>;

/// With `AID_MEASUREMENTS` naming a file, builds that it has are not repeated. That serves work on
/// the terms, and a run that was cut short.
#[test]
#[ignore = "it builds thousands of firmwares; `cargo xtask calibrate` runs it"]
fn write_the_table_of_rates() {
    let (mut rows, mut fitted) = (BTreeMap::<_, Vec<String>>::new(), HashMap::new());
    for (board, [logs, tables], like) in BOARDS {
        let column = Board::ALL.iter().position(|&it| it == board).unwrap();
        let seeds = (0..tables).filter(|&seed| seed < logs || Specimen::is_table(seed));
        let mut measured = Vec::from_iter(seeds.map(|seed| measure(seed, board)));
        for seed in Specimen::long(board, 0..LONG_SEEDS) {
            let (specimen, [_, _, cycles, worst_push]) = measure(seed, board);
            measured.push((specimen, [None, None, cycles, worst_push]));
        }
        let further = Vec::from_iter(FURTHER.map(|seed| measure(seed, board)));
        for (index, quantity) in QUANTITIES.into_iter().enumerate() {
            let sample = |(specimen, figures): &(Specimen, [Option<u64>; 4])| {
                Some(Sample {
                    terms: quantity.terms(&Shape::of(&specimen.model))?,
                    measured: figures[index]? as f64,
                    is_log: specimen.model.plan().is_some(),
                })
            };
            let samples = Vec::from_iter(measured.iter().filter_map(sample));
            if samples.is_empty() {
                continue;
            }
            let prior = prior(&fitted, (board, like), quantity);
            let prior = prior.as_ref();
            let rates = fit(&Vec::from_iter(&samples), prior);
            let margins = margins(&samples, (&rates, prior), (board, quantity));
            let over = |it: Sample| it.over(it.fitted(&rates), &margins);
            let overs = further.iter().filter_map(sample).map(over).collect();
            print(format_args!("{board} {quantity}"), "further builds", overs);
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

/// The rates that a fit is drawn to.
fn prior(
    fitted: &HashMap<(Board, Quantity), Rates>,
    (board, like): (Board, Option<Board>),
    quantity: Quantity,
) -> Option<Rates> {
    let mut prior = match quantity {
        Quantity::WorstPush => fitted[&(board, Quantity::Cycles)].clone(),
        _ => fitted[&(like?, quantity)].clone(),
    };
    // The M0 has a small integer root of its own. The M3 links the library's, as the M4F does.
    if (board, quantity) == (Board::Mps2An385, Quantity::Flash) {
        let root = "root, i32".to_owned();
        prior.insert(root.clone(), fitted[&(Board::Mps2An386, quantity)][&root]);
    }
    Some(prior)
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
    let errors = Vec::from_iter(samples.iter().map(|it| 1.0 - it.fitted(&all) / it.rest()));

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
    let dots = |with: &[f64]| Vec::from_iter(columns.iter().map(|(own, _)| dot(own, with)));
    let gram = Vec::from_iter(columns.iter().map(|(column, _)| dots(column)));
    let mut slopes = dots(&errors);
    let mut rates = Vec::from_iter(columns.iter().map(|&(_, start)| start));
    for _ in 0..SWEEPS {
        for (k, (_, start)) in columns.iter().enumerate() {
            let free = rates[k] + slopes[k] / gram[k][k];
            let change = f64::max((free + ridge * start) / (1.0 + ridge), 0.0) - rates[k];
            (slopes.iter_mut().zip(&gram[k])).for_each(|(slope, x)| *slope -= change * x);
            rates[k] += change;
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

    /// The percentage by which the estimate is over the build.
    fn over(&self, fitted: f64, margins: &Rates) -> f64 {
        let estimate = self.terms.exact as f64 + (margins[&self.terms.margin] * fitted).ceil();
        100.0 * (estimate / self.measured - 1.0)
    }
}

/// Each covers every build that the rates are fitted to, and those that other rates have not seen.
/// Prints how the estimates of the latter would do.
fn margins(
    samples: &[Sample],
    (rates, prior): (&Rates, Option<&Rates>),
    (board, quantity): (Board, Quantity),
) -> Rates {
    let without = |fold: usize| {
        let seen = samples.iter().zip(0..).filter(|(_, k)| k % FOLDS != fold);
        fit(&Vec::from_iter(seen.map(|(sample, _)| sample)), prior)
    };
    let folds = Vec::from_iter((0..FOLDS).map(without));
    let held_out = samples.iter().zip(folds.iter().cycle());
    let held_out = Vec::from_iter(held_out.map(|(it, rates)| (it, it.fitted(rates))));
    let least = LEAST[usize::from(quantity == Quantity::Cycles)];
    let margin = |name: &String| {
        let own = held_out.iter().filter(|(it, _)| it.terms.margin == *name);
        let ratios = own.map(|(it, unseen)| it.rest() / unseen.min(it.fitted(rates)));
        (name.clone(), ratios.fold(least, f64::max))
    };
    let names: BTreeSet<_> = samples.iter().map(|it| &it.terms.margin).collect();
    let margins: Rates = names.into_iter().map(margin).collect();
    for (form, is_log) in [("logs", true), ("tables", false)] {
        let own = held_out.iter().filter(|(it, _)| it.is_log == is_log);
        let overs = own.map(|(it, fitted)| it.over(*fitted, &margins)).collect();
        print(format_args!("{board} {quantity}"), form, overs);
    }
    margins
}

fn print(figure: impl Display, of: &str, mut overs: Vec<f64>) {
    overs.sort_by(f64::total_cmp);
    if let [least, .., most] = overs[..] {
        let (builds, median) = (overs.len(), overs[overs.len() / 2]);
        let under = overs.partition_point(|&it| it < 0.0);
        let beyond = builds - overs.partition_point(|&it| it <= 20.0);
        println!(
            "{figure} of {builds} {of}: {median:.0}% over in the median, \
             from {least:.1}% to {most:.0}%; {under} are under, and {beyond} over a fifth"
        );
    }
}
