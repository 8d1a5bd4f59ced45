//! Moves single labels off the shared threshold, as far as their own examples justify.

use ndarray::ArrayView2;

use super::Empty;
use super::grid::{self, Levels, STEPS};
use crate::measure::{Overlap, Target};
use crate::train::best;

/// A move must gain this many of its standard errors. A label with a handful of examples cannot.
const STANDARD_ERRORS: f64 = 2.0;

/// For macro F1, a label with this many positive examples goes half the way to its own best step.
const HALF_TRUST: f64 = 20.0;

/// The step of each label's threshold, given the `shared` one.
pub(super) fn thresholds(
    levels: &Levels,
    truth: ArrayView2<bool>,
    shared: usize,
    target: Target,
    empty: Empty,
) -> Vec<usize> {
    if target == Target::MacroF1 {
        return (0..truth.ncols())
            .map(|label| shrunk(levels, truth, label, shared))
            .collect();
    }
    let answer = |(row, truth): (ndarray::ArrayView1<u8>, _)| {
        Overlap::of(truth, &row.mapv(|level| usize::from(level) > shared))
    };
    let rows = levels.levels.rows().into_iter().zip(truth.rows());
    let mut answers: Vec<Overlap> = rows.map(answer).collect();
    let gain = |example: usize, answer: Overlap| match empty {
        Empty::Replaced if answer.answered == 0 => {
            grid::with(answer, truth[[example, levels.likeliest[example]]]).gain(target)
        }
        _ => answer.gain(target),
    };

    let mut steps = Vec::new();
    for (column, truth) in levels.levels.columns().into_iter().zip(truth.columns()) {
        let reachable = column.iter().map(|&level| usize::from(level)).enumerate();
        let reachable: Vec<_> = reachable.filter(|&(_, level)| level > 0).collect();
        // Take the label out of every answer, and see what each would gain by having it.
        let mut changes = [Change::default(); STEPS + 1];
        for &(example, level) in &reachable {
            let (answer, y) = (&mut answers[example], truth[example]);
            if level > shared {
                answer.answered -= 1;
                answer.hits -= usize::from(y);
            }
            let change = gain(example, grid::with(*answer, y)) - gain(example, *answer);
            changes[level].sum += change;
            changes[level].squares += change * change;
        }
        let step = proven_step(&changes, shared);
        for &(example, _) in reachable.iter().filter(|&&(_, level)| level > step) {
            answers[example] = grid::with(answers[example], truth[example]);
        }
        steps.push(step);
    }
    steps
}

/// What the examples at one level gain by being given the label.
#[derive(Clone, Copy, Default)]
struct Change {
    sum: f64,
    squares: f64,
}

/// The step whose gain over `shared` has the highest lower bound; the nearest of several.
fn proven_step(changes: &[Change; STEPS + 1], shared: usize) -> usize {
    let lower_bound = |step: usize| {
        let passed = &changes[step.min(shared) + 1..=step.max(shared)];
        let sum: f64 = passed.iter().map(|change| change.sum).sum();
        let squares: f64 = passed.iter().map(|change| change.squares).sum();
        (if step < shared { sum } else { -sum }) - STANDARD_ERRORS * squares.sqrt()
    };
    nearest_best(shared, lower_bound)
}

fn shrunk(levels: &Levels, truth: ArrayView2<bool>, label: usize, shared: usize) -> usize {
    let curve = grid::smooth(&levels.f1_of_label(truth, label));
    let own = nearest_best(shared, |step| curve[step]);
    let positives = truth.column(label).iter().filter(|&&y| y).count() as f64;
    let trust = positives / (positives + HALF_TRUST);
    (shared as f64 + trust * (own as f64 - shared as f64)).round() as usize
}

fn nearest_best(shared: usize, worth: impl Fn(usize) -> f64) -> usize {
    let mut steps: Vec<usize> = (0..STEPS).collect();
    steps.sort_by_key(|step| step.abs_diff(shared));
    // Sums that differ by rounding alone are equal.
    steps[best(steps.iter().map(|&step| (worth(step) * 1e9).round()))]
}
