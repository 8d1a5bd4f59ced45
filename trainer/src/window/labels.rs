//! The labels that a window gets from those of its rows.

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
    let recording = &windows.recordings[window.recording];
    // Padding adds no rows to the count.
    let recorded = recording.recorded_rows();
    let rows = first.min(recorded - 1)..end.min(recorded);
    let (n, mut counts, mut last) = (rows.len(), Vec::new(), &[][..]);
    for (rows, set) in recording.labels(rows) {
        last = set.ok_or(Unlabelled::Unknown)?;
        counts.resize(last.len(), 0);
        (counts.iter_mut().zip(last))
            .for_each(|(count, &on)| *count += usize::from(on) * rows.len());
    }
    let label = |(count, &last): (usize, &bool)| match rule {
        Labelling::Majority if 2 * count == n => Ok(last),
        Labelling::Majority => Ok(2 * count > n),
        Labelling::Any => Ok(count > 0),
        Labelling::Steady if 0 < count && count < n => Err(Unlabelled::Changing),
        Labelling::Last | Labelling::All | Labelling::Steady => Ok(count == n),
    };
    counts.into_iter().zip(last).map(label).collect()
}
