//! Gives each fold its share of each label. Both functions return the fold of each example.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

fn labels_of(labels: ArrayView2<'_, bool>, example: usize) -> impl Iterator<Item = usize> {
    (0..labels.ncols()).filter(move |&label| labels[[example, label]])
}

/// Iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011): the label with the fewest
/// examples left goes first, each of its examples to the fold that has the fewest of that label.
/// Folds differ in size by at most one. The time is O(n · (m + k) + m²).
pub(super) fn examples(labels: ArrayView2<bool>, k: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let (n, m) = labels.dim();
    let mut order: Vec<_> = (0..n).collect();
    order.shuffle(random);
    let mut carriers = vec![Vec::new(); m];
    for &example in &order {
        labels_of(labels, example).for_each(|label| carriers[label].push(example));
    }

    let mut left: Vec<_> = carriers.iter().map(Vec::len).collect();
    let mut room: Vec<_> = (0..k).map(|fold| (n + fold) / k).collect();
    let mut held = Array2::<usize>::zeros((m, k));
    let mut fold_of = vec![None; n];
    while let Some(rarest) = (0..m).filter(|&j| left[j] > 0).min_by_key(|&j| left[j]) {
        for &example in &carriers[rarest] {
            if fold_of[example].is_some() {
                continue;
            }
            let fold = take_room(&mut room, |fold| held[[rarest, fold]]);
            fold_of[example] = Some(fold);
            for label in labels_of(labels, example) {
                held[[label, fold]] += 1;
                left[label] -= 1;
            }
        }
    }
    for &example in &order {
        fold_of[example].get_or_insert_with(|| take_room(&mut room, |_| 0));
    }
    fold_of.into_iter().flatten().collect()
}

/// Takes a place in the fold that holds least, and among those in the emptiest.
fn take_room(room: &mut [usize], held: impl Fn(usize) -> usize) -> usize {
    let fold = (0..room.len())
        .filter(|&fold| room[fold] > 0)
        .min_by_key(|&fold| (held(fold), usize::MAX - room[fold]))
        .expect("the folds have one place for each example");
    room[fold] -= 1;
    fold
}

struct Group {
    examples: Vec<usize>,
    /// The group's share of each label that it has. "Label" m is carried by every example, so
    /// that balancing it balances the folds' sizes.
    shares: Vec<(usize, f64)>,
    weight: f64,
}

/// Whole groups, the weightiest first, each to the fold where it adds least to the sum of the
/// squares of the folds' shares. An empty fold always adds least, so none stays empty.
pub(super) fn groups(
    ids: &[u32],
    labels: ArrayView2<bool>,
    k: usize,
    random: &mut ChaCha8Rng,
) -> Vec<usize> {
    let m = labels.ncols();
    let carried = |example| labels_of(labels, example).chain([m]);
    let mut members = BTreeMap::<u32, Vec<usize>>::new();
    let mut totals = vec![0.0; m + 1];
    for (example, &id) in ids.iter().enumerate() {
        members.entry(id).or_default().push(example);
        carried(example).for_each(|label| totals[label] += 1.0);
    }

    let weigh = |examples: Vec<usize>| {
        let mut counts = BTreeMap::<usize, f64>::new();
        for label in examples.iter().flat_map(|&example| carried(example)) {
            *counts.entry(label).or_default() += 1.0;
        }
        let shares: Vec<_> = counts.iter().map(|(&j, n)| (j, n / totals[j])).collect();
        let weight = shares.iter().map(|(_, share)| share * share).sum();
        Group {
            examples,
            shares,
            weight,
        }
    };
    let mut groups: Vec<_> = members.into_values().map(weigh).collect();
    groups.shuffle(random);
    groups.sort_by(|a, b| b.weight.total_cmp(&a.weight));

    let k = k.min(groups.len());
    let mut held = Array2::<f64>::zeros((k, m + 1));
    let mut fold_of = vec![0; ids.len()];
    for group in groups {
        let cost = |fold| -> f64 { group.shares.iter().map(|&(j, s)| s * held[[fold, j]]).sum() };
        let fold = (0..k)
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            .expect("there are folds");
        for &(label, share) in &group.shares {
            held[[fold, label]] += share;
        }
        for example in group.examples {
            fold_of[example] = fold;
        }
    }
    fold_of
}
