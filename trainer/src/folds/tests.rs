use ndarray::Array2;
use proptest::prelude::*;

use super::*;

fn windows(labels: &Array2<bool>, length: usize, stride: usize) -> Grouping {
    let places = (0..labels.nrows()).map(|i| (0, 0, i * stride..i * stride + length));
    Grouping::timeline(places, labels.view())
}

/// Windows that do not overlap, with one label for each string: `1` is on.
fn blocks(labels: &[&str], k: usize) -> Folds {
    let shape = (labels[0].len(), labels.len());
    let labels = Array2::from_shape_fn(shape, |(i, j)| labels[j].as_bytes()[i] == b'1');
    split(&windows(&labels, 10, 10), labels.view(), k, 0).unwrap()
}

/// The fold of each example, as a digit.
fn digits(folds: &Folds) -> String {
    let each = folds
        .splits
        .iter()
        .zip('0'..)
        .flat_map(|(split, digit)| split.test.iter().map(move |&i| (i, digit)));
    std::collections::BTreeMap::from_iter(each)
        .into_values()
        .collect()
}

fn positives(labels: &Array2<bool>, label: usize, examples: &[usize]) -> usize {
    examples.iter().filter(|&&i| labels[[i, label]]).count()
}

proptest! {
    #[test]
    fn every_example_is_tested_once_and_never_on_its_own_group(
        rows in prop::collection::vec((0..12u32, any::<[bool; 3]>()), 2..60),
        k in 2..12usize,
        seed: u64,
    ) {
        let labels = Array2::from_shape_fn((rows.len(), 3), |(i, j)| rows[i].1[j]);
        let ids: Vec<_> = rows.iter().map(|row| row.0).collect();
        for folds in [
            split(&Grouping::Independent, labels.view(), k, seed)?,
            split(&Grouping::Groups(ids.clone()), labels.view(), k, seed)?,
            shuffled(rows.len(), k, seed)?,
        ] {
            let mut tested = Vec::new();
            for Split { train, test } in &folds.splits {
                prop_assert!(!train.is_empty() && !test.is_empty());
                prop_assert_eq!(train.len() + test.len(), rows.len());
                let shared = train.iter().any(|&a| test.iter().any(|&b| ids[a] == ids[b]));
                prop_assert!(folds.rule != FoldRule::Groups || !shared);
                tested.extend_from_slice(test);
            }
            tested.sort_unstable();
            prop_assert!(tested.into_iter().eq(0..rows.len()));
        }
    }
}

#[test]
fn stratification_gives_each_fold_its_share_of_a_rare_label() {
    let labels = Array2::from_shape_fn((500, 2), |(i, j)| [i < 10, i % 2 == 0][j]);
    let folds = split(&Grouping::Independent, labels.view(), 10, 1).unwrap();
    for Split { test, .. } in &folds.splits {
        assert_eq!(test.len(), 50);
        assert_eq!(positives(&labels, 0, test), 1);
        assert_eq!(positives(&labels, 1, test), 25);
    }
}

#[test]
fn groups_with_a_rare_label_go_to_different_folds() {
    let ids = (0..200).map(|i| i / 5).collect();
    let labels = Array2::from_shape_fn((200, 1), |(i, _)| i < 20);
    let folds = split(&Grouping::Groups(ids), labels.view(), 4, 1).unwrap();
    for Split { test, .. } in &folds.splits {
        assert_eq!((test.len(), positives(&labels, 0, test)), (50, 5));
    }
}

#[test]
fn windows_that_overlap_a_block_of_time_are_purged_from_its_training_side() {
    let grouping = windows(&Array2::default((12, 1)), 10, 4);
    let folds = split(&grouping, Array2::default((12, 1)).view(), 3, 0).unwrap();
    assert_eq!(folds.rule, FoldRule::TimeBlocks);
    // Windows 4 to 7 cover rows 16 to 37; window 1 ends at 13 and window 10 starts at 40.
    assert_eq!(folds.splits[1].test, [4, 5, 6, 7]);
    assert_eq!(folds.splits[1].train, [0, 1, 10, 11]);
}

#[test]
fn a_log_whose_windows_all_overlap_is_refused() {
    let grouping = windows(&Array2::default((4, 1)), 10, 1);
    let outcome = split(&grouping, Array2::default((4, 1)).view(), 2, 0);
    assert_eq!(outcome, Err(FoldError::AllOverlap));
}

#[test]
fn the_inner_folds_of_one_remaining_group_are_blocks_of_time() {
    let places = (0..20).map(|i| (i as u32 / 10, i / 10, 10 * i..10 * i + 10));
    let grouping = Grouping::timeline(places, Array2::default((20, 1)).view());
    let outer = split(&grouping, Array2::default((20, 1)).view(), 10, 0).unwrap();
    assert_eq!((outer.rule, outer.splits.len()), (FoldRule::Groups, 2));
    let inner = grouping.select(&outer.splits[0].train);
    let inner = split(&inner, Array2::default((10, 1)).view(), 5, 0).unwrap();
    assert_eq!(inner.rule, FoldRule::TimeBlocks);
}

#[test]
fn with_enough_episodes_none_is_split_however_long() {
    let folds = blocks(&["..11..11..111111111111.."], 10);
    assert_eq!(digits(&folds), "001122334455555555555566");
    assert!(folds.split_labels.is_empty());
}

#[test]
fn an_episode_stays_whole_while_another_label_changes() {
    let folds = blocks(&["1111..1111..1111", "..11...11...11.."], 10);
    assert_eq!(digits(&folds), "0000112222334444");
    assert!(folds.split_labels.is_empty());
}

#[test]
fn with_too_few_a_long_one_gives_a_block_to_each_fold_and_the_label_is_named() {
    let folds = blocks(&["........11111111"], 4);
    assert_eq!(digits(&folds), "0011223322330011");
    let why = folds.optimism(&["worn".into()]).unwrap().to_string();
    assert!(
        why.contains("optimistic") && why.contains("`worn`"),
        "{why}"
    );
}

#[test]
fn episodes_that_lie_close_together_still_go_to_different_folds() {
    let (rare, common) = ("11.11.11".to_owned() + &".".repeat(52), "..1".repeat(20));
    let folds = digits(&blocks(&[&rare, &common], 3));
    let of_episodes = [0, 3, 6].map(|first| folds.as_bytes()[first]);
    assert_eq!(
        std::collections::BTreeSet::from(of_episodes).len(),
        3,
        "{folds}"
    );
}

#[test]
fn an_inner_fold_does_not_join_two_episodes_across_a_pause_that_was_held_out() {
    let labels = Array2::from_shape_fn((28, 1), |(i, _)| i / 4 % 2 == 1);
    let kept = Vec::from_iter((0..8).chain(12..28));
    let (grouping, labels) = (
        windows(&labels, 1, 1).select(&kept),
        labels.select(ndarray::Axis(0), &kept),
    );
    let folds = split(&grouping, labels.view(), 6, 0).unwrap();
    assert_eq!(digits(&folds), "000011112222333344445555");
}

proptest! {
    #[test]
    fn no_training_window_shares_a_row_with_a_tested_one(
        (count, length, stride) in (2..150usize, 1..20usize, 1..20usize),
        (episode, k) in (1..60usize, 2..12usize),
    ) {
        let labels = Array2::from_shape_fn((count, 1), |(i, _)| i / episode % 2 == 0);
        let Ok(folds) = split(&windows(&labels, length, stride), labels.view(), k, 0) else {
            prop_assert!(count * stride < 6 * length);
            return Ok(());
        };
        prop_assert_eq!(folds.splits.iter().map(|split| split.test.len()).sum::<usize>(), count);
        for Split { train, test } in &folds.splits {
            prop_assert!(!test.is_empty());
            let apart = |i: &usize| test.iter().all(|t| t.abs_diff(*i) * stride >= length);
            prop_assert_eq!(train, &(0..count).filter(apart).collect::<Vec<_>>());
        }
    }
}
