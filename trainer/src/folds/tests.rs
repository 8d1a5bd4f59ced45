use ndarray::Array2;
use proptest::prelude::*;

use super::*;
use crate::data::Span;

fn windows(count: usize, length: usize, stride: usize) -> Vec<Span> {
    let span = |i| Span {
        group: 0,
        rows: i * stride..i * stride + length,
    };
    (0..count).map(span).collect()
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
    let grouping = Grouping::Timeline(windows(12, 10, 4));
    let folds = split(&grouping, Array2::default((12, 1)).view(), 3, 0).unwrap();
    assert_eq!(folds.rule, FoldRule::TimeBlocks);
    // Windows 4 to 7 cover rows 16 to 37; window 1 ends at 13 and window 10 starts at 40.
    assert_eq!(folds.splits[1].test, [4, 5, 6, 7]);
    assert_eq!(folds.splits[1].train, [0, 1, 10, 11]);
}

#[test]
fn a_log_whose_windows_all_overlap_is_refused() {
    let grouping = Grouping::Timeline(windows(4, 10, 1));
    let outcome = split(&grouping, Array2::default((4, 1)).view(), 2, 0);
    assert_eq!(outcome, Err(FoldError::AllOverlap));
}

#[test]
fn the_inner_folds_of_one_remaining_group_are_blocks_of_time() {
    let mut spans = windows(20, 10, 10);
    spans[10..].iter_mut().for_each(|span| span.group = 1);
    let grouping = Grouping::Timeline(spans);
    let outer = split(&grouping, Array2::default((20, 1)).view(), 10, 0).unwrap();
    assert_eq!((outer.rule, outer.splits.len()), (FoldRule::Groups, 2));
    let inner = grouping.select(&outer.splits[0].train);
    let inner = split(&inner, Array2::default((10, 1)).view(), 5, 0).unwrap();
    assert_eq!(inner.rule, FoldRule::TimeBlocks);
}

#[test]
fn short_episodes_stay_whole_and_a_long_one_gives_a_block_to_each_fold() {
    // Twelve episodes of five windows, then one of forty.
    let labels = Array2::from_shape_fn((100, 1), |(i, _)| i >= 60 || i / 5 % 2 == 0);
    let folds = split(
        &Grouping::Timeline(windows(100, 10, 10)),
        labels.view(),
        4,
        0,
    )
    .unwrap();
    assert_eq!(folds.splits[1].test, Vec::from_iter((15..30).chain(70..80)));
}

proptest! {
    #[test]
    fn no_training_window_shares_a_row_with_a_tested_one(
        (count, length, stride) in (2..150usize, 1..20usize, 1..20usize),
        (episode, k) in (1..60usize, 2..12usize),
    ) {
        let spans = windows(count, length, stride);
        let labels = Array2::from_shape_fn((count, 1), |(i, _)| i / episode % 2 == 0);
        let Ok(folds) = split(&Grouping::Timeline(spans.clone()), labels.view(), k, 0) else {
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
