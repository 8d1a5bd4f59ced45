//! The rivals' parameters, and the data that they turn down.

use std::num::NonZeroUsize;

use crate::Method;

/// The most labels that `pcc` and `epcc` take: they weigh all 2^m label sets of each example.
pub(crate) const MAX_ENUMERATED_LABELS: usize = 15;

/// The parameters of the rival methods. The defaults are Mulan's.
///
/// ```
/// use aid_trainer::rivals::RivalOptions;
///
/// let mut options = RivalOptions::default();
/// options.neighbours = 5.try_into()?;
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RivalOptions {
    /// The labels in the order in which `cc` and `pcc` take them, each by its place from 0.
    /// Those left out follow in the order of their columns.
    pub chain_order: Vec<usize>,
    /// How many chains `ecc` and `epcc` average: 10.
    pub chains: NonZeroUsize,
    /// The share of the votes from which `ecc` and `rakel` say yes: 0.5.
    pub vote: f32,
    /// How many labels each of `rakel`'s models has: 3.
    pub subset_size: NonZeroUsize,
    /// How many models `rakel` has, if there are so many subsets. `None` is twice the labels.
    pub subsets: Option<NonZeroUsize>,
    /// How many neighbours `mlknn` and `iblr` look at: 10.
    pub neighbours: NonZeroUsize,
    /// What `mlknn` adds to each count: 1.
    pub smoothing: f64,
}

impl Default for RivalOptions {
    fn default() -> Self {
        let count = |n| NonZeroUsize::new(n).expect("no default is zero");
        Self {
            chain_order: Vec::new(),
            chains: count(10),
            vote: 0.5,
            subset_size: count(3),
            subsets: None,
            neighbours: count(10),
            smoothing: 1.0,
        }
    }
}

impl RivalOptions {
    /// The flag of each parameter that is not at its default, and the methods that it is for.
    pub(crate) fn changed(&self) -> impl Iterator<Item = (&'static str, &'static [Method])> {
        use Method::{Cc, Ecc, Epcc, Iblr, Mlknn, Pcc, Rakel};
        let usual = Self::default();
        let parameters: [(_, _, &[Method]); 7] = [
            ("--chain-order", !self.chain_order.is_empty(), &[Cc, Pcc]),
            ("--chains", self.chains != usual.chains, &[Ecc, Epcc]),
            ("--vote", self.vote != usual.vote, &[Ecc, Rakel]),
            (
                "--subset-size",
                self.subset_size != usual.subset_size,
                &[Rakel],
            ),
            ("--subsets", self.subsets.is_some(), &[Rakel]),
            (
                "--neighbours",
                self.neighbours != usual.neighbours,
                &[Mlknn, Iblr],
            ),
            ("--smoothing", self.smoothing != usual.smoothing, &[Mlknn]),
        ];
        let changed = parameters.into_iter().filter(|&(_, changed, _)| changed);
        changed.map(|(flag, _, methods)| (flag, methods))
    }
}

/// Why a method will not run on a data set.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The method's time doubles with each label.
    #[error(
        "{method} weighs every label set, so it takes at most {MAX_ENUMERATED_LABELS} labels, \
         not {labels}; use cc or ecc"
    )]
    TooManyLabels {
        /// The method that refuses.
        method: Method,
        /// How many labels the data has.
        labels: usize,
    },
    /// [`RivalOptions::chain_order`] is no order of the data's labels.
    #[error("the chain order must name each label at most once, by its place from 0 to {last}")]
    ChainOrder {
        /// The place of the data's last label.
        last: usize,
    },
    /// [`RivalOptions::vote`] is out of range.
    #[error("the share of the votes must be above 0 and at most 1, not {0}")]
    Vote(f32),
    /// [`RivalOptions::smoothing`] is out of range.
    #[error("the smoothing must be a number above 0, not {0}")]
    Smoothing(f64),
}

/// Why `method` cannot run on data with so many labels, if it cannot.
pub(crate) fn refusal(method: Method, labels: usize, options: &RivalOptions) -> Option<Refusal> {
    let RivalOptions {
        chain_order: order,
        vote,
        smoothing,
        ..
    } = options;
    let misplaced =
        |(place, label): (usize, &usize)| *label >= labels || order[..place].contains(label);
    match method {
        Method::Pcc | Method::Epcc if labels > MAX_ENUMERATED_LABELS => {
            Some(Refusal::TooManyLabels { method, labels })
        }
        Method::Cc | Method::Pcc if order.iter().enumerate().any(misplaced) => {
            let last = labels.saturating_sub(1);
            Some(Refusal::ChainOrder { last })
        }
        Method::Ecc | Method::Rakel if !(*vote > 0.0 && *vote <= 1.0) => Some(Refusal::Vote(*vote)),
        Method::Mlknn if !(*smoothing > 0.0 && smoothing.is_finite()) => {
            Some(Refusal::Smoothing(*smoothing))
        }
        _ => None,
    }
}
