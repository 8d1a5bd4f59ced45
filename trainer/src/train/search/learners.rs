//! Fits every candidate in every inner fold, and once on all the examples.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::ArrayView2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::combine::{compact, mean};
use super::forest::{self, Forest};
use super::network::Network;
use super::ranking::Ranking;
use crate::data::Features;
use crate::model::{Parameters, Tree};
use crate::solve::{Design, Search};
use crate::train::family::{Family, TrainedOn};
use crate::train::{Fitted, Member, Task, TrainOptions, Training};
use crate::{Progress, parallel};

/// The numbers of a log's features that are tried.
const SIZES: [usize; 3] = [12, 36, 108];

/// The trees take up about so many bytes, within the bounds of [`TREES`].
const FOREST_BYTES: usize = 16 << 10;
const TREES: (usize, usize) = (8, 32);

/// The C of the leaves' weights, times the number of trees, which all say much the same.
const C_OF_LEAVES: f64 = 5.0;

/// A table with more columns gets no expansion: a hidden unit has a weight for each.
const MOST_COLUMNS: usize = 4096;

/// What h¹ and h² are given.
#[derive(Clone, Copy)]
pub(super) enum Recipe {
    Linear,
    Prototypes,
    Hidden,
    Trees,
    HiddenAndTrees,
    PrototypesAndTrees,
}

impl Recipe {
    fn is_a_mean(self) -> bool {
        matches!(self, Self::HiddenAndTrees | Self::PrototypesAndTrees)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "no expansion",
            Self::Prototypes => "prototypes",
            Self::Hidden => "hidden layer",
            Self::Trees => "trees",
            Self::HiddenAndTrees => "hidden layer + trees",
            Self::PrototypesAndTrees => "prototypes + trees",
        }
    }
}

/// One candidate.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub recipe: Recipe,
    /// Its steps from the safest choice. On a log that is a mean of two on the most features, and on
    /// a table one with prototypes.
    pub risks: usize,
}

/// Sparse features are words and the like, among which a plane is hard to beat.
pub(super) fn is_expandable(features: &Features) -> bool {
    matches!(features, Features::Dense(x) if x.ncols() <= MOST_COLUMNS)
}

/// The candidates of one fold. Every fold has the same ones, in the same order.
type Candidates = Vec<(Trial, Fitted)>;

pub(super) struct Learners<'a> {
    pub training: &'a Training<'a>,
    pub with_basis: Option<&'a TrainOptions>,
    /// For each label, those that its h² sees; empty without h².
    pub sees: &'a [Vec<usize>],
    pub unconverged: AtomicUsize,
    pub progress: &'a dyn Progress,
}

impl Learners<'_> {
    /// A table keeps all its columns, which are the model's interface. No label goes into its
    /// scale or its prototypes, so the solver's own inner models serve.
    pub fn of_table(&self) -> Vec<Candidates> {
        let on_basis = self
            .with_basis
            .map(|options| self.training.with_basis(options));
        let linear = self.family(self.training);
        let prototypes = on_basis.as_ref().map(|training| self.family(training));
        let columns = Vec::from_iter(0..self.training.features.columns());
        self.in_each_fold(&|trained_on, examples, random| {
            let own = |family: &Family| family.parameters(Member::AID, trained_on);
            let mut candidates = vec![(Recipe::Linear, own(&linear))];
            candidates.extend(
                prototypes
                    .as_ref()
                    .map(|family| (Recipe::Prototypes, own(family))),
            );
            if is_expandable(&self.training.features) {
                self.expand(
                    &self.training.part(examples, &columns),
                    &columns,
                    &mut candidates,
                    random,
                );
            }
            let fitted = |(recipe, parameters)| {
                let risks = usize::from(!matches!(
                    recipe,
                    Recipe::Prototypes | Recipe::PrototypesAndTrees
                ));
                (Trial { recipe, risks }, Fitted::on_all(parameters))
            };
            candidates.into_iter().map(fitted).collect()
        })
    }

    pub fn of_log(&self) -> Vec<Candidates> {
        let offered = self.training.features.columns();
        let mut sizes = Vec::from_iter(SIZES.map(|size| size.min(offered)));
        sizes.dedup();
        self.in_each_fold(&|_, examples, random| {
            let ranking = Ranking::of(self.training, examples, random);
            let mut fitted = Vec::new();
            for (&size, smaller_by) in sizes.iter().zip((0..sizes.len()).rev()) {
                let (features, for_trees) = ranking.best(size);
                let part = self.training.part(examples, &features);
                let own = |training| {
                    self.family(training)
                        .parameters(Member::AID, TrainedOn::Everything)
                };
                let mut candidates = vec![(Recipe::Linear, own(&part))];
                let on_basis = self.with_basis.map(|options| part.with_basis(options));
                candidates.extend(
                    on_basis
                        .as_ref()
                        .map(|training| (Recipe::Prototypes, own(training))),
                );
                self.expand(&part, &for_trees, &mut candidates, random);
                let own_features = |(recipe, parameters): (Recipe, _)| {
                    let risks = smaller_by + usize::from(!recipe.is_a_mean());
                    (Trial { recipe, risks }, compact(parameters, &features))
                };
                fitted.extend(candidates.into_iter().map(own_features));
            }
            fitted
        })
    }

    /// Each fold has a random stream of its own, so the threads cannot change the result.
    fn in_each_fold(
        &self,
        fit: &(dyn Fn(TrainedOn, &[usize], &mut ChaCha8Rng) -> Candidates + Sync),
    ) -> Vec<Candidates> {
        let all = Vec::from_iter(0..self.training.labels.nrows());
        let inner = self.training.inner.iter().enumerate();
        let inner = inner.map(|(fold, split)| (TrainedOn::InnerFold(fold), &split.train));
        let folds = inner.chain([(TrainedOn::Everything, &all)]).zip(1..);
        parallel::map(folds, |((trained_on, examples), stream)| {
            let mut random = ChaCha8Rng::seed_from_u64(self.training.options.seed);
            random.set_stream(stream);
            let candidates = fit(trained_on, examples, &mut random);
            self.progress.advance(1);
            candidates
        })
    }

    /// h¹ and h² as plain training fits them.
    fn family<'t>(&self, training: &'t Training) -> Family<'t> {
        let no_test = training.prepared.select(&[]);
        let fold = training.fold(&no_test, &());
        let family = Family::fit(&fold, &training.preparation, self.sees);
        self.unconverged
            .fetch_add(fold.unconverged(), Ordering::Relaxed);
        family
    }

    /// Adds the candidates with a hidden layer or trees to the linear one and any with prototypes.
    fn expand(
        &self,
        part: &Training,
        for_trees: &[usize],
        candidates: &mut Vec<(Recipe, Parameters)>,
        random: &mut ChaCha8Rng,
    ) {
        let Features::Dense(scaled) = &part.prepared else {
            unreachable!("a part is dense");
        };
        let (scaled, labels) = (scaled.view(), part.labels.view());
        let hidden =
            Network::fit(scaled, labels, self.sees, random).into_parameters(&candidates[0].1);
        let rows = labels.ncols() + self.sees.len();
        let count = (FOREST_BYTES / forest::bytes_of_tree(rows)).clamp(TREES.0, TREES.1);
        let forest = Forest::grow(scaled, labels, for_trees, count, random);
        let trees = self.weigh_leaves(part, scaled, forest.trees);
        let with_prototypes = candidates
            .get(1)
            .map(|(_, prototypes)| mean(prototypes, &trees));
        candidates.extend(with_prototypes.map(|both| (Recipe::PrototypesAndTrees, both)));
        let both = mean(&hidden, &trees);
        candidates.extend([
            (Recipe::Hidden, hidden),
            (Recipe::Trees, trees),
            (Recipe::HiddenAndTrees, both),
        ]);
    }

    /// h¹ and h² on the leaves alone.
    fn weigh_leaves(
        &self,
        part: &Training,
        scaled: ArrayView2<f32>,
        trees: Vec<Tree>,
    ) -> Parameters {
        let starts = trees.iter().scan(0, |end, tree| {
            Some(std::mem::replace(end, *end + tree.leaves()))
        });
        let (starts, leaves) = (
            Vec::from_iter(starts),
            trees.iter().map(Tree::leaves).sum::<usize>(),
        );
        // The features' own inputs come first, and stay empty.
        let direct = scaled.ncols();
        let row = |example: usize| {
            let leaf = move |(tree, start): (&Tree, &usize)| {
                direct + start + tree.leaf(|k| scaled[[example, k]])
            };
            trees
                .iter()
                .zip(&starts)
                .map(leaf)
                .map(|input| (input as u32, 1.0))
        };
        let inputs = Features::sparse(direct + leaves, (0..scaled.nrows()).map(row));
        let extra = part.labels.mapv(f32::from);
        let design = Design {
            features: &inputs,
            extra: extra.view(),
        };
        let c = part
            .options
            .c
            .unwrap_or(C_OF_LEAVES / trees.len().max(1) as f64);

        let (labels, fold) = (part.labels.ncols(), part.fold(&inputs, &()));
        let tasks = Task::of_both(labels, self.sees);
        let fits = fold
            .solve(&design, &tasks, Search::Fixed(c))
            .into_iter()
            .map(Arc::new)
            .collect();
        self.unconverged
            .fetch_add(fold.unconverged(), Ordering::Relaxed);
        let family = Family::of(&part.preparation, labels, tasks, fits);
        let mut parameters = family.parameters(Member::AID, TrainedOn::Everything);
        parameters.expansion.trees = trees;
        parameters
    }
}
