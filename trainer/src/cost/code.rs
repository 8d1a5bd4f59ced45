//! Counts what takes flash: the model's bytes, and each piece of code that it links.

use std::collections::BTreeSet;

use aid_runtime::internal::UNROLLED_LABELS;
use aid_runtime::internal::series::Signal;
use aid_runtime::internal::window::Statistic;

use super::terms::{Shape, Terms};
use crate::data::{Definition, FeaturePlan, Form, Kind};
use crate::model::Part;

/// The compiler copies more tags than this with `memcpy`.
const INLINE_COPY: usize = 64;

/// The most bytes that such copies take, for a table and for a log. The rates have seen none.
const COPYING: [usize; 2] = [1024, 1536];

pub(super) fn count(shape: &Shape<'_>, terms: &mut Terms) {
    let &Shape {
        model,
        form,
        input,
        logit,
        labels,
        ..
    } = shape;
    terms.exact = model.bytes().len();
    if labels > INLINE_COPY {
        terms.exact += COPYING[usize::from(shape.plan.is_some())];
    }
    terms.add(form, input, 1);
    terms.add("product", model.weights(), 1);
    terms.add(format_args!("scaler of {input}"), logit, 1);
    let is_ragged = !model.features().is_multiple_of(4);
    terms.add("features beyond the fours", input, is_ragged.into());
    terms.add_labels(shape);
    terms.add("unfamiliar", input, model.flags_unfamiliar().into());
    for part in &shape.parts {
        terms.add(format_args!("{part:?}"), logit, 1);
    }
    let has = |parts: &[Part]| shape.parts.iter().any(|part| parts.contains(part)).into();
    terms.add("levels", input, has(&[Part::Fills, Part::Fractions]));
    terms.add(
        "exponential",
        logit,
        has(&[Part::Probabilities, Part::Basis]),
    );
    terms.add(
        "lists",
        logit,
        has(&[Part::Pruned, Part::BestKnown, Part::Exclusive]),
    );
    if labels <= UNROLLED_LABELS {
        for part in [Part::Trees, Part::Exclusive, Part::Blend] {
            let count = shape.has(part) * labels;
            terms.add(format_args!("label for {part:?}"), logit, count);
        }
        if shape.is_fed() && shape.has(Part::Pruned) == 0 {
            terms.add("pair of labels", logit, labels * labels);
        }
    }
    let Some(plan) = shape.plan else {
        return terms.add_features(shape);
    };
    terms.add("alarms", "any", (!model.alarms().is_empty()).into());
    terms.add("channel", "any", plan.channels.len());
    terms.add(
        format_args!("one channel of a {form}"),
        input,
        (plan.channels.len() == 1).into(),
    );
    let pieces = match plan.form {
        Form::Grid => of_grid(plan),
        Form::List { .. } => {
            let slide = (plan.stride < plan.window).then_some("slide");
            let pieces = plan.features.iter().flat_map(of_feature);
            pieces.chain(slide).collect()
        }
    };
    pieces
        .into_iter()
        .for_each(|piece| terms.add(piece, input, 1));
}

fn of_grid(plan: &FeaturePlan) -> BTreeSet<&'static str> {
    let has_bands = plan.frame() > 0;
    let pieces = [
        has_bands.then_some("bands of a grid"),
        (plan.stride < plan.window).then_some("backlog"),
        (has_bands && plan.stride >= plan.window).then_some("blocks"),
    ];
    pieces.into_iter().flatten().collect()
}

/// Its own code, and what it shares with other kinds.
fn of_feature(feature: &Definition) -> impl Iterator<Item = &'static str> {
    let signal: &[_] = match feature.signal {
        Signal::Channel(_) => &[],
        Signal::Magnitude(_) => &["derived", "magnitude", "root"],
        Signal::Sum(_) => &["derived", "sum"],
        Signal::Difference(_) => &["derived", "difference"],
        Signal::Envelope(_) => &["derived", "envelope", "reciprocal"],
    };
    let formula: &[_] = match feature.kind {
        Kind::SegmentMean | Kind::Statistic(Statistic::Mean) => &[],
        Kind::Statistic(Statistic::Minimum | Statistic::Maximum) => &["extremes"],
        Kind::Statistic(Statistic::Deviation) => &["variance", "root"],
        Kind::Statistic(Statistic::Rms) => &["rms", "variance", "root"],
        Kind::Statistic(Statistic::Slope) => &["slope"],
        Kind::Statistic(Statistic::Crossings) | Kind::Crossings(_) => &["crossings"],
        Kind::MeanCrossings => &["mean crossings"],
        Kind::Above(_) => &["above"],
        Kind::LogVariance => &["log variance", "variance", "logarithm"],
        Kind::Skewness => &["skewness", "variance", "root", "reciprocal"],
        Kind::Kurtosis => &["kurtosis", "variance", "root", "reciprocal", "logarithm"],
        Kind::Autocorrelation(_) => &["autocorrelation", "variance", "root", "reciprocal"],
        Kind::Correlation(_) => &["correlation", "variance", "root", "reciprocal"],
        Kind::Octave(_) => &["octave", "logarithm"],
        Kind::Band { .. } => &["band", "spectrum", "logarithm"],
        Kind::Cepstrum { .. } => &["cepstrum", "spectrum", "logarithm"],
    };
    signal.iter().chain(formula).copied()
}
