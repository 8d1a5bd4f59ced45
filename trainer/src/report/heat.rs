//! A heat map of the weights with which h² sees the labels.

use maud::{Markup, html};
use ndarray::{ArrayView2, Axis};

use super::page::{name_width, px, short_name, signed};
use crate::output::escape;

const NAME_COLUMNS: usize = 24;
/// What the cells share between them, in pixels.
const SIDE: f64 = 780.0;
const LARGEST_CELL: f64 = 54.0;
/// A smaller cell has no room for its number.
const SMALLEST_NUMBERED_CELL: f64 = 38.0;
/// Text must stay legible on the strongest colour.
const STRONGEST: f32 = 0.7;

pub(super) fn map(names: &[String], drawn: &[usize], weights: ArrayView2<f32>) -> Markup {
    let cell = (SIDE / drawn.len() as f64).min(LARGEST_CELL).floor();
    let side = cell * drawn.len() as f64;
    let left = name_width(drawn.iter().map(|&label| &names[label]), NAME_COLUMNS);
    // The columns' names lean at 45 degrees.
    let top = px(0.71 * left + 10.0);
    let (width, height) = (px(left + side + top), top + side);
    let shown = weights.select(Axis(0), drawn).select(Axis(1), drawn);
    let largest = shown.abs().into_iter().fold(0.0, f32::max);
    let places = || (0..drawn.len()).map(|place| (cell * place as f64, drawn[place]));
    let square = |(y, row): (f64, usize), (x, column): (f64, usize)| {
        let weight = weights[[row, column]];
        let opacity = STRONGEST * weight.abs() / largest.max(f32::MIN_POSITIVE);
        html! {
            rect class=(if weight < 0.0 { "against" } else { "for" }) x=(x + 0.5) y=(y + 0.5) width=(cell - 1.0) height=(cell - 1.0) fill-opacity=(format!("{opacity:.2}")) {
                title { (escape::terminal(&names[column])) " → " (escape::terminal(&names[row])) ": " (signed(weight)) }
            }
            @if cell >= SMALLEST_NUMBERED_CELL && weight != 0.0 {
                text.weight x=(x + cell / 2.0) y=(y + cell / 2.0 + 4.0) text-anchor="middle" { (signed(weight)) }
            }
        }
    };
    html! {
        p.legend {
            span.for { "makes it likelier" } span.against { "makes it less likely" }
            "strongest colour: " (format!("{largest:.2}"))
        }
        .wide { svg role="img" aria-label="Label-to-label weights" width=(width) height=(height) viewBox={ (-left) " " (-top) " " (width) " " (height) } {
            rect.ground width=(side) height=(side) {}
            @for (along, label) in places() {
                @let middle = along + cell / 2.0;
                text x="-8" y=(middle + 4.0) text-anchor="end" { (short_name(&names[label], NAME_COLUMNS)) }
                text transform={ "translate(" (middle) " -7)rotate(-45)" } { (short_name(&names[label], NAME_COLUMNS)) }
                rect.itself x=(along) y=(along) width=(cell) height=(cell) {}
                @for column in places().filter(|column| column.1 != label) { (square((along, label), column)) }
            }
        } }
    }
}
