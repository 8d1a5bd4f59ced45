//! L-BFGS for one convex function of a matrix.
//!
//! The binary solver cannot serve here: it is fast because its problems never meet, and the
//! classes of a multinomial model are coupled.

use std::collections::VecDeque;

use ndarray::Array2;

const MEMORY: usize = 6;
const MAX_ITERATIONS: usize = 3000;
/// The estimate of the gap is too hopeful just after a poor step, so it must hold this often in a
/// row.
const CALM_ITERATIONS: usize = 3;

/// A smooth convex function with positive values.
pub(super) trait Objective {
    /// The value and the gradient.
    fn at(&self, point: &Array2<f32>) -> (f64, Array2<f32>);

    /// Multiplies by a guess at the inverse Hessian.
    fn precondition(&self, direction: &mut Array2<f32>);
}

/// The minimum was not reached. The point is still the best one found.
pub(super) struct Unconverged;

/// One step, how the gradient changed over it, and the product of the two.
struct Correction {
    step: Array2<f32>,
    change: Array2<f32>,
    curvature: f32,
}

/// Moves `point` until the estimated gap to the minimum is at most `tolerance` of the value.
pub(super) fn minimise(
    objective: &impl Objective,
    point: &mut Array2<f32>,
    tolerance: f64,
) -> Result<(), Unconverged> {
    let (mut value, mut gradient) = objective.at(point);
    let mut history = VecDeque::with_capacity(MEMORY);
    let mut calm = 0;
    for _ in 0..MAX_ITERATIONS {
        crate::cancel::check();
        let mut step = direction(objective, &history, &gradient);
        let mut slope = f64::from(dot(&gradient, &step));
        if !slope.is_finite() {
            break;
        }
        let is_calm = -slope / 2.0 <= tolerance * value;
        calm = if is_calm { calm + 1 } else { 0 };
        if calm == CALM_ITERATIONS {
            return Ok(());
        }
        let (next_value, next_gradient) = loop {
            // What is left to gain along this line is lost in rounding.
            if -slope <= f64::from(f32::EPSILON) * value {
                return Ok(());
            }
            let (next_value, next_gradient) = objective.at(&(&*point + &step));
            if next_value <= value + 1e-4 * slope {
                break (next_value, next_gradient);
            }
            // Go to the bottom of the parabola through both values.
            let bottom = -slope / (2.0 * (next_value - value - slope));
            let shrink = if bottom > 0.1 { bottom.min(0.5) } else { 0.1 };
            step *= shrink as f32;
            slope *= shrink;
        };
        *point += &step;
        let change = &next_gradient - &gradient;
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            history.truncate(MEMORY - 1);
            history.push_front(Correction {
                step,
                change,
                curvature,
            });
        }
        (value, gradient) = (next_value, next_gradient);
    }
    Err(Unconverged)
}

/// −H⁻¹ gradient, by the two-loop recursion over a history with the newest pair first.
fn direction(
    objective: &impl Objective,
    history: &VecDeque<Correction>,
    gradient: &Array2<f32>,
) -> Array2<f32> {
    let mut direction = -gradient;
    let mut shares = Vec::with_capacity(MEMORY);
    for pair in history {
        let share = dot(&pair.step, &direction) / pair.curvature;
        direction.scaled_add(-share, &pair.change);
        shares.push(share);
    }
    objective.precondition(&mut direction);
    if let Some(newest) = history.front() {
        let mut guess = newest.change.clone();
        objective.precondition(&mut guess);
        direction *= newest.curvature / dot(&newest.change, &guess);
    }
    for (pair, share) in history.iter().zip(shares).rev() {
        let correction = share - dot(&pair.change, &direction) / pair.curvature;
        direction.scaled_add(correction, &pair.step);
    }
    direction
}

fn dot(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    a.flatten().dot(&b.flatten())
}
