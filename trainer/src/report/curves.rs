//! A precision-recall plot for each label.

use maud::{Markup, html};

use super::page::{card, px};
use crate::Method;
use crate::measure::{Point, Scores};
use crate::model::Decoded;

const LEFT: f64 = 46.0;
const TOP: f64 = 8.0;
const WIDTH: f64 = 250.0;
const HEIGHT: f64 = 170.0;
const QUARTERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// The style of each method's line.
const SERIES: [&str; 2] = ["first", "second"];

pub(super) fn plots(
    names: &[String],
    drawn: &[usize],
    pair: &[&(Method, Scores)],
    model: &Decoded,
) -> Markup {
    let reached: Vec<_> = pair.iter().map(|(_, scores)| scores.labels()).collect();
    let plot = |label: usize| {
        // The model's own method is drawn last, on top.
        let lines = html! {
            @for (((method, scores), reached), series) in pair.iter().zip(&reached).zip(SERIES).rev() {
                g class=(series) {
                    polyline points=(line(&scores.curve(label))) {}
                    @if let Some(reached) = reached.get(label).filter(|reached| reached.support > 0) {
                        circle cx=(x(reached.recall)) cy=(y(reached.precision)) r="4.5" {
                            title { (format!("{method}: precision {:.1}%, recall {:.1}%", 100.0 * reached.precision, 100.0 * reached.recall)) }
                        }
                    }
                }
            }
        };
        let ticks = QUARTERS.map(|share| (share, (100.0 * share).to_string()));
        html! {
            (axes(["recall", "precision"], ticks, &lines))
            figcaption {
                @let [independent, dependent] = model.thresholds[label];
                "threshold: h¹ " (threshold(independent))
                @if model.dependent.is_some() { ", h² " (threshold(dependent)) }
            }
        }
    };
    html! {
        p.legend { @for ((method, _), series) in pair.iter().zip(SERIES) { span class=(series) { (method) } } }
        .cards { @for &label in drawn { (card(&names[label], &plot(label))) } }
    }
}

/// From a share of the width.
pub(super) fn x(share: f64) -> f64 {
    px(LEFT + WIDTH * share)
}

pub(super) fn y(share: f64) -> f64 {
    px(TOP + HEIGHT * (1.0 - share))
}

/// A plot of a percentage against something with these ticks.
pub(super) fn axes(
    names: [&str; 2],
    ticks: impl IntoIterator<Item = (f64, String)>,
    lines: &Markup,
) -> Markup {
    axes_from(0.0, names, ticks, lines)
}

/// The same, where the shares start at `floor`.
pub(super) fn axes_from(
    floor: f64,
    [across, up]: [&str; 2],
    ticks: impl IntoIterator<Item = (f64, String)>,
    lines: &Markup,
) -> Markup {
    html! {
        svg.plot role="img" aria-label={ (up) " against " (across) } viewBox={ "0 0 " (LEFT + WIDTH + 12.0) " " (TOP + HEIGHT + 34.0) } {
            @for (tick, text) in ticks {
                path.rule d={ "M" (x(tick)) " " (TOP) "v" (HEIGHT) } {}
                text.faint x=(x(tick)) y=(TOP + HEIGHT + 15.0) text-anchor="middle" { (text) }
            }
            @for tick in QUARTERS {
                path.rule d={ "M" (LEFT) " " (y(tick)) "h" (WIDTH) } {}
                text.faint x=(LEFT - 7.0) y=(y(tick) + 4.0) text-anchor="end" { ((100.0 * (floor + tick * (1.0 - floor))).round()) }
            }
            text.faint x=(x(0.5)) y=(TOP + HEIGHT + 30.0) text-anchor="middle" { (across) }
            text.faint transform={ "translate(12 " (y(0.5)) ")rotate(-90)" } text-anchor="middle" { (up) }
            (lines)
        }
    }
}

/// The highest threshold's precision is carried back to the axis, so that even one point is a line.
fn line(curve: &[Point]) -> String {
    let start = curve.first().map(|&first| Point {
        recall: 0.0,
        ..first
    });
    let points = start
        .iter()
        .chain(curve)
        .map(|point| format!("{},{}", x(point.recall), y(point.precision)));
    let mut points: Vec<_> = points.collect();
    points.dedup();
    points.join(" ")
}

fn threshold(log_odds: f32) -> String {
    match log_odds {
        f32::INFINITY => "never".into(),
        f32::NEG_INFINITY => "always".into(),
        _ => format!("{:.3}", 1.0 / (1.0 + (-log_odds).exp())),
    }
}
