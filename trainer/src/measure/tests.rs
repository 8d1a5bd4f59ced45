use ndarray::{Array2, array, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn bits(rows: Array2<u8>) -> Array2<bool> {
    rows.mapv(|bit| bit == 1)
}

fn score(truth: &Array2<bool>, tags: Array2<bool>, scores: Option<Array2<f32>>) -> Scores {
    let mut all = Scores::default();
    all.add_fold(truth.view(), &Answers { tags, scores });
    all
}

#[track_caller]
fn assert_means(scores: &Scores, measures: &[Measure], expected: &[f64]) {
    for (&measure, expected) in measures.iter().zip(expected) {
        let got = scores.mean(measure).unwrap();
        assert!((got - expected).abs() < 1e-12, "{measure}: {got}");
    }
}

#[test]
fn two_empty_sets_agree_and_one_empty_set_does_not() {
    let of = |y: [u8; 2], h: [u8; 2]| score(&bits(array![y]), bits(array![h]), None);
    let sets = Measure::OF_SETS;
    assert_means(&of([0, 0], [0, 0]), sets, &[1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    assert_means(&of([0, 0], [1, 0]), sets, &[0.0, 0.0, 0.0, 0.0, 0.5, 1.0]);
    assert_means(&of([1, 1], [0, 0]), sets, &[0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_ranking_is_measured_as_by_hand() {
    let of = |y: [u8; 4], s: [f32; 4]| score(&bits(array![y]), bits(array![y]), Some(array![s]));
    let (rankings, falling) = (Measure::OF_RANKINGS, [0.9, 0.7, 0.4, 0.1]);
    // The true labels are second and third, each below one of the two false ones.
    let precision = (1.0 / 2.0 + 2.0 / 3.0) / 2.0;
    let middle = of([0, 1, 1, 0], falling);
    assert_means(&middle, rankings, &[1.0, 2.0, 0.5, precision]);
    assert_means(&of([1, 0, 0, 0], falling), rankings, &[0.0, 0.0, 0.0, 1.0]);
    assert_means(&of([0; 4], falling), rankings, &[0.0, 0.0, 0.0, 1.0]);
    assert_means(&of([1; 4], falling), rankings, &[0.0, 3.0, 0.0, 1.0]);
    let tied = of([1, 0, 0, 0], [0.5, 0.5, 0.1, 0.1]);
    assert_means(&tied, rankings, &[1.0, 1.0, 1.0 / 3.0, 0.5]);
}

#[test]
fn a_method_without_scores_has_no_ranking_measures() {
    let scores = score(&bits(array![[1]]), bits(array![[1]]), None);
    assert_eq!(scores.mean(Measure::Coverage), None);
    assert!(scores.curve(0).is_empty());
}

#[test]
fn the_mean_is_over_examples_and_the_spread_over_folds() {
    let mut scores = score(&bits(array![[1]]), bits(array![[0]]), None);
    assert_eq!(scores.spread(Measure::F1), None);
    let tags = bits(array![[1], [1], [1]]);
    scores.add_fold(tags.clone().view(), &Answers { tags, scores: None });
    assert_eq!(scores.mean(Measure::F1), Some(0.75));
    assert_eq!(scores.spread(Measure::F1), Some(0.5f64.sqrt()));
}

#[test]
fn false_alarms_are_a_share_of_the_negatives() {
    let truth = bits(array![[1, 1], [0, 1], [0, 1], [0, 1], [0, 1]]);
    let tags = bits(array![[1, 1], [1, 1], [0, 1], [0, 0], [0, 0]]);
    let labels = score(&truth, tags, None).labels();
    assert_eq!((labels[0].support, labels[0].false_alarms), (1, 0.25));
    assert_eq!((labels[1].support, labels[1].false_alarms), (5, 0.0));
}

#[test]
fn a_curve_has_a_point_for_each_score() {
    let truth = bits(array![[1], [0], [1], [0]]);
    let scores = array![[1.0], [0.8], [0.3], [0.0]];
    let curve = score(&truth, truth.clone(), Some(scores)).curve(0);
    let curve: Vec<_> = curve.iter().map(|p| (p.recall, p.precision)).collect();
    let by_hand = [(0.5, 1.0), (0.5, 0.5), (1.0, 2.0 / 3.0), (1.0, 0.5)];
    assert_eq!(curve, by_hand);
}

/// Truth, tags and scores that are often empty, full, tied or not even numbers.
fn any_answers() -> impl Strategy<Value = (Array2<bool>, Array2<bool>, Array2<f32>)> {
    let share = || prop::sample::select(vec![0.0, 0.2, 0.5, 1.0]);
    (2..12usize, 1..6usize, share(), share()).prop_flat_map(|(n, m, truths, tags)| {
        let score = prop::sample::select(vec![0.0, 0.2, 0.5, 0.9, 1.0, f32::NAN]);
        let cell = (
            prop::bool::weighted(truths),
            prop::bool::weighted(tags),
            score,
        );
        prop::collection::vec(cell, n * m).prop_map(move |cells| {
            let cells = Array2::from_shape_vec((n, m), cells).unwrap();
            (cells.map(|c| c.0), cells.map(|c| c.1), cells.map(|c| c.2))
        })
    })
}

fn is_by_label(measure: Measure) -> bool {
    matches!(measure, Measure::MicroF1 | Measure::MacroF1)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_figure_is_in_range_whatever_a_fold_lacks((truth, tags, ranks) in any_answers()) {
        let mut folded = Scores::default();
        for rows in [s![..1, ..], s![1..1, ..], s![1.., ..]] {
            let (tags, ranks) = (tags.slice(rows).to_owned(), ranks.slice(rows).to_owned());
            folded.add_fold(truth.slice(rows), &Answers { tags, scores: Some(ranks) });
        }
        let is_scored = truth.iter().chain(&tags).any(|&it| it);
        let whole = score(&truth, tags, Some(ranks));
        for &measure in Measure::ALL {
            let most = if measure.is_share() { 1.0 } else { truth.ncols() as f64 - 1.0 };
            prop_assert_eq!(folded.mean(measure).is_some(), is_scored || !is_by_label(measure));
            let Some(mean) = folded.mean(measure) else { continue };
            prop_assert!((0.0..=most).contains(&mean), "{measure} is {mean}");
            match folded.spread(measure) {
                Some(spread) => prop_assert!((0.0..=most).contains(&spread)),
                None => prop_assert!(is_by_label(measure)),
            }
            prop_assert!((mean - whole.mean(measure).unwrap()).abs() < 1e-12);
        }
        for label in folded.labels().into_iter().chain([folded.micro_mean(), folded.macro_mean()]) {
            for share in [label.precision, label.recall, label.f1, label.false_alarms] {
                prop_assert!((0.0..=1.0).contains(&share));
            }
        }
    }

    #[test]
    fn swapping_truth_and_answer_swaps_only_precision_and_recall((y, h, _) in any_answers()) {
        let (forth, back) = (score(&y, h.clone(), None), score(&h, y, None));
        prop_assert_eq!(forth.mean(Measure::Precision), back.mean(Measure::Recall));
        for &measure in &Measure::OF_SETS[2..] {
            prop_assert_eq!(forth.mean(measure), back.mean(measure));
        }
    }

    #[test]
    fn the_truth_itself_is_perfect((truth, _, _) in any_answers()) {
        let scores = score(&truth, truth.clone(), Some(truth.mapv(f32::from)));
        for &measure in Measure::ALL.iter().filter(|measure| measure.is_share()) {
            let is_scored = truth.iter().any(|&it| it) || !is_by_label(measure);
            prop_assert_eq!(scores.mean(measure), is_scored.then_some(f64::from(!measure.is_loss())));
        }
    }
}
