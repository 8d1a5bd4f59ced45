//! Counts what takes cycles: the passes over the samples, the transforms, and the products.

use aid_runtime::internal::series::{MEL_BANDS, Signal};
use aid_runtime::internal::window::Statistic;
use aid_runtime::internal::{PANEL, RUN, Split, Trees, UNROLLED_LABELS};

use super::terms::{Shape, Terms};
use crate::data::{Definition, FeaturePlan, Form, Kind};
use crate::model::{Part, Weights};

/// In a row or a window of at most so many values, the steps whose time depends on the data take a
/// large share.
const SHORT: usize = 32;

/// The pushes that are counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Span {
    /// All since the window before.
    Window,
    /// The one that ends a window, which is the slowest.
    LastPush,
}

pub(super) fn count(shape: &Shape<'_>, span: Span, terms: &mut Terms) {
    terms.add(shape.form, shape.input, 1);
    let is_short = shape.plan.map_or(shape.model.features(), |it| it.window) <= SHORT;
    // Both of these go in rounds, whose number depends on the data. A window's features dwarf them.
    let has_rounds = shape.has(Part::Repeated) > 0 || (is_short && shape.has(Part::Exclusive) > 0);
    if has_rounds && shape.plan.is_none() {
        terms.margin = "margin of a table with rounds".to_owned();
    } else if is_short {
        terms.margin += ", short";
    }
    products(shape, terms);
    decision(shape, terms);
    let Some(plan) = shape.plan else {
        return;
    };
    let mut add = |thing: &str, count| terms.add(thing, shape.input, count);
    if span == Span::Window {
        add("skipped sample", plan.stride.saturating_sub(plan.window));
    }
    match plan.form {
        Form::Grid => grid(plan, span, &mut add),
        Form::List { .. } => list(plan, span, &mut add),
    }
}

/// From the features to the logits, and to the distances from the clusters.
fn products(shape: &Shape<'_>, terms: &mut Terms) {
    let &Shape {
        model,
        input,
        logit,
        ..
    } = shape;
    let (sections, weights) = (model.sections(), model.weights());
    let (features, rows, prototypes) = (model.features(), sections.rows(), model.prototypes());
    let scaler = match shape.has(Part::Fills) + shape.has(Part::Fractions) {
        0 => "feature",
        _ => "checked feature",
    };
    terms.add(format_args!("{scaler} of {input}"), logit, features);
    let (panelled, units) = (rows.next_multiple_of(PANEL), model.hidden_units());
    terms.add("panel", weights, panelled / PANEL);
    let direct = if prototypes > 0 { 0 } else { features };
    for (thing, inputs, rows) in [
        ("weight", direct, rows),
        ("hidden weight", features, units),
        ("hidden weight", units, rows),
    ] {
        // Floats in software multiply a panel's spare zeros sooner.
        let spare = if weights == Weights::F32 {
            "zero"
        } else {
            thing
        };
        terms.add(thing, weights, inputs * rows);
        terms.add(
            spare,
            weights,
            inputs * (rows.next_multiple_of(PANEL) - rows),
        );
    }
    if units > 0 {
        let rows = units.next_multiple_of(PANEL) + panelled;
        terms.add("hidden layer", logit, 1);
        terms.add("row of a hidden layer", logit, rows);
        terms.add("unit", logit, units);
    }
    terms.add("basis", logit, shape.has(Part::Basis));
    terms.add("prototype", logit, prototypes);
    terms.add("coordinate of a prototype", logit, prototypes * features);
    terms.add("weight of a prototype", logit, prototypes * panelled);
    terms.add("trees", logit, shape.has(Part::Trees));
    let mut trees = Trees::parse(&sections);
    while let Some(tree) = trees.as_mut().and_then(Trees::pop) {
        terms.add("tree", logit, 1);
        terms.add("split", logit, mean_depth(tree.splits));
        terms.add("weight of a leaf", logit, rows);
    }
    if model.flags_unfamiliar() {
        terms.add("clusters", input, 1);
        terms.add("axis", input, features);
    }
}

/// From the logits to the tags.
fn decision(shape: &Shape<'_>, terms: &mut Terms) {
    let (model, labels) = (shape.model, shape.labels);
    let alarms = usize::from(!model.alarms().is_empty());
    terms.add("alarm", "any", alarms * labels);
    let mut add = |thing: &str, count| terms.add(thing, shape.logit, count);
    match shape.plan {
        Some(_) => add("debounced label", labels),
        None if labels > UNROLLED_LABELS => add("label", labels),
        None => add("unrolled label", labels),
    }
    add("label with h²", labels * usize::from(shape.is_fed()));
    let sections = model.sections();
    let (seen, known) = (sections.label_weights.len(), sections.known_sets.len());
    let weight = |of: &str| match shape.has(Part::Pruned) {
        0 => format!("weight of {of}"),
        _ => format!("listed weight of {of}"),
    };
    for (part, thing, count) in [
        (Part::Pruned, "lists of weights", 1),
        (Part::Answers, &weight("an answer"), seen),
        (Part::Repeated, "rounds", 1),
        (Part::Repeated, &weight("a repeated answer"), seen),
        (Part::Probabilities, "probability", labels),
        (Part::Probabilities, "weight of a probability", seen),
        (Part::Blend, "blended label", labels),
        (Part::AtLeastOne, "compared label", labels),
        (Part::BestKnown, "word of known sets", known),
        (Part::Exclusive, "exclusions", 1),
        (Part::Exclusive, "word of exclusions", known),
        (Part::Exclusive, "exclusive label", labels),
    ] {
        add(thing, shape.has(part) * count);
    }
}

/// The splits on the way to a leaf, in the mean over the leaves.
fn mean_depth(splits: &[[u32; 2]]) -> usize {
    let (mut depths, mut total) = (vec![1; splits.len()], 0_usize);
    for (node, split) in splits.iter().map(Split::parse).enumerate() {
        let depth = depths[node];
        for child in split.children {
            match depths.get_mut(usize::from(child)) {
                Some(own) => *own = depth + 1,
                None => total += depth,
            }
        }
    }
    total.div_ceil(splits.len() + 1)
}

type Add<'a> = dyn FnMut(&str, usize) + 'a;

fn transforms(frame: usize, count: usize, add: &mut Add) {
    add("frame", count);
    add("value of a frame", count * frame);
    add(
        "butterfly",
        count * frame / 4 * (frame / 2).ilog2() as usize,
    );
}

fn grid(plan: &FeaturePlan, span: Span, add: &mut Add) {
    let (channels, each) = (plan.channels.len(), Vec::from_iter(plan.of_each_channel()));
    let count = |is: fn(Kind) -> bool| each.iter().filter(|it| is(it.kind)).count();
    let frame = usize::from(plan.frame());
    // Where windows overlap, each push catches up on some of the samples that they share.
    let (pushes, samples) = match span {
        Span::Window => (plan.stride.min(plan.window), plan.window),
        Span::LastPush => (1, plan.window.div_ceil(plan.stride)),
    };
    let (is_staged, overlaps) = (frame > 0, plan.stride < plan.window);
    match (overlaps, is_staged) {
        (true, _) => add("push into a backlog", pushes),
        (false, true) => add("push into a stage", pushes),
        (false, false) => add("push into a grid", pushes),
    }
    match (overlaps, is_staged) {
        (true, true) => add("sample from a backlog to a stage", samples),
        (true, false) => add("sample from a backlog", samples),
        // Three values are copied without a loop.
        (false, true) if channels != 3 => add("staged value", samples * channels),
        (false, _) => {}
    }
    let segments = count(|kind| kind == Kind::SegmentMean);
    let means = (segments * samples).div_ceil(plan.window) * channels;
    add("segment mean", means);
    add("channel of a grid", channels);
    let (half, slices) = (frame / 2, usize::from(plan.slices()));
    let (samples, runs) = match (span, is_staged) {
        (_, false) => (samples, samples),
        (Span::Window, true) => (samples, runs(plan, segments).count()),
        (Span::LastPush, true) => {
            let longest = runs(plan, segments).max().unwrap_or(1);
            (samples.max(longest), samples.div_ceil(longest))
        }
    };
    if count(|kind| kind == Kind::Statistic(Statistic::Crossings)) > 0 {
        add("run for crossings", runs);
        add("channel for crossings", runs * channels);
        add("value for crossings", samples * channels);
    }
    if !is_staged {
        add("single sample", samples);
        return add("single value", samples * channels);
    }
    add("sample of a run", samples);
    add("value of a run", samples * channels);
    add("run", runs);
    add("channel of a run", runs * channels);
    let (frames, slices) = match span {
        Span::Window => (plan.window / half - 1, slices),
        Span::LastPush => (samples.div_ceil(half), 1),
    };
    transforms(frame, frames * channels, add);
    for feature in each.iter().filter(|it| it.segment.index == 0) {
        if let Kind::Band {
            bins: [first, end], ..
        } = feature.kind
        {
            add("band of a frame", frames * channels);
            add(
                "bin of a grid",
                frames * channels * usize::from(end - first),
            );
            add("logarithm", slices * channels);
        }
    }
}

/// The samples of each run of a window. One ends with each segment and each half frame, and a
/// frame's room holds its values.
fn runs(plan: &FeaturePlan, segments: usize) -> impl Iterator<Item = usize> {
    let (window, frame) = (plan.window, usize::from(plan.frame()));
    let longest = (frame / plan.channels.len()).clamp(1, RUN);
    let mut ends = (1..segments).map(move |k| k * window / segments).peekable();
    let mut position = 0;
    std::iter::from_fn(move || {
        ends.next_if_eq(&position);
        let end = ends.peek().map_or(window, |&end| end);
        let end = end.min((position + 1).next_multiple_of(frame / 2));
        let rows = (end - position).min(longest);
        position += rows;
        (rows > 0).then_some(rows)
    })
}

fn list(plan: &FeaturePlan, span: Span, add: &mut Add) {
    let rows = plan.reads().into_iter().filter(|&is_read| is_read).count();
    let pushes = plan.stride.min(plan.window);
    match (span, plan.channels.len()) {
        (Span::LastPush, _) => {}
        (Span::Window, 1) => add("push of one channel", pushes),
        (Span::Window, channels) => {
            add("push into a buffer", pushes);
            add("channel of a push", pushes * channels);
            add("value into a buffer", pushes * rows);
        }
    }
    add("row of a buffer", rows);
    add("checked value", rows * plan.window);
    if plan.stride < plan.window {
        add("moved row", rows);
        add("moved value", rows * (plan.window - plan.stride));
    }
    let is_alike = |a: &Definition, b: &Definition| (a.signal, a.segment) == (b.signal, b.segment);
    for features in plan.features.chunk_by(is_alike) {
        series(features, features[0].segment.within(plan.window).len(), add);
    }
}

/// The features of one series of `n` values, which share its mean, variance and spectrum.
fn series(features: &[Definition], n: usize, add: &mut Add) {
    add("series", 1);
    add("value of a series", n);
    add("listed feature", features.len());
    match features[0].signal {
        Signal::Channel(_) => {}
        Signal::Magnitude(_) => add("value of a magnitude", n),
        Signal::Sum(_) | Signal::Difference(_) => add("value of a pair", n),
        Signal::Envelope(_) => add("value of an envelope", n),
    }
    let (mut has_variance, mut has_mel, mut spectrum) = (false, false, 0);
    for feature in features {
        let frame = usize::from(feature.kind.frame());
        if frame > 0 && std::mem::replace(&mut spectrum, frame) != frame {
            let frames = 1 + (2 * n.saturating_sub(frame)).div_ceil(frame);
            transforms(frame, frames, add);
            add("bin of a list", frames * frame / 2);
        }
        let (pass, roots, logarithms) = match feature.kind {
            Kind::SegmentMean | Kind::Statistic(Statistic::Mean) => (None, 0, 0),
            Kind::Statistic(Statistic::Minimum | Statistic::Maximum) => {
                (Some("value for an extreme"), 0, 0)
            }
            Kind::Statistic(Statistic::Deviation | Statistic::Rms) => (None, 1, 0),
            Kind::Statistic(Statistic::Slope) => (Some("value for a slope"), 0, 0),
            Kind::Statistic(Statistic::Crossings) | Kind::Crossings(_) | Kind::MeanCrossings => {
                (Some("value for listed crossings"), 0, 0)
            }
            Kind::Above(_) => (Some("value against a level"), 0, 0),
            Kind::LogVariance => (None, 0, 1),
            Kind::Skewness => (Some("value for skewness"), 1, 0),
            Kind::Kurtosis => (Some("value for kurtosis"), 1, 1),
            Kind::Autocorrelation(lag) => {
                add("pair of scores", n.saturating_sub(lag.into()));
                (None, 1, 0)
            }
            Kind::Correlation(_) => {
                add("value of a series", n);
                add("value for a variance", n);
                (Some("pair of scores"), 2, 0)
            }
            Kind::Octave(block) => {
                add("pair of blocks", n / (2 * usize::from(block.max(1))));
                (Some("value for an octave"), 0, 1)
            }
            Kind::Band {
                bins: [first, end], ..
            } => {
                add("bin of a band", end.saturating_sub(first).into());
                add("listed band", 1);
                (None, 0, 1)
            }
            Kind::Cepstrum { .. } => {
                let levels = usize::from(!std::mem::replace(&mut has_mel, true));
                add("bin of a band", levels * frame / 2);
                add("listed band", levels * MEL_BANDS);
                add("cepstral coefficient", 1);
                (None, 0, levels * MEL_BANDS)
            }
        };
        has_variance |= roots > 0 || feature.kind == Kind::LogVariance;
        pass.into_iter().for_each(|pass| add(pass, n));
        add("root", roots);
        add("logarithm", logarithms);
    }
    add("value for a variance", n * usize::from(has_variance));
}
