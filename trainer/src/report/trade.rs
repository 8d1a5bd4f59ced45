//! For each label, the missed episodes against the false alarms as its threshold falls.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::curves::{axes, x, y};
use super::page::card;
use crate::data::{Dataset, Windows};
use crate::measure::{Course, Events, Trace};
use crate::model::Model;
use crate::window::{Sequence, Verdict};

/// In half units of log-odds, from about where an f32 probability becomes 1.
const THRESHOLDS: std::ops::RangeInclusive<i8> = -24..=32;

pub(super) fn plots(
    dataset: &Dataset,
    log: &Windows,
    (trace, reached): (&Trace, &[Events]),
    drawn: &[usize],
    model: &Model,
) -> Markup {
    let Some(scores) = &trace.answers.scores else {
        return html! {};
    };
    let (tested, alarms) = (trace.tested(), model.alarms());
    let course = Course::new(log, &tested);
    let sequence = Sequence::along(&log.plan, &course);
    let plot = |label: usize| {
        let episodes = course.episodes(label);
        let counts = log.plan.counts(alarms.get(label));
        let at = |step: i8| {
            let least = 1.0 / (1.0 + (-f32::from(step) / 2.0).exp());
            let verdict = |i: usize| Verdict::new(scores[[tested[i], label]] > least, false);
            episodes.events(&sequence.debounce(counts, verdict))
        };
        let mut curve = Vec::from_iter(THRESHOLDS.rev().map(at));
        // Past their peak, false alarms become fewer only by running together.
        let peak = crate::train::best(curve.iter().map(|it| it.false_alarms));
        if curve[peak].false_alarms > 0 {
            curve.truncate(peak + 1);
        }
        // The fewest misses to be had within each number of false alarms.
        curve.sort_by_key(|it| (it.false_alarms, Reverse(it.missed)));
        let mut fewest = usize::MAX;
        for events in &mut curve {
            fewest = fewest.min(events.missed);
            events.missed = fewest;
        }
        drawing(
            &curve,
            &reached[label],
            episodes.hours_off().filter(|&hours| hours > 0.0),
        )
    };
    let present = drawn.iter().filter(|&&label| reached[label].episodes > 0);
    html! { .cards { @for &label in present { (card(&dataset.schema.labels[label], &plot(label))) } } }
}

/// False alarms are on a scale that is logarithmic, but starts at none.
fn drawing(curve: &[Events], reached: &Events, hours: Option<f64>) -> Markup {
    let most = curve
        .iter()
        .chain([reached])
        .map(|it| it.false_alarms)
        .fold(10, usize::max) as f64;
    let along = |count: f64| count.ln_1p() / most.ln_1p();
    let point = |it: &Events| {
        (
            x(along(it.false_alarms as f64)),
            y(it.missed as f64 / it.episodes as f64),
        )
    };
    let mut line = Vec::from_iter(curve.iter().map(point).map(|(x, y)| format!("{x},{y}")));
    line.dedup();
    let powers = (-4..7).map(|power| (10_f64.powi(power), (-power).max(0) as usize));
    let ticks = powers.map(|(rate, decimals)| {
        (
            along(rate * hours.unwrap_or(1.0)),
            format!("{rate:.decimals$}"),
        )
    });
    let ticks = ticks
        .filter(|(at, text)| (0.1..=1.0).contains(at) && (hours.is_some() || !text.contains('.')));
    let ticks = [(0.0, "0".into())].into_iter().chain(ticks);
    let across = hours.map_or("false alarms", |_| "false alarms an hour");
    let (cx, cy) = point(reached);
    axes(
        [across, "episodes missed, percent"],
        ticks,
        &html! {
            g.first {
                polyline points=(line.join(" ")) {}
                circle cx=(cx) cy=(cy) r="4.5" {
                    title { (reached.missed) " of " (reached.episodes) " missed, and " (reached.false_alarms) " false" }
                }
            }
        },
    )
}
