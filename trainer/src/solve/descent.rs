//! Minimises L(w) + Σ sₖ wₖ² / 2C for a batch of problems in lockstep, by preconditioned L-BFGS.
//!
//! An iteration costs one product with the matrix and one with its transpose, and ends with the
//! true gradient, so a problem stops at the first point that meets its tolerance.

use std::array;
use std::mem;
use std::ops::RangeInclusive;

use pulp::Simd;

use super::batch::Batch;
use super::history::History;
use super::lanes::{LANES, Lanes, add_scaled, dot, vectorised};
use super::loss::Loss;
use super::matrix::Matrix;
use super::precondition::Preconditioner;
use super::stopping::{Standing, Tolerance};
use crate::cancel;

const MAX_ITERATIONS: usize = 2000;
const MAX_TRIALS: usize = 30;

/// The preconditioner is refreshed after this many iterations, and then at doubling intervals.
const REFRESH: usize = 12;

/// The share of the first slope that may be left where a line search ends. Overshooting is held
/// tighter, because only before the minimum is a fall of the objective certain.
const SLOPE_LEFT: RangeInclusive<f32> = -0.1..=0.3;

/// A batch's weights on their way to the minimum. Each solve starts where the last one ended.
pub(super) struct Descent<'a, S> {
    simd: S,
    matrix: &'a Matrix<'a>,
    loss: Loss<'a, S>,
    preconditioner: Preconditioner<'a, S>,
    history: History<S>,
    /// One for each column that a lane uses, zero for the others.
    used: Vec<Lanes<S>>,
    weights: Vec<Lanes<S>>,
    /// The gradient and the size of the loss alone, which outlive a change of C.
    loss_gradient: Vec<Lanes<S>>,
    loss_size: Lanes<S>,
    /// The weights and the loss's gradient when the last solve began.
    origin: Option<[Vec<Lanes<S>>; 2]>,
    gradient: Vec<Lanes<S>>,
    last_gradient: Vec<Lanes<S>>,
    direction: Vec<Lanes<S>>,
    standings: [Standing; LANES],
}

impl<'a, S: Simd> Descent<'a, S> {
    /// Starts at w = 0.
    pub(super) fn new(simd: S, batch: &Batch<'a>) -> Self {
        let used = batch.used_columns(simd);
        let zeros = vec![Lanes::zero(simd); used.len()];
        // A remembered step costs four passes over the weights in every iteration.
        let matrix = batch.matrix;
        let memory = (matrix.stored() / (16 * matrix.shared_width())).clamp(2, 16);
        let mut descent = Self {
            simd,
            matrix,
            loss: Loss::new(simd, matrix, &batch.training, used.len()),
            preconditioner: Preconditioner::new(simd, used.len()),
            history: History::new(simd, memory),
            used,
            weights: zeros.clone(),
            loss_gradient: zeros.clone(),
            loss_size: Lanes::zero(simd),
            origin: None,
            gradient: zeros.clone(),
            last_gradient: zeros.clone(),
            direction: zeros,
            standings: [Standing::default(); LANES],
        };
        descent.take_step(Lanes::zero(simd));
        descent.update_gradient(Lanes::zero(simd));
        for (lane, standing) in descent.standings.iter_mut().enumerate() {
            standing.gradient_unit = batch.minority_share(lane) * standing.gradient;
        }
        descent
    }

    pub(super) fn weights(&self) -> &[Lanes<S>] {
        &self.weights
    }

    /// One lane's weights. They are zeros if features near the limit of `f32` made the solve
    /// overflow, which counts as a failure.
    pub(super) fn model(&self, lane: usize) -> Vec<f32> {
        let mut model: Vec<f32> = self.weights.iter().map(|weight| weight[lane]).collect();
        if !model.iter().all(|weight| weight.is_finite()) {
            model.fill(0.0);
        }
        model
    }

    /// Starts afresh from a guess at the weights of each lane that has one.
    pub(super) fn restart<I: Iterator<Item = f32>>(&mut self, guess: impl Fn(usize) -> Option<I>) {
        for lane in 0..LANES {
            let guess = guess(lane).into_iter().flatten();
            for (weight, guess) in self.weights.iter_mut().zip(guess) {
                weight[lane] = guess;
            }
        }
        self.origin = None;
        self.loss.move_to(&self.weights);
        self.take_step(Lanes::zero(self.simd));
    }

    /// Solves each lane that has a C, leaves the others as they are, and returns those that failed
    /// to converge.
    pub(super) fn solve(&mut self, c: [Option<f64>; LANES], tolerance: Tolerance) -> [bool; LANES] {
        let simd = self.simd;
        let penalty = Lanes::from_fn(simd, |lane| {
            c[lane].map_or(1.0, |c| c.recip().clamp(1e-15, 1e15) as f32)
        });
        let mut running = c.map(|c| c.is_some());
        let mut failed = [false; LANES];
        self.update_gradient(penalty);
        self.recall_last_solve(penalty);
        let mut next_refresh = 0;
        for iteration in 0..MAX_ITERATIONS {
            cancel::check();
            if iteration == next_refresh {
                // The gap is estimated through the preconditioner, and would look too small where
                // correlated features cancel.
                if tolerance.needs_correlations()
                    && let Some(correlations) = self.matrix.correlations()
                    && iteration >= correlations.delay
                {
                    self.preconditioner
                        .use_correlations(&correlations.between, running);
                }
                (self.preconditioner).refresh(&mut self.loss, penalty, &self.used);
                next_refresh = 2 * iteration + REFRESH;
            }
            (self.history).direction(
                &mut self.preconditioner,
                &self.gradient,
                &mut self.direction,
            );
            let slope = dot(simd, &self.gradient, &self.direction);
            for (lane, standing) in self.standings.iter_mut().enumerate() {
                standing.iterations = iteration;
                standing.gap = 0.5 * slope[lane].abs();
                if iteration == 0 {
                    standing.first_gap = standing.gap;
                }
                // Rounding or overflow can leave no way down.
                if running[lane] && !(slope[lane] < 0.0 && slope[lane].is_finite()) {
                    (running[lane], failed[lane]) = (false, !tolerance.is_met(standing));
                }
            }
            if self.retire(&mut running, tolerance) {
                return failed;
            }
            let length = self.search_line(penalty, slope, running);
            add_scaled(&mut self.weights, length, &self.direction);
            self.take_step(length);
            mem::swap(&mut self.gradient, &mut self.last_gradient);
            self.update_gradient(penalty);
            (self.history).push(length, &self.direction, &self.last_gradient, &self.gradient);
        }
        array::from_fn(|lane| failed[lane] || running[lane])
    }

    /// Stops the lanes that meet the tolerance, and says whether all have stopped.
    fn retire(&self, running: &mut [bool; LANES], tolerance: Tolerance) -> bool {
        for (running, standing) in running.iter_mut().zip(&self.standings) {
            *running &= !tolerance.is_met(standing);
        }
        !running.contains(&true)
    }

    /// Replaces the history by the whole move of the last solve, as one step. Along a path of C the
    /// next move is much like it.
    fn recall_last_solve(&mut self, penalty: Lanes<S>) {
        self.history.clear();
        let here = [self.weights.clone(), self.loss_gradient.clone()];
        let Some([mut step, mut gradient]) = self.origin.replace(here) else {
            return;
        };
        vectorised!(self.simd, {
            for k in 0..step.len() {
                gradient[k] = step[k].mul_add(penalty, gradient[k]) * self.used[k];
                step[k] = self.weights[k] - step[k];
            }
        });
        let whole = Lanes::splat(self.simd, 1.0);
        self.history.push(whole, &step, &gradient, &self.gradient);
    }

    fn take_step(&mut self, length: Lanes<S>) {
        self.loss_size = self.loss.take_step(length, &mut self.loss_gradient);
    }

    /// Adds the penalty's gradient to the loss's.
    fn update_gradient(&mut self, penalty: Lanes<S>) {
        vectorised!(self.simd, {
            let parts = self.weights.iter().zip(&self.loss_gradient).zip(&self.used);
            let parts = self.gradient.iter_mut().zip(parts);
            for (gradient, ((&weight, &loss), &used)) in parts {
                *gradient = weight.mul_add(penalty, loss) * used;
            }
        });
        let squared_gradient = dot(self.simd, &self.gradient, &self.gradient);
        let squared_weights = dot(self.simd, &self.weights, &self.weights);
        for (lane, standing) in self.standings.iter_mut().enumerate() {
            standing.gradient = squared_gradient[lane].sqrt();
            standing.objective = self.loss_size[lane] + 0.5 * penalty[lane] * squared_weights[lane];
        }
    }

    /// Finds a step along the direction at which most of the slope is gone, by Newton's method
    /// inside a bracket. Only derivatives are compared, as `f32` could not tell the values apart.
    fn search_line(
        &mut self,
        penalty: Lanes<S>,
        slope: Lanes<S>,
        mut searching: [bool; LANES],
    ) -> Lanes<S> {
        let penalty_slope = penalty * dot(self.simd, &self.weights, &self.direction);
        let penalty_curvature = penalty * dot(self.simd, &self.direction, &self.direction);
        let newton = -slope / (self.loss.aim(&self.direction) + penalty_curvature);
        let first = |lane: usize| if searching[lane] { newton[lane] } else { 0.0 };
        let mut length = Lanes::from_fn(self.simd, first);
        let mut brackets = [(0.0, f32::INFINITY); LANES];
        for trial in 1.. {
            let [loss_slope, curvature] = self.loss.try_step(length);
            for (lane, (short, long)) in brackets.iter_mut().enumerate() {
                let at = length[lane];
                let left = loss_slope[lane] + penalty_slope[lane] + at * penalty_curvature[lane];
                searching[lane] &=
                    trial < MAX_TRIALS && !SLOPE_LEFT.contains(&(left / slope[lane]));
                if searching[lane] {
                    *(if left < 0.0 { &mut *short } else { &mut *long }) = at;
                    let next =
                        (at - left / (curvature[lane] + penalty_curvature[lane])).min(8.0 * at);
                    let inside = *short < next && next < *long;
                    length[lane] = if inside {
                        next
                    } else {
                        short.midpoint(long.min(4.0 * at))
                    };
                }
            }
            if !searching.contains(&true) {
                break;
            }
        }
        length
    }
}
