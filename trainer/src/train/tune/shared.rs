//! The aggregation and the threshold that serve all labels best.

use std::array;

use ndarray::ArrayView2;

use super::grid::{self, Levels, PerStep, STEPS};
use super::{Combiner, Empty, HeldOut};
use crate::measure::Target;
use crate::model::Aggregation;
use crate::parallel;
use crate::train::best;

/// A threshold t must win this many times t² examples over a threshold of zero. Where the classes
/// lie far apart, this keeps a few stray examples from dragging it to the end of the grid.
const RELUCTANCE: f64 = 0.25;

/// For each of `rules`, the best combiner and its step.
pub(super) fn search(
    held_out: &HeldOut,
    target: Target,
    aggregations: &[Aggregation],
    rules: &[Empty],
) -> Vec<(Combiner, usize)> {
    let combiners: Vec<Combiner> = aggregations.iter().flat_map(|&a| combiners(a)).collect();
    let curves_of = |&combiner: &Combiner| {
        let levels = Levels::of(held_out.margins(combiner).view());
        match target {
            Target::MacroF1 => [by_label(&levels, held_out.truth.view()); 2],
            target => by_example(&levels, held_out.truth.view(), target),
        }
    };
    let curves: Vec<[PerStep; 2]> = parallel::map(combiners.iter(), curves_of);
    let best_under = |&rule: &Empty| {
        let worth = combiners
            .iter()
            .zip(&curves)
            .flat_map(|(combiner, curves)| {
                let curve = grid::smooth(&curves[rule as usize]);
                (0..STEPS).map(move |step| {
                    let [first, second] = combiner.thresholds(grid::threshold(step));
                    curve[step] - RELUCTANCE * f64::from(first * first + second * second) / 2.0
                })
            });
        let place = best(worth);
        (combiners[place / STEPS], place % STEPS)
    };
    rules.iter().map(best_under).collect()
}

fn combiners(aggregation: Aggregation) -> impl Iterator<Item = Combiner> {
    // In a sum of the two, or with one alone, a second threshold adds nothing.
    let gaps: &[f32] = match aggregation {
        Aggregation::Or => &[0.0, -0.5, 0.5, -1.0, 1.0, 2.0, 3.0],
        Aggregation::And => &[0.0, -1.0, 1.0, -2.0],
        _ => &[0.0],
    };
    gaps.iter().map(move |&gap| Combiner { aggregation, gap })
}

/// Macro F1 at each step, counted in examples.
fn by_label(levels: &Levels, truth: ArrayView2<bool>) -> PerStep {
    let weight = truth.nrows() as f64 / truth.ncols() as f64;
    let mut total = [0.0; STEPS];
    for label in 0..truth.ncols() {
        let curve = levels.f1_of_label(truth, label);
        (total.iter_mut().zip(curve)).for_each(|(total, f1)| *total += weight * f1);
    }
    total
}

/// The summed gain at each step, up to a constant, with an empty answer allowed and replaced.
///
/// As the threshold falls, an example's labels join its answer one by one, and each changes its
/// gain once. So one pass gives the whole curve.
pub(super) fn by_example(levels: &Levels, truth: ArrayView2<bool>, target: Target) -> [PerStep; 2] {
    // One wrong label costs an example 1/m of Hamming loss, and most of any other measure.
    let unit = match target {
        Target::Hamming => truth.ncols() as f64,
        _ => 1.0,
    };
    let mut joined = [0.0; STEPS + 1];
    let mut replaced = [0.0; STEPS + 1];
    let mut joining = Vec::new();
    for (example, row) in levels.levels.outer_iter().enumerate() {
        let truth = truth.row(example);
        let labels = row.iter().zip(&truth).filter(|&(&level, _)| level > 0);
        joining.extend(labels.map(|(&level, &y)| (usize::from(level), y)));
        joining.sort_unstable_by(|a, b| b.cmp(a));

        let mut answer = grid::nothing_given(truth.iter().filter(|&&y| y).count(), truth.len());
        let likeliest = levels.likeliest[example];
        replaced[usize::from(row[likeliest])] +=
            grid::with(answer, truth[likeliest]).gain(target) - answer.gain(target);
        for (level, y) in joining.drain(..) {
            joined[level] -= answer.gain(target);
            answer = grid::with(answer, y);
            joined[level] += answer.gain(target);
        }
    }
    let allowed: PerStep = array::from_fn(|step| unit * joined[step + 1..].iter().sum::<f64>());
    let bonus = |step: usize| unit * replaced[..=step].iter().sum::<f64>();
    [allowed, array::from_fn(|step| allowed[step] + bonus(step))]
}
