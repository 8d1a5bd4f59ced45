//! Keeps names from data as plain text wherever they are shown.

use std::borrow::Cow;

/// `text` with each character that would steer a terminal written as an escape.
///
/// ```
/// assert_eq!(aid_trainer::output::escape::terminal("a\u{1b}[2J"), r"a\u{1b}[2J");
/// ```
pub fn terminal(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if steers(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Controls, line separators, and the marks that change the direction of the text after them.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one whole CSV field, quoted if need be, that a spreadsheet will not run as a formula.
///
/// ```
/// use aid_trainer::output::escape::csv;
///
/// assert_eq!(csv("=1+1"), "'=1+1");
/// assert_eq!(csv("hot, dry"), "\"hot, dry\"");
/// assert_eq!(csv("-1.5"), "-1.5");
/// ```
pub fn csv(text: &str) -> Cow<'_, str> {
    let mut field = terminal(text);
    let is_number = field.parse::<f64>().is_ok_and(f64::is_finite);
    if field.trim_start().starts_with(['=', '+', '-', '@']) && !is_number {
        field = format!("'{field}").into();
    }
    // Spreadsheets in much of Europe split at semicolons, and a formula could follow one.
    if field.contains([',', ';', '"']) {
        field = format!("\"{}\"", field.replace('"', "\"\"")).into();
    }
    field
}

/// `text` as Markdown that renders as itself, in a table's cell too.
pub(crate) fn markdown(text: &str) -> String {
    let mut shown = String::new();
    for c in terminal(text).chars() {
        match c {
            '<' => shown.push_str("&lt;"),
            '>' => shown.push_str("&gt;"),
            '&' => shown.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '!' | ':' | '@' => {
                shown.extend(['\\', c]);
            }
            _ => shown.push(c),
        }
    }
    shown
}

/// A name or a cell as a message shows it: in backticks, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", terminal(&text[..end])),
        None => format!("`{}`", terminal(text)),
    }
}

/// The first few of `names` for a message, and how many more there are.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(8);
    let shown: Vec<_> = first.map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

#[test]
fn markdown_marks_stay_text() {
    assert_eq!(markdown("a|*b*"), r"a\|\*b\*");
}
