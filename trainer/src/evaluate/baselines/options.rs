//! The baselines' parameters, and the data that they turn down.

use std::num::NonZeroUsize;

use crate::train::{MAX_ENUMERATED_LABELS, Refusal};
use crate::{Method, Setting};

/// The parameters of the baselines. The defaults are Mulan's.
///
/// ```
/// use aid_trainer::baselines::BaselineOptions;
///
/// let mut options = BaselineOptions::default();
/// options.neighbours = 5.try_into()?;
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BaselineOptions {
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

impl Default for BaselineOptions {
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

impl BaselineOptions {
    /// Each parameter that is not at its default, and the methods that it is for.
    pub(crate) fn changed(&self) -> impl Iterator<Item = (Setting, &'static [Method])> {
        use Method::{Cc, Ecc, Epcc, Iblr, Mlknn, Pcc, Rakel};
        use Setting::*;
        let usual = Self::default();
        let parameters: [(_, _, &[Method]); 7] = [
            (ChainOrder, !self.chain_order.is_empty(), &[Cc, Pcc]),
            (Chains, self.chains != usual.chains, &[Ecc, Epcc]),
            (Vote, self.vote != usual.vote, &[Ecc, Rakel]),
            (SubsetSize, self.subset_size != usual.subset_size, &[Rakel]),
            (Subsets, self.subsets.is_some(), &[Rakel]),
            (
                Neighbours,
                self.neighbours != usual.neighbours,
                &[Mlknn, Iblr],
            ),
            (Smoothing, self.smoothing != usual.smoothing, &[Mlknn]),
        ];
        let changed = parameters.into_iter().filter(|&(_, changed, _)| changed);
        changed.map(|(setting, _, methods)| (setting, methods))
    }
}

/// Why `method` cannot run on data with so many labels, if it cannot.
pub(crate) fn refusal(method: Method, labels: usize, options: &BaselineOptions) -> Option<Refusal> {
    let (order, vote, smoothing) = (&options.chain_order, options.vote, options.smoothing);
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
        Method::Ecc | Method::Rakel if !(vote > 0.0 && vote <= 1.0) => Some(Refusal::Vote(vote)),
        Method::Mlknn if !(smoothing > 0.0 && smoothing.is_finite()) => {
            Some(Refusal::Smoothing(smoothing))
        }
        _ => None,
    }
}
