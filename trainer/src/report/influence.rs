//! The features that move each label's h¹ most.

use maud::{Markup, html};
use ndarray::{Array1, Array2, ArrayView1};

use super::page::{card, name, signed};
use crate::data::{Dataset, Features};
use crate::model::Decoded;
use crate::train::summarise;

const FEATURES_SHOWN: usize = 6;
/// An expansion has another slope at each example. The mean is taken over about this many.
const EXAMPLES_AVERAGED: usize = 1000;

pub(super) fn charts(dataset: &Dataset, drawn: &[usize], effects: &Array2<f32>) -> Markup {
    let features = dataset.feature_names();
    html! {
        .cards { @for &label in drawn { (card(&dataset.schema.labels[label], &chart(effects.row(label), &features))) } }
    }
}

/// Labels × features: the slope of h¹'s logit, times the feature's standard deviation.
pub(super) fn effects(features: &Features, model: &Decoded) -> Array2<f32> {
    let deviations = summarise(features).into_iter().zip(&model.scaler.scale);
    let deviations: Array1<f32> = deviations
        .map(|(feature, scale)| feature.deviation as f32 * scale)
        .collect();
    let examples = (0..features.rows()).step_by(features.rows().div_ceil(EXAMPLES_AVERAGED));
    let scaled = examples.map(|example| {
        let scaled = |k| model.scaler.apply(k, features.get(example, k));
        (0..features.columns()).map(scaled).collect()
    });
    model
        .expansion
        .slopes(model.independent.view(), &Vec::from_iter(scaled))
        * deviations
}

fn chart(effects: ArrayView1<f32>, features: &[String]) -> Markup {
    let mut strongest: Vec<_> = features.iter().zip(effects).collect();
    strongest.retain(|(_, effect)| effect.is_normal());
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
