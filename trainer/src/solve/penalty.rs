//! How hard each weight is pulled towards zero: the sₖ in ½ Σ sₖ wₖ².

use pulp::Simd;

use super::lanes::{Lanes, dot, vectorised};
use super::loss::{Loss, spread};

/// The freedom of a feature that has no correlation with the label, as a share of what the average
/// correlation earns. Such a feature may still cancel another's noise.
const LEAST_FREEDOM: f32 = 0.1;

/// How the penalty is shared among the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Penalty {
    /// Every sₖ is 1.
    Even,
    /// 1/sₖ rises with the square of the feature's correlation with the label, and is 1 on average.
    /// Each model measures that on its own training examples, so held-out ones stay unseen.
    ByRelevance,
}

/// Each lane's sₖ, for the first weights. For the rest, the extra columns' among them, it is 1.
pub(super) struct Stiffness<S> {
    simd: S,
    first: Vec<Lanes<S>>,
}

impl<S: Simd> Stiffness<S> {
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
        let stiffness = |&own: &Lanes<S>| {
            let share = total.if_positive(own * all(features as f32) / total, all(1.0));
            all(1.0 + LEAST_FREEDOM) / (share + all(LEAST_FREEDOM))
        };
        let bias = [all(1.0)].into_iter();
        let first = bias.chain(relevances.iter().map(stiffness)).collect();
        Self { simd, first }
    }

    /// sₖ · `value`
    #[inline(always)]
    pub(super) fn times(&self, k: usize, value: Lanes<S>) -> Lanes<S> {
        match self.first.get(k) {
            Some(&stiffness) => stiffness * value,
            None => value,
        }
    }

    /// Σ sₖ aₖ bₖ
    pub(super) fn dot(&self, a: &[Lanes<S>], b: &[Lanes<S>]) -> Lanes<S> {
        let rest = self.first.len();
        vectorised!(self.simd, {
            let mut sum = dot(self.simd, &a[rest..], &b[rest..]);
            for ((&stiffness, &a), &b) in self.first.iter().zip(a).zip(b) {
                sum = (stiffness * a).mul_add(b, sum);
            }
            sum
        })
    }
}
