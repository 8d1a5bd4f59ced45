//! The paper's search: the C with the fewest held-out errors, and the smallest on a tie.

use std::array;

use pulp::Simd;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::batch::{Batch, Criterion};
use super::descent::Descent;
use super::lanes::LANES;
use super::matrix::Matrix;
use super::stopping::Tolerance;
use super::{Choice, GRID, Problem};
use crate::folds::Split;

const REPEATS: usize = 5;

/// The splits that C is judged on.
pub(super) enum Splits<'a> {
    Given(&'a [Split]),
    /// Repeated stratified halves, from one shuffled order of the examples for each repeat.
    Halves(Vec<Vec<usize>>),
}

impl Splits<'_> {
    pub(super) fn halves(examples: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // Outer folds are drawn from the same seed, on stream 0.
        random.set_stream(1);
        let shuffled = |_| {
            let mut order: Vec<usize> = (0..examples).collect();
            order.shuffle(&mut random);
            order
        };
        Self::Halves((0..REPEATS).map(shuffled).collect())
    }

    fn len(&self) -> usize {
        match self {
            Self::Given(splits) => splits.len(),
            Self::Halves(orders) => 2 * orders.len(),
        }
    }

    fn add_to<'a>(&self, batch: &mut Batch<'a>, problem: &'a Problem, split: usize) {
        match self {
            Self::Given(splits) => batch.push(problem, &splits[split].train, &splits[split].test),
            Self::Halves(orders) => {
                let halves = halve(&orders[split / 2], &problem.target);
                batch.push(problem, &halves[split % 2], &halves[1 - split % 2]);
            }
        }
    }
}

/// Puts the first half of each class, in the given order, on one side and the rest on the other.
///
/// For one label this is a uniformly random stratified split. Yet all labels cut the order near
/// its middle, so a batch of them reads little more than half of the rows.
pub(super) fn halve(order: &[usize], target: &[bool]) -> [Vec<usize>; 2] {
    let positives = target.iter().filter(|&&class| class).count();
    let mut places = [order.len() / 2 - positives / 2, positives / 2];
    let mut halves = [(); 2].map(|()| Vec::with_capacity(order.len().div_ceil(2)));
    for &row in order {
        let left = &mut places[usize::from(target[row])];
        halves[usize::from(*left == 0)].push(row);
        *left = left.saturating_sub(1);
    }
    halves
}

/// Chooses C for up to [`LANES`] problems.
pub(super) fn choose<S: Simd>(
    simd: S,
    matrix: &Matrix,
    problems: &[&Problem],
    splits: &Splits,
) -> Vec<Choice> {
    let jobs: Vec<(usize, usize)> = (0..splits.len())
        .flat_map(|split| (0..problems.len()).map(move |problem| (split, problem)))
        .collect();
    // A batch holds whole splits, so that it reads no more rows than it must.
    let batch_size = LANES / problems.len() * problems.len();
    let paths = matrix.schedule(jobs.chunks(batch_size), |jobs| {
        let mut batch = Batch::new(matrix);
        for &(split, problem) in jobs {
            splits.add_to(&mut batch, problems[problem], split);
        }
        follow_path(simd, &batch).into_iter().take(jobs.len())
    });
    let paths: Vec<Path> = paths.into_iter().flatten().collect();
    (0..problems.len())
        .map(|problem| {
            let paths = || paths.iter().skip(problem).step_by(problems.len());
            let errors = |step: usize| paths().map(|path| path.errors[step]).sum::<u64>();
            let best = (0..GRID.len()).min_by_key(|&step| errors(step));
            Choice {
                c: GRID[best.expect("the grid is not empty")],
                unconverged: paths().map(|path| path.unconverged).sum(),
                inner: Vec::new(),
            }
        })
        .collect()
}

/// How one problem fared on one split, for each C.
#[derive(Clone, Copy, Default)]
struct Path {
    errors: [u64; GRID.len()],
    unconverged: usize,
}

fn follow_path<S: Simd>(simd: S, batch: &Batch) -> [Path; LANES] {
    let mut descent = Descent::new(simd, batch);
    let mut paths = [Path::default(); LANES];
    for (step, c) in GRID.into_iter().enumerate() {
        // Training on one class gives the same constant answer for every C.
        let c = array::from_fn(|lane| batch.has_both_classes(lane).then_some(c));
        let failed = descent.solve(c, Tolerance::Liblinear);
        let errors = batch.judge(descent.weights(), Criterion::Errors);
        for (lane, path) in paths.iter_mut().enumerate() {
            path.errors[step] = errors[lane] as u64;
            path.unconverged += usize::from(failed[lane]);
        }
    }
    paths
}
