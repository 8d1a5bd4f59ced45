//! IBLR (Cheng and Hüllermeier, 2009): logistic regression on the share of the neighbours that
//! carry each label.

use ndarray::Array2;

use super::neighbours::Votes;
use crate::data::{Features, SparseRows};
use crate::measure::Answers;
use crate::solve::Design;
use crate::train::{Fold, Task};

pub(super) fn answer(fold: &Fold, votes: &Votes) -> Answers {
    let shares = |counts: &Array2<u32>| {
        // Among many labels, a few neighbours carry only a few.
        let shares = counts.mapv(|count| count as f32 / votes.k.max(1) as f32);
        Features::Sparse(SparseRows::csr_from_dense(shares.view(), 0.0))
    };
    let (train, test) = (shares(&votes.train), shares(&votes.test));
    let tasks: Vec<_> = (0..fold.labels.ncols()).map(Task::alone).collect();
    let fits = fold.solve(&Design::of(&train), &tasks, fold.search);
    let logit = |(example, label): (usize, usize)| {
        super::feature_logit(&fits[label].model, test.row(example))
    };
    super::by_sign(Array2::from_shape_fn(votes.test.dim(), logit))
}
