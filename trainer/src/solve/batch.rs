//! Up to sixteen problems, each with its own training and held-out examples.

use pulp::Simd;

use super::Problem;
use super::lanes::{LANES, Lanes, Signs, vectorised};
use super::matrix::Matrix;

/// Held-out examples are scored this many at a time, which keeps their margins in the cache.
const BLOCK: usize = 256;

pub(super) struct Batch<'a> {
    pub(super) matrix: &'a Matrix<'a>,
    problems: Vec<&'a Problem>,
    pub(super) training: Vec<Signs>,
    held_out: Vec<Signs>,
    /// The negative and the positive training examples of each lane.
    classes: [[usize; 2]; LANES],
}

/// How a model is judged on held-out examples. Less is better.
#[derive(Clone, Copy)]
pub(super) enum Criterion {
    Errors,
    LogLoss,
}

impl<'a> Batch<'a> {
    pub(super) fn new(matrix: &'a Matrix<'a>) -> Self {
        Self {
            matrix,
            problems: Vec::new(),
            training: vec![Signs::default(); matrix.rows()],
            held_out: vec![Signs::default(); matrix.rows()],
            classes: [[0; 2]; LANES],
        }
    }

    /// Gives the next lane to a problem.
    pub(super) fn push(&mut self, problem: &'a Problem, training: &[usize], held_out: &[usize]) {
        let lane = self.problems.len();
        self.problems.push(problem);
        let mut positives = 0;
        for &row in training {
            self.training[row].set(lane, problem.target[row]);
            positives += usize::from(problem.target[row]);
        }
        self.classes[lane] = [training.len() - positives, positives];
        for &row in held_out {
            self.held_out[row].set(lane, problem.target[row]);
        }
    }

    pub(super) fn has_both_classes(&self, lane: usize) -> bool {
        !self.classes[lane].contains(&0)
    }

    /// max(min(positives, negatives), 1) / n
    pub(super) fn minority_share(&self, lane: usize) -> f32 {
        let [negatives, positives] = self.classes[lane];
        negatives.min(positives).max(1) as f32 / (negatives + positives).max(1) as f32
    }

    /// For each weight, one in the lanes that use its column and zero in the others.
    pub(super) fn used_columns<S: Simd>(&self, simd: S) -> Vec<Lanes<S>> {
        let shared = self.matrix.shared_width();
        let mut used = vec![Lanes::splat(simd, 1.0); shared];
        for (lane, problem) in self.problems.iter().enumerate() {
            for &column in &problem.extra {
                used.resize(self.matrix.full_width(), Lanes::zero(simd));
                used[shared + column][lane] = 1.0;
            }
        }
        used
    }

    /// The sum of the criterion over each lane's held-out examples.
    pub(super) fn judge<S: Simd>(
        &self,
        weights: &[Lanes<S>],
        criterion: Criterion,
    ) -> [f64; LANES] {
        let simd = weights[0].simd();
        let zero = Lanes::zero(simd);
        let (mut rows, mut margins) = (Vec::with_capacity(BLOCK), vec![zero; BLOCK]);
        let mut totals = [0.0; LANES];
        for (block, first) in self.held_out.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            rows.clear();
            rows.extend(Signs::in_use(first, block).map(|(row, _)| row));
            self.matrix
                .multiply(&rows, weights, &mut margins[..rows.len()]);
            let sum = vectorised!(simd, {
                let mut sum = zero;
                for (&row, &margin) in rows.iter().zip(&margins) {
                    let y = self.held_out[row as usize].unpack(simd);
                    sum += match criterion {
                        Criterion::Errors => margin.if_positive(-y, y).max(zero),
                        Criterion::LogLoss => (-y * margin).softplus() * y.abs(),
                    };
                }
                sum
            });
            for (lane, total) in totals.iter_mut().enumerate() {
                *total += f64::from(sum[lane]);
            }
        }
        totals
    }
}
