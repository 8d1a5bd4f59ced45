//! Folds of blocks of time, for examples without groups.
//!
//! The windows of one episode resemble each other whatever their label, so folds are cut between
//! episodes. A label with too few of them is the exception: a fold that held a long one would
//! measure a model that never saw the condition. Such an episode gives a block to every fold, and
//! the scores are then optimistic.

use ndarray::ArrayView2;
use rand::rngs::ChaCha8Rng;

use super::episodes::{ENOUGH, Supply, continues, supplies};
use super::{FoldError, FoldRule, Folds, Split, balance};
use crate::data::Span;

/// A run of one label set is long if fewer than this many of its length make up the log.
const FEW: usize = 10;

/// Where windows overlap it must also be this many windows long, or purging would leave nothing
/// of it to train on.
const ROOMY: usize = 5;

/// Where a label's episodes are too close for one block a fold, a fold gets up to this many.
const MOST_BLOCKS: usize = 8;

pub(super) fn split(
    spans: &[Span],
    labels: ArrayView2<bool>,
    k: usize,
    random: &mut ChaCha8Rng,
) -> Result<Folds, FoldError> {
    let (n, supplies) = (spans.len(), supplies(spans, labels));
    let with = |supply| Vec::from_iter((0..supplies.len()).filter(|&j| supplies[j] == supply));
    let (scarce, plentiful) = (with(Supply::Scarce), with(Supply::Plentiful));
    let is_long = |run: &&[usize]| {
        let [first, last] = [0, run.len() - 1].map(|at| &spans[run[at]].rows);
        let overlaps = run
            .get(1)
            .is_some_and(|&next| spans[next].rows.start < first.end);
        let is_roomy = !overlaps || last.end - first.start >= ROOMY * first.len();
        let is_free = !plentiful.iter().any(|&label| labels[[run[0], label]]);
        !scarce.is_empty() && FEW * run.len() > n && is_roomy && is_free
    };
    let all = Vec::from_iter(0..n);
    let is_constant = scarce.is_empty() && plentiful.is_empty();
    let runs = all.chunk_by(|&a, &b| !is_constant && spans[a].run == spans[b].run);
    let (long, short): (Vec<_>, Vec<_>) = runs.partition(is_long);

    // How many of some blocks have the rarest of the plentiful labels.
    let spread = |blocks: &[&[usize]]| {
        let count = |&label: &usize| {
            let has = |block: &&&[usize]| block.iter().any(|&i| labels[[i, label]]);
            blocks.iter().filter(has).count()
        };
        plentiful.iter().map(count).min().unwrap_or(usize::MAX)
    };
    // Episodes of several labels that overlap stay together, unless they chain up into too few.
    let rest = short.concat();
    let is_linked = |&a: &usize, &b: &usize| {
        let goes_on = |&label: &usize| a + 1 == b && continues(spans, labels.column(label), b);
        (!is_constant && spans[a].run == spans[b].run) || plentiful.iter().any(goes_on)
    };
    let linked: Vec<_> = rest.chunk_by(is_linked).collect();
    let units = if spread(&linked) >= ENOUGH {
        linked
    } else {
        short
    };

    let (mut fold_of, mut blocks) = (vec![0; n], join(&rest, &units, k));
    let mut ids = Vec::from_iter(0..blocks.len());
    if spread(&blocks) < ENOUGH.min(k) {
        blocks = join(&rest, &units, MOST_BLOCKS * k);
        let of_examples = (0..)
            .zip(&blocks)
            .flat_map(|(id, block)| vec![id; block.len()]);
        let own = labels.select(ndarray::Axis(0), &rest);
        let folds = balance::groups(&Vec::from_iter(of_examples), own.view(), k, random);
        let firsts = blocks
            .iter()
            .map(|block| rest.partition_point(|&i| i < block[0]));
        ids = firsts.map(|first| folds[first]).collect();
    }
    for (block, id) in blocks.iter().zip(ids) {
        block.iter().for_each(|&example| fold_of[example] = id);
    }
    // Each starts at another fold, or one fold would hold every onset and another every end.
    for (index, run) in long.iter().enumerate() {
        for (place, &example) in run.iter().enumerate() {
            fold_of[example] = (index * k / long.len() + place * k / run.len()) % k;
        }
    }

    let mut folds = Folds::assigned(FoldRule::TimeBlocks, &fold_of);
    let is_split = |&label: &usize| {
        let is_cut =
            |i: usize| fold_of[i - 1] != fold_of[i] && continues(spans, labels.column(label), i);
        (supplies[label] == Supply::Scarce && long.iter().any(|run| run.len() > 1))
            || (supplies[label] != Supply::Constant && (1..n).any(is_cut))
    };
    folds.split_labels = (0..supplies.len()).filter(is_split).collect();
    folds
        .splits
        .iter_mut()
        .try_for_each(|split| purge(split, spans))?;
    Ok(folds)
}

/// Joins the `units` that make up `examples` into at most `count` blocks of like size.
fn join<'a>(examples: &'a [usize], units: &[&[usize]], count: usize) -> Vec<&'a [usize]> {
    let (mut blocks, mut end) = (Vec::new(), 0);
    for unit in units {
        let block = (end + unit.len() / 2) * count / examples.len();
        match blocks.last_mut() {
            Some((last, size)) if *last == block && units.len() > count => *size += unit.len(),
            _ => blocks.push((block, unit.len())),
        }
        end += unit.len();
    }
    let mut rest = examples;
    let take = |(_, size)| rest.split_off(..size).expect("the units are the examples");
    blocks.into_iter().map(take).collect()
}

/// Drops the training examples that share a row with a tested one.
fn purge(Split { train, test }: &mut Split, spans: &[Span]) -> Result<(), FoldError> {
    train.retain(|&example| {
        let rows = &spans[example].rows;
        let next = test.partition_point(|&tested| spans[tested].rows.end <= rows.start);
        test.get(next)
            .is_none_or(|&tested| rows.end <= spans[tested].rows.start)
    });
    match train[..] {
        [] => Err(FoldError::AllOverlap),
        _ => Ok(()),
    }
}
