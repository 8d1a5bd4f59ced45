//! Chooses a log's window and stride.
//!
//! Every candidate's windows end on the same rows, must tell the labels of those rows, and share
//! their folds. So a short window loses by what it cannot see, and a long one by what is stale.

use std::path::PathBuf;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::forest::Forest;
use crate::data::{Dataset, Features, Labelling};
use crate::folds::{self, Split};
use crate::load::{DataError, DataOptions, Log};
use crate::train::TrainOptions;
use crate::train::training::INNER_FOLDS;
use crate::window::{WindowError, WindowOptions};
use crate::{Notice, NoticeKind, Progress, Setting, parallel};

/// The shortest and the longest window of a continuous log.
const LENGTHS: (usize, usize) = (4, 8192);

/// The log must hold so many of the longest windows, end to end.
const LEAST_WINDOWS: usize = 40;

/// The windows that are compared hold about so many values, within the bounds of [`COMPARED`].
const VALUES: usize = 1 << 24;
const COMPARED: (usize, usize) = (1000, 4000);

/// The trees that score a candidate, and their leaves.
const TREES: (usize, usize) = (24, 32);

/// Of the windows whose macro F1 is within this of the best, the shortest wins.
const TIE: f64 = 0.01;

/// The share of the rows at which the labels may have changed since the last window.
const STALE: f64 = 0.01;

/// A shorter stride would only make training slow, past so many windows.
const MOST_WINDOWS: usize = 50_000;

/// The window and stride that were chosen for a log, and what else was tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WindowChoice {
    /// The samples in a window.
    pub length: usize,
    /// The samples from one window's start to the next.
    pub stride: usize,
    /// Each length from the shortest up, with the macro F1 of a small forest on it.
    pub candidates: Vec<(usize, f64)>,
}

impl Dataset {
    /// As [`Self::read`], but chooses the length of the windows, and their stride unless
    /// `options` give one. Of `training`, the seed and any budget count.
    pub fn read_choosing_window(
        paths: &[PathBuf],
        options: &DataOptions,
        training: &TrainOptions,
        progress: &dyn Progress,
    ) -> Result<(Self, WindowChoice), DataError> {
        let mut window = options.window.clone().unwrap_or(WindowOptions::new(0));
        window.duration = None;
        let log = Log::read(paths, &options.read, &window, progress)?;
        let runs = log.runs(&window)?;
        let candidates = compare(&log, &runs, &window, training.seed, progress)?;
        let best = candidates
            .iter()
            .map(|&(_, score)| score)
            .fold(0.0, f64::max);
        let chosen = candidates.iter().find(|&&(_, score)| score >= best - TIE);
        window.length = chosen.expect("the best is near itself").0;
        if window.stride.is_none() && window.stride_duration.is_none() {
            window.stride = Some(stride(&log, runs.iter().sum(), window.length, training));
        }
        let mut dataset = log.cut(&window, progress)?;
        let plan = &dataset.windows.as_ref().expect("it was cut").plan;
        let (length, stride) = (plan.window, plan.stride);
        let message = format!(
            "chose windows of {length} samples, every {stride}, on all of this log; scores on it are a \
             little optimistic for that"
        );
        let notice = Notice::new(NoticeKind::Assumed, message);
        dataset
            .notices
            .push(notice.see(&[Setting::Window, Setting::Stride]));
        Ok((
            dataset,
            WindowChoice {
                length,
                stride,
                candidates,
            },
        ))
    }
}

/// Powers of two, up to the longest window that half of the rows have room for.
fn lengths(log: &Log, runs: &[usize]) -> Vec<usize> {
    let (mut runs, rows) = (runs.to_vec(), runs.iter().sum::<usize>());
    runs.sort_unstable();
    let mut covered = 0;
    let usual = runs.iter().find(|&run| {
        covered += run;
        2 * covered >= rows
    });
    let most = if log.schema.provenance.has_clips {
        u16::MAX.into()
    } else {
        LENGTHS.1
    };
    let usual = usual.copied().unwrap_or(1);
    let longest = match most.min(rows / LEAST_WINDOWS).max(LENGTHS.0) {
        // A recording as a whole, such as a word or a machine's cycle, may be what has the label.
        most if usual <= most => usual,
        most => 1 << most.ilog2(),
    };
    let powers = (LENGTHS.0.ilog2()..).map(|exponent| 1 << exponent);
    powers
        .take_while(|length| 3 * length <= 2 * longest)
        .chain([longest])
        .collect()
}

/// The score of each length that the options allow.
fn compare(
    log: &Log,
    runs: &[usize],
    options: &WindowOptions,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<(usize, f64)>, DataError> {
    let lengths = lengths(log, runs);
    let longest = lengths[lengths.len() - 1];
    let compared = (VALUES / (longest * log.schema.width())).clamp(COMPARED.0, COMPARED.1);
    let with = |length| WindowOptions {
        length,
        stride: Some(runs.iter().sum::<usize>().div_ceil(compared)),
        stride_duration: None,
        labelling: Labelling::Last,
        ..options.clone()
    };
    let ends = log.cut(&with(longest), &())?;
    let folds = folds::split(&ends.grouping, ends.labels.view(), INNER_FOLDS, seed);
    let folds =
        folds.map_err(|why| WindowError::Options(format!("no window can be chosen: {why}")))?;
    progress.begin("choosing the window", lengths.len() as u64);
    let score = |length: usize| {
        // Such as more segments than a short window has samples.
        let features = ends.bank_of_shorter(&with(length)).ok();
        let score = features.map(|features| {
            (
                length,
                score(&features, ends.labels.view(), &folds.splits, seed),
            )
        });
        progress.advance(1);
        score
    };
    Ok(lengths.into_iter().filter_map(score).collect())
}

/// The macro F1 of a forest's votes out of fold, with each label's best threshold.
fn score(features: &Features, labels: ArrayView2<bool>, splits: &[Split], seed: u64) -> f64 {
    let votes = parallel::map(splits, |Split { train, test }| {
        let (x, y) = (
            features.to_dense(train.iter().copied()),
            labels.select(Axis(0), train),
        );
        let (all, random) = (
            Vec::from_iter(0..x.ncols()),
            &mut ChaCha8Rng::seed_from_u64(seed),
        );
        let mut votes = Array2::<f32>::zeros((test.len(), y.ncols()));
        for tree in Forest::grow(x.view(), y.view(), &all, TREES, random).trees {
            let mut positives = Array2::<f32>::zeros((tree.leaves(), y.ncols()));
            let mut sizes = vec![0.0; tree.leaves()];
            for (x, y) in x.outer_iter().zip(y.outer_iter()) {
                let leaf = tree.leaf(|k| x[k]);
                positives
                    .row_mut(leaf)
                    .zip_mut_with(&y, |count, &has| *count += f32::from(has));
                sizes[leaf] += 1.0;
            }
            for (mut votes, &example) in votes.outer_iter_mut().zip(test) {
                let leaf = tree.leaf(|k| features.get(example, k));
                votes.scaled_add(1.0 / sizes[leaf], &positives.row(leaf));
            }
        }
        votes
    });
    let votes = Vec::from_iter(votes.iter().map(|own| own.view()));
    let votes = ndarray::concatenate(Axis(0), &votes).expect("every fold has the same labels");
    let truth = labels.select(
        Axis(0),
        &Vec::from_iter(splits.iter().flat_map(|it| it.test.clone())),
    );
    let each = votes.columns().into_iter().zip(truth.columns());
    let each = Vec::from_iter(each.filter_map(|(votes, truth)| best_f1(votes, truth)));
    each.iter().sum::<f64>() / each.len().max(1) as f64
}

/// `None` for a label that no example has.
fn best_f1(votes: ArrayView1<f32>, truth: ArrayView1<bool>) -> Option<f64> {
    let mut pairs = Vec::from_iter(votes.into_iter().zip(truth));
    pairs.sort_by(|a, b| b.0.total_cmp(a.0));
    let count = |pairs: &[(&f32, &bool)]| pairs.iter().filter(|pair| *pair.1).count();
    let (positives, mut hits, mut given) = (count(&pairs), 0, 0);
    let f1 = |alike: &[_]| {
        (hits, given) = (hits + count(alike), given + alike.len());
        2.0 * hits as f64 / (positives + given) as f64
    };
    (positives > 0).then(|| {
        pairs
            .chunk_by(|a, b| a.0 == b.0)
            .map(f1)
            .fold(0.0, f64::max)
    })
}

/// Half a window, or less where the labels change so often that they would lag.
fn stride(log: &Log, rows: usize, length: usize, training: &TrainOptions) -> usize {
    // Windows that overlap are kept in RAM, which must leave as much again for all else.
    let kept = (length * log.schema.width() * size_of::<f32>()) as u64;
    let ram = training.budget.and_then(|budget| budget.ram_bytes);
    if log.schema.provenance.has_clips || ram.is_some_and(|ram| 2 * kept > ram) {
        return length;
    }
    let changes = log.changes_of_labels();
    let is_prompt = |&stride: &usize| (changes * stride / 2) as f64 <= STALE * rows as f64;
    let prompt = [length / 2, length / 4]
        .into_iter()
        .find(is_prompt)
        .unwrap_or(length / 8);
    prompt.max(rows.div_ceil(MOST_WINDOWS)).min(length)
}
