//! An `f32` model gives the bits that the specification of the format spells out.

use aid_runtime::PredictError;

use super::*;

/// The logits of h¹ and h², worked out from the parameters as `docs/model-format.md` says.
fn specified_sums(parameters: &Parameters, x: &[f32]) -> [Vec<f32>; 2] {
    let Scaler {
        offset,
        scale,
        fill,
    } = &parameters.scaler;
    let filled = |k: usize| {
        if x[k].is_nan() {
            fill[k].unwrap()
        } else {
            x[k]
        }
    };
    let mut z: Vec<_> = (0..x.len())
        .map(|k| (filled(k) - offset[k]) * scale[k])
        .collect();
    let Expansion {
        prototypes,
        hidden,
        trees,
    } = &parameters.expansion;
    let dot = |bias: f32, weights: &[f32], inputs: &[f32]| {
        (0..inputs.len()).fold(bias, |logit, k| logit + weights[k] * inputs[k])
    };
    let units = hidden
        .iter()
        .flat_map(|layer| layer.weights.outer_iter().zip(&layer.bias));
    let units: Vec<_> = units
        .map(|(weights, &bias)| dot(bias, &weights.to_vec(), &z).max(0.0))
        .collect();
    let (mut reached, mut before) = (Vec::new(), 0);
    for Tree(splits) in trees {
        let mut node = 0;
        while node < 128 {
            let split = splits[node];
            node =
                split.children[usize::from(z[usize::from(split.feature)] > split.threshold)].into();
        }
        reached.push(before + node - 128);
        before += splits.len() + 1;
    }
    let of_leaves = parameters
        .rows()
        .flat_map(|(weights, _)| weights.to_vec().split_off(weights.len() - before));
    let step = of_leaves.map(f32::abs).fold(0.0, f32::max) / 127.0;
    if let Some(Prototypes { centres, gamma }) = prototypes {
        let kernel = |c: ndarray::ArrayView1<f32>| {
            let mut lanes = [0.0; 4];
            (0..z.len()).for_each(|k| lanes[k % 4] += (z[k] - c[k]) * (z[k] - c[k]));
            libm::expf(-gamma * ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])))
        };
        z = centres.outer_iter().map(kernel).collect();
    }
    let logits = |Layer { weights, bias }: &Layer| -> Vec<f32> {
        let logit = |j| {
            let weights = weights.row(j).to_vec();
            let (of_units, of_leaves) = weights[z.len()..].split_at(units.len());
            let logit = dot(bias[j], &weights, &z) + dot(0.0, of_units, &units);
            let terms = reached
                .iter()
                .map(|&leaf| step * (of_leaves[leaf] / step).round());
            terms.fold(logit, |logit, term| logit + term)
        };
        (0..bias.len()).map(logit).collect()
    };
    let first = logits(&parameters.independent);
    let Some(Dependent {
        layer,
        label_weights,
        feed,
    }) = &parameters.dependent
    else {
        return [first.clone(), first];
    };
    let mut second = logits(layer);
    let give = |&logit: &f32| match feed {
        Feed::Probabilities => 1.0 / (1.0 + libm::expf(-logit)),
        _ => f32::from(logit > 0.0),
    };
    let mut given: Vec<_> = first.iter().map(give).collect();
    let mut joined = given.clone();
    for _round in 0..=given.len() {
        for ((j, l), weight) in label_weights.indexed_iter() {
            second[j] += weight * given[l];
        }
        for l in 0..given.len() {
            given[l] = f32::from(*feed == Feed::Repeated && joined[l] == 0.0 && second[l] > 0.0);
            joined[l] += given[l];
        }
    }
    [first, second]
}

fn specified_tags(decision: &Decision, [first, second]: &[Vec<f32>; 2]) -> Vec<bool> {
    let margin = |j: usize| {
        let [t1, t2] = decision.thresholds[j];
        let (a, b) = (first[j] - t1, second[j] - t2);
        match decision.aggregation {
            Aggregation::Or => a.max(b),
            Aggregation::And => a.min(b),
            Aggregation::Independent => a,
            Aggregation::Dependent => b,
            Aggregation::Blend(w) => (1.0 - w) * a + w * b,
        }
    };
    let labels = 0..first.len();
    let mut on: Vec<_> = labels.clone().filter(|&j| margin(j) > 0.0).collect();
    match &decision.label_set {
        LabelSetRule::AtLeastOne if on.is_empty() => {
            on.extend(
                labels
                    .clone()
                    .rev()
                    .max_by(|&a, &b| margin(a).total_cmp(&margin(b))),
            );
        }
        LabelSetRule::BestKnown(sets) => {
            let total = |set: &KnownSet| set.labels.iter().fold(set.prior, |t, &j| t + margin(j));
            let best = sets
                .iter()
                .rev()
                .max_by(|a, b| total(a).total_cmp(&total(b)));
            on = best.unwrap().labels.clone();
        }
        LabelSetRule::Exclusive(Exclusions {
            conflicts,
            required,
        }) => {
            let falling = |mut labels: Vec<usize>| {
                labels.sort_by(|&a, &b| margin(b).total_cmp(&margin(a)));
                labels
            };
            let wanted = falling(std::mem::take(&mut on));
            let is_free = |label: &usize, on: &[usize]| {
                on.iter().all(|&given| !conflicts[given].contains(label))
            };
            for group in required {
                on.extend(
                    falling(group.clone())
                        .into_iter()
                        .find(|label| is_free(label, &on)),
                );
            }
            for label in wanted {
                on.extend(is_free(&label, &on).then_some(label));
            }
        }
        _ => {}
    }
    labels.map(|j| on.contains(&j)).collect()
}

#[test]
fn every_mixture_of_parts_gives_the_specified_bits_from_dense_and_sparse_rows() {
    let mut dice = Dice::new(1);
    let mut parts_met = Vec::new();
    for round in 0..400 {
        let labels = [1, 2, 3, 5, 6, 32, 33, 64, 65][round % 9];
        let features = 1 + dice.below(20);
        let parameters = match round % 2 {
            0 => dice.any(features, labels, Weights::F32),
            _ => dice.expanded(features, labels, Weights::F32),
        };
        let mut x = dice.thin_matrix((6, features), -4.0..4.0);
        if parameters.scaler.fill[0].is_some() {
            x[[0, 0]] = f32::NAN;
        }
        let model = encode(&parameters, Weights::F32, &x);
        parts_met.extend(model.parts());
        for stored in [Features::Dense(x.clone()), sparse(&x)] {
            let said = model.predict_all(&stored).unwrap();
            for (i, row) in x.outer_iter().enumerate() {
                let logits = specified_sums(&parameters, row.as_slice().unwrap());
                let got = [said.independent.row(i), said.dependent.row(i)];
                let bits = |logit: &f32| logit.to_bits();
                assert!(
                    got.iter()
                        .flatten()
                        .map(bits)
                        .eq(logits.iter().flatten().map(bits)),
                    "{round}"
                );
                assert_eq!(
                    said.tags.row(i).to_vec(),
                    specified_tags(&parameters.decision, &logits)
                );
            }
            let for_tuning = parameters
                .decision
                .apply(said.independent.view(), said.dependent.view());
            assert_eq!(for_tuning, said.tags);
        }
    }
    parts_met.sort_by_key(|&part| part as u8);
    parts_met.dedup();
    assert_eq!(parts_met.len(), 16, "all but Fractions: {parts_met:?}");
}

#[test]
fn tags_are_ranked_by_falling_probability() {
    let mut dice = Dice::new(2);
    for &weights in Weights::ALL {
        let mut parameters = dice.plain(5, 33);
        parameters.decision.thresholds.fill([-2.0; 2]);
        let x = dice.matrix((20, 5), -4.0..4.0);
        let model = encode(&parameters, weights, &x);
        let mut predictor = model.predictor();
        for row in x.outer_iter() {
            let said = predictor.predict(row.as_slice().unwrap()).unwrap();
            let larger = |label| said.sums(label).map(|[a, b]| a.max(b)).unwrap();
            let mut expected: Vec<_> = (0..33).filter(|&label| said.has(label)).collect();
            expected.sort_by(|&a, &b| larger(b).total_cmp(&larger(a)));
            assert!(larger(expected[0]) > 0.0 && larger(*expected.last().unwrap()) < 0.0);
            assert!(said.ranked().map(|tag| tag.label).eq(expected));
        }
    }
}

#[test]
fn a_value_that_is_not_finite_is_an_error_with_any_parts_unless_it_is_a_nan_with_a_fill() {
    let mut dice = Dice::new(3);
    for round in 0..120 {
        let weights = Weights::ALL[round % 3];
        let mut parameters = [Dice::any, Dice::expanded][round % 2](&mut dice, 3, 2, weights);
        parameters.scaler.scale[2] = dice.pick(&[0.0, 1.0]);
        let model = encode(&parameters, weights, &dice.matrix((4, 3), -1.0..1.0));
        for bad in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            for feature in [0, 2] {
                let mut x = Array2::zeros((1, 3));
                x[[0, feature]] = bad;
                let filled = bad.is_nan() && parameters.scaler.fill[feature].is_some();
                for stored in [sparse(&x), Features::Dense(x)] {
                    match model.predict_all(&stored) {
                        Ok(_) => assert!(filled),
                        Err(ModelError::NotFinite(name)) if !filled => {
                            assert_eq!(name, feature.to_string());
                        }
                        Err(other) => panic!("{other}"),
                    }
                }
            }
        }
    }
}

#[test]
fn a_huge_score_gives_a_probability_of_0_or_1_until_the_sum_itself_overflows() {
    let (schema, mut parameters, training) = pump();
    parameters.dependent.as_mut().unwrap().feed = Feed::Probabilities;
    let model = Model::encode(&schema, &parameters, Weights::F32, &training, None).unwrap();
    let mut predictor = model.predictor();
    for size in [1e3, 1e10, 1e37] {
        let said = predictor.predict(&[size, 2.0, -size]).unwrap();
        assert_eq!([said.probability(0), said.probability(1)], [1.0, 0.0]);
    }
    let overflow = predictor.predict(&[0.0, 0.0, f32::MAX]);
    assert!(matches!(
        overflow,
        Err(ModelError::Input(PredictError::Overflow))
    ));
}

#[test]
fn pruned_label_weights_shrink_a_model_with_many_labels() {
    let mut dice = Dice::new(4);
    let (mut parameters, x) = (dice.plain(10, 200), dice.matrix((1, 10), 0.0..1.0));
    let full = encode(&parameters, Weights::F32, &x).bytes().len();
    let label_weights = &mut parameters.dependent.as_mut().unwrap().label_weights;
    label_weights.slice_mut(ndarray::s![.., 10..]).fill(0.0);
    let pruned = encode(&parameters, Weights::F32, &x).bytes().len();
    // The table's words, against a count, a length for each label and six bytes for each weight.
    assert!((full - pruned).abs_diff(200 * 200 * 4 - (4 + 200 * 2 + 2000 * 6)) <= 4);
}

#[test]
fn numbers_that_are_not_finite_are_not_encoded() {
    let (schema, mut parameters, training) = pump();
    parameters.independent.weights[[0, 0]] = f32::NAN;
    for &weights in Weights::ALL {
        let outcome = Model::encode(&schema, &parameters, weights, &training, None);
        assert!(matches!(outcome, Err(ModelError::Diverged)));
    }
}
