//! IBLR (Cheng and Hüllermeier, 2009): logistic regression on the share of the neighbours that
//! carry each label.

use ndarray::Array2;

use super::neighbours::Votes;
use crate::data::{Features, SparseRows};
use crate::learn::Fold;
use crate::measure::Answers;
use crate::solve::{self, Design, Penalty, Problem};

pub(super) fn answer(fold: &Fold, votes: &Votes) -> Answers {
    let shares = |counts: &Array2<u32>| {
        // Among many labels, a few neighbours carry only a few.
        let shares = counts.mapv(|count| count as f32 / votes.k.max(1) as f32);
        Features::Sparse(SparseRows::csr_from_dense(shares.view(), 0.0))
    };
    let (train, test) = (shares(&votes.train), shares(&votes.test));
    let no_extra = Array2::zeros((train.rows(), 0));
    let design = Design {
        features: &train,
        extra: no_extra.view(),
        penalty: Penalty::Even,
    };
    let problem = |label: usize| Problem {
        target: fold.labels.column(label).to_vec(),
        extra: Vec::new(),
    };
    let problems: Vec<_> = (0..fold.labels.ncols()).map(problem).collect();
    let fits = solve::fit(&design, &problems, &fold.search(), fold.progress);
    fold.note_unconverged(fits.iter().map(|fit| fit.unconverged).sum());
    super::by_sign(Array2::from_shape_fn(
        votes.test.dim(),
        |(example, label)| super::feature_sum(&fits[label].model, test.row(example)),
    ))
}
