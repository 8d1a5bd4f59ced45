//! The rule for labels that exclude each other, as classes and a machine's speeds do.

use super::decision::key_of_first_largest;
use super::logit::Logit;
use super::pipeline::{Pipeline, Scores};
use super::prediction::Source;
use crate::format::Lists;
use crate::kernel::keep_rolled;

/// Marks that a tag carries, above the code of its source, while the rule works.
const GIVEN: u8 = 1 << 7;
const RULED_OUT: u8 = 1 << 6;

pub(super) fn exclusive<S: Logit>(model: &Pipeline<'_, S>, scores: &mut Scores<'_, S>) {
    apply_exclusions(model.sections.known_sets, scores.margins, scores.tags);
}

/// Settles tags that are not zero where a margin is above zero. `section` lists, for each label,
/// those that it rules out, and then the groups of which one label always holds.
///
/// Each group gets its best label first. The other labels follow by falling margin.
pub fn apply_exclusions<S: Logit>(section: &[u32], margins: &[S], tags: &mut [u8]) {
    let (lists, labels) = (Lists::parse(section), tags.len());
    for (_, group) in lists.clone().enumerate().filter(|&(at, _)| at >= labels) {
        let members = group.iter().map(|&label| usize::from(label));
        if let Some(label) = best(margins, tags, members, |tag| tag & RULED_OUT == 0) {
            give(&lists, label, tags);
        }
    }
    let is_open = |tag| (1..RULED_OUT).contains(&tag);
    while let Some(label) = best(margins, tags, 0..labels, is_open) {
        give(&lists, label, tags);
    }
    for tag in tags {
        keep_rolled();
        *tag = match (*tag & GIVEN, *tag % RULED_OUT) {
            (0, _) => 0,
            (_, 0) => Source::LabelSet as u8,
            (_, source) => source,
        };
    }
}

/// Of the `labels` whose tags are `eligible`, the first with the largest margin.
fn best<S: Logit>(
    margins: &[S],
    tags: &[u8],
    labels: impl Iterator<Item = usize>,
    eligible: impl Fn(u8) -> bool,
) -> Option<usize> {
    let entry = |label: usize| {
        let margin = margins
            .get(label)
            .filter(|_| tags.get(label).is_some_and(|&tag| eligible(tag)));
        Some((label, *margin?))
    };
    key_of_first_largest(labels.filter_map(entry))
}

#[inline(never)]
fn give(lists: &Lists, label: usize, tags: &mut [u8]) {
    for &other in lists.clone().nth(label).unwrap_or_default() {
        keep_rolled();
        mark(tags, other.into(), RULED_OUT);
    }
    mark(tags, label, GIVEN);
}

fn mark(tags: &mut [u8], label: usize, mark: u8) {
    if let Some(tag) = tags.get_mut(label) {
        *tag |= mark;
    }
}
