//! The page about one model.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{budget, curves, failures, heat, influence, page, scores, timeline, trade};
use crate::data::Dataset;
use crate::folds::FoldRule;
use crate::measure::{Events, Measure, Scores};
use crate::model::{Model, Part};
use crate::output::escape::counted;
use crate::window::WindowInfo;
use crate::{Evaluation, Method, Notice};

/// Past this many labels, drawings show only the most frequent ones.
const MOST_DRAWN: usize = 36;

/// A page that shows how well `model` tags, what it has learned and what it costs.
///
/// `model` was trained on `dataset`, and `evaluation` cross-validates its method there, best with
/// `br` beside it. Or `dataset` is held out, and `evaluation` is [of the model](Evaluation::of_model).
/// `title` is the page's heading, such as the name of the data file.
///
/// ```
/// use aid_trainer::dataset::Dataset;
/// use aid_trainer::report::model_page;
/// use aid_trainer::{EvaluateOptions, Method, evaluate, train};
///
/// let examples = (0..40u8).map(|heat| ([f32::from(heat)], [heat > 15, heat > 25]));
/// let dataset = Dataset::from_examples(&["heat"], &["warm", "hot"], examples)?;
/// let options = EvaluateOptions::default();
/// let evaluation = evaluate(&dataset, &options, &())?;
/// let model = train(&dataset, Method::Aid, &options.training, &())?.model;
/// assert!(model_page(&dataset, &evaluation, &model, "Oven").contains("<title>Oven</title>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn model_page(
    dataset: &Dataset,
    evaluation: &Evaluation,
    model: &Model,
    title: &str,
) -> String {
    let dataset = dataset.for_model(model);
    let (labels, method) = (&model.schema().labels, model.method());
    // The model's own method leads, then the one that shows best what h² adds.
    let mut results: Vec<_> = evaluation.results.iter().collect();
    results.sort_by_key(|(other, _)| [method, Method::Br, Method::Aid].map(|it| it != *other));
    let pair = &results[..results.len().min(2)];
    let own = results
        .iter()
        .find_map(|(other, scores)| (*other == method).then_some(scores));
    let folds = results.first().map_or(0, |(_, scores)| scores.folds());

    let (drawn, decoded) = (most_frequent(&dataset.positives()), model.decode());
    let only = html! {
        @if drawn.len() < labels.len() { " Only the " (drawn.len()) " most frequent labels are shown." }
    };
    let (log, effects) = (
        dataset.windows.as_ref(),
        influence::effects(&dataset.features, &decoded),
    );
    let traced = own.and_then(|scores| Some((scores, scores.trace()?)));
    let measures = html! {
        section #measures {
            h2 { "Measures" @if folds > 1 { small { "mean ± the standard deviation among folds" } } }
            (scores::measures(&results))
            @if log.is_some() {
                p.note { "All but the micro and macro F1 are means over the windows, in which a quiet window without tags counts as perfect." }
            }
        }
    };
    let body = html! {
        (headline(own, model))
        @if let Some(why) = &evaluation.optimistic { p.alert #optimistic { (sentence(why)) } }
        @if log.is_none() { (measures) }
        section #labels {
            h2 { "Labels" small { "percent" } }
            (scores::per_label(labels, pair))
            p.note { "False alarms are the share of the examples without a label that were given it. A label that is neither true nor given has no score." }
        }
        @if let Some((scores, trace)) = traced {
            @if let Some(log) = log {
                section #events {
                    h2 { "Events" }
                    (scores::events(labels, scores.events()))
                    p.note { "An episode is missed if its tag is never on between its start and one window after its end. A false alarm is a turn-on at any other time." }
                    (trade::plots(&dataset, log, (trace, scores.events()), &drawn, model))
                    p.note { "A line is what one threshold on the label's score could reach with the same debouncing, and a dot what the model did reach." (only) }
                }
            }
            section #confusions {
                h2 { "What each label is mistaken for" small { "percent of its examples" } }
                (failures::confusions(&dataset, trace, &drawn, &scores.labels()))
            }
            @if scores.groups().len() > 1 {
                section #groups { h2 { "Groups" small { "worst first" } } (failures::groups(&dataset, trace, scores.groups())) }
            }
            @if let Some(found) = scores.unfamiliar() {
                section #unfamiliar { h2 { "Unfamiliar examples" } (failures::unfamiliar(found)) }
            }
            @if let Some(log) = log {
                section #timeline {
                    h2 { "Recordings" small { "most mistakes first" } }
                    p.note { "The signals are the channels that move the tags most, on one scale throughout." (only) }
                    (timeline::drawings(&dataset, log, trace, &drawn, &effects))
                }
            }
        }
        @if log.is_some() { (measures) }
        section #curves {
            h2 { "Precision and recall" }
            p.note {
                "A line is what one threshold on the label's score could reach, and a dot, which may lie off it, what the chosen ones did reach. "
                "The model gives a label " (rule(model)) ". "
                "Its thresholds are under each plot, as probabilities."
                (only)
            }
            (curves::plots(labels, &drawn, pair, &decoded))
        }
        @if let Some(weights) = decoded.label_weights.as_ref().filter(|_| labels.len() > 1) {
            section #dependence {
                h2 { "What the labels say of each other" }
                p.note { "h²'s weights: what the label of a column, once h¹ has given it, adds to the log-odds of the label of a row." (only) }
                (heat::map(labels, &drawn, weights.view()))
            }
        }
        section #features {
            h2 { "Strongest features" }
            p.note {
                "What one standard deviation more of a feature adds to h¹'s log-odds"
                @if !decoded.expansion.is_none() { ", on average over the examples" }
                ". Features that move together share their weight." (only)
            }
            (influence::charts(&dataset, &drawn, &effects))
        }
        @if let Some(choice) = &evaluation.choice { (budget::section(choice)) }
        (page::warnings(dataset.notices().iter().chain(&evaluation.notices)))
        section #next {
            h2 { "Next steps" }
            @if evaluation.next_steps.is_empty() { p { "The figures point to nothing that needs mending." } }
            @else { ol { @for step in &evaluation.next_steps { li { (sentence(step)) } } } }
        }
    };
    page::frame(title, &lead(&dataset, model, evaluation.rule, folds), &body)
}

fn lead(dataset: &Dataset, model: &Model, rule: FoldRule, folds: usize) -> String {
    let windows = model.plan().map_or(String::new(), |plan| {
        let rate = plan
            .rate()
            .map_or(String::new(), |rate| format!(" at {rate} Hz"));
        format!(
            " Each is a window of {}{rate}, with a stride of {}.",
            counted(plan.window, "sample"),
            plan.stride
        )
    });
    let method = model.method();
    let scores = match rule {
        FoldRule::HeldOut => format!("Scores are those of a saved {method} model."),
        _ => format!(
            "Scores are cross-validated in {} {rule}. Weights and sizes are those of the {method} model trained on all the examples.",
            counted(folds, "fold")
        ),
    };
    format!(
        "{}, {} and {}.{windows} {scores}",
        counted(dataset.examples(), "example"),
        counted(model.features(), "feature"),
        counted(model.schema().labels.len(), "label"),
    )
}

fn sentence(notice: &Notice) -> String {
    let mut text = format!("{notice}.");
    text.get_mut(..1).map(str::make_ascii_uppercase);
    text
}

/// Completes "The model gives a label …".
fn rule(model: &Model) -> String {
    let phrase = |part| match part {
        Part::Or => "when h¹ or h² passes its own threshold",
        Part::And => "when both h¹ and h² pass their own thresholds",
        Part::Independent => "when h¹ passes its threshold",
        Part::Dependent => "when h² passes its threshold",
        Part::Blend => "when a blend of h¹ and h² passes their thresholds",
        Part::AtLeastOne => ", or when it is the likeliest and no other is given",
        Part::BestKnown => ", but then takes the likeliest label set seen in training",
        Part::Exclusive => {
            ", but holds to the labels that never came together in training, and to those of which one always held"
        }
        _ => "",
    };
    model.parts().into_iter().map(phrase).collect()
}

/// In the order of the schema.
fn most_frequent(positives: &[usize]) -> Vec<usize> {
    let mut labels: Vec<_> = (0..positives.len()).collect();
    labels.sort_by_key(|&label| Reverse(positives[label]));
    labels.truncate(MOST_DRAWN);
    labels.sort_unstable();
    labels
}

fn headline(scores: Option<&Scores>, model: &Model) -> Markup {
    let stream = WindowInfo::of(model).map_or(0, |window| window.ram_bytes);
    let events = scores.map_or(&[][..], Scores::events);
    let shown = match events {
        [] => &[Measure::F1, Measure::Hamming, Measure::ZeroOne][..],
        _ => &[Measure::MacroF1],
    };
    let means = shown
        .iter()
        .filter_map(|&measure| Some((measure, scores?.mean(measure)?)));
    let total = |count: fn(&Events) -> usize| events.iter().map(count).sum::<usize>();
    html! {
        dl.tiles {
            @for (measure, mean) in means {
                div { dt { (measure.title()) } dd { (format!("{:.1}", 100.0 * mean)) small { "%" } } }
            }
            @if !events.is_empty() {
                div { dt { "Episodes missed" } dd { (total(|it| it.missed)) small { "of " (total(|it| it.episodes)) } } }
                div { dt { "False alarms" } dd { (total(|it| it.false_alarms)) } }
            }
            div { dt { "Flash, " (model.weights()) " weights" } dd #flash { (bytes(model.bytes().len())) } }
            div { dt { "RAM" } dd #ram { (bytes(model.ram_bytes() + stream)) } }
        }
        p.note {
            "Flash is the model file and RAM its buffers. " code { "aid emulate" } " measures the whole firmware, with its code and stack."
        }
    }
}

fn bytes(count: usize) -> Markup {
    html! {
        @if count < 10_000 { (count) small { "bytes" } }
        @else { (format!("{:.1}", count as f64 / 1024.0)) small { "KiB" } }
    }
}
