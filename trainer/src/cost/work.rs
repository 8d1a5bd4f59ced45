//! Counts what takes cycles: the passes over the samples, the transforms, and the products.

use aid_runtime::internal::series::{MEL_BANDS, Signal};
use aid_runtime::internal::window::Statistic;
use aid_runtime::internal::{PANEL, RUN, Split, Trees};

use super::terms::{Subject, Terms};
use crate::data::{Definition, FeaturePlan, Form, Kind};
use crate::model::Part;

/// The pushes that are counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Span {
    /// All since the window before.
    Window,
    /// The one that ends a window, which is the slowest.
    LastPush,
}

pub(super) fn count(subject: &Subject<'_>, span: Span, terms: &mut Terms) {
    terms.add(subject.form, subject.input, 1);
    prediction(subject, terms);
    let Some(plan) = subject.plan else {
        return;
    };
    let mut add = |thing: &str, count| terms.add(thing, subject.input, count);
    if span == Span::Window {
        add("skipped sample", plan.stride.saturating_sub(plan.window));
    }
    match plan.form {
        Form::Grid => grid(plan, span, &mut add),
        Form::List { .. } => list(plan, span, &mut add),
    }
}

fn prediction(subject: &Subject<'_>, terms: &mut Terms) {
    let &Subject {
        model,
        input,
        logit,
        labels,
        ..
    } = subject;
    let (sections, has) = (model.sections(), |part| {
        usize::from(subject.parts.contains(&part))
    });
    let (features, rows, prototypes) = (model.features(), sections.rows(), model.prototypes());
    let (panelled, units) = (rows.next_multiple_of(PANEL), model.hidden_units());
    let first_layer = units.next_multiple_of(PANEL);
    let is_plain = has(Part::Fills) + has(Part::Fractions) == 0;
    let scaler = if is_plain {
        "feature"
    } else {
        "checked feature"
    };
    terms.add(format_args!("{scaler} of {input}"), logit, features);
    let direct = if prototypes > 0 { 0 } else { features };
    let weights = (direct + units) * panelled + features * first_layer;
    terms.add("weight", model.weights(), weights);
    terms.add("row", logit, panelled);
    terms.add(
        "row of a hidden layer",
        logit,
        has(Part::Hidden) * (first_layer + panelled),
    );
    terms.add("label", logit, labels);
    terms.add(
        "tagged label",
        "any",
        labels * usize::from(subject.plan.is_some()),
    );
    terms.add("prototype", logit, prototypes);
    terms.add("coordinate of a prototype", logit, prototypes * features);
    terms.add("weight of a prototype", logit, prototypes * panelled);
    terms.add(
        "axis",
        input,
        features * usize::from(model.flags_unfamiliar()),
    );
    let seen = sections.label_weights.len();
    terms.add("weight of an answer", logit, seen * has(Part::Answers));
    terms.add(
        "weight of a repeated answer",
        logit,
        seen * has(Part::Repeated),
    );
    terms.add(
        "weight of a probability",
        logit,
        seen * has(Part::Probabilities),
    );
    terms.add("probability", logit, labels * has(Part::Probabilities));
    terms.add("blended label", logit, labels * has(Part::Blend));
    terms.add(
        "word of known sets",
        logit,
        sections.known_sets.len() * has(Part::BestKnown),
    );
    terms.add(
        "word of exclusions",
        logit,
        sections.known_sets.len() * has(Part::Exclusive),
    );
    terms.add("exclusive label", logit, labels * has(Part::Exclusive));
    let mut trees = Trees::parse(&sections);
    while let Some(tree) = trees.as_mut().and_then(Trees::pop) {
        terms.add("split", logit, mean_depth(tree.splits));
        terms.add("weight of a leaf", logit, rows);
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
    let frame = usize::from(each.iter().map(|it| it.kind.frame()).max().unwrap_or(0));
    // Where windows overlap, each push catches up on some of the samples that they share.
    let (pushes, samples) = match span {
        Span::Window => (plan.stride.min(plan.window), plan.window),
        Span::LastPush => (1, plan.window.div_ceil(plan.stride)),
    };
    if plan.stride < plan.window {
        add("push into a backlog", pushes);
        add("value into a backlog", pushes * channels);
        add("sample from a backlog", samples);
    }
    let segments = (count(|kind| kind == Kind::SegmentMean) * samples).div_ceil(plan.window);
    add("segment", segments);
    add("segment mean", segments * channels);
    add("channel of a grid", channels);
    add("feature of a grid", plan.features.len());
    let crossings = count(|kind| kind == Kind::Statistic(Statistic::Crossings));
    if frame == 0 {
        add("single sample", samples);
        add("single value", samples * channels);
        return add("value for crossings", crossings * samples * channels);
    }
    let (half, slices) = (frame / 2, usize::from(plan.slices()));
    let run = (frame / channels).clamp(1, RUN.min(half));
    let samples = samples.max(run);
    let runs = (samples / half * half.div_ceil(run) + (samples % half).div_ceil(run)) + segments;
    add("sample of a run", samples);
    add("value of a run", samples * channels);
    add("value for crossings", crossings * samples * channels);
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

fn list(plan: &FeaturePlan, span: Span, add: &mut Add) {
    let rows = plan.reads().into_iter().filter(|&is_read| is_read).count();
    if span == Span::Window {
        let pushes = plan.stride.min(plan.window);
        add("push into a buffer", pushes);
        add("channel of a push", pushes * plan.channels.len());
        add("value into a buffer", pushes * rows);
    }
    add("row of a buffer", rows);
    add("checked value", rows * plan.window);
    if plan.stride < plan.window {
        add(
            "moved value",
            rows * plan.window - plan.stride.min(rows * plan.window),
        );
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
                (Some("checked value"), 0, 0)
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
