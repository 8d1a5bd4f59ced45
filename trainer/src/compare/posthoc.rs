//! Corrects the p-values of all pairs of methods for there being so many pairs.

use std::f64::consts::{SQRT_2, TAU};

/// Bergmann and Hommel's procedure visits every partition of the methods. Twelve have 4.2 million,
/// and each further method multiplies that by about seven.
pub(super) const MOST_FOR_BERGMANN_HOMMEL: usize = 12;

/// A step-down procedure: it multiplies each p-value by the number of pairs that could still be
/// equal, if all pairs with smaller p-values differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Procedure {
    /// Counts only pairs that can be equal together: if a = b and b = c, then a = c.
    #[strum(to_string = "Bergmann-Hommel")]
    BergmannHommel,
    /// Counts all that are left.
    Holm,
}

impl Procedure {
    pub(super) fn for_methods(k: usize) -> Self {
        match k {
            ..=MOST_FOR_BERGMANN_HOMMEL => Self::BergmannHommel,
            _ => Self::Holm,
        }
    }

    /// Every pair of `k` methods with its adjusted p-value, from the smallest.
    pub(super) fn adjust(
        self,
        k: usize,
        p: impl Fn(usize, usize) -> f64,
    ) -> Vec<((usize, usize), f64)> {
        let mut pairs: Vec<_> = (0..k)
            .flat_map(|a| (a + 1..k).map(move |b| (a, b)))
            .collect();
        pairs.sort_by(|x, y| p(x.0, x.1).total_cmp(&p(y.0, y.1)));
        let factors = match self {
            Self::BergmannHommel => Partitions::largest_sets(k, &pairs),
            Self::Holm => (1..=pairs.len()).rev().collect(),
        };
        let product = |(&(a, b), factor)| (p(a, b), p(a, b) * factor as f64);
        let products: Vec<_> = pairs.iter().zip(factors).map(product).collect();
        let mut highest: f64 = 0.0;
        let adjusted = products.chunk_by(|x, y| x.0 == y.0).flat_map(|tie| {
            highest = tie.iter().map(|x| x.1).fold(highest, f64::max);
            std::iter::repeat_n(highest.min(1.0), tie.len())
        });
        pairs.iter().copied().zip(adjusted).collect()
    }
}

/// A walk through all partitions of the methods into groups of equals. The pairs within the groups
/// of one partition are an exhaustive set of hypotheses.
struct Partitions {
    /// For two methods, their pair's place in the order of the p-values.
    places: Vec<Vec<usize>>,
    groups: Vec<Vec<usize>>,
    /// For each pair, the size of the largest set in which it has the smallest p-value.
    largest: Vec<usize>,
}

impl Partitions {
    fn largest_sets(k: usize, pairs: &[(usize, usize)]) -> Vec<usize> {
        let mut places = vec![vec![0; k]; k];
        for (place, &(a, b)) in pairs.iter().enumerate() {
            places[b][a] = place;
        }
        let mut walk = Self {
            places,
            groups: vec![Vec::new(); k],
            largest: vec![0; pairs.len()],
        };
        walk.assign(0, 0, pairs.len());
        walk.largest
    }

    /// Puts `method` and those after it into groups in every way. So far the set has `size` pairs,
    /// of which `first` has the smallest p-value.
    fn assign(&mut self, method: usize, size: usize, first: usize) {
        if method == self.places.len() {
            if let Some(largest) = self.largest.get_mut(first) {
                *largest = size.max(*largest);
            }
            return;
        }
        for group in 0..=method {
            let others = &self.groups[group];
            let places = others.iter().map(|&other| self.places[method][other]);
            let first = places.fold(first, usize::min);
            let joined = others.len();
            self.groups[group].push(method);
            self.assign(method + 1, size + joined, first);
            self.groups[group].pop();
            if joined == 0 {
                break;
            }
        }
    }
}

/// The chance that the range of `k` standard normal values exceeds q = √2 z:
/// k ∫ φ(x) (Φ(x)ᵏ⁻¹ − (Φ(x) − Φ(x − q))ᵏ⁻¹) dx, where x is the largest of them.
pub(super) fn nemenyi_p(k: usize, z: f64) -> f64 {
    // On so smooth a function the trapezoid rule is exact to rounding.
    const STEP: f64 = 0.1;
    let (q, others) = (SQRT_2 * z, (k - 1) as f64);
    let below = |x: f64| libm::erfc(-x / SQRT_2) / 2.0;
    let integrand = |x: f64| {
        let some_far_below = -(others * (-below(x - q) / below(x)).ln_1p()).exp_m1();
        (-x * x / 2.0).exp() / TAU.sqrt() * below(x).powf(others) * some_far_below
    };
    let sum: f64 = (-100..=100)
        .map(|i| integrand(q / 2.0 + f64::from(i) * STEP))
        .sum();
    (k as f64 * sum * STEP).min(1.0)
}

/// The z at which [`nemenyi_p`] is `alpha`.
pub(super) fn nemenyi_z(k: usize, alpha: f64) -> f64 {
    let (mut low, mut high) = (0.0, 40.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        match nemenyi_p(k, middle) > alpha {
            true => low = middle,
            false => high = middle,
        }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nemenyis_critical_values_are_the_published_ones() {
        for (k, alpha, z) in [
            (2, 0.05, 1.960),
            (5, 0.05, 2.728),
            (10, 0.05, 3.164),
            (4, 0.10, 2.291),
        ] {
            assert!((nemenyi_z(k, alpha) - z).abs() < 5e-4, "{k} methods");
        }
    }

    #[test]
    fn nemenyi_on_two_methods_is_the_normal_test_far_into_the_tail() {
        for z in [0.0, 1.0, 6.0, 20.0] {
            assert!(
                (nemenyi_p(2, z) / libm::erfc(z / SQRT_2) - 1.0).abs() < 1e-9,
                "z = {z}"
            );
        }
    }

    #[test]
    fn once_one_of_three_pairs_differs_only_holm_thinks_that_two_may_be_equal() {
        let p = |a: usize, b: usize| [0.125, 0.0625, 0.25][a + b - 1];
        let adjusted = |procedure: Procedure| procedure.adjust(3, p);
        assert_eq!(
            adjusted(Procedure::Holm),
            [((0, 2), 0.1875), ((0, 1), 0.25), ((1, 2), 0.25)]
        );
        assert_eq!(
            adjusted(Procedure::BergmannHommel),
            [((0, 2), 0.1875), ((0, 1), 0.1875), ((1, 2), 0.25)]
        );
    }
}
