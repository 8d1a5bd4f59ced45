//! Which labels a model never gives together, and of which it always gives one.

use aid_runtime::internal::{Lists, Rule};

use super::Model;

/// What training saw of the labels in every example, and the model holds to. Labels are indices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exclusions {
    /// For each label, those that are never given with it, in ascending order.
    pub conflicts: Vec<Vec<usize>>,
    /// Groups of which a label is always given.
    pub required: Vec<Vec<usize>>,
}

impl Exclusions {
    /// The words of its section.
    pub(super) fn emit(&self) -> Vec<u32> {
        let (lists, mut words) = (self.conflicts.iter().chain(&self.required), Vec::new());
        Lists::emit(&[], lists.map(Vec::as_slice), &mut words);
        words
    }
}

impl Model {
    /// `None` if the model does not have [`Part::Exclusive`](super::Part::Exclusive).
    pub fn exclusions(&self) -> Option<Exclusions> {
        let sections = Some(self.sections()).filter(|sections| sections.rule == Rule::Exclusive)?;
        let labels = |list: &[u16]| {
            let labels = list.iter().map(|&label| usize::from(label));
            Vec::from_iter(labels.filter(|&label| label < sections.labels))
        };
        let mut lists = Lists::parse(sections.known_sets).map(labels);
        Some(Exclusions {
            conflicts: lists.by_ref().take(sections.labels).collect(),
            required: lists.filter(|group| !group.is_empty()).collect(),
        })
    }
}
