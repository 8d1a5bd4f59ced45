//! Hidden layers and trees: in integers, in explanations, and in forged files.

use aid_runtime::internal::{Section, section};
use aid_runtime::{ModelView, PredictError};

use super::loader::mend_checksum;
use super::*;
use crate::data::Row;

/// The pump, where one tree adds 2 to `hot` above 70 °C, and another 1 if it also vibrates.
fn with_a_tree() -> (Schema, Parameters, Features) {
    let (schema, mut parameters, training) = pump();
    let split = |feature, threshold, children| Split {
        threshold,
        feature,
        children,
    };
    parameters.expansion.trees = vec![Tree(vec![
        split(0, 1.0, [128, 1]),
        split(2, 0.0, [129, 130]),
    ])];
    parameters.dependent = None;
    parameters.independent.weights = array![[0.0, 0.0, 0.0, 0.0, 2.0, 3.0], [0.0; 6]];
    parameters.independent.bias[0] = -1.0;
    (schema, parameters, training)
}

#[test]
fn a_tree_gives_the_weight_of_its_leaf_and_a_value_at_a_threshold_goes_below() {
    let (schema, parameters, training) = with_a_tree();
    for &weights in Weights::ALL {
        let model = Model::encode(&schema, &parameters, weights, &training, None).unwrap();
        let mut predictor = model.predictor();
        for (heat, vibration, logit) in [(70.0, 0.5, -1.0), (71.0, 0.29, 1.0), (71.0, 0.31, 2.0)] {
            let [found, _] = predictor
                .predict(&[heat, 2.0, vibration])
                .unwrap()
                .sums(0)
                .unwrap();
            assert!(
                (found - logit).abs() < 0.012,
                "{weights}: {found} for {logit}"
            );
        }
        let explained = predictor.explain(Row::Dense(&[90.0, 4.0, 0.6]), 3).unwrap();
        assert_eq!(explained[0].features[0].0, 0, "{weights}");
    }
}

#[test]
fn a_tree_that_loops_or_points_outside_itself_is_refused() {
    let (schema, parameters, training) = with_a_tree();
    for &weights in Weights::ALL {
        let model = Model::encode(&schema, &parameters, weights, &training, None).unwrap();
        let body = section(model.file(), Section::Trees).unwrap();
        let start = body.as_ptr().addr() - model.bytes().as_ptr().addr();
        let with = |offset: usize, byte| {
            let mut bytes = model.bytes().to_vec();
            bytes[start + offset] = byte;
            mend_checksum(&mut bytes);
            Model::load(&bytes).err()
        };
        // The step and the count, then each split's threshold, feature and children.
        let (count, feature, child_of_root, child_of_next) = (4, 12, 15, 22);
        assert_eq!(with(child_of_next, 128), None, "another leaf is no fault");
        for (fault, offset, byte) in [
            ("the root is its own child", child_of_root, 0),
            ("a split is its own child", child_of_next, 1),
            ("a split leads back to the root", child_of_next, 0),
            ("there is no such split", child_of_root, 2),
            ("there is no such leaf", child_of_next, 131),
            ("there is no such feature", feature, 3),
            ("the tree is longer than the section", count, 3),
            ("the tree has no split", count, 0),
        ] {
            assert_eq!(
                with(offset, byte),
                Some(LoadError::Malformed),
                "{weights}: {fault}"
            );
        }
    }
}

#[test]
fn a_file_has_the_lowest_version_that_holds_it() {
    let bytes = |(schema, parameters, training): (Schema, Parameters, Features)| {
        let model = Model::encode(&schema, &parameters, Weights::F32, &training, None);
        model.unwrap().bytes().to_vec()
    };
    let (plain, trees) = (bytes(pump()), bytes(with_a_tree()));
    assert_eq!([plain[4], trees[4]], [1, 2]);
}

#[test]
fn integer_expansions_stay_near_those_in_f32_and_give_the_same_bits_from_either_input() {
    let mut dice = Dice::new(1);
    for round in 0..120 {
        let (features, labels) = (1 + dice.below(20), [1, 3, 6][round % 3]);
        let parameters = dice.expanded(features, labels, Weights::I16);
        // Whole numbers have levels of their own, so no example changes sides at a split.
        let x = dice.matrix((60, features), -4.0..4.0).round();
        let logits = |model: &Model| {
            model
                .predict_all(&Features::Dense(x.clone()))
                .unwrap()
                .independent
        };
        let exact = logits(&encode(&parameters, Weights::F32, &x));
        // Up to 27 terms of about 1, each off by half of one part in 127 or in some thousands.
        for (weights, tolerance) in [(Weights::I16, 0.01), (Weights::I8, 0.15)] {
            let model = encode(&parameters, weights, &x);
            let error = (logits(&model) - &exact)
                .abs()
                .fold(0.0, |a: f32, &b| a.max(b));
            assert!(error < tolerance, "{round}, {weights}: {error}");
            let (mut predictor, row) = (model.predictor(), x.row(0));
            let bits = predictor
                .predict(&row.to_vec())
                .unwrap()
                .sum_bits()
                .to_vec();
            let whole = row.mapv(|x| x as i32).to_vec();
            assert_eq!(predictor.predict_integers(&whole).unwrap().sum_bits(), bits);
        }
    }
}

#[test]
fn no_input_takes_an_expanded_integer_logit_past_its_bound() {
    let mut dice = Dice::new(2);
    for round in 0..60 {
        let mut parameters = dice.expanded(9, 3, Weights::I16);
        let size = dice.pick(&[1.0, 1e3, 1e6]);
        // With weights of one sign, the largest input is the worst.
        let positive = |layer: &mut Layer| layer.weights.mapv_inplace(|w| size * w.abs());
        parameters.layers_mut().for_each(positive);
        parameters.expansion.hidden.iter_mut().for_each(positive);
        let x = dice.matrix((30, 9), 0.0..4095.0).round();
        let model = encode(&parameters, [Weights::I16, Weights::I8][round % 2], &x);
        let mut predictor = model.predictor();
        let mut logit = |x: i32| predictor.predict_integers(&[x; 9]).unwrap().sum_bits()[0] as i32;
        let (usual, worst) = (logit(2000), logit(i32::MAX));
        assert!(
            usual < worst && worst <= 1 << 29,
            "{round}: {usual}, {worst}"
        );
    }
}

#[test]
fn sparse_input_to_an_expansion_is_refused_and_not_answered_without_it() {
    let (schema, parameters, training) = with_a_tree();
    let encode = |weights| Model::encode(&schema, &parameters, weights, &training, None).unwrap();
    let (floats, integers, work) = (encode(Weights::F32), encode(Weights::I8), &mut [0; 20]);
    let view = ModelView::<f32>::from_bytes(floats.bytes()).unwrap();
    assert_eq!(
        view.predict_sparse([(0, 90.0)], work),
        Err(PredictError::NeedsDenseInput)
    );
    let view = ModelView::<i8>::from_bytes(integers.bytes()).unwrap();
    assert_eq!(
        view.predict_sparse_integers([(0, 90)], work),
        Err(PredictError::NeedsDenseInput)
    );
}

#[test]
fn a_contribution_is_what_the_logit_loses_with_the_feature_at_its_centre() {
    let (mut dice, mut contributions) = (Dice::new(3), 0);
    for round in 0..60 {
        let (weights, tolerance) = [(Weights::F32, 1e-4), (Weights::I16, 0.03)][round % 2];
        let mut parameters = dice.expanded(4, 1, weights);
        parameters.dependent = None;
        parameters.decision.thresholds.fill([-99.0; 2]);
        parameters.decision.label_set = LabelSetRule::Each;
        let x = dice.matrix((10, 4), -3.0..3.0);
        let model = encode(&parameters, weights, &x);
        let mut predictor = model.predictor();
        for row in x.outer_iter().map(|row| row.to_vec()) {
            for (feature, log_odds) in predictor
                .explain(Row::Dense(&row), 4)
                .unwrap()
                .remove(0)
                .features
            {
                let mut centred = row.clone();
                centred[feature] = parameters.scaler.offset[feature];
                let mut logit = |x: &[f32]| predictor.predict(x).unwrap().sums(0).unwrap()[0];
                let error = logit(&row) - logit(&centred) - log_odds;
                assert!(error.abs() < tolerance, "{round}: {error}");
                contributions += 1;
            }
        }
    }
    assert!(contributions > 500);
}
