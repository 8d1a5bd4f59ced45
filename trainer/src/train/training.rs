//! Training examples, made ready for the solver.

use std::borrow::Cow;

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::expansion::Expander;
use super::fold::{Fold, PLAIN_C};
use super::options::{Fill, Protocol, TrainOptions};
use super::scale;
use crate::data::{Dataset, Features, Grouping, Schema, Windows};
use crate::folds::{self, FoldError, Split};
use crate::model::Scaler;
use crate::solve::Search;
use crate::{Notice, NoticeKind, Progress, Setting};

pub(super) const INNER_FOLDS: usize = 5;
/// The paper halves the examples this many times.
const PAPER_REPEATS: u64 = 5;

/// Training examples, made ready for the solver.
pub(crate) struct Training<'a> {
    pub(super) schema: &'a Schema,
    pub(super) options: &'a TrainOptions,
    /// As they were read.
    pub features: Cow<'a, Features>,
    pub labels: Array2<bool>,
    pub(super) preparation: Preparation,
    pub(super) prepared: Features,
    grouping: Grouping,
    /// The windows of a log, and the places of the examples among them.
    pub(super) log: Option<(&'a Windows, Vec<usize>)>,
    /// Empty where the solver draws its own, and where the examples cannot be split.
    pub(super) inner: Vec<Split>,
    unsplit: Option<FoldError>,
    /// For each label, whether it lies in too few groups or blocks of time to be tuned on `inner`.
    pub(super) thin: Vec<bool>,
}

/// The way from features as they are read to features as the solver sees them.
pub(super) struct Preparation {
    pub scaler: Scaler,
    pub expander: Expander,
}

impl<'a> Training<'a> {
    /// Prepares the examples of a data set that have these sorted indices.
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
        let expander = Expander::learn(&scaled, options);
        let prepared = expander.apply(scaled);
        let grouping = dataset.grouping.select(examples);
        let (inner, unsplit, thin) = inner_split(&grouping, &labels, options);
        Self {
            schema: &dataset.schema,
            options,
            features,
            labels,
            preparation: Preparation { scaler, expander },
            prepared,
            grouping,
            log: (dataset.windows.as_ref()).map(|windows| {
                (
                    windows,
                    examples.iter().map(|&i| windows.examples[i]).collect(),
                )
            }),
            inner,
            unsplit,
            thin,
        }
    }

    /// Some features of some of the examples, scaled as they are here, with inner folds of their
    /// own. There must be no expansion.
    pub(super) fn part(&self, examples: &[usize], features: &[usize]) -> Self {
        let (labels, grouping) = (
            self.labels.select(Axis(0), examples),
            self.grouping.select(examples),
        );
        let (inner, unsplit, thin) = inner_split(&grouping, &labels, self.options);
        Self {
            features: Cow::Owned(self.features.select_both(examples, features)),
            labels,
            preparation: Preparation {
                scaler: self.preparation.scaler.select(features),
                expander: Expander::None,
            },
            prepared: self.prepared.select_both(examples, features),
            grouping,
            log: None,
            inner,
            unsplit,
            thin,
            ..*self
        }
    }

    /// The same examples, through the prototypes that `options` ask for. There must be no
    /// expansion yet.
    pub(super) fn with_basis(&self, options: &'a TrainOptions) -> Self {
        let expander = Expander::learn(&self.prepared, options);
        Self {
            options,
            features: self.features.clone(),
            labels: self.labels.clone(),
            prepared: expander.apply(self.prepared.clone()),
            preparation: Preparation {
                scaler: self.preparation.scaler.clone(),
                expander,
            },
            grouping: self.grouping.clone(),
            log: self.log.clone(),
            inner: self.inner.clone(),
            unsplit: self.unsplit.clone(),
            thin: self.thin.clone(),
            ..*self
        }
    }

    /// Other examples' features as the solver would see them.
    pub(crate) fn prepare(&self, features: &Features) -> Features {
        let Preparation { scaler, expander } = &self.preparation;
        expander.apply(scale::apply(scaler, features))
    }

    /// The fold that learners work on, with `test` from [`Self::prepare`].
    pub(crate) fn fold<'f>(&'f self, test: &'f Features, progress: &'f dyn Progress) -> Fold<'f> {
        let seed = self.options.seed;
        let search = match (self.options.protocol, self.options.c, &self.inner[..]) {
            (Protocol::Paper, Some(c), _) => Search::Fixed(c),
            (Protocol::Paper, None, []) if self.unsplit.is_none() => Search::Paper { seed },
            (_, c, []) => Search::Fixed(c.unwrap_or(PLAIN_C)),
            (Protocol::Paper, None, splits) => Search::Accuracy(splits),
            (Protocol::Tuned, Some(c), splits) => Search::FixedOnFolds(c, splits),
            (Protocol::Tuned, None, splits) => Search::LogLoss(splits),
        };
        Fold {
            train: &self.prepared,
            test,
            labels: self.labels.view(),
            seed,
            progress,
            search,
            thin: &self.thin,
            fitted: Default::default(),
            unconverged: 0.into(),
        }
    }

    /// What went less than well, once the learners are done.
    pub(crate) fn shortfall(&self, unconverged: usize) -> Shortfall {
        Shortfall {
            untuned: self.unsplit.as_ref().map(FoldError::to_string),
            unconverged,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Shortfall {
    /// Why there were no inner folds.
    untuned: Option<String>,
    unconverged: usize,
}

impl Shortfall {
    pub(crate) fn notices(&self) -> impl Iterator<Item = Notice> {
        let untuned = self.untuned.iter().map(|why| {
            let message = format!("C and the thresholds are not tuned: {why}");
            Notice::new(NoticeKind::TooLittleData, message)
        });
        untuned.chain((self.unconverged > 0).then(|| {
            let message = format!(
                "{} of the logistic regressions stopped short of converging; features of very \
                 different sizes, or a very large C, can cause this",
                self.unconverged
            );
            Notice::new(NoticeKind::Convergence, message).see(&[Setting::C])
        }))
    }
}

/// The inner folds or why there are none, and whether each label is thinly spread over them.
fn inner_split(
    grouping: &Grouping,
    labels: &Array2<bool>,
    options: &TrainOptions,
) -> (Vec<Split>, Option<FoldError>, Vec<bool>) {
    let inner = inner_folds(grouping, labels, options);
    let (unsplit, inner) = (inner.as_ref().err().cloned(), inner.unwrap_or_default());
    let thin = match grouping {
        Grouping::Independent => vec![false; labels.ncols()],
        _ => folds::thinly_spread(&inner, labels.view()),
    };
    (inner, unsplit, thin)
}

/// The inner folds follow the rule of the outer ones, so C is not chosen on leaked examples.
fn inner_folds(
    grouping: &Grouping,
    labels: &Array2<bool>,
    options: &TrainOptions,
) -> Result<Vec<Split>, FoldError> {
    let split = |k, seed| Ok(folds::split(grouping, labels.view(), k, seed)?.splits);
    match (options.protocol, grouping) {
        (Protocol::Tuned, _) => split(INNER_FOLDS, options.seed),
        (Protocol::Paper, Grouping::Independent) => Ok(Vec::new()),
        (Protocol::Paper, _) => {
            let halves =
                (0..PAPER_REPEATS).map(|repeat| split(2, options.seed.wrapping_add(repeat)));
            Ok(halves.collect::<Result<Vec<_>, _>>()?.concat())
        }
    }
}
