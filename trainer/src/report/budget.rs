//! Each candidate's score against its flash, and against its cycles.

use maud::{Markup, html};

use super::curves::{axes_from, x, y};
use super::page::card;
use crate::cost::Footprint;
use crate::train::{Candidate, Choice};

pub(super) fn section(choice: &Choice) -> Markup {
    let Some(budget) = choice.budget else {
        return html! {};
    };
    let kib = |bytes: u64| bytes as f64 / 1024.0;
    let thousands = |cycles: u64| cycles as f64 / 1e3;
    let flash = plot(choice, "flash, KiB", budget.flash_bytes.map(kib), |it| {
        Some(kib(it.flash_bytes))
    });
    let cycles = plot(
        choice,
        "modelled cycles, thousands",
        budget.cycles.map(thousands),
        |it| it.cycles.map(thousands),
    );
    html! {
        section #budget {
            h2 { "What the budget buys" small { "on " (budget.board) } }
            .cards {
                @if let Some(plot) = flash { (card("Flash", &plot)) }
                @if let Some(plot) = cycles { (card("Cycles", &plot)) }
            }
            p.note {
                "Each dot is a candidate of the search, scored in its inner folds. The large one was chosen, "
                "and orange ones are over the budget. A line is the best score at each cost. Costs are upper estimates."
            }
        }
    }
}

fn plot(
    choice: &Choice,
    across: &str,
    limit: Option<f64>,
    cost: impl Fn(&Footprint) -> Option<f64>,
) -> Option<Markup> {
    let dot = |it: &Candidate| Some((cost(it.footprint.as_ref()?)?, it.score?));
    let dots = Vec::from_iter(
        choice
            .candidates
            .iter()
            .filter_map(|it| Some((dot(it)?, it))),
    );
    let most = dots.iter().map(|&((cost, _), _)| cost).reduce(f64::max)?;
    // One, two or five times a power of ten, of which at most five reach the dearest.
    let power = 10_f64.powf((most / 5.0).log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|it| it * power)
        .into_iter()
        .find(|it| 5.0 * it >= most)?;
    let steps = (most / step).ceil();
    let ticks = (0..=steps as u8).map(|k| {
        (
            f64::from(k) / steps,
            ((f64::from(k) * step) as f32).to_string(),
        )
    });
    // Steps of a fifth keep each quarter of the axis at a whole percentage.
    let floor = dots
        .iter()
        .map(|&((_, score), _)| (5.0 * score).floor() / 5.0)
        .fold(0.8, f64::min);
    let place =
        |(cost, score): (f64, f64)| (x(cost / (steps * step)), y((score - floor) / (1.0 - floor)));
    let frontier = choice.frontier(|it| cost(it).unwrap_or_default());
    let line = frontier
        .into_iter()
        .filter_map(dot)
        .map(place)
        .map(|(x, y)| format!("{x},{y}"));
    let lines = html! {
        @if let Some(limit) = limit.filter(|&it| it <= steps * step) {
            g.second { polyline points={ (place((limit, floor)).0) "," (y(0.0)) " " (place((limit, floor)).0) "," (y(1.0)) } {} }
        }
        g.first { polyline points=(Vec::from_iter(line).join(" ")) {} }
        @for (index, &(dot, candidate)) in dots.iter().enumerate().rev() {
            g class=(if candidate.fits { "first" } else { "second" }) {
                circle cx=(place(dot).0) cy=(place(dot).1) r=(if index == 0 { 6 } else { 3 }) {
                    title { (candidate.name) " on " (candidate.features) " features: " (format!("{:.1}%", 100.0 * dot.1)) }
                }
            }
        }
    };
    let up = format!("{}, percent", choice.target.measure().title());
    Some(axes_from(floor, [across, &up], ticks, &lines))
}
