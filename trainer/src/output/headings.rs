//! The names of a table's columns, of which some are the user's labels.

use std::collections::HashSet;

/// Names columns so that no two share a name. A label keeps its own, and ours give way.
///
/// ```
/// let mut headings = aid_trainer::output::Headings::beside(&["row".into()]);
/// assert_eq!(headings.name("row"), "row_");
/// ```
#[derive(Clone, Debug)]
pub struct Headings(HashSet<String>);

impl Headings {
    /// For a table that has a column for each of these labels.
    pub fn beside(labels: &[String]) -> Self {
        Self(labels.iter().cloned().collect())
    }

    /// The name of one more column.
    pub fn name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
