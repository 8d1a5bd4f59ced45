//! The features that move each label's h¹ most.

use maud::{Markup, html};
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::page::{card, name, signed};
use crate::data::Features;
use crate::dataset::Dataset;
use crate::learn::summarise;
use crate::model::{Basis, Decoded, Scaler};

const FEATURES_SHOWN: usize = 6;
/// A radial basis has another slope at each example. The mean is taken over about this many.
const EXAMPLES_AVERAGED: usize = 1000;

pub(super) fn charts(dataset: &Dataset, drawn: &[usize], model: &Decoded) -> Markup {
    let (effects, features) = (effects(&dataset.features, model), dataset.feature_names());
    html! {
        .cards { @for &label in drawn { (card(&dataset.schema.labels[label], &chart(effects.row(label), &features))) } }
    }
}

/// Labels × features: the slope of h¹'s sum, times the feature's standard deviation.
fn effects(features: &Features, model: &Decoded) -> Array2<f32> {
    let deviations = summarise(features).into_iter().zip(&model.scaler.scale);
    let deviations: Array1<f32> = deviations
        .map(|(feature, scale)| feature.deviation as f32 * scale)
        .collect();
    match &model.basis {
        Some(basis) => {
            model
                .independent
                .dot(&mean_slopes(features, &model.scaler, basis))
                * deviations
        }
        None => &model.independent * deviations,
    }
}

/// Prototypes × features: the mean of ∂φ/∂z = 2γ φ (c − z).
fn mean_slopes(features: &Features, scaler: &Scaler, basis: &Basis) -> Array2<f32> {
    let examples = (0..features.rows()).step_by(features.rows().div_ceil(EXAMPLES_AVERAGED));
    let share = 2.0 * basis.gamma / examples.len() as f32;
    let mut slopes = Array2::zeros(basis.prototypes.dim());
    let mut x = vec![0.0; features.columns()];
    for example in examples {
        features.row(example).write_to(&mut x);
        let z: Array1<f32> = x
            .iter()
            .enumerate()
            .map(|(k, &x)| scaler.apply(k, x))
            .collect();
        let towards = &basis.prototypes - &z;
        let nearness = (towards.pow2().sum_axis(Axis(1)) * -basis.gamma).exp();
        slopes.scaled_add(share, &(towards * nearness.insert_axis(Axis(1))));
    }
    slopes
}

fn chart(effects: ArrayView1<f32>, features: &[String]) -> Markup {
    let mut strongest: Vec<_> = features
        .iter()
        .zip(effects)
        .filter(|(_, effect)| effect.is_normal())
        .collect();
    strongest.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    strongest.truncate(FEATURES_SHOWN);
    html! {
        @if strongest.is_empty() { p.note { "No feature has any weight." } }
        ol.bars { @for &(feature, &effect) in &strongest {
            li {
                i class=(if effect < 0.0 { "against" } else { "for" }) style=(format!("width:{:.0}%", 100.0 * (effect / strongest[0].1).abs())) {}
                (name(feature))
                span { (signed(effect)) }
            }
        } }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_slope_of_a_prototype_points_towards_it() {
        // z = (3 − 1) / 2 = 1, and exp(−(z − 3)² / 4) has the slope 1/e there.
        let scaler = Scaler {
            offset: vec![1.0],
            scale: vec![0.5],
            fill: vec![None],
        };
        let basis = Basis {
            prototypes: array![[3.0]],
            gamma: 0.25,
        };
        let slopes = mean_slopes(&Features::Dense(array![[3.0], [3.0]]), &scaler, &basis);
        assert!((slopes[[0, 0]] - (-1.0f32).exp()).abs() < 1e-6);
    }
}
