//! Where a model goes wrong: what each label is mistaken for, and in which groups.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::page::{name, percent};
use crate::data::Dataset;
use crate::measure::{Confusion, GroupScores, LabelScores, Overlap, Trace, Unfamiliar};

const MOST_MISTAKES: usize = 3;
const MOST_GROUPS: usize = 12;

pub(super) fn confusions(
    dataset: &Dataset,
    trace: &Trace,
    drawn: &[usize],
    scores: &[LabelScores],
) -> Markup {
    let (all, names) = (trace.confusions(dataset), &dataset.schema.labels);
    let mut missed = Vec::from_iter(drawn.iter().copied());
    missed.retain(|&label| scores[label].support > 0 && scores[label].recall < 1.0);
    missed.sort_by(|&a, &b| scores[a].recall.total_cmp(&scores[b].recall));
    let row = |label: usize| {
        let Confusion { others, nothing } = &all[label];
        let share = |count: usize| percent(Some(count as f64 / scores[label].support as f64));
        let mut others = Vec::from_iter(others.iter().zip(names).filter(|(count, _)| **count > 0));
        others.sort_by_key(|&(count, _)| Reverse(count));
        html! { tr {
            th scope="row" { (name(&names[label])) }
            td { (percent(Some(1.0 - scores[label].recall))) }
            td { (share(*nothing)) }
            td.text { @for &(&count, other) in others.iter().take(MOST_MISTAKES) {
                span.item { (name(other)) " " strong { (share(count)) } } " "
            } }
        } }
    };
    html! {
        @if missed.is_empty() { p { "No label is ever missed." } } @else {
            .wide { table {
                thead { tr { th { "label" } th { "missed" } th { "for nothing" } th.text { "for another label" } } }
                tbody { @for &label in &missed { (row(label)) } }
            } }
        }
    }
}

/// The worst groups, each with the label that it gets wrong most often.
pub(super) fn groups(dataset: &Dataset, trace: &Trace, groups: &[GroupScores]) -> Markup {
    let parts = trace.overlaps_by(dataset, |example| dataset.origin(example).group);
    let row = |group: &GroupScores| {
        let own = parts.iter().find(|(name, _)| **name == group.name);
        html! { tr {
            th scope="row" { (name(&group.name)) }
            td { (group.examples) }
            td { (percent(group.macro_f1)) }
            td.text { @if let Some((_, labels)) = own { (commonest_mistake(&dataset.schema.labels, labels)) } }
        } }
    };
    html! {
        .wide { table {
            thead { tr { th { "group" } th { "examples" } th { "macro F1" } th.text { "commonest mistake" } } }
            tbody { @for group in groups.iter().take(MOST_GROUPS) { (row(group)) } }
        } }
        @if groups.len() > MOST_GROUPS {
            p.note { "The other " (groups.len() - MOST_GROUPS) " do at least as well, or have no label." }
        }
    }
}

pub(super) fn commonest_mistake(names: &[String], labels: &[Overlap]) -> Markup {
    let each = names.iter().zip(labels).flat_map(|(name, it)| {
        [
            (it.truth - it.hits, name, "missed"),
            (it.answered - it.hits, name, "wrongly given"),
        ]
    });
    html! {
        @match each.max_by_key(|it| it.0) {
            Some((count @ 1.., label, how)) => { (name(label)) " " (how) " in " (count) }
            _ => "none",
        }
    }
}

pub(super) fn unfamiliar(found: &Unfamiliar) -> Markup {
    html! {
        p { (found.examples) " of the examples, " (percent(Some(found.share))) "%, are unlike those of training." }
        @if !found.features.is_empty() {
            table {
                thead { tr { th { "feature" } th { "percent of their distance" } } }
                tbody { @for (feature, share) in &found.features {
                    tr { th scope="row" { (name(feature)) } td { (percent(Some(*share))) } }
                } }
            }
        }
    }
}
