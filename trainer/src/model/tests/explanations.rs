//! Decoded weights and explanations say what the model does.

use super::*;
use crate::data::Row;

#[test]
fn a_tag_is_explained_by_the_features_and_labels_that_raised_it() {
    let (schema, parameters, training) = pump();
    for &weights in Weights::ALL {
        let model = Model::encode(&schema, &parameters, weights, &training, None).unwrap();
        let explained = model
            .predictor()
            .explain(Row::Dense(&[90.0, 1.0, 0.45]), 2)
            .unwrap();
        let short = |contributions: &[(usize, f32)]| -> Vec<_> {
            contributions
                .iter()
                .map(|&(feature, log_odds)| (feature, (log_odds * 4.0).round() / 4.0))
                .collect()
        };
        let [hot, worn] = &explained[..] else {
            panic!("{explained:?}");
        };
        assert_eq!((hot.label, hot.source), (0, Source::Both));
        assert_eq!(
            (short(&hot.features), short(&hot.labels)),
            (vec![(0, 4.5)], vec![])
        );
        assert_eq!((worn.label, worn.source), (1, Source::Dependent));
        assert_eq!(short(&worn.features), [(2, 1.5), (1, 0.25)]);
        assert_eq!(short(&worn.labels), [(0, 1.0)]);
    }
}

#[test]
fn through_a_basis_a_contribution_is_what_the_logit_loses_with_the_feature_at_its_centre() {
    let mut dice = Dice::new(1);
    let mut parameters = dice.plain(4, 1);
    let (centres, gamma) = (dice.matrix((4, 4), -1.0..1.0), 0.5);
    parameters.expansion.prototypes = Some(Prototypes { centres, gamma });
    parameters.dependent = None;
    parameters.decision.label_set = LabelSetRule::AtLeastOne;
    let x = dice.matrix((10, 4), -3.0..3.0);
    let model = encode(&parameters, Weights::F32, &x);
    let mut predictor = model.predictor();
    let mut contributions = 0;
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
            assert!((logit(&row) - logit(&centred) - log_odds).abs() < 1e-5);
            contributions += 1;
        }
    }
    assert!(contributions > 5);
}

#[test]
fn decoded_weights_are_those_that_were_encoded() {
    let mut dice = Dice::new(2);
    for (weights, tolerance) in [
        (Weights::F32, 0.0),
        (Weights::I16, 0.01),
        (Weights::I8, 0.02),
    ] {
        let mut parameters = dice.plain(7, 9);
        let h2 = parameters.dependent.as_mut().unwrap();
        h2.label_weights = dice.thin_matrix((9, 9), -1.0..1.0);
        let decoded = encode(&parameters, weights, &dice.matrix((50, 7), -3.0..3.0)).decode();
        for (feature, x) in [(0, -2.0), (6, 2.5)] {
            let error = decoded.scaler.apply(feature, x) - parameters.scaler.apply(feature, x);
            assert!(error.abs() <= 2.0 * tolerance, "{weights}");
        }
        let h2 = parameters.dependent.unwrap();
        for (got, expected) in [
            (decoded.independent, parameters.independent.weights),
            (decoded.dependent.unwrap(), h2.layer.weights),
            (decoded.label_weights.unwrap(), h2.label_weights),
        ] {
            assert!(
                (got - expected)
                    .iter()
                    .all(|error| error.abs() <= tolerance),
                "{weights}"
            );
        }
    }
}
