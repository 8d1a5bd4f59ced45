//! From training examples to the parameters of a model: scale, fit, tune.
//!
//! All that is learned here is learned from the [`Training`] examples alone, so that an outer fold
//! can be scored on the rest.

mod basis;
mod family;
mod fold;
mod kmeans;
mod learner;
mod prune;
mod scale;
mod tune;

use std::borrow::Cow;

use ndarray::{Array2, Axis};

use crate::data::{Features, Schema};
use crate::dataset::Dataset;
use crate::folds::{self, FoldError, Layout, Split};
use crate::model::Scaler;
use crate::options::{Fill, Protocol, TrainOptions};
use crate::solve::{Penalty, Search};
use crate::{Notice, Progress};
use basis::Whitened;
pub(crate) use family::{Lesson, Member};
pub(crate) use fold::{Fold, Task};
pub(crate) use learner::Learner;
pub(crate) use scale::summarise;

pub(crate) const INNER_FOLDS: usize = 5;
/// The C of a model that has nothing to choose one by.
const PLAIN_C: f64 = 1.0;
/// The paper halves the examples this many times.
const PAPER_REPEATS: u64 = 5;

/// Training examples, made ready for the solver.
pub(crate) struct Training<'a> {
    schema: &'a Schema,
    options: &'a TrainOptions,
    /// As they were read.
    pub features: Cow<'a, Features>,
    pub labels: Array2<bool>,
    preparation: Preparation,
    prepared: Features,
    penalty: Penalty,
    /// Empty where the solver draws its own, and where the examples cannot be split.
    inner: Vec<Split>,
    unsplit: Option<FoldError>,
    /// For each label, whether it lies in too few groups or blocks of time to be tuned on `inner`.
    thin: Vec<bool>,
}

/// The way from features as they are read to features as the solver sees them.
struct Preparation {
    scaler: Scaler,
    whitened: Option<Whitened>,
}

impl<'a> Training<'a> {
    /// Prepares some examples of a data set, given in rising order.
    pub(crate) fn new(dataset: &'a Dataset, examples: &[usize], options: &'a TrainOptions) -> Self {
        let features = match examples.len() == dataset.examples() {
            true => Cow::Borrowed(&dataset.features),
            false => Cow::Owned(dataset.features.select(examples)),
        };
        let labels = dataset.labels.select(Axis(0), examples);
        // Whether a column may be missing is a fact of the file; its fill is learned in the fold.
        let filled = match options.fill {
            Fill::WhereSeen => scale::incomplete(&dataset.features),
            Fill::Everywhere => vec![true; features.columns()],
        };
        let scaler = scale::learn(&features, &filled, options.protocol);
        let scaled = scale::apply(&scaler, &features);
        let whitened =
            (options.basis > 0).then(|| Whitened::learn(&scaled, options.basis, options.seed));
        let preparation = Preparation { scaler, whitened };
        let prepared = preparation.expand(scaled);
        // A table's features were chosen by someone. A window's are all that can be computed of
        // every channel, and most of them say nothing of any one label.
        let penalty = match (options.protocol, &dataset.layout, options.basis) {
            (Protocol::Tuned, Layout::Timeline(_), 0) => Penalty::ByRelevance,
            _ => Penalty::Even,
        };

        let (inner, unsplit) = match inner_folds(&dataset.layout.select(examples), &labels, options)
        {
            Ok(splits) => (splits, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let thin = match dataset.layout {
            Layout::Independent => vec![false; labels.ncols()],
            _ => folds::thinly_spread(&inner, labels.view()),
        };
        let schema = &dataset.schema;
        Self {
            schema,
            options,
            features,
            labels,
            preparation,
            prepared,
            penalty,
            inner,
            unsplit,
            thin,
        }
    }

    /// Other examples' features as the solver would see them.
    pub(crate) fn prepare(&self, features: &Features) -> Features {
        self.preparation
            .expand(scale::apply(&self.preparation.scaler, features))
    }

    /// The fold that learners work on, with `test` from [`Self::prepare`].
    pub(crate) fn fold<'f>(&'f self, test: &'f Features, progress: &'f dyn Progress) -> Fold<'f> {
        let TrainOptions {
            protocol, c, seed, ..
        } = *self.options;
        let search = match (protocol, c, &self.inner[..]) {
            (Protocol::Paper, Some(c), _) => Search::Fixed(c),
            (Protocol::Paper, None, []) if self.unsplit.is_none() => Search::Paper { seed },
            (_, c, []) => Search::Fixed(c.unwrap_or(PLAIN_C)),
            (Protocol::Paper, None, splits) => Search::Accuracy(splits),
            (Protocol::Tuned, Some(c), splits) => Search::FixedOnFolds(c, splits),
            (Protocol::Tuned, None, splits) => Search::LogLoss(splits),
        };
        Fold::new(
            &self.prepared,
            test,
            self.labels.view(),
            search,
            seed,
            progress,
        )
        .with_penalty(self.penalty)
        .with_thin_labels(&self.thin)
    }

    /// What went less than well, once the learners are done with `fold`.
    pub(crate) fn notices(&self, fold: &Fold) -> Vec<Notice> {
        let untuned = self
            .unsplit
            .iter()
            .map(|error| format!("C and the thresholds are not tuned: {error}"));
        let unconverged = Some(fold.unconverged())
            .filter(|&solves| solves > 0)
            .map(|solves| {
                format!(
                    "{solves} of the logistic regressions stopped short of converging; features of \
                 very different sizes, or a very large --c, can cause this"
                )
            });
        untuned.chain(unconverged).map(Notice::new).collect()
    }
}

impl Preparation {
    fn expand(&self, scaled: Features) -> Features {
        match &self.whitened {
            Some(whitened) => whitened.apply(&scaled),
            None => scaled,
        }
    }
}

/// The inner folds follow the rule of the outer ones, so C is not chosen on leaked examples.
fn inner_folds(
    layout: &Layout,
    labels: &Array2<bool>,
    options: &TrainOptions,
) -> Result<Vec<Split>, FoldError> {
    let split = |k, seed| Ok(folds::split(layout, labels.view(), k, seed)?.splits);
    match (options.protocol, layout) {
        (Protocol::Tuned, _) => split(INNER_FOLDS, options.seed),
        (Protocol::Paper, Layout::Independent) => Ok(Vec::new()),
        (Protocol::Paper, _) => {
            let halves =
                (0..PAPER_REPEATS).map(|repeat| split(2, options.seed.wrapping_add(repeat)));
            Ok(halves.collect::<Result<Vec<_>, _>>()?.concat())
        }
    }
}

/// The place of the first of the largest values.
pub(crate) fn best<T: PartialOrd + Copy>(values: impl IntoIterator<Item = T>) -> usize {
    let larger = |best: (usize, T), next: (usize, T)| if next.1 > best.1 { next } else { best };
    values
        .into_iter()
        .enumerate()
        .reduce(larger)
        .map_or(0, |(place, _)| place)
}
