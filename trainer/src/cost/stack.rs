//! Counts what takes RAM: a tagger's buffers, the input, and the deepest stack.

use aid_runtime::internal::series::Signal;

use super::terms::{MOST_LABELS, Shape, Terms};
use crate::data::{Definition, Kind};
use crate::model::Part;

/// A window's features and its prediction are never on the stack together, so the deeper one
/// counts. Sums of what the prediction needs beyond each of these bytes can follow that.
const KNEES: [usize; 4] = [0, 192, 384, 768];

pub(super) fn count(shape: &Shape<'_>, terms: &mut Terms) {
    let &Shape {
        model,
        form,
        input,
        logit,
        labels,
        ..
    } = shape;
    terms.exact = model.stream_bytes() + size_of::<u32>() * model.schema().width();
    let most = MOST_LABELS[usize::from(shape.plan.is_some())];
    terms.exact += BYTES_OF_A_LABEL * labels.saturating_sub(most);
    terms.add(form, input, 1);
    terms.add(format_args!("product of a {form}"), logit, 1);
    terms.add(format_args!("label of a {form}"), "any", labels.min(most));
    terms.add_labels(shape);
    let Some(plan) = shape.plan else {
        let distances = DISTANCES * usize::from(model.flags_unfamiliar());
        terms.exact += model.ram_bytes().max(distances);
        terms.add("unfamiliar", input, model.flags_unfamiliar().into());
        return steps(shape, terms);
    };
    let prediction = model.ram_bytes() + HIDDEN_FRAME * shape.has(Part::Hidden);
    let is_spectral = plan.frame() > 0;
    let depth = if is_spectral {
        "spectrum"
    } else {
        "no spectrum"
    };
    for knee in KNEES {
        let beyond = prediction.saturating_sub(knee);
        terms.add(format_args!("prediction beyond {knee}"), depth, beyond);
    }
    terms.add(
        format_args!("spectrum of a {form}"),
        input,
        is_spectral.into(),
    );
    terms.add(
        format_args!("channel of a {form}"),
        "any",
        plan.channels.len(),
    );
    let overlaps = plan.stride < plan.window;
    terms.add(format_args!("overlap of a {form}"), input, overlaps.into());
    terms.add("unfamiliar window", input, model.flags_unfamiliar().into());
    let any = |is: fn(&Definition) -> bool| plan.features.iter().any(is).into();
    terms.add(
        "cepstrum",
        input,
        any(|it| matches!(it.kind, Kind::Cepstrum { .. })),
    );
    terms.add(
        "derived",
        input,
        any(|it| !matches!(it.signal, Signal::Channel(_))),
    );
}

/// The frames of a table's steps. They follow each other, so the deepest counts. One that is inlined
/// also adds to its caller's frame.
fn steps(shape: &Shape<'_>, terms: &mut Terms) {
    use Part::{
        Basis, BestKnown, Exclusive, Fills, Hidden, Probabilities, Pruned, Repeated, Trees,
    };
    let (has, logit) = (|part: &Part| shape.has(*part) > 0, shape.logit);
    let by_depth = [
        Hidden,
        Basis,
        Pruned,
        Exclusive,
        BestKnown,
        Probabilities,
        Repeated,
        Trees,
    ];
    if let Some(part) = by_depth.into_iter().find(has) {
        terms.add(format_args!("deepest {part:?}"), logit, 1);
    }
    if !has(&Hidden) {
        for part in [Pruned, Repeated, Probabilities, Trees, Fills]
            .into_iter()
            .filter(has)
        {
            terms.add(format_args!("inlined {part:?}"), logit, 1);
        }
    }
    terms.add_features(shape);
}

/// A label's two logits and its tag, in whole words, where there are more than the rates have seen.
const BYTES_OF_A_LABEL: usize = 12;

/// About the buffers of `is_unfamiliar`, which are larger than those of a very small prediction.
const DISTANCES: usize = 88;

/// About the stack of a hidden layer: room for the most units, and its frames.
const HIDDEN_FRAME: usize = 400;
