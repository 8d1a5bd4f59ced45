//! Counts the rows and windows that are left out, and says why.

use super::WindowError;
use super::clock::Seam;
use crate::Notice;

/// Follows the stretches of a log as they are cut.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    window: usize,
    stride: usize,
    rows: usize,
    windows: usize,
    longest: usize,
    recordings: usize,
    gaps: usize,
    /// Rows of stretches that are shorter than a window.
    short: usize,
    /// Rows after the last window of their stretch.
    trailing: usize,
    /// Rows between two windows.
    between: usize,
    /// Windows with a row whose labels are unknown.
    pub unknown: usize,
    /// Windows whose labels change, under the rule that leaves those out.
    pub changing: usize,
    /// Windows in which a channel has no value.
    pub dead: usize,
    /// Values that were missing.
    pub missing: usize,
    /// Whether an integer plan was given a value with a fraction.
    pub rounded: bool,
}

/// `1 row`, `2 rows`.
pub(super) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The total of the counts, and a list of those that are not zero.
fn itemise(reasons: &[(usize, &str)]) -> Option<(usize, String)> {
    let reasons = reasons.iter().filter(|(n, _)| *n > 0);
    let list: Vec<_> = reasons
        .clone()
        .map(|(n, why)| format!("{n} {why}"))
        .collect();
    (!list.is_empty()).then(|| (reasons.map(|(n, _)| n).sum(), list.join(", ")))
}

impl Tally {
    pub fn new(window: usize, stride: usize) -> Self {
        Self {
            window,
            stride,
            ..Self::default()
        }
    }

    /// Counts an unbroken stretch of rows, which began at `seam`.
    pub fn add_stretch(&mut self, rows: usize, seam: Seam) {
        self.rows += rows;
        self.longest = self.longest.max(rows);
        self.gaps += usize::from(seam == Seam::Gap);
        self.recordings += usize::from(seam == Seam::Recording);
        let Some(spare) = rows.checked_sub(self.window) else {
            self.short += rows;
            return;
        };
        self.windows += spare / self.stride + 1;
        self.trailing += spare % self.stride;
        self.between += spare / self.stride * self.stride.saturating_sub(self.window);
    }

    fn windows_left_out(&self) -> Option<(usize, String)> {
        itemise(&[
            (self.unknown, "with rows whose labels are unknown"),
            (self.changing, "whose labels change"),
            (self.dead, "in which a channel has no value"),
        ])
    }

    /// What the user should know of the cut, or why it gave nothing.
    pub fn verdict(&self) -> Result<Vec<Notice>, WindowError> {
        if self.windows == 0 {
            return Err(self.too_short());
        }
        let mut notices = Vec::new();
        if self.gaps > 0 {
            notices.push(format!(
                "the time column has a gap or a step backward in {}; no window spans one",
                count(self.gaps, "place")
            ));
        }
        if let Some((total, why)) = itemise(&[
            (self.short, "in stretches shorter than a window"),
            (self.trailing, "after the last window of a stretch"),
            (self.between, "between windows"),
        ]) {
            notices.push(format!(
                "left out {total} of {}: {why}",
                count(self.rows, "row")
            ));
        }
        if let Some((total, why)) = self.windows_left_out() {
            if total == self.windows {
                return Err(WindowError::AllLeftOut(format!("the log has {why}")));
            }
            notices.push(format!(
                "left out {total} of {}: {why}",
                count(self.windows, "window")
            ));
        }
        if self.missing > 0 {
            notices.push(format!(
                "the log has {}; each repeats the value before it in its window, \
                 as it will on the device",
                count(self.missing, "missing value")
            ));
        }
        if self.rounded {
            let notice = "the model takes whole numbers, so the log's values lose their fractions";
            notices.push(notice.into());
        }
        Ok(notices.into_iter().map(Notice::new).collect())
    }

    fn too_short(&self) -> WindowError {
        let advice = if self.gaps > 0 {
            "The time column has gaps or steps backward, or ticks more coarsely than in training: \
             sort the log by time, or train with a longer --max-step or a smaller --window"
        } else if self.recordings > 1 {
            "A window never spans two groups or files: keep the rows of each group together, \
             or train with a smaller --window"
        } else {
            "Record more, or train with a smaller --window"
        };
        WindowError::TooShort {
            window: self.window,
            longest: self.longest,
            advice,
        }
    }
}

/// Says that some windows have a fault, if any has.
pub(crate) fn flagged_notice(flagged: usize, windows: usize) -> Option<Notice> {
    (flagged > 0).then(|| {
        Notice::new(format!(
            "in {flagged} of {} a channel is stuck, missing or far outside its training range; \
             do not trust their tags",
            count(windows, "window")
        ))
    })
}
