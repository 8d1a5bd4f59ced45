//! The rule for labels that exclude each other, as classes and a machine's speeds do.

use super::decision::first_largest;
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
    let lists = Lists::parse(section);
    let give = |label: usize, tags: &mut [u8]| {
        for &other in lists.clone().nth(label).unwrap_or_default() {
            mark(tags, other.into(), RULED_OUT);
        }
        mark(tags, label, GIVEN);
    };
    for group in lists.clone().skip(tags.len()) {
        let members = group.iter().map(|&label| usize::from(label));
        if let Some(label) = best(margins, tags, members, |tag| tag & RULED_OUT == 0) {
            give(label, tags);
        }
    }
    let is_open = |tag| (1..RULED_OUT).contains(&tag);
    while let Some(label) = best(margins, tags, 0..tags.len(), is_open) {
        give(label, tags);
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
    labels: impl Iterator<Item = usize> + Clone,
    eligible: impl Fn(u8) -> bool,
) -> Option<usize> {
    let entry = |label: usize| Some((label, *margins.get(label)?, *tags.get(label)?));
    let mut entries = labels.filter_map(entry).filter(|&(.., tag)| eligible(tag));
    let place = first_largest(entries.clone().map(|(_, margin, _)| margin))?;
    entries.nth(place).map(|(label, ..)| label)
}

fn mark(tags: &mut [u8], label: usize, mark: u8) {
    if let Some(tag) = tags.get_mut(label) {
        *tag |= mark;
    }
}
