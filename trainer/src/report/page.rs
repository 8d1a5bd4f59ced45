//! What all pages share: the frame, and the way in which names from data are shown.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::Notice;
use crate::output::escape;

/// A page runs no script and fetches nothing, and tells the browser to hold it to that.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(super) fn frame(title: &str, lead: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (escape::terminal(title)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { h1 { (name(title)) } p.lead { (lead) } }
                main { (body) }
                footer { "Made by aid " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    page.into_string()
}

/// Text from data, which can neither become markup nor turn the text around it.
pub(super) fn name(text: &str) -> Markup {
    html! { bdi { (escape::terminal(text)) } }
}

/// A name inside a drawing's `text`: cut to `room` columns, and whole under the pointer.
pub(super) fn short_name(text: &str, room: usize) -> Markup {
    let whole = escape::terminal(text);
    let mut used = 0;
    let start = whole.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used < room
    });
    html! {
        @if whole.width() <= room { (whole) } @else {
            (start.collect::<String>()) "…" title { (whole) }
        }
    }
}

/// The pixels that the widest of `names` needs as a [`short_name`]. No font is known, so it errs
/// wide.
pub(super) fn name_width<'a>(names: impl Iterator<Item = &'a String>, room: usize) -> f64 {
    let widest = names.map(|name| escape::terminal(name).width()).max();
    7.5 * widest.unwrap_or(0).min(room) as f64 + 8.0
}

/// A coordinate, with no more digits than a screen can show.
pub(super) fn px(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

pub(super) fn warnings<'a>(notices: impl IntoIterator<Item = &'a Notice>) -> Markup {
    let notices: Vec<_> = notices.into_iter().collect();
    html! {
        @if !notices.is_empty() {
            section #warnings {
                h2 { "Warnings" }
                ul { @for notice in notices { li { (notice) } } }
            }
        }
    }
}

pub(super) fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}", 100.0 * share))
}

/// A weight with its sign, and a minus as wide as a plus.
pub(super) fn signed(weight: f32) -> String {
    format!("{weight:+.2}").replace('-', "−")
}

/// One label's drawing among those of the others.
pub(super) fn card(label: &str, drawing: &Markup) -> Markup {
    html! { figure { h3 title=(escape::terminal(label)) { (name(label)) } (drawing) } }
}
