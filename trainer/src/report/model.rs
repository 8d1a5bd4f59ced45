//! The page about one model.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::page::{self, name};
use super::{curves, heat, influence};
use crate::compare::Better;
use crate::data::Dataset;
use crate::measure::{LabelScores, Measure, Scores};
use crate::model::{Model, Part};
use crate::output::escape::counted;
use crate::window::WindowInfo;
use crate::{Evaluation, Method};

/// Past this many labels, drawings show only the most frequent ones.
const MOST_DRAWN: usize = 36;

/// A page that shows how well `model` tags, what it has learned and what it costs.
///
/// `model` was trained on `dataset`, and `evaluation` cross-validates its method there, best with
/// `br` beside it. `title` is the page's heading, such as the name of the data file.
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

    let lead = format!(
        "{}, {} and {}. Scores are cross-validated in {} {}. Weights and sizes are those of the {method} model trained on all the examples.",
        counted(dataset.examples(), "example"),
        counted(model.features(), "feature"),
        counted(labels.len(), "label"),
        counted(folds, "fold"),
        evaluation.rule,
    );
    let drawn = most_frequent(&dataset.positives());
    let only = html! {
        @if drawn.len() < labels.len() { " Only the " (drawn.len()) " most frequent labels are shown." }
    };
    let decoded = model.decode();
    let body = html! {
        (headline(own, model))
        section #measures {
            h2 { "Measures" small { "mean ± the standard deviation among folds" } }
            (measures(&results))
        }
        section #labels {
            h2 { "Labels" small { "percent" } }
            (per_label(labels, pair))
            p.note { "False alarms are the share of the examples without a label that were given it." }
        }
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
            (influence::charts(&dataset, &drawn, &decoded))
        }
        (page::warnings(dataset.notices().iter().chain(&evaluation.notices)))
    };
    page::frame(title, &lead, &body)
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
    let shown = [Measure::F1, Measure::Hamming, Measure::ZeroOne];
    let means = shown
        .into_iter()
        .filter_map(|measure| Some((measure, scores?.mean(measure)?)));
    html! {
        dl.tiles {
            @for (measure, mean) in means {
                div { dt { (measure.title()) } dd { (format!("{:.1}", 100.0 * mean)) small { "%" } } }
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

fn measures(results: &[&(Method, Scores)]) -> Markup {
    let row = |measure: Measure| {
        let unit = if measure.is_share() { 100.0 } else { 1.0 };
        let better = Better::of(measure);
        let means = results.iter().filter_map(|(_, it)| it.mean(measure));
        let best = means.map(|mean| better.cost(mean)).fold(f64::MAX, f64::min);
        html! { tr {
            th scope="row" { (measure.title()) }
            @for (_, scores) in results {
                @if let Some(mean) = scores.mean(measure) {
                    td.best[results.len() > 1 && better.cost(mean) == best] {
                        (format!("{:.2}", unit * mean))
                        @if let Some(spread) = scores.spread(measure) { " " span.spread { (format!("± {:.2}", unit * spread)) } }
                    }
                } @else { td { "-" } }
            }
            td.reading {
                (if measure.is_share() { "percent, " } else { "labels, " })
                (better) " is better"
            }
        } }
    };
    html! {
        .wide { table {
            thead { tr { th { "measure" } @for (method, _) in results { th scope="col" { (method) } } th {} } }
            tbody { @for &measure in Measure::ALL { (row(measure)) } }
        } }
    }
}

fn per_label(labels: &[String], pair: &[&(Method, Scores)]) -> Markup {
    let row = |title: &str, scores: Vec<LabelScores>| {
        let best = scores.iter().map(|scores| scores.f1).fold(0.0, f64::max);
        let differ = scores.iter().any(|scores| scores.f1 < best);
        let percent = |share: f64| format!("{:.1}", 100.0 * share);
        html! { tr {
            th scope="row" { (name(title)) }
            td { (scores.first().map_or(0, |scores| scores.support)) }
            @for scores in &scores {
                td.apart { (percent(scores.precision)) }
                td { (percent(scores.recall)) }
                td.best[differ && scores.f1 == best] { (percent(scores.f1)) }
                td { (percent(scores.false_alarms)) }
            }
        } }
    };
    let each: Vec<_> = pair.iter().map(|(_, scores)| scores.labels()).collect();
    let means =
        |mean: fn(&Scores) -> LabelScores| pair.iter().map(|(_, scores)| mean(scores)).collect();
    html! {
        .wide { table {
            thead {
                tr.over { th colspan="2" {} @for (method, _) in pair { th.apart colspan="4" scope="colgroup" { (method) } } }
                tr {
                    th { "label" } th { "support" }
                    @for _ in pair { th.apart { "precision" } th { "recall" } th { "F1" } th { "false alarms" } }
                }
            }
            tbody { @for (label, title) in labels.iter().enumerate() {
                (row(title, each.iter().filter_map(|labels| labels.get(label).copied()).collect()))
            } }
            tfoot { (row("micro mean", means(Scores::micro_mean))) (row("macro mean", means(Scores::macro_mean))) }
        } }
    }
}
