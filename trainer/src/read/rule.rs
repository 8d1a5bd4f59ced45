//! Labels that a threshold on a reference measurement gives.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use strum::{Display, EnumString};

/// A label that is on where a column passes a threshold. Parses from `NAME=[FILE:]COLUMN>VALUE`,
/// also with `<`, `>=` and `<=`. The column is never a feature.
///
/// A `FILE` is looked for beside each recording first, and is joined to it by time.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelRule {
    pub(super) label: String,
    /// `[FILE:]COLUMN`. Only the files show whether a colon is part of the column's name.
    pub(super) reference: String,
    comparison: Comparison,
    threshold: f64,
}

/// Text that is no [`LabelRule`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("expected `NAME=[FILE:]COLUMN>VALUE`, or the same with `<`, in quotes for the shell")]
#[non_exhaustive]
pub struct InvalidLabelRule;

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString)]
enum Comparison {
    #[strum(serialize = ">")]
    Above,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = "<")]
    Below,
    #[strum(serialize = "<=")]
    AtMost,
}

impl LabelRule {
    /// Whether the label is on, unless the measurement is missing.
    pub(super) fn applies(&self, value: f64) -> Option<bool> {
        (!value.is_nan()).then_some(match self.comparison {
            Comparison::Above => value > self.threshold,
            Comparison::AtLeast => value >= self.threshold,
            Comparison::Below => value < self.threshold,
            Comparison::AtMost => value <= self.threshold,
        })
    }

    /// The other file and its column, if the rule names one that this recording can find.
    pub(super) fn other_file(&self, recording: Option<&Path>) -> Option<(PathBuf, &str)> {
        self.reference.match_indices(':').find_map(|(colon, _)| {
            let file = Path::new(self.reference[..colon].trim());
            let beside = recording.and_then(Path::parent).map(|it| it.join(file));
            let found = beside
                .into_iter()
                .chain([file.into()])
                .find(|it| it.is_file());
            Some((found?, self.reference[colon + 1..].trim()))
        })
    }

    /// The rule for later recordings, which have their own reference file beside them.
    pub(super) fn for_later(&self, recording: Option<&Path>) -> Self {
        let reference = self.other_file(recording).and_then(|(file, column)| {
            Some(format!("{}:{column}", file.file_name()?.to_string_lossy()))
        });
        Self {
            reference: reference.unwrap_or_else(|| self.reference.clone()),
            ..self.clone()
        }
    }
}

impl FromStr for LabelRule {
    type Err = InvalidLabelRule;

    fn from_str(text: &str) -> Result<Self, InvalidLabelRule> {
        let parse = || {
            let (label, test) = text.split_once('=')?;
            let (reference, rest) = test.split_at(test.rfind(['<', '>'])?);
            let (comparison, threshold) =
                rest.split_at(1 + usize::from(rest[1..].starts_with('=')));
            Some(Self {
                label: label.trim().into(),
                reference: reference.trim().into(),
                comparison: comparison.parse().ok()?,
                threshold: threshold.trim().parse().ok()?,
            })
        };
        let is_whole = |rule: &Self| {
            !rule.label.is_empty() && !rule.reference.is_empty() && rule.threshold.is_finite()
        };
        parse().filter(is_whole).ok_or(InvalidLabelRule)
    }
}

impl fmt::Display for LabelRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, reference) = (&self.label, &self.reference);
        write!(
            f,
            "{label}={reference}{}{}",
            self.comparison, self.threshold
        )
    }
}
