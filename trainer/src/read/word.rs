//! The words that have a meaning in a cell.

use unicode_normalization::UnicodeNormalization;

/// One spelling for texts that look the same: without the spaces around them, spaces that do not
/// show or do not break, and with `é` as one character, which macOS may save as two.
pub(super) fn as_seen(text: &str) -> String {
    let visible = text.replace(['\u{200b}', '\u{feff}'], "");
    let spaced = visible.replace(['\u{a0}', '\u{202f}'], " ");
    spaced.trim().nfc().collect()
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The ways in which people, C's `printf`, R, databases and spreadsheets say that there is no
/// value.
pub(super) fn is_missing(text: &str) -> bool {
    let words = ["", "?", "na", "n/a", "nan", "-nan", "null", "#n/a", "<na>"];
    is_one_of(text, &words)
}

/// Yes or no, in words that can mean nothing else.
pub(super) fn flag(text: &str) -> Option<bool> {
    if is_one_of(text, &["no", "false"]) {
        return Some(false);
    }
    is_one_of(text, &["yes", "true"]).then_some(true)
}

/// Yes or no in a column that is known to be a label, where `F` or `N` is no category.
pub(super) fn label(text: &str) -> Option<bool> {
    if is_one_of(text, &["n", "f", "off"]) {
        return Some(false);
    }
    flag(text).or(is_one_of(text, &["y", "t", "on"]).then_some(true))
}

/// A column's name without its unit.
pub(super) fn without_unit(name: &str) -> &str {
    name.split(['[', '(']).next().unwrap_or(name)
}

/// A text without its case, accents and punctuation.
pub(super) fn letters(text: &str) -> String {
    let bare = deunicode::deunicode(text);
    let letters = bare.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

/// The words of a name, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let snake = heck::AsSnakeCase(name).to_string();
    snake.split('_').map(String::from).collect()
}

/// What a column's name says about its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameHint {
    /// It identifies something, such as `machine_id`.
    Identifier,
    /// It may number the rows, such as `index`. `Id` is also a motor's current.
    Index,
    /// It is a point in time.
    Stamp,
    /// It may be a clock, such as `time`, which may also be how long something took.
    Clock,
}

pub(super) fn hint(name: &str) -> Option<NameHint> {
    let words = words(without_unit(name));
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        [_, .., "id"] | ["serial", "no" | "number"] => Some(NameHint::Identifier),
        ["" | "id" | "idx" | "index" | "no" | "nr" | "row" | "serial" | "udi" | "uid"]
        | ["sample" | "seq"] => Some(NameHint::Index),
        ["date" | "datetime"] | ["time", "stamp"] | ["timestamp", ..] | [.., "timestamp"] => {
            Some(NameHint::Stamp)
        }
        // A capital T is a temperature.
        ["t"] if name.starts_with('T') => None,
        ["t" | "ts" | "time" | "epoch" | "elapsed" | "uptime" | "tick" | "ticks"]
        | ["ms" | "millis" | "micros"]
        | [
            "t" | "time" | "elapsed" | "uptime",
            "s" | "ms" | "us" | "ns",
        ] => Some(NameHint::Clock),
        _ => None,
    }
}
