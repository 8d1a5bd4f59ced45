//! A column that lists each row's labels: `leak; overheat`, `leak overheat` or `['leak']`.

use std::collections::BTreeSet;

use super::error::Cause;
use super::{limits, word};

const PUNCTUATION: [char; 3] = [',', ';', '|'];

/// What stands between two tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Between {
    Only(char),
    Punctuation,
    PunctuationOrSpace,
}

impl Between {
    /// The rule under which a file gave these labels.
    pub fn for_labels(labels: &[String], separator: Option<char>) -> Self {
        match separator {
            Some(separator) => Self::Only(separator),
            None if labels.iter().any(|label| label.contains(' ')) => Self::Punctuation,
            None => Self::PunctuationOrSpace,
        }
    }

    /// The tags of a cell, or `None` if they are unknown. An empty cell has no tags.
    pub fn split(self, cell: &str) -> Option<impl Iterator<Item = &str>> {
        if !cell.is_empty() && word::is_missing(cell) {
            return None;
        }
        let list = cell
            .strip_prefix('[')
            .and_then(|cell| cell.strip_suffix(']'));
        let tags = list.unwrap_or(cell).split(move |c| match self {
            Self::Only(separator) => c == separator,
            Self::Punctuation => PUNCTUATION.contains(&c),
            Self::PunctuationOrSpace => c == ' ' || PUNCTUATION.contains(&c),
        });
        let tags = tags.map(move |tag| match list {
            Some(_) => tag.trim().trim_matches(['\'', '"']),
            None => tag.trim(),
        });
        Some(tags.filter(|tag| !tag.is_empty()))
    }
}

/// Collects the labels that a column of tags names.
pub(super) struct Vocabulary {
    separator: Option<char>,
    /// The tags if spaces belong to them, unless they are too many.
    phrases: Option<BTreeSet<String>>,
    /// The tags if spaces stand between them, until a cell shows that something else does.
    words: Option<BTreeSet<String>>,
}

impl Vocabulary {
    pub fn new(separator: Option<char>) -> Self {
        Self {
            separator,
            phrases: Some(BTreeSet::new()),
            words: separator.is_none().then(BTreeSet::new),
        }
    }

    pub fn add(&mut self, cell: &str) -> Result<(), Cause> {
        if cell.contains(PUNCTUATION) || cell.starts_with('[') {
            self.words = None;
        }
        let rule = self.separator.map_or(Between::Punctuation, Between::Only);
        collect(&mut self.phrases, rule, cell);
        collect(&mut self.words, Between::PunctuationOrSpace, cell);
        match self.phrases.is_none() && self.words.is_none() {
            true => Err(Cause::TooMany("labels", limits::LABELS)),
            false => Ok(()),
        }
    }

    /// Whether some cell was split at a space, which might also have been part of a name.
    pub fn splits_at_spaces(&self) -> bool {
        self.words.is_some() && self.words != self.phrases
    }

    pub fn labels(self) -> Vec<String> {
        sorted(self.words.or(self.phrases).into_iter().flatten())
    }
}

/// Labels in an order that does not depend on the rows': numbers by value, then words.
pub(super) fn sorted(labels: impl Iterator<Item = String>) -> Vec<String> {
    let mut labels = Vec::from_iter(labels);
    labels.sort_by_cached_key(|label| (label.parse().unwrap_or(i64::MAX), label.clone()));
    labels
}

fn collect(known: &mut Option<BTreeSet<String>>, rule: Between, cell: &str) {
    for tag in rule.split(cell).into_iter().flatten() {
        match known {
            Some(tags) if tags.contains(tag) => {}
            Some(tags) if tags.len() < limits::LABELS => drop(tags.insert(tag.into())),
            _ => *known = None,
        }
    }
}
