//! The logistic loss L(w) = Σ ln(1 + exp(−yᵢ w·xᵢ)) of each problem in a batch.
//!
//! The margins w·xᵢ are kept, so trying a step along a direction needs no pass over the matrix.

use pulp::Simd;

use super::kernels::{Plain, Squared, Term};
use super::lanes::{Lanes, Signs, add_scaled, vectorised};
use super::matrix::Matrix;
use crate::parallel;

/// The multiply-adds that make a stripe worth handing to another thread.
const STRIPE_WORK: usize = 1 << 17;

/// The loss of a batch at its current weights.
pub(super) struct Loss<'a, S> {
    simd: S,
    matrix: &'a Matrix<'a>,
    stripes: Vec<Stripe<S>>,
}

/// The examples in a range of rows that some lane trains on. The ranges depend on the matrix
/// alone and their sums are added in order, so any number of threads gives the same bits. Short
/// sums also keep `f32` accurate over millions of rows.
struct Stripe<S> {
    rows: Vec<u32>,
    signs: Vec<Signs>,
    margins: Vec<Lanes<S>>,
    /// The change of each margin for a step of length one. Between steps it is scratch space.
    rates: Vec<Lanes<S>>,
    /// The derivative of each example's loss by its margin.
    residuals: Vec<Lanes<S>>,
    /// This stripe's share of a transposed product.
    share: Vec<Lanes<S>>,
}

impl<'a, S: Simd> Loss<'a, S> {
    /// The loss at w = 0, for weights of the given width.
    pub(super) fn new(simd: S, matrix: &'a Matrix<'a>, signs: &[Signs], width: usize) -> Self {
        let work = STRIPE_WORK.max(64 * matrix.shared_width());
        let count = (matrix.stored() + 16 * signs.len()).div_ceil(work).max(1);
        let height = signs.len().div_ceil(count).max(1);
        let zeros = |length| vec![Lanes::zero(simd); length];
        let stripes = (signs.chunks(height).zip((0..).step_by(height))).map(|(signs, first)| {
            let (rows, signs): (Vec<u32>, Vec<Signs>) = Signs::in_use(first, signs).unzip();
            Stripe {
                margins: zeros(rows.len()),
                rates: zeros(rows.len()),
                residuals: zeros(rows.len()),
                share: zeros(width),
                rows,
                signs,
            }
        });
        let mut loss = Self {
            simd,
            matrix,
            stripes: stripes.collect(),
        };
        loss.try_step(Lanes::zero(simd));
        loss
    }

    /// Moves to the given weights.
    pub(super) fn move_to(&mut self, weights: &[Lanes<S>]) {
        let (simd, matrix) = (self.simd, self.matrix);
        self.sum(|stripe| {
            matrix.multiply(&stripe.rows, weights, &mut stripe.margins);
            stripe.rates.fill(Lanes::zero(simd));
            stripe.try_step(Lanes::zero(simd))
        });
    }

    /// Sets the direction of the next step, and returns the loss's curvature along it.
    pub(super) fn aim(&mut self, direction: &[Lanes<S>]) -> Lanes<S> {
        let (simd, matrix) = (self.simd, self.matrix);
        let [curvature] = self.sum(|stripe| {
            matrix.multiply(&stripe.rows, direction, &mut stripe.rates);
            vectorised!(simd, {
                let mut sum = Lanes::zero(simd);
                for (&rate, &residual) in stripe.rates.iter().zip(&stripe.residuals) {
                    sum = (rate * rate).mul_add(curvature(residual), sum);
                }
                [sum]
            })
        });
        curvature
    }

    /// The slope and the curvature along the direction, after a step of the given length.
    pub(super) fn try_step(&mut self, length: Lanes<S>) -> [Lanes<S>; 2] {
        self.sum(|stripe| stripe.try_step(length))
    }

    /// Takes the step that was tried last, and writes the gradient there. Returns Σ |residual|,
    /// a lower bound of the loss that is of its size and needs no logarithm.
    pub(super) fn take_step(&mut self, length: Lanes<S>, gradient: &mut [Lanes<S>]) -> Lanes<S> {
        let (simd, matrix) = (self.simd, self.matrix);
        let [size] = self.sum(|stripe| {
            let size = vectorised!(simd, {
                let mut size = Lanes::zero(simd);
                let steps = stripe.margins.iter_mut().zip(&stripe.rates);
                for ((margin, &rate), residual) in steps.zip(&stripe.residuals) {
                    *margin = rate.mul_add(length, *margin);
                    size += residual.abs();
                }
                size
            });
            matrix.transposed::<S, Plain>(&stripe.rows, &stripe.residuals, &mut stripe.share);
            [size]
        });
        self.add_shares(gradient);
        size
    }

    /// Writes the Hessian's row for the bias, and its diagonal.
    pub(super) fn hessian_parts(&mut self, bias_row: &mut [Lanes<S>], diagonal: &mut [Lanes<S>]) {
        self.weighted_by_curvature::<Plain>(self.matrix.constant, bias_row);
        self.weighted_by_curvature::<Squared>(1.0, diagonal);
    }

    fn weighted_by_curvature<T: Term>(&mut self, factor: f32, out: &mut [Lanes<S>]) {
        let (simd, matrix) = (self.simd, self.matrix);
        self.sum(|stripe| {
            vectorised!(simd, {
                for (scratch, &residual) in stripe.rates.iter_mut().zip(&stripe.residuals) {
                    *scratch = curvature(residual) * Lanes::splat(simd, factor);
                }
            });
            matrix.transposed::<S, T>(&stripe.rows, &stripe.rates, &mut stripe.share);
            []
        });
        self.add_shares(out);
    }

    fn add_shares(&self, out: &mut [Lanes<S>]) {
        out.copy_from_slice(&self.stripes[0].share);
        for stripe in &self.stripes[1..] {
            add_scaled(out, Lanes::splat(self.simd, 1.0), &stripe.share);
        }
    }

    /// Runs `work` on each stripe, and adds up what it returns.
    fn sum<const N: usize>(
        &mut self,
        work: impl Fn(&mut Stripe<S>) -> [Lanes<S>; N] + Sync + Send,
    ) -> [Lanes<S>; N] {
        let parts = parallel::map(&mut self.stripes, work);
        vectorised!(self.simd, {
            let mut sums = [Lanes::zero(self.simd); N];
            for part in &parts {
                for at in 0..N {
                    sums[at] += part[at];
                }
            }
            sums
        })
    }
}

impl<S: Simd> Stripe<S> {
    fn try_step(&mut self, length: Lanes<S>) -> [Lanes<S>; 2] {
        let simd = length.simd();
        vectorised!(simd, {
            let (mut slope, mut bend) = (Lanes::zero(simd), Lanes::zero(simd));
            let examples = self.signs.iter().zip(&self.margins).zip(&self.rates);
            for (((signs, &margin), &rate), residual) in examples.zip(&mut self.residuals) {
                let y = signs.unpack(simd);
                let odds = (y * rate.mul_add(length, margin)).exp();
                *residual = y / (Lanes::splat(simd, -1.0) - odds);
                slope = residual.mul_add(rate, slope);
                bend = (rate * rate).mul_add(curvature(*residual), bend);
            }
            [slope, bend]
        })
    }
}

/// Σ (x − mean)², from Σ x² and Σ x. Where the mean dwarfs the spread, their difference is only
/// rounding noise, and the size of that noise takes its place.
#[inline(always)]
pub(super) fn spread<S: Simd>(squares: Lanes<S>, sum: Lanes<S>, mean: Lanes<S>) -> Lanes<S> {
    (squares - sum * mean).max(squares * Lanes::splat(sum.simd(), 1e-5))
}

/// The second derivative of an example's loss, p (1 − p), where p = |residual|.
#[inline(always)]
fn curvature<S: Simd>(residual: Lanes<S>) -> Lanes<S> {
    let p = residual.abs();
    (-p).mul_add(p, p)
}
