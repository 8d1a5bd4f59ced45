//! Newton's method with conjugate gradients, for a single smooth, strongly convex function that
//! does not come apart into binary problems.

use ndarray::{Array1, ArrayView1};

const MAX_ITERATIONS: usize = 200;
const MAX_HALVINGS: usize = 40;

/// A function to minimise.
pub(crate) trait Objective {
    /// Moves to `point`, and returns the value and the gradient there.
    fn evaluate(&mut self, point: ArrayView1<f64>) -> (f64, Array1<f64>);

    /// The product of `v` with the Hessian at the point that was evaluated last.
    fn hessian_product(&self, v: ArrayView1<f64>) -> Array1<f64>;
}

/// Where [`minimise`] stopped.
pub(crate) struct Minimum {
    pub(crate) point: Array1<f64>,
    pub(crate) converged: bool,
}

/// Descends from `point` until the gradient's norm is at most `tolerance`.
pub(crate) fn minimise(
    objective: &mut impl Objective,
    mut point: Array1<f64>,
    tolerance: f64,
) -> Minimum {
    let (mut value, mut gradient) = objective.evaluate(point.view());
    'descent: for _ in 0..MAX_ITERATIONS {
        if gradient.dot(&gradient).sqrt() <= tolerance {
            break;
        }
        let mut step = newton_step(objective, &gradient);
        for _ in 0..MAX_HALVINGS {
            let next = &point + &step;
            let (next_value, next_gradient) = objective.evaluate(next.view());
            // Armijo's condition.
            if next_value <= value + 1e-4 * gradient.dot(&step) {
                (point, value, gradient) = (next, next_value, next_gradient);
                continue 'descent;
            }
            step *= 0.5;
        }
        break;
    }
    let converged = gradient.dot(&gradient).sqrt() <= tolerance;
    Minimum { point, converged }
}

/// Solves H s = −g until the residual is a tenth of g.
fn newton_step(objective: &impl Objective, gradient: &Array1<f64>) -> Array1<f64> {
    let mut step = Array1::zeros(gradient.len());
    let mut residual = -gradient;
    let mut direction = residual.clone();
    let mut squared = residual.dot(&residual);
    let enough = 0.01 * squared;
    for _ in 0..gradient.len() {
        let product = objective.hessian_product(direction.view());
        let length = squared / direction.dot(&product);
        step.scaled_add(length, &direction);
        residual.scaled_add(-length, &product);
        let last = std::mem::replace(&mut squared, residual.dot(&residual));
        if squared <= enough {
            break;
        }
        direction *= squared / last;
        direction += &residual;
    }
    step
}
