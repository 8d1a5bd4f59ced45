//! The label set with the best expected measure, exactly, under a distribution over all sets.
//!
//! A set is a bit mask, and a distribution has one probability for each mask. Trying each answer
//! against each truth would take 4^m steps; nothing here takes more than m · 2^m.

use crate::measure::Target;
use crate::train::best;

/// Macro F1 is no measure of one example, so it gets the answer for F1.
pub(super) fn choose(joint: &[f64], target: Target) -> usize {
    match target {
        Target::F1 | Target::MacroF1 => for_f1(joint),
        Target::Jaccard => for_jaccard(joint),
        Target::ZeroOne => best(joint),
        Target::Hamming => {
            let likely = marginals(joint).into_iter().map(|p| usize::from(p > 0.5));
            likely.enumerate().map(|(label, bit)| bit << label).sum()
        }
    }
}

/// The probability of each label.
pub(super) fn marginals(joint: &[f64]) -> Vec<f64> {
    let with = |label: u32| joint.chunks(1 << label).skip(1).step_by(2).flatten().sum();
    (0..joint.len().ilog2()).map(with).collect()
}

/// Among answers of k labels, E[F1] = Σ over i in H of Σₛ 2 P(i ∈ Y, |Y| = s) / (s + k), so the
/// best of them holds the k labels with the largest terms (Dembczyński and others, 2011).
fn for_f1(joint: &[f64]) -> usize {
    let m = joint.len().ilog2() as usize;
    let mut by_size = vec![vec![0.0; m + 1]; m];
    for (set, p) in joint.iter().enumerate() {
        let (size, mut rest) = (set.count_ones() as usize, set);
        while rest != 0 {
            by_size[rest.trailing_zeros() as usize][size] += p;
            rest &= rest - 1;
        }
    }
    let mut candidates = vec![(0, joint[0])];
    for k in 1..=m {
        let share = |(sizes, p): (usize, &f64)| 2.0 * p / sizes as f64;
        let term = |by_size: &Vec<f64>| (k..).zip(by_size).map(share).sum();
        let mut terms: Vec<(usize, f64)> = by_size.iter().map(term).enumerate().collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let top = terms[..k].iter();
        candidates.push(top.fold((0, 0.0), |(set, sum), (label, term)| {
            (set | 1 << label, sum + term)
        }));
    }
    candidates[best(candidates.iter().map(|candidate| candidate.1))].0
}

/// For a non-empty H, Jaccard = (|Y| + |H|) / |Y∪H| − 1.
fn for_jaccard(joint: &[f64]) -> usize {
    let size = |set: usize| f64::from(set.count_ones());
    let plain = over_union(joint.to_vec());
    let sized = over_union((0..joint.len()).map(|set| size(set) * joint[set]).collect());
    best((0..joint.len()).map(|set| match set {
        0 => joint[0],
        _ => sized[set] + size(set) * plain[set] - 1.0,
    }))
}

/// Turns f into g(H) = Σ over Y of f(Y) / |Y∪H|, for every non-empty H.
///
/// 1 / |U| is the sum, over the sets T that contain U, of 1 / (|T| · C(m, |T|)). So sum f over
/// subsets, weigh each T, and sum over supersets. No term is negative, so nothing cancels.
fn over_union(mut f: Vec<f64>) -> Vec<f64> {
    let m = f.len().ilog2() as usize;
    let mut weights = vec![0.0; m + 1];
    let mut binomial = 1.0;
    for (size, weight) in weights.iter_mut().enumerate().skip(1) {
        binomial *= (m + 1 - size) as f64 / size as f64;
        *weight = 1.0 / (size as f64 * binomial);
    }
    for_each_pair(&mut f, |without, with| *with += *without);
    for (set, sum) in f.iter_mut().enumerate() {
        *sum *= weights[set.count_ones() as usize];
    }
    for_each_pair(&mut f, |without, with| *without += *with);
    f
}

/// Label by label, visits each set without the label together with the same set with it.
fn for_each_pair(values: &mut [f64], visit: impl Fn(&mut f64, &mut f64)) {
    for label in 0..values.len().ilog2() {
        for block in values.chunks_exact_mut(2 << label) {
            let (without, with) = block.split_at_mut(1 << label);
            without.iter_mut().zip(with).for_each(|(a, b)| visit(a, b));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::measure::Overlap;

    fn expected_gain(joint: &[f64], answer: usize, target: Target) -> f64 {
        let count = |set: usize| set.count_ones() as usize;
        let against = |truth: usize| Overlap {
            hits: count(truth & answer),
            truth: count(truth),
            answered: count(answer),
            size: count(joint.len() - 1),
        };
        joint
            .iter()
            .enumerate()
            .map(|(truth, p)| p * against(truth).gain(target))
            .sum()
    }

    #[test]
    fn no_set_does_better_by_plain_enumeration() {
        let random = &mut ChaCha8Rng::seed_from_u64(6);
        for case in 0..350 {
            // High powers give distributions with a few peaks, on which the targets disagree.
            let (m, power) = (1 + case % 7, 1 + 6 * (case % 5));
            let weights: Vec<f64> = (0..1 << m)
                .map(|_| random.random::<f64>().powi(power))
                .collect();
            let joint: Vec<_> = weights
                .iter()
                .map(|w| w / weights.iter().sum::<f64>())
                .collect();
            for &target in Target::ALL {
                let all = (0..joint.len()).map(|set| expected_gain(&joint, set, target));
                let ours = expected_gain(&joint, choose(&joint, target), target);
                assert!(
                    all.fold(0.0, f64::max) - ours < 1e-12,
                    "{target} in case {case}"
                );
            }
        }
    }
}
