//! The tables of a model's page: its measures, its labels and its events.

use maud::{Markup, html};

use super::page::{name, percent};
use crate::Method;
use crate::compare::Better;
use crate::measure::{Events, LabelScores, Measure, Scores};

pub(super) fn measures(results: &[&(Method, Scores)]) -> Markup {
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

pub(super) fn per_label(labels: &[String], pair: &[&(Method, Scores)]) -> Markup {
    let row = |title: &str, scores: Vec<LabelScores>| {
        let best = scores.iter().map(|scores| scores.f1).fold(0.0, f64::max);
        let differ = scores.iter().any(|scores| scores.f1 < best);
        html! { tr {
            th scope="row" { (name(title)) }
            td { (scores.first().map_or(0, |scores| scores.support)) }
            @for scores in &scores {
                @let percent = |share| percent(scores.is_scored.then_some(share));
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

pub(super) fn events(labels: &[String], events: &[Events]) -> Markup {
    let has_rate = events
        .iter()
        .any(|it| it.false_alarms_per_hour.or(it.delay_seconds).is_some());
    let figure = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.2}"));
    html! {
        .wide { table {
            thead { tr {
                th { "label" } th { "episodes" } th { "missed" } th { "false alarms" }
                @if has_rate { th { "an hour" } th { "median delay, s" } } @else { th { "median delay, samples" } }
            } }
            tbody { @for (label, events) in labels.iter().zip(events) { tr {
                th scope="row" { (name(label)) }
                td { (events.episodes) } td { (events.missed) } td { (events.false_alarms) }
                @if has_rate {
                    td { (figure(events.false_alarms_per_hour)) } td { (figure(events.delay_seconds)) }
                } @else { td { (figure(events.delay_samples)) } }
            } } }
        } }
    }
}
