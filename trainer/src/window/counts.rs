//! Counts the rows and windows that are left out, and says why.

use super::WindowError;
use super::clock::Boundary;
use crate::NoticeKind::{Assumed, LeftOut, Values};
use crate::data::pace;
use crate::output::escape::counted;
use crate::{Notice, Setting};

/// Follows the contiguous runs of a log as they are cut.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    window: usize,
    stride: usize,
    rows: usize,
    windows: usize,
    longest: usize,
    recordings: usize,
    gaps: usize,
    /// The first steps forward that were gaps.
    long_steps: Vec<f64>,
    /// The recordings that were padded, and the rows that this added.
    clips: usize,
    padding: usize,
    /// Rows of runs that are shorter than a window.
    short: usize,
    /// Rows after the last window of their run.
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

/// The total of the counts, and a list of those that are not zero.
fn itemise(reasons: &[(usize, &str)]) -> Option<(usize, String)> {
    let reasons = reasons.iter().filter(|(n, _)| *n > 0);
    let list: Vec<_> = reasons
        .clone()
        .map(|(n, why)| format!("{n} {why}"))
        .collect();
    (!list.is_empty()).then(|| (reasons.map(|(n, _)| n).sum(), list.join(", ")))
}

impl Counts {
    pub fn new(window: usize, stride: usize) -> Self {
        Self {
            window,
            stride,
            ..Self::default()
        }
    }

    /// Counts a contiguous run of rows, which began at `boundary`.
    pub fn add_run(&mut self, rows: usize, boundary: Boundary) {
        self.rows += rows;
        self.longest = self.longest.max(rows);
        self.gaps += usize::from(boundary == Boundary::Gap);
        self.recordings += usize::from(boundary == Boundary::Recording);
        let Some(spare) = rows.checked_sub(self.window) else {
            self.short += rows;
            return;
        };
        self.windows += spare / self.stride + 1;
        self.trailing += spare % self.stride;
        self.between += spare / self.stride * self.stride.saturating_sub(self.window);
    }

    pub fn add_gap(&mut self, step: f64) {
        if step > 0.0 && self.long_steps.len() < 1024 {
            self.long_steps.push(step);
        }
    }

    pub fn add_padding(&mut self, rows: usize) {
        self.clips += 1;
        self.padding += rows;
    }

    /// The longest step to allow, if the gaps are none.
    fn gap_advice(&self) -> Option<String> {
        let step = pace::quantile(self.long_steps.iter().copied(), 0.95)?;
        let allowed: f64 = format!("{:.1e}", 1.1 * step).parse().ok()?;
        Some(format!(
            "if no samples are lost in the gaps, allow steps of {allowed}"
        ))
    }

    /// What the user should know of the cut, or why it gave nothing.
    pub fn verdict(&self) -> Result<Vec<Notice>, WindowError> {
        if self.windows == 0 {
            return Err(self.too_short());
        }
        let mut notices = Vec::new();
        if let Some(advice) = self.gap_advice().filter(|_| self.short * 4 > self.rows) {
            let message = format!("gaps cost much of the log; {advice}");
            notices.push(Notice::new(LeftOut, message).see(&[Setting::MaxStep]));
        }
        let mut tell = |kind, message: String| notices.push(Notice::new(kind, message));
        if self.gaps > 0 {
            let places = counted(self.gaps, "place");
            tell(
                Values,
                format!(
                    "the time column has a gap or a step backward in {places}; no window spans one"
                ),
            );
        }
        if self.clips > 0 {
            let message = format!(
                "padded {} of {} to a window by repeating the last sample, as firmware must too",
                self.clips,
                counted(self.recordings, "recording")
            );
            tell(Assumed, message);
        }
        if let Some((total, why)) = itemise(&[
            (self.short, "in contiguous runs shorter than a window"),
            (self.trailing, "after the last window of a contiguous run"),
            (self.between, "between windows"),
        ]) {
            let rows = counted(self.rows - self.padding, "row");
            tell(LeftOut, format!("left out {total} of {rows}: {why}"));
        }
        if let Some((total, why)) = itemise(&[
            (self.unknown, "with rows whose labels are unknown"),
            (self.changing, "whose labels change"),
            (self.dead, "in which a channel has no value"),
        ]) {
            if total == self.windows {
                return Err(WindowError::AllLeftOut(format!("the log has {why}")));
            }
            let windows = counted(self.windows, "window");
            tell(LeftOut, format!("left out {total} of {windows}: {why}"));
        }
        if self.missing > 0 {
            let message = format!(
                "the log has {}; each repeats the value before it in its window, \
                 as it will on the device",
                counted(self.missing, "missing value")
            );
            tell(Values, message);
        }
        if self.rounded {
            let message = "the model takes whole numbers, so the log's values lose their fractions";
            tell(Values, message.into());
        }
        Ok(notices)
    }

    fn too_short(&self) -> WindowError {
        let (advice, settings): (_, &[_]) = if self.gaps > 0 {
            let advice = "The time column has gaps or steps backward, or ticks more coarsely than in \
                training: sort the log by time, or train with longer steps allowed or a smaller window";
            (advice, &[Setting::MaxStep, Setting::Window])
        } else if self.recordings > 1 {
            let advice = "A window never spans two groups, recordings or files: keep the rows of each \
                together, or train with a smaller window or with padded clips";
            (advice, &[Setting::Window, Setting::Clips])
        } else {
            (
                "Record more, or train with a smaller window",
                &[Setting::Window],
            )
        };
        WindowError::TooShort {
            window: self.window,
            longest: self.longest,
            advice,
            gaps: self
                .gap_advice()
                .map_or(String::new(), |it| format!("; {it}")),
            settings,
        }
    }
}
