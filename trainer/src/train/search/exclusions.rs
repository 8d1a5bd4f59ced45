//! Finds the labels that never occur together, and the groups of which one always holds.

use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2};

use crate::model::Exclusions;

/// Labels that are copies of each other multiply the groups, so the search for them is bounded.
const MOST_STEPS: usize = 10_000;
const MOST_GROUPS: usize = 32;

/// `None` if any two labels that occur also occur together.
pub(super) fn find(labels: ArrayView2<bool>) -> Option<Exclusions> {
    let all = 0..labels.ncols();
    let set =
        |example: usize| Vec::from_iter(all.clone().filter(|&label| labels[[example, label]]));
    let sets = BTreeSet::from_iter((0..labels.nrows()).map(set));
    let mut together = Array2::from_elem((all.len(), all.len()), false);
    for set in &sets {
        for &j in set {
            set.iter().for_each(|&k| together[[j, k]] = true);
        }
    }
    let conflict = |j, k| together[[j, j]] && together[[k, k]] && !together[[j, k]];
    let conflicts = |j| Vec::from_iter(all.clone().filter(|&k| conflict(j, k)));
    let conflicts: Vec<_> = all.clone().map(conflicts).collect();
    conflicts.iter().find(|others| !others.is_empty())?;

    // An exact cover: some label of the first set that a group misses must join it.
    let (mut required, mut open) = (Vec::new(), vec![Vec::new()]);
    for _ in 0..MOST_STEPS {
        let Some(mut group) = open.pop().filter(|_| required.len() < MOST_GROUPS) else {
            break;
        };
        match sets
            .iter()
            .find(|set| !set.iter().any(|label| group.contains(label)))
        {
            Some(missed) => {
                let fits = |&&new: &&usize| group.iter().all(|&old| conflict(old, new));
                open.extend(
                    missed
                        .iter()
                        .filter(fits)
                        .map(|&new| [&group[..], &[new]].concat()),
                );
            }
            None if group.len() > 1 => {
                group.sort_unstable();
                required.push(group);
            }
            None => {}
        }
    }
    required.sort();
    Some(Exclusions {
        conflicts,
        required,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(sets: &[&str]) -> Option<Exclusions> {
        let has = |(example, label): (usize, usize)| {
            sets[example].contains(char::from(b'a' + label as u8))
        };
        find(Array2::from_shape_fn((sets.len(), 5), has).view())
    }

    #[test]
    fn one_of_three_speeds_always_holds_and_a_fault_goes_with_some() {
        // No example has `e`, so nothing is known of it.
        let found = of(&["a", "b", "c", "bd", "cd"]).unwrap();
        assert_eq!(
            found.conflicts,
            [&[1, 2, 3][..], &[0, 2], &[0, 1], &[0], &[]]
        );
        assert_eq!(found.required, [[0, 1, 2]]);
    }

    #[test]
    fn an_example_without_labels_makes_none_required() {
        assert!(of(&["a", "b", ""]).unwrap().required.is_empty());
    }

    #[test]
    fn two_sets_of_classes_are_two_groups() {
        assert_eq!(
            of(&["ac", "ad", "bc", "bd"]).unwrap().required,
            [[0, 1], [2, 3]]
        );
    }

    #[test]
    fn labels_that_have_all_met_exclude_nothing() {
        assert_eq!(of(&["ab", "bc", "ac", ""]), None);
    }
}
