//! How strongly each weight is regularised: the penalty factors sₖ in ½ Σ sₖ wₖ².

use pulp::Simd;

use super::lanes::{Lanes, dot, vectorised};
use super::loss::{Loss, spread};

/// Added to each feature's relevance, whose mean is 1. A feature that has no correlation with the
/// label may still cancel another's noise.
const RELEVANCE_FLOOR: f32 = 0.1;

/// Each lane's sₖ, for the first weights. For the rest, the extra columns' among them, it is 1.
pub(super) struct PenaltyFactors<S> {
    simd: S,
    first: Vec<Lanes<S>>,
}

impl<S: Simd> PenaltyFactors<S> {
    pub(super) fn even(simd: S) -> Self {
        let first = Vec::new();
        Self { simd, first }
    }

    /// Takes the loss and its gradient at w = 0, where every example weighs the same. There the
    /// gradient holds the sums of y·x, and the Hessian those of x and x².
    pub(super) fn by_relevance(loss: &mut Loss<S>, gradient: &[Lanes<S>], features: usize) -> Self {
        let simd = gradient[0].simd();
        let all = |value| Lanes::splat(simd, value);
        let [mut sums, mut squares] = [(); 2].map(|()| vec![all(0.0); gradient.len()]);
        loss.hessian_parts(&mut sums, &mut squares);

        // The label's own variance is left out, as it is the same for all features.
        let relevance = |k: usize| {
            let mean = sums[k] / sums[0];
            let covariance = gradient[k] - gradient[0] * mean;
            let variance = spread(squares[k], sums[k], mean);
            variance.if_positive(covariance * covariance / variance, all(0.0))
        };
        let relevances: Vec<_> = (1..=features).map(relevance).collect();
        let total = relevances.iter().fold(all(0.0), |total, &own| total + own);
        let factor = |&own: &Lanes<S>| {
            let share = total.if_positive(own * all(features as f32) / total, all(1.0));
            all(1.0 + RELEVANCE_FLOOR) / (share + all(RELEVANCE_FLOOR))
        };
        let bias = [all(1.0)].into_iter();
        let first = bias.chain(relevances.iter().map(factor)).collect();
        Self { simd, first }
    }

    /// sₖ · `value`
    #[inline(always)]
    pub(super) fn times(&self, k: usize, value: Lanes<S>) -> Lanes<S> {
        match self.first.get(k) {
            Some(&factor) => factor * value,
            None => value,
        }
    }

    /// Σ sₖ aₖ bₖ
    pub(super) fn dot(&self, a: &[Lanes<S>], b: &[Lanes<S>]) -> Lanes<S> {
        let rest = self.first.len();
        vectorised!(self.simd, {
            let mut sum = dot(self.simd, &a[rest..], &b[rest..]);
            for ((&factor, &a), &b) in self.first.iter().zip(a).zip(b) {
                sum = (factor * a).mul_add(b, sum);
            }
            sum
        })
    }
}
