//! Minimises L(w) + ‖w‖² / 2C for a batch of problems in lockstep, by preconditioned L-BFGS.
//!
//! An iteration costs one product with the matrix and one with its transpose, and ends with the
//! true gradient, so a problem stops at the first point that meets its tolerance.

use std::array;
use std::mem;

use pulp::Simd;

use super::batch::Batch;
use super::history::History;
use super::lanes::{LANES, Lanes, add_scaled, dot, vectorised};
use super::loss::{Derivatives, Loss};
use super::precondition::Preconditioner;

const MAX_ITERATIONS: usize = 2000;
const MAX_TRIALS: usize = 30;

/// When a problem counts as solved. Both bounds must hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    /// LIBLINEAR's ε in ‖g‖ ≤ ε · max(min(positives, negatives), 1) / n · ‖g at w = 0‖.
    pub(super) gradient: Option<f32>,
    /// The estimated distance to the minimum, ½ gᵀH⁻¹g, as a share of the objective.
    pub(super) gap: Option<f32>,
}

/// A batch's weights on their way to the minimum. Each solve starts where the last one ended.
pub(super) struct Descent<'a, S> {
    simd: S,
    loss: Loss<'a, S>,
    preconditioner: Preconditioner<S>,
    history: History<S>,
    /// One for each column that a lane uses, zero for the others.
    used: Vec<Lanes<S>>,
    weights: Vec<Lanes<S>>,
    /// The gradient and the size of the loss alone, which outlive a change of C.
    loss_gradient: Vec<Lanes<S>>,
    loss_size: Lanes<S>,
    gradient: Vec<Lanes<S>>,
    last_gradient: Vec<Lanes<S>>,
    direction: Vec<Lanes<S>>,
    /// What LIBLINEAR's rule multiplies ε with.
    gradient_unit: [f32; LANES],
}

impl<'a, S: Simd> Descent<'a, S> {
    /// Starts at w = 0.
    pub(super) fn new(simd: S, batch: &Batch<'a>) -> Self {
        let used = batch.used_columns(simd);
        let zeros = vec![Lanes::zero(simd); used.len()];
        // A remembered step costs four passes over the weights in every iteration.
        let matrix = batch.matrix();
        let memory = (matrix.stored() / (32 * matrix.shared_width())).clamp(2, 16);
        let mut descent = Self {
            simd,
            loss: Loss::new(simd, matrix, batch.training(), used.len()),
            preconditioner: Preconditioner::new(simd, used.len()),
            history: History::new(simd, memory),
            used,
            weights: zeros.clone(),
            loss_gradient: zeros.clone(),
            loss_size: Lanes::zero(simd),
            gradient: zeros.clone(),
            last_gradient: zeros.clone(),
            direction: zeros,
            gradient_unit: [0.0; LANES],
        };
        descent.take_step(Lanes::zero(simd));
        let squared = descent.update_gradient(Lanes::zero(simd));
        descent.gradient_unit =
            array::from_fn(|lane| batch.minority_share(lane) * squared[lane].sqrt());
        descent
    }

    pub(super) fn weights(&self) -> &[Lanes<S>] {
        &self.weights
    }

    /// Starts afresh from the weights as `change` leaves them.
    pub(super) fn restart(&mut self, change: impl FnOnce(&mut [Lanes<S>])) {
        change(&mut self.weights);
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
        let mut squared_norm = self.update_gradient(penalty);
        self.history.clear();
        let mut next_refresh = 0;
        for iteration in 0..MAX_ITERATIONS {
            let flat: [bool; LANES] = array::from_fn(|lane| {
                let (norm, unit) = (squared_norm[lane].sqrt(), self.gradient_unit[lane]);
                (tolerance.gradient)
                    .is_none_or(|epsilon| norm.is_finite() && norm <= epsilon * unit)
            });
            if tolerance.gap.is_none() && (0..LANES).all(|lane| flat[lane] || !running[lane]) {
                return failed;
            }
            if iteration == next_refresh {
                self.preconditioner
                    .refresh(&mut self.loss, penalty, &self.used);
                next_refresh = 2 * iteration + 6;
            }
            (self.history).direction(&self.preconditioner, &self.gradient, &mut self.direction);
            let slope = dot(simd, &self.gradient, &self.direction);
            let squared_weights = dot(simd, &self.weights, &self.weights);
            for lane in 0..LANES {
                let objective = self.loss_size[lane] + 0.5 * penalty[lane] * squared_weights[lane];
                let near =
                    (tolerance.gap).is_none_or(|gap| 0.5 * slope[lane].abs() <= gap * objective);
                running[lane] &= !(flat[lane] && near);
                // Rounding or overflow has left no way down.
                let stuck = running[lane] && !(slope[lane] < 0.0 && slope[lane].is_finite());
                failed[lane] |= stuck;
                running[lane] &= !stuck;
            }
            if !running.contains(&true) {
                return failed;
            }
            let length = self.search_line(penalty, slope, running);
            add_scaled(&mut self.weights, length, &self.direction);
            self.take_step(length);
            mem::swap(&mut self.gradient, &mut self.last_gradient);
            squared_norm = self.update_gradient(penalty);
            (self.history).push(length, &self.direction, &self.last_gradient, &self.gradient);
        }
        array::from_fn(|lane| failed[lane] || running[lane])
    }

    fn take_step(&mut self, length: Lanes<S>) {
        self.loss_size = self.loss.take_step(length, &mut self.loss_gradient);
    }

    /// Adds the penalty's gradient to the loss's, and returns the squared norm.
    fn update_gradient(&mut self, penalty: Lanes<S>) -> Lanes<S> {
        vectorised!(self.simd, {
            let parts = self.weights.iter().zip(&self.loss_gradient).zip(&self.used);
            for (gradient, ((&weight, &loss), &used)) in self.gradient.iter_mut().zip(parts) {
                *gradient = weight.mul_add(penalty, loss) * used;
            }
        });
        dot(self.simd, &self.gradient, &self.gradient)
    }

    /// Finds a step along the direction at which most of the slope is gone, by Newton's method
    /// inside a bracket. Only derivatives are compared, as `f32` could not tell the values apart.
    fn search_line(
        &mut self,
        penalty: Lanes<S>,
        slope: Lanes<S>,
        mut searching: [bool; LANES],
    ) -> Lanes<S> {
        let simd = self.simd;
        let penalty_slope = penalty * dot(simd, &self.weights, &self.direction);
        let penalty_curvature = penalty * dot(simd, &self.direction, &self.direction);
        let newton = -slope / (self.loss.aim(&self.direction) + penalty_curvature);
        let mut length = Lanes::from_fn(
            simd,
            |lane| if searching[lane] { newton[lane] } else { 0.0 },
        );
        let mut brackets = [(0.0, f32::INFINITY); LANES];
        let (lo, hi) = (0.3, 0.1);
        for trial in 1.. {
            let Derivatives {
                slope: loss_slope,
                curvature,
            } = self.loss.try_step(length);
            for (lane, (short, long)) in brackets.iter_mut().enumerate() {
                let at = length[lane];
                let left = loss_slope[lane] + penalty_slope[lane] + at * penalty_curvature[lane];
                searching[lane] &=
                    trial < MAX_TRIALS && !(-hi..=lo).contains(&(left / slope[lane]));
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
