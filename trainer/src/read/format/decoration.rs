//! What sketches and serial monitors print around the values of a line.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::read::lines::Line;

/// A serial monitor's `13:05:00.020 -> `, `13:05:00.020 > ` or `[2024-03-01 13:05:00.020] `.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\[?((?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d(?:[.:]\d{3,6})?)(?:\] ?| -?> ?)")
});

/// A serial plotter's `temp:20.5`, or `temp = 20.5`: what stands before it, the name and the value.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z_][^\s,;|:=]*(?: [A-Za-z(\[][^\s,;|:=]*)*";
    let value = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|-?inf";
    pattern(&format!(r"(^|[\s,;|])({name}) ?[:=] *({value})"))
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// What nearly every line of a file has.
#[derive(Clone, Default)]
pub(super) struct Decoration {
    pub has_stamps: bool,
    /// Whether lines end as C statements do, though something else separates their cells.
    has_terminators: bool,
    /// The names before the values, and a line with each name in its value's place.
    names: Option<(Vec<String>, String)>,
}

impl Decoration {
    pub fn of(head: &[Line]) -> Self {
        let mut found = Self::default();
        let mut lines = Vec::from_iter(head.iter().filter(|line| !line.is_comment()).cloned());
        let is_usual = |lines: &[Line], test: &dyn Fn(&str) -> bool| {
            let later = &lines[lines.len() / 2..];
            later.iter().filter(|line| test(&line.text)).count() * 5 > later.len() * 4
        };
        found.has_stamps = is_usual(&lines, &|text| STAMP.is_match(text));
        // `1,5;` is one number with a decimal comma.
        found.has_terminators = is_usual(&lines, &|text| {
            (text.trim_end().strip_suffix(';')).is_some_and(|rest| {
                !rest.contains(';') && (rest.contains(['.', '\t']) || rest.split(',').count() > 2)
            })
        });
        lines.iter_mut().for_each(|line| drop(found.strip(line)));

        let typical = lines.get(lines.len() / 2).map(|line| &line.text);
        let Some(typical) = typical.filter(|text| text.contains([':', '='])) else {
            return found;
        };
        let own = Vec::from_iter(names(typical).map(String::from));
        // Under a header, `room:1` is a category.
        let separators = |text: &str| text.matches([',', ';', '\t', '|']).count();
        let mut above = lines.iter().take_while(|line| !NAMED.is_match(&line.text));
        let mut has_header =
            || above.any(|line| separators(&line.text) == separators(typical).max(1));
        if !own.is_empty() && is_usual(&lines, &|text| names(text).eq(&own)) && !has_header() {
            found.names = Some((own, NAMED.replace_all(typical, "$1\"$2:\"").into()));
        }
        found
    }

    pub fn is_absent(&self) -> bool {
        !self.has_stamps && !self.has_terminators && self.names.is_none()
    }

    /// Leaves the values and their separators, and gives the line's stamp.
    pub fn strip(&self, line: &mut Line) -> Option<String> {
        let text = &mut line.text;
        let stamp = self.has_stamps.then(|| STAMP.captures(text)).flatten();
        let stamp = stamp.map(|found| (found[0].len(), found[1].to_owned()));
        if let Some((length, _)) = stamp {
            text.drain(..length);
        }
        if self.has_terminators {
            text.truncate(text.trim_end().trim_end_matches(';').len());
        }
        // A line with other names keeps them, and so is no row of numbers.
        if let Some((own, _)) = &self.names
            && names(text).eq(own)
        {
            *text = NAMED.replace_all(text, "$1$3").into();
        }
        stamp.map(|(_, stamp)| stamp)
    }

    /// A line that has `name:` in the place of each named value.
    pub fn names(&self) -> Option<&str> {
        self.names.as_ref().map(|(_, line)| line.as_str())
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let found = NAMED.captures_iter(text);
    found.filter_map(|found| Some(found.get(2)?.as_str()))
}
