//! Whether the methods differ at all (Friedman; Iman and Davenport), and which pairs do.

use std::f64::consts::SQRT_2;

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::posthoc::{self, Procedure};
use super::{CompareError, Ranking};

/// A level of significance, between 0 and 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level(pub f64);

impl Level {
    pub(super) const USUAL: f64 = 0.05;

    pub(super) fn new(alpha: f64) -> Result<Self, CompareError> {
        (alpha > 0.0 && alpha < 1.0)
            .then_some(Self(alpha))
            .ok_or(CompareError::Level(alpha))
    }
}

/// The tests on one table's ranks.
#[derive(Clone, Debug)]
pub(crate) struct Tests {
    pub friedman: TestResult,
    /// F is infinite where all data sets rank the methods alike.
    pub iman_davenport: TestResult,
    /// Of χ² and F's numerator, and of F's denominator.
    pub freedom: [usize; 2],
    pub procedure: Procedure,
    /// The least difference of mean ranks that Nemenyi's test accepts.
    pub critical_difference: f64,
    /// From the largest difference to the smallest.
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TestResult {
    pub statistic: f64,
    pub p: f64,
}

/// Two methods, by their places in the table.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub better: usize,
    pub worse: usize,
    /// Of their mean ranks.
    pub difference: f64,
    pub z: f64,
    pub p: f64,
    /// By the [`Procedure`].
    pub adjusted_p: f64,
    pub nemenyi_p: f64,
}

impl Tests {
    pub(super) fn new(ranking: &Ranking, level: Level) -> Option<Self> {
        let sets = ranking.data.len();
        (sets > 1).then(|| Self::of_sums(&ranking.sums(), &ranking.methods, sets, level))
    }

    fn of_sums(sums: &[f64], methods: &[usize], sets: usize, level: Level) -> Self {
        let (n, k) = (sets as f64, sums.len() as f64);
        // As in the paper, with no correction for ties; that errs on the side of no difference.
        let expected = n * (k + 1.0) / 2.0;
        let squares: f64 = sums.iter().map(|sum| (sum - expected).powi(2)).sum();
        let chi_square = 12.0 * squares / (n * k * (k + 1.0));
        let f = (n - 1.0) * chi_square / (n * (k - 1.0) - chi_square);
        let freedom = [sums.len() - 1, (sums.len() - 1) * (sets - 1)];
        let [between, within] = freedom.map(|degrees| degrees as f64);
        let positive = "two methods and two data sets leave a degree of freedom";
        let f_p = if f.is_finite() {
            FisherSnedecor::new(between, within).expect(positive).sf(f)
        } else {
            // The exact chance that every other data set repeats the first one's order.
            (1..=sums.len()).map(|i| (i as f64).powf(1.0 - n)).product()
        };

        let error = (k * (k + 1.0) / (6.0 * n)).sqrt();
        let z = |a: usize, b: usize| (sums[a] - sums[b]).abs() / n / error;
        let p = |a: usize, b: usize| libm::erfc(z(a, b) / SQRT_2);
        let procedure = Procedure::for_methods(sums.len());
        let pair = |((a, b), adjusted_p)| {
            let (better, worse) = if sums[a] <= sums[b] { (a, b) } else { (b, a) };
            Pair {
                better: methods[better],
                worse: methods[worse],
                difference: (sums[worse] - sums[better]) / n,
                z: z(a, b),
                p: p(a, b),
                adjusted_p,
                nemenyi_p: posthoc::nemenyi_p(sums.len(), z(a, b)),
            }
        };
        let mut pairs = Vec::from_iter(procedure.adjust(sums.len(), p).into_iter().map(pair));
        pairs.sort_by(|a, b| b.difference.total_cmp(&a.difference));
        Self {
            friedman: TestResult {
                statistic: chi_square,
                p: ChiSquared::new(between).expect(positive).sf(chi_square),
            },
            iman_davenport: TestResult {
                statistic: f,
                p: f_p,
            },
            freedom,
            procedure,
            critical_difference: error * posthoc::nemenyi_z(sums.len(), level.0),
            pairs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests(sums: &[f64], sets: usize) -> Tests {
        Tests::of_sums(sums, &Vec::from_iter(0..sums.len()), sets, Level(0.05))
    }

    #[test]
    fn garcia_and_herreras_example_gives_its_statistics_and_p_values() {
        let tests = tests(&[63.0, 97.5, 66.0, 130.0, 93.5], 30);
        assert_eq!(format!("{:.3}", tests.friedman.statistic), "39.647");
        assert_eq!(format!("{:.3}", tests.iman_davenport.statistic), "14.309");
        let digits = |p: f64| format!("{p:.3e}");
        let adjusted: Vec<_> = tests
            .pairs
            .iter()
            .map(|pair| digits(pair.adjusted_p))
            .collect();
        let expected = [
            4.487e-7, 1.042e-6, 0.01152, 0.02909, 0.03185, 0.03185, 0.03829, 0.03829, 1.0, 1.0,
        ];
        assert_eq!(adjusted, expected.map(digits));
    }

    #[test]
    fn data_sets_that_agree_wholly_get_the_exact_chance_of_that() {
        let TestResult { statistic, p } = tests(&[3.0, 6.0, 9.0], 3).iman_davenport;
        assert_eq!(statistic, f64::INFINITY);
        assert!((p - 1.0 / 36.0).abs() < 1e-15);
    }

    #[test]
    fn methods_that_always_tie_do_not_differ() {
        let tests = tests(&[8.0; 3], 4);
        assert_eq!((tests.friedman.p, tests.iman_davenport.p), (1.0, 1.0));
        assert!(
            tests
                .pairs
                .iter()
                .all(|pair| pair.adjusted_p == 1.0 && pair.nemenyi_p > 0.999_999)
        );
    }
}
