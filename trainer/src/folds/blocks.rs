//! Folds of blocks of time, for a log without groups.
//!
//! The log is cut into one block for each fold, so that most episodes (runs of one label set) lie
//! on one side. A long episode is the exception. It is much of what the log knows of its
//! condition, so a fold that held most of it would measure a model that never saw the condition.
//! Each long episode is cut into one block for each fold by itself.

use ndarray::ArrayView2;

use super::{FoldError, FoldRule, Folds, Split};
use crate::data::Span;

/// An episode is long if fewer than this many of its length make up the log.
const FEW: usize = 10;

/// It must also be this many windows long, or purging would leave nothing of it to train on.
const ROOMY: usize = 5;

pub(super) fn split(
    spans: &[Span],
    labels: ArrayView2<bool>,
    k: usize,
) -> Result<Folds, FoldError> {
    let n = spans.len();
    let is_long = |episode: &&[usize]| {
        let [first, last] = [0, episode.len() - 1].map(|at| &spans[episode[at]].rows);
        let is_roomy = episode.len() >= k && last.end - first.start >= ROOMY * first.len();
        is_roomy && FEW * episode.len() > n
    };
    let all = Vec::from_iter(0..n);
    let episodes = all.chunk_by(|&a, &b| labels.row(a) == labels.row(b));
    let (long, short): (Vec<_>, Vec<_>) = episodes.partition(is_long);

    let mut fold_of = vec![0; n];
    let mut cut = |windows: &[usize], first_fold: usize| {
        for (place, &window) in windows.iter().enumerate() {
            fold_of[window] = (first_fold + place * k / windows.len()) % k;
        }
    };
    cut(&short.concat(), 0);
    // Each starts at another fold, or one fold would hold every onset and another every end.
    for (index, episode) in long.iter().enumerate() {
        cut(episode, index * k / long.len());
    }

    let mut folds = Folds::assigned(FoldRule::TimeBlocks, &fold_of);
    for Split { train, test } in &mut folds.splits {
        train.retain(|&window| {
            let rows = &spans[window].rows;
            let next = test.partition_point(|&tested| spans[tested].rows.end <= rows.start);
            test.get(next)
                .is_none_or(|&tested| rows.end <= spans[tested].rows.start)
        });
        if train.is_empty() {
            return Err(FoldError::AllOverlap);
        }
    }
    Ok(folds)
}
