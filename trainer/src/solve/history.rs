//! The memory of L-BFGS: the last few steps, and how the gradient changed over each.

use std::collections::VecDeque;

use pulp::Simd;

use super::lanes::{Lanes, add_scaled, dot, vectorised};
use super::precondition::Preconditioner;

pub(super) struct History<S> {
    simd: S,
    capacity: usize,
    /// Oldest first.
    pairs: VecDeque<Correction<S>>,
    /// Forgotten pairs, kept for their memory.
    spare: Vec<Correction<S>>,
}

struct Correction<S> {
    step: Vec<Lanes<S>>,
    change: Vec<Lanes<S>>,
    /// 1 / (step · change), or zero in the lanes that stood still.
    inverse: Lanes<S>,
}

impl<S: Simd> History<S> {
    pub(super) fn new(simd: S, capacity: usize) -> Self {
        Self {
            simd,
            capacity,
            pairs: VecDeque::new(),
            spare: Vec::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.spare.extend(self.pairs.drain(..));
    }

    /// Remembers a step of `length` along `direction`, over which the gradient went from `before`
    /// to `after`.
    pub(super) fn push(
        &mut self,
        length: Lanes<S>,
        direction: &[Lanes<S>],
        before: &[Lanes<S>],
        after: &[Lanes<S>],
    ) {
        let zero = Lanes::zero(self.simd);
        if self.pairs.len() == self.capacity {
            self.spare.extend(self.pairs.pop_front());
        }
        let mut pair = self.spare.pop().unwrap_or_else(|| Correction {
            step: vec![zero; direction.len()],
            change: vec![zero; direction.len()],
            inverse: zero,
        });
        vectorised!(self.simd, {
            for (step, &direction) in pair.step.iter_mut().zip(direction) {
                *step = direction * length;
            }
            for ((change, &before), &after) in pair.change.iter_mut().zip(before).zip(after) {
                *change = after - before;
            }
            let product = dot(self.simd, &pair.step, &pair.change);
            pair.inverse = product.if_positive(Lanes::splat(self.simd, 1.0) / product, zero);
        });
        self.pairs.push_back(pair);
    }

    /// Writes −H⁻¹ gradient, by the two-loop recursion.
    pub(super) fn direction(
        &self,
        preconditioner: &mut Preconditioner<S>,
        gradient: &[Lanes<S>],
        out: &mut [Lanes<S>],
    ) {
        let (simd, one) = (self.simd, Lanes::splat(self.simd, 1.0));
        vectorised!(simd, {
            for (out, &gradient) in out.iter_mut().zip(gradient) {
                *out = -gradient;
            }
            let mut shares = Vec::with_capacity(self.pairs.len());
            for pair in self.pairs.iter().rev() {
                let share = pair.inverse * dot(simd, &pair.step, out);
                add_scaled(out, -share, &pair.change);
                shares.push(share);
            }
            // Scale the preconditioner to the curvature that the last step met.
            let mut factor = one;
            if let Some(last) = self.pairs.back() {
                let ratio = last.inverse * preconditioner.weigh(&last.change);
                factor = ratio.if_positive(one / ratio, one);
            }
            preconditioner.apply(factor, out);
            for (pair, &share) in self.pairs.iter().zip(shares.iter().rev()) {
                let correction = share - pair.inverse * dot(simd, &pair.change, out);
                add_scaled(out, correction, &pair.step);
            }
        });
    }
}
