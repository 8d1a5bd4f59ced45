//! Counts each label's episodes among examples in the order of time.

use ndarray::{ArrayView1, ArrayView2};

use crate::data::Span;

/// With fewer episodes of a label, holding one out leaves too little to learn it from.
pub(crate) const ENOUGH: usize = 3;

/// Whether nothing lies between an example and the one before it: no new recording, and no run of
/// another label set that was left out.
pub(super) fn follows_on(spans: &[Span], example: usize) -> bool {
    let own = &spans[example];
    let before = spans[..example].last();
    before.is_some_and(|before| before.recording == own.recording && own.run - before.run <= 1)
}

/// Whether an example is in the same episode of a label as the one before it.
pub(super) fn continues(spans: &[Span], label: ArrayView1<bool>, example: usize) -> bool {
    follows_on(spans, example) && label[example - 1] && label[example]
}

/// How well the episodes of one label can be held out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Supply {
    /// Every example has it, or none does.
    Constant,
    /// It has too few episodes, or a single pause.
    Scarce,
    Plentiful,
}

/// That of each label.
pub(crate) fn supplies(spans: &[Span], labels: ArrayView2<bool>) -> Vec<Supply> {
    let supply = |label: ArrayView1<bool>| {
        let mut runs = [0; 2];
        for (example, &is_on) in label.iter().enumerate() {
            let goes_on = follows_on(spans, example) && label[example - 1] == is_on;
            runs[usize::from(is_on)] += usize::from(!goes_on);
        }
        match runs {
            [0, _] | [_, 0] => Supply::Constant,
            [off, on] if off > 1 && on >= ENOUGH => Supply::Plentiful,
            _ => Supply::Scarce,
        }
    };
    labels.columns().into_iter().map(supply).collect()
}
