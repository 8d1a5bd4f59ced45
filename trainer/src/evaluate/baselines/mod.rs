//! The methods that AID is compared with: chains, label powersets and nearest neighbours.
//!
//! They answer for a fold's test examples and give no model file. Their binary models come from
//! the same solver, by the same search for C, as AID's.

mod best_set;
mod chain;
mod iblr;
mod lbfgs;
mod mlknn;
mod multinomial;
mod neighbours;
mod options;
mod powerset;

use std::cell::LazyCell;

use ndarray::Array2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use self::chain::Chain;
pub use self::options::BaselineOptions;
pub(crate) use self::options::refusal;
use crate::Method;
use crate::data::Row;
use crate::measure::{Answers, Target};
use crate::solve::Linear;
use crate::train::Fold;

/// The answers of each of `methods`, which are baselines with no [`refusal`].
///
/// Each starts its own random numbers from the fold's seed, so that its answers do not depend on
/// its company, and `ecc` and `epcc` draw the same orders and share their models.
pub(crate) fn answer(
    methods: &[Method],
    fold: &Fold,
    options: &BaselineOptions,
    target: Target,
) -> Vec<Answers> {
    let m = fold.labels.ncols();
    let random = || ChaCha8Rng::seed_from_u64(fold.seed);
    let chain = || Chain::fit_all(fold, &[given_order(m, options)]);
    let ensemble = || Chain::fit_all(fold, &random_orders(m, options, &mut random()));
    let votes = LazyCell::new(|| {
        neighbours::votes(fold.train, fold.test, fold.labels, options.neighbours.get())
    });
    let answer = |method: &Method| match method {
        Method::Cc => chain::cc(fold, &chain()[0]),
        Method::Ecc => chain::ecc(fold, &ensemble(), options),
        Method::Pcc => chain::pcc(fold, &chain(), target),
        Method::Epcc => chain::pcc(fold, &ensemble(), target),
        Method::Lp => powerset::lp(fold),
        Method::Rakel => powerset::rakel(fold, options, &mut random()),
        Method::Iblr => iblr::answer(fold, &votes),
        Method::Mlknn => {
            let answers = mlknn::answer(&votes, fold.labels, options.smoothing);
            fold.progress.advance(1);
            answers
        }
        _ => unreachable!("{method} is of the AID family"),
    };
    methods.iter().map(answer).collect()
}

/// How far a baseline advances the progress of one fold: a step for each model.
pub(crate) fn steps(method: Method, labels: usize, options: &BaselineOptions) -> u64 {
    let models = match method {
        Method::Ecc | Method::Epcc => labels.saturating_mul(options.chains.get()),
        Method::Rakel => powerset::subset_count(labels, options),
        Method::Lp | Method::Mlknn => 1,
        _ => labels,
    };
    models as u64
}

fn given_order(m: usize, options: &BaselineOptions) -> Vec<usize> {
    let rest = (0..m).filter(|label| !options.chain_order.contains(label));
    options.chain_order.iter().copied().chain(rest).collect()
}

fn random_orders(m: usize, options: &BaselineOptions, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
    let draw = |_| {
        let mut order: Vec<_> = (0..m).collect();
        order.shuffle(random);
        order
    };
    (0..options.chains.get()).map(draw).collect()
}

/// A binary model's logit, without the labels that it sees.
fn feature_logit(model: &Linear, example: Row) -> f32 {
    let mut logit = model.bias;
    example.for_each(|feature, x| logit += model.weights[feature] * x);
    logit
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn by_sign(logits: Array2<f32>) -> Answers {
    Answers {
        tags: logits.mapv(|logit| logit > 0.0),
        scores: Some(logits.mapv_into(sigmoid)),
    }
}

fn by_vote(shares: Array2<f32>, options: &BaselineOptions) -> Answers {
    Answers {
        tags: shares.mapv(|share| share >= options.vote),
        scores: Some(shares),
    }
}
