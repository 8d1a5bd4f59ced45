//! An integer model stays near the `f32` one, and no input makes it wrap.

use aid_runtime::internal::fixed_point;
use aid_runtime::{MISSING, ModelView};

use super::*;

const INTEGERS: [Weights; 2] = [Weights::I16, Weights::I8];

fn standardise(parameters: &mut Parameters, x: &Array2<f32>) {
    for (k, column) in x.mapv(f64::from).columns().into_iter().enumerate() {
        let deviation = column.std(0.0);
        parameters.scaler.offset[k] = column.mean().unwrap() as f32;
        parameters.scaler.scale[k] = if deviation > 0.0 {
            deviation.recip() as f32
        } else {
            0.0
        };
    }
}

fn largest_difference(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    (a - b).fold(0.0, |largest, difference| difference.abs().max(largest))
}

#[test]
fn columns_of_any_size_and_offset_keep_their_accuracy() {
    let mut dice = Dice::new(1);
    let columns: [fn(f32) -> f32; 10] = [
        |u| u * 0.001,
        |u| u * 100_000.0,
        |u| u,
        |_| 7.5,
        |u| u.round(),
        |u| (u * 4095.0).round(),
        |u| 1e6 + u,
        |u| -2e9 + u * 4e9,
        |u| u * 1e30,
        |u| u * 1e-30,
    ];
    let mut x = dice.matrix((500, columns.len()), 0.0..1.0);
    x.indexed_iter_mut()
        .for_each(|((_, k), u)| *u = columns[k](*u));
    let mut parameters = dice.plain(columns.len(), 6);
    standardise(&mut parameters, &x);
    // One label's weights are far smaller than the others', as a smaller C makes them.
    parameters
        .independent
        .weights
        .row_mut(0)
        .mapv_inplace(|w| w / 100.0);
    let features = Features::Dense(x.clone());
    let logits = |weights| {
        encode(&parameters, weights, &x)
            .predict_all(&features)
            .unwrap()
            .independent
    };
    let exact = logits(Weights::F32);
    // Ten terms of up to 1.8, each off by at most half of one part in 127, or in about 1,800.
    for (weights, tolerance) in [(Weights::I16, 0.005), (Weights::I8, 0.07)] {
        let errors = (logits(weights) - &exact).abs();
        assert!(errors.iter().all(|&error| error < tolerance), "{weights}");
        assert!(
            errors
                .column(0)
                .iter()
                .all(|&error| error < tolerance / 50.0),
            "{weights}"
        );
    }
}

#[test]
fn every_mixture_of_parts_decides_as_the_f32_model_nearly_always() {
    let mut dice = Dice::new(2);
    for round in 0..150 {
        let (features, labels) = (1 + dice.below(20), [1, 2, 3, 6, 33][round % 5]);
        let parameters = dice.any(features, labels, Weights::I16);
        let mut x = dice.matrix((100, features), -4.0..4.0);
        if parameters.scaler.fill[0].is_some() {
            x.slice_mut(ndarray::s![..20, 0]).fill(f32::NAN);
        }
        let stored = Features::Dense(x.clone());
        let [exact, rounded] = [Weights::F32, Weights::I16].map(|weights| {
            encode(&parameters, weights, &x)
                .predict_all(&stored)
                .unwrap()
        });
        assert!(largest_difference(&exact.independent, &rounded.independent) < 0.005);
        let rows = exact.tags.outer_iter().zip(rounded.tags.outer_iter());
        assert!(rows.filter(|(a, b)| a != b).count() <= 4, "{round}");
    }
}

#[test]
fn floats_and_integers_dense_and_sparse_all_give_the_same_bits() {
    let mut dice = Dice::new(3);
    for round in 0..200 {
        let (weights, features) = (INTEGERS[round % 2], 1 + dice.below(12));
        let parameters = dice.any(features, 1 + round % 7, weights);
        let size = dice.pick(&[3.0, 4096.0, 1e7, 1e12]);
        let mut training = dice.thin_matrix((30, features), -size..size);
        if dice.below(2) == 0 {
            training.mapv_inplace(f32::round);
        }
        let model = encode(&parameters, weights, &training);
        let reach = (3.0 * size).min(2e9);
        let mut x = dice.thin_matrix((10, features), -reach..reach).round();
        if parameters.scaler.fill[0].is_some() {
            x[[0, 0]] = f32::NAN;
        }
        let (thin, mut predictor) = (sparse(&x), model.predictor());
        let mut work = vec![0; 100];
        for (i, row) in x.outer_iter().enumerate() {
            let whole = row
                .mapv(|x| if x.is_nan() { MISSING } else { x as i32 })
                .to_vec();
            let bits = predictor
                .predict(row.as_slice().unwrap())
                .unwrap()
                .sum_bits()
                .to_vec();
            assert_eq!(predictor.predict_integers(&whole).unwrap().sum_bits(), bits);
            assert_eq!(predictor.predict_row(thin.row(i)).unwrap().sum_bits(), bits);
            if let Ok(view) = ModelView::<i16>::from_bytes(model.bytes()) {
                let pairs = whole.iter().copied().enumerate().filter(|&(_, x)| x != 0);
                assert_eq!(
                    view.predict_sparse_integers(pairs, &mut work)
                        .unwrap()
                        .sum_bits(),
                    bits
                );
            }
        }
    }
}

#[test]
fn the_worst_inputs_saturate_and_never_wrap() {
    let mut dice = Dice::new(4);
    for (features, size) in [(1, 1.0), (72, 1.0), (72, 1e4), (3000, 1.0)] {
        let x = dice.matrix((50, features), 0.0..4095.0).round();
        let mut parameters = dice.plain(features, 3);
        parameters.independent.weights *= size;
        // Weights of one sign all push the same way, which is the worst that a row can do.
        parameters
            .independent
            .weights
            .row_mut(0)
            .mapv_inplace(f32::abs);
        standardise(&mut parameters, &x);
        let exact = encode(&parameters, Weights::F32, &x);
        for (weights, label, direction) in INTEGERS.into_iter().flat_map(|weights| {
            (0..3).flat_map(move |label| [(weights, label, 1.0), (weights, label, -1.0)])
        }) {
            let upward = parameters
                .independent
                .weights
                .row(label)
                .mapv(|w| w * direction > 0.0);
            let logit = |said: Prediction<'_>| said.sums(label).unwrap()[0];
            let model = encode(&parameters, weights, &x);
            let mut predictor = model.predictor();
            let extremes = upward
                .mapv(|up| if up { i32::MAX } else { i32::MIN })
                .to_vec();
            let saturated = logit(predictor.predict_integers(&extremes).unwrap());
            let extremes = upward
                .mapv(|up| if up { f32::MAX } else { f32::MIN })
                .to_vec();
            assert_eq!(logit(predictor.predict(&extremes).unwrap()), saturated);

            let ends = x.columns().into_iter().zip(&upward).map(|(column, &up)| {
                let (min, max) = column.fold((4095.0, 0.0), |(a, b), &x| (x.min(a), x.max(b)));
                if up {
                    max + (max - min) / 2.0
                } else {
                    min - (max - min) / 2.0
                }
            });
            let expected = logit(
                exact
                    .predictor()
                    .predict(&ends.collect::<Vec<_>>())
                    .unwrap(),
            );
            assert!(
                (saturated / expected - 1.0).abs() < 0.01,
                "{saturated} for {expected}"
            );
        }
    }
}

#[test]
fn a_float_becomes_fixed_point_as_exact_arithmetic_says() {
    let mut dice = Dice::new(5);
    let edges = [
        0.0,
        -0.0,
        0.5,
        -0.5,
        1.5,
        2_147_483_520.0,
        2_147_483_648.0,
        1e-45,
        f32::MAX,
    ];
    let any: Vec<_> = (0..2000).map(|_| f32::from_bits(dice.0.random())).collect();
    for x in edges.into_iter().chain(any).filter(|x| x.is_finite()) {
        for exponent in i8::MIN..=i8::MAX {
            let exact = (f64::from(x) * 2_f64.powi(exponent.into())).round();
            assert_eq!(
                fixed_point(x, exponent),
                (exact as i32).max(-i32::MAX),
                "{x} {exponent}"
            );
        }
    }
}

#[test]
fn a_model_of_zeros_and_constant_columns_is_encoded() {
    let (_, mut parameters, _) = pump();
    parameters.scaler.scale.fill(0.0);
    for weights in INTEGERS {
        let model = encode(&parameters, weights, &Array2::ones((2, 3)));
        let mut predictor = model.predictor();
        assert_eq!(
            predictor.predict(&[9.0; 3]).unwrap().sums(1),
            Some([-2.0; 2])
        );
    }
}

#[test]
fn what_needs_probabilities_is_refused_with_the_way_out() {
    let (schema, mut parameters, training) = pump();
    parameters.dependent.as_mut().unwrap().feed = Feed::Probabilities;
    let refusal = Model::encode(&schema, &parameters, Weights::I8, &training, None).unwrap_err();
    assert!(refusal.to_string().contains("f32 weights"));
}
