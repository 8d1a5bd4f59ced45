use ndarray::{Array2, Axis};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;

fn held_out(independent: Array2<f32>, dependent: Array2<f32>, truth: Array2<bool>) -> HeldOut {
    let half = truth.nrows() / 2;
    let folds = vec![0..half, half..truth.nrows()];
    HeldOut {
        independent,
        dependent,
        truth,
        folds,
        refitted: None,
    }
}

/// An h¹ whose logits are the true log-odds plus each label's `errors`, and an h² of noise.
fn simulated(examples: usize, errors: &[f32]) -> HeldOut {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut uniform = || {
        Array2::from_shape_simple_fn((examples, errors.len()), || {
            random.random_range(-4.0..4.0_f32)
        })
    };
    let (odds, noise) = (uniform(), uniform());
    let truth = odds.mapv(|odds| random.random::<f32>() < 1.0 / (1.0 + (-odds).exp()));
    held_out(odds + ndarray::aview1(errors), noise, truth)
}

fn goal(target: Target, aggregations: &[Aggregation], labels: usize) -> Goal {
    Goal {
        target,
        aggregations: aggregations.into(),
        label_sets: LabelSets::Together,
        caps: vec![Caps::default(); labels],
        exclusions: None,
    }
}

fn gain(truth: ArrayView2<bool>, tags: ArrayView2<bool>, target: Target) -> f64 {
    ndarray::aview1(&gains(truth, tags, target)).mean().unwrap()
}

#[test]
fn hamming_loss_undoes_each_labels_miscalibration() {
    let errors = [1.0, 1.0, 1.0, 1.0, -2.0];
    let decision = decide(
        &simulated(20_000, &errors),
        &goal(Target::Hamming, &[Aggregation::Independent], 5),
    );
    for ([threshold, _], error) in decision.thresholds.iter().zip(errors) {
        assert!(
            (threshold - error).abs() <= 0.5,
            "{:?}",
            decision.thresholds
        );
    }
}

#[test]
fn an_h2_of_noise_is_left_out() {
    let all = [
        Aggregation::Or,
        Aggregation::Dependent,
        Aggregation::Blend(0.5),
        Aggregation::Independent,
    ];
    for &target in Target::ALL {
        let decision = decide(&simulated(4000, &[0.0; 3]), &goal(target, &all, 3));
        assert_eq!(decision.aggregation, Aggregation::Independent, "{target}");
    }
}

#[test]
fn an_h2_that_knows_more_is_kept() {
    let mut logits = simulated(1000, &[0.0; 3]);
    std::mem::swap(&mut logits.independent, &mut logits.dependent);
    let choices = [
        Aggregation::Independent,
        Aggregation::Or,
        Aggregation::Dependent,
    ];
    assert_eq!(
        decide(&logits, &goal(Target::Hamming, &choices, 3)).aggregation,
        Aggregation::Dependent
    );
}

#[test]
fn a_label_with_three_examples_keeps_the_shared_threshold() {
    let mut logits = simulated(2000, &[0.0; 3]);
    for example in 0..2000 {
        logits.truth[[example, 2]] = example < 3;
        logits.independent[[example, 2]] = if example < 3 { -3.0 } else { -9.0 };
    }
    let decision = decide(&logits, &goal(Target::F1, &[Aggregation::Independent], 3));
    assert!(
        decision.thresholds[2][0] > -2.0,
        "{:?}",
        decision.thresholds
    );
}

#[test]
fn a_cap_holds_for_its_label_and_is_used_up() {
    let logits = simulated(4000, &[0.0; 2]);
    let mut goal = goal(Target::F1, &[Aggregation::Or], 2);
    goal.caps[0].share = Some(0.02);
    let tags = logits.tags(&decide(&logits, &goal), ..);
    let rate = |label| Overlap::of(logits.truth.column(label), tags.column(label)).false_alarms();
    assert!(
        (0.019..=0.02).contains(&rate(0)) && rate(1) > 0.1,
        "{} {}",
        rate(0),
        rate(1)
    );
}

#[test]
fn zero_one_loss_answers_only_with_sets_that_occur() {
    // Labels 0 and 1 always come together, and 2 and 3 do when they don't.
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let truth = Array2::from_shape_fn((1000, 4), |(example, label)| example % 2 == label / 2);
    let logits = truth.mapv(|y| if y { 1.0 } else { -1.0 } + random.random_range(-2.0..2.0));
    let logits = held_out(logits.clone(), logits, truth);
    let decision = decide(&logits, &goal(Target::ZeroOne, &[Aggregation::Or], 4));
    let tags = logits.tags(&decision, ..);
    assert!(
        tags.axis_iter(Axis(0))
            .all(|h| h[0] == h[1] && h[2] == h[3] && h[0] != h[2])
    );
    assert!(gain(logits.truth.view(), tags.view(), Target::ZeroOne) > 0.9);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn the_one_pass_curve_is_what_the_runtime_scores_at_each_threshold(
        cells in prop::collection::vec((-100..100_i8, any::<bool>()), 24),
        target in prop::sample::select(vec![Target::F1, Target::Jaccard, Target::Hamming, Target::ZeroOne]),
    ) {
        let logits = Array2::from_shape_fn((6, 4), |(i, j)| f32::from(cells[4 * i + j].0) / 16.0);
        let truth = Array2::from_shape_fn((6, 4), |(i, j)| cells[4 * i + j].1);
        let curves = shared::by_example(&Levels::of(logits.view()), truth.view(), target);
        let unit = if target == Target::Hamming { 24.0 } else { 6.0 };
        let nothing = gain(truth.view(), truth.mapv(|_| false).view(), target);
        for (curve, label_set) in curves.iter().zip([LabelSetRule::Each, LabelSetRule::AtLeastOne]) {
            for (step, swept) in curve.iter().enumerate() {
                let thresholds = vec![[grid::threshold(step); 2]; 4];
                let decision = Decision { aggregation: Aggregation::Independent, thresholds, label_set: label_set.clone() };
                let tags = decision.apply(logits.view(), logits.view());
                prop_assert!((nothing + swept / unit - gain(truth.view(), tags.view(), target)).abs() < 1e-9);
            }
        }
    }
}
