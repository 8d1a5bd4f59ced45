//! Splits examples into folds that leak nothing.

mod balance;
mod blocks;
mod episodes;
#[cfg(test)]
mod tests;

use std::fmt;

use ndarray::{ArrayView1, ArrayView2};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use strum::IntoStaticStr;

pub(crate) use self::episodes::{ENOUGH, Supply, supplies};
use crate::data::Grouping;
use crate::output::escape;
use crate::{Notice, NoticeKind};

/// The rule by which examples were put into folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum FoldRule {
    /// Each group lies in one fold.
    Groups,
    /// Each fold is made of blocks of time, and no training window overlaps them.
    TimeBlocks,
    /// Each fold has its share of each label.
    Stratified,
    /// At random, as in the paper.
    Shuffled,
    /// No folds: one model was tested on data of its own.
    HeldOut,
}

impl FoldRule {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Completes "10 folds …".
impl fmt::Display for FoldRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Groups => "by group",
            Self::TimeBlocks => "by blocks of time, with overlapping windows purged",
            Self::Stratified => "by iterative stratification",
            Self::Shuffled => "at random",
            Self::HeldOut => "of held-out data",
        })
    }
}

/// Why examples cannot be split into folds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FoldError {
    /// Fewer than two folds were asked for.
    #[error("cross-validation needs at least 2 folds, not {0}")]
    TooFewFolds(usize),
    /// There are fewer than two examples.
    #[error("cross-validation needs at least 2 examples, and the data has {0}")]
    TooFewExamples(usize),
    /// Purging leaves a fold nothing to train on.
    #[error(
        "the log is too short to cross-validate: every window overlaps one block of time; \
         record more, or choose a smaller window"
    )]
    AllOverlap,
}

/// The folds of one cross-validation. Each example is tested exactly once.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Folds {
    pub rule: FoldRule,
    pub splits: Vec<Split>,
    /// The labels that have parts of one episode on both sides of a fold.
    pub split_labels: Vec<usize>,
}

/// The examples on each side of one fold. Both lists are sorted, and neither is empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// Makes `k` folds by the strictest rule that the grouping allows, or one for each group or example
/// where those are fewer.
pub(crate) fn split(
    grouping: &Grouping,
    labels: ArrayView2<bool>,
    k: usize,
    seed: u64,
) -> Result<Folds, FoldError> {
    let k = fold_count(labels.nrows(), k)?;
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let (rule, fold_of) = match (grouping.groups(), grouping) {
        (Some(ids), _) => (FoldRule::Groups, balance::groups(&ids, labels, k, random)),
        (None, Grouping::Timeline(spans)) => return blocks::split(spans, labels, k, random),
        (None, _) => (FoldRule::Stratified, balance::examples(labels, k, random)),
    };
    Ok(Folds::assigned(rule, &fold_of))
}

/// Plain K-fold over `examples` examples.
pub(crate) fn shuffled(examples: usize, k: usize, seed: u64) -> Result<Folds, FoldError> {
    let k = fold_count(examples, k)?;
    let mut fold_of: Vec<_> = (0..examples).map(|i| i % k).collect();
    fold_of.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    Ok(Folds::assigned(FoldRule::Shuffled, &fold_of))
}

/// For each label, whether the examples that have it, or those that lack it, lie in only one or two
/// of the folds. Holding out such a fold takes away most of what there is to learn from.
pub(crate) fn thinly_spread(splits: &[Split], labels: ArrayView2<bool>) -> Vec<bool> {
    let is_thin = |label: ArrayView1<bool>| {
        [false, true].into_iter().any(|class| {
            let holds = |split: &&Split| split.test.iter().any(|&i| label[i] == class);
            matches!(splits.iter().filter(holds).count(), 1 | 2)
        })
    };
    labels.columns().into_iter().map(is_thin).collect()
}

fn fold_count(examples: usize, asked: usize) -> Result<usize, FoldError> {
    match (examples, asked) {
        (_, ..2) => Err(FoldError::TooFewFolds(asked)),
        (..2, _) => Err(FoldError::TooFewExamples(examples)),
        _ => Ok(asked.min(examples)),
    }
}

impl Folds {
    fn assigned(rule: FoldRule, fold_of: &[usize]) -> Self {
        let k = fold_of.iter().max().map_or(0, |last| last + 1);
        let split = |fold| {
            let (test, train) = (0..fold_of.len()).partition(|&i| fold_of[i] == fold);
            Split { train, test }
        };
        let splits = (0..k).map(split).filter(|split| !split.test.is_empty());
        Self {
            rule,
            splits: splits.collect(),
            split_labels: Vec::new(),
        }
    }

    /// Why scores in these folds are too good, if they are.
    pub fn optimism(&self, labels: &[String]) -> Option<Notice> {
        let names = escape::listed(self.split_labels.iter().map(|&label| &labels[label]));
        let message = format!(
            "the scores are optimistic: there are too few separate episodes of {names} to hold \
             out whole, so a model is tested on parts of those that it was trained on, and may \
             know them by drift alone; record each condition at least {ENOUGH} times"
        );
        (!self.split_labels.is_empty()).then(|| Notice::new(NoticeKind::Leak, message))
    }
}
