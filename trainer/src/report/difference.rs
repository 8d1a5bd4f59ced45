//! The critical-difference diagram (Demšar, 2006): methods along an axis of mean ranks.

use std::ops::RangeInclusive;

use maud::{Markup, html};

use super::page::{name_width, px, short_name};
use crate::compare::Ranking;

const AXIS_LENGTH: f64 = 520.0;
const AXIS_Y: f64 = 58.0;
const BAR_PITCH: f64 = 9.0;
const LINE_PITCH: f64 = 22.0;
/// How far past the axis a method's line runs, with its mean rank on it.
const OVERHANG: f64 = 44.0;
const NAME_COLUMNS: usize = 22;

pub(super) fn diagram(names: &[String], ranking: &Ranking, critical_difference: f64) -> Markup {
    let ranked = |&method: &usize| Some((&names[method], ranking.mean(method)?));
    let mut methods: Vec<_> = ranking.methods.iter().filter_map(ranked).collect();
    methods.sort_by(|a, b| a.1.total_cmp(&b.1));
    let ranks: Vec<_> = methods.iter().map(|method| method.1).collect();
    let (k, groups) = (ranks.len(), groups(&ranks, critical_difference));

    let left = name_width(methods.iter().map(|method| method.0), NAME_COLUMNS) + OVERHANG + 6.0;
    let x = |rank: f64| px(left + (rank - 1.0) / (k - 1) as f64 * AXIS_LENGTH);
    let bar_y = |bar: usize| AXIS_Y + 12.0 + BAR_PITCH * bar as f64;
    // The outermost methods turn off first, so that no two lines cross.
    let line_y =
        |place: usize| bar_y(groups.len()) + 12.0 + LINE_PITCH * place.min(k - 1 - place) as f64;
    let (width, height) = (2.0 * left + AXIS_LENGTH, line_y(k / 2) + 12.0);
    let ruler_end = x((1.0 + critical_difference).min(k as f64));
    html! {
        svg.difference role="img" aria-label="Critical-difference diagram" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
            path.axis d={ "M" (left) " 18v8m0-4H" (ruler_end) "m0-4v8" } {}
            text.faint x=(left) y="12" {
                (format!("critical difference {critical_difference:.2}"))
                @if critical_difference > (k - 1) as f64 { ", more than the whole axis" }
            }
            path.axis d={ "M" (left) " " (AXIS_Y) "h" (AXIS_LENGTH) } {}
            @for rank in (1..=k).step_by(k.div_ceil(20)) {
                path.axis d={ "M" (x(rank as f64)) " " (AXIS_Y) "v-6" } {}
                text x=(x(rank as f64)) y=(AXIS_Y - 11.0) text-anchor="middle" { (rank) }
            }
            @for (place, &(name, rank)) in methods.iter().enumerate() {
                @let (end, outward, [outer, inner]) = if 2 * place < k {
                    (left - OVERHANG, -1.0, ["end", "start"])
                } else {
                    (left + AXIS_LENGTH + OVERHANG, 1.0, ["start", "end"])
                };
                path.leader d={ "M" (x(rank)) " " (AXIS_Y) "V" (line_y(place)) "H" (end) } {}
                circle.mark cx=(x(rank)) cy=(AXIS_Y) r="3" {}
                text.faint x=(end - 3.0 * outward) y=(line_y(place) - 4.0) text-anchor=(inner) { (format!("{rank:.2}")) }
                text.method x=(end + 6.0 * outward) y=(line_y(place) + 4.0) text-anchor=(outer) { (short_name(name, NAME_COLUMNS)) }
            }
            @for (bar, group) in groups.iter().enumerate() {
                path.group d={ "M" (px(x(ranks[*group.start()]) - 3.0)) " " (bar_y(bar)) "H" (px(x(ranks[*group.end()]) + 3.0)) } {}
            }
        }
    }
}

/// The longest runs of the sorted `ranks` that span less than `difference`.
fn groups(ranks: &[f64], difference: f64) -> Vec<RangeInclusive<usize>> {
    let mut groups: Vec<RangeInclusive<usize>> = Vec::new();
    for (first, rank) in ranks.iter().enumerate() {
        let last = ranks
            .partition_point(|other| other - rank < difference)
            .saturating_sub(1);
        if last > first && groups.last().is_none_or(|group| last > *group.end()) {
            groups.push(first..=last);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_join_only_the_longest_runs_of_methods_that_do_not_differ() {
        assert_eq!(groups(&[1.0, 1.5, 1.9, 2.4, 5.0], 1.0), [0..=2, 1..=3]);
        assert_eq!(groups(&[1.0, 2.0, 3.0], 0.5), []);
    }
}
