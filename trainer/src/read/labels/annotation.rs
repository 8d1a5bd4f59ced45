//! What one file of spans holds, whichever tool wrote it.

use std::collections::BTreeMap;

use super::spans::{Scale, Span};
use crate::Notice;
use crate::read::word::as_seen;

/// The label of a span that has no text.
const UNNAMED: &str = "event";

pub(super) struct Annotation {
    pub format: &'static str,
    pub scale: Scale,
    /// The spans of each recording that the file names. Those of `None` are of the recording that
    /// the file itself is named after.
    pub subjects: BTreeMap<Option<String>, Vec<Span>>,
    pub notices: Vec<Notice>,
}

impl Annotation {
    pub fn new(format: &'static str, scale: Scale) -> Self {
        Self {
            format,
            scale,
            subjects: BTreeMap::new(),
            notices: Vec::new(),
        }
    }

    /// Notes a recording, which may have no spans.
    pub fn spans_of(&mut self, subject: Option<&str>) -> &mut Vec<Span> {
        self.subjects.entry(subject.map(as_seen)).or_default()
    }
}

/// An error says what is wrong with it.
pub(super) fn span(start: f64, end: f64, label: &str) -> Result<Span, &'static str> {
    if !(start.is_finite() && end.is_finite() && start <= end) {
        return Err("a span must not end before it starts");
    }
    let label = match as_seen(label) {
        label if label.is_empty() => UNNAMED.into(),
        label => label.into(),
    };
    // Adding zero turns −0 into 0, with which it would not sort.
    let (start, end) = (start + 0.0, end + 0.0);
    Ok(Span { start, end, label })
}
