//! The labels that a window gets from those of its rows.

use ndarray::ArrayView1;

use crate::data::{Labelling, Window, Windows};

/// Why a window has no labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unlabelled {
    Unknown,
    Changing,
}

pub(super) fn labels(
    windows: &Windows,
    window: Window,
    rule: Labelling,
) -> Result<Vec<bool>, Unlabelled> {
    let end = window.start + windows.plan.window;
    let first = if rule == Labelling::Last {
        end - 1
    } else {
        window.start
    };
    let rows = windows.recordings[window.recording].labels(first..end);
    let rows = rows.ok_or(Unlabelled::Unknown)?;
    let n = rows.nrows();
    let label = |column: ArrayView1<bool>| {
        let count = column.iter().filter(|&&on| on).count();
        match rule {
            Labelling::Majority if 2 * count == n => Ok(column[n - 1]),
            Labelling::Majority => Ok(2 * count > n),
            Labelling::Any => Ok(count > 0),
            Labelling::Steady if 0 < count && count < n => Err(Unlabelled::Changing),
            Labelling::Last | Labelling::All | Labelling::Steady => Ok(count == n),
        }
    };
    rows.columns().into_iter().map(label).collect()
}
