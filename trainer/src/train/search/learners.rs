//! Fits every candidate in every inner fold, and once on all the examples.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::ArrayView2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::combine::{compact, mean};
use super::forest::{self, Forest};
use super::network::{self, Network};
use super::ranking::{Best, Ranking};
use super::sizes::Sizes;
use crate::data::Features;
use crate::model::{Expansion, Model, Parameters, Tree};
use crate::solve::{Design, Search};
use crate::train::family::{Family, TrainedOn};
use crate::train::limits::Gauge;
use crate::train::{Budget, Fitted, Member, Task, TrainOptions, Training};
use crate::{Progress, parallel};

/// The numbers of a log's features that are tried, each with the share of a budget that it may take.
const SIZES: [(usize, f64); 3] = [(12, 0.4), (36, 0.7), (108, 1.0)];

/// The trees take up about so many bytes, within the bounds of [`TREES`].
const FOREST_BYTES: usize = 16 << 10;
const TREES: (usize, usize) = (8, 32);

/// The leaves of a tree. Where a budget leaves too few trees, smaller ones are grown.
const LEAVES: [usize; 3] = [32, 16, 8];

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
    /// Whether its recipe is another than the safest: on a log a mean of two, and on a table one
    /// with prototypes.
    pub risks: usize,
    /// Its steps down from the most features.
    pub steps_down: usize,
    /// The budget that it was sized to.
    pub budget: Option<Budget>,
    /// Whether it has the safest recipe and the most features, with nothing cut to fit.
    pub is_safest: bool,
}

/// Sparse features are words and the like, among which a plane is hard to beat.
pub(super) fn is_expandable(features: &Features) -> bool {
    matches!(features, Features::Dense(x) if x.ncols() <= MOST_COLUMNS)
}

/// The candidates of one fold. Every fold has the same ones, in the same order, but a budget may
/// leave some without a model.
type Candidates = Vec<(Trial, Option<Fitted>)>;

/// The same before they have features of their own.
type Recipes = Vec<(Recipe, Option<Parameters>)>;

/// The linear model, and any with prototypes.
type Plain = (Parameters, Option<Parameters>);

/// The trials that have a model in every fold.
pub(super) fn in_every_fold(folds: Vec<Candidates>) -> Vec<(Trial, Vec<Fitted>)> {
    let last = folds.last().into_iter().flatten();
    let mut trials = Vec::from_iter(last.map(|&(trial, _)| (trial, Vec::new())));
    for fold in folds {
        (trials.iter_mut().zip(fold)).for_each(|((_, models), (_, own))| models.push(own));
    }
    let complete =
        |(trial, models): (_, Vec<_>)| Some((trial, models.into_iter().collect::<Option<_>>()?));
    trials.into_iter().filter_map(complete).collect()
}

pub(super) struct Learners<'a> {
    pub training: &'a Training<'a>,
    pub gauge: &'a Gauge<'a>,
    /// From the tightest up.
    pub budgets: &'a [Option<Budget>],
    pub with_basis: Option<&'a TrainOptions>,
    /// For each label, those that its h² sees; empty without h².
    pub sees: &'a [Vec<usize>],
    pub unconverged: AtomicUsize,
    pub progress: &'a dyn Progress,
}

impl Learners<'_> {
    /// A table or a grid keeps all its columns, which are the model's interface. No label goes into
    /// its scale or its prototypes, so the solver's own inner models serve.
    pub fn of_columns(&self) -> Vec<Candidates> {
        let on_basis = self
            .with_basis
            .map(|options| self.training.with_basis(options));
        let linear = self.family(self.training);
        let prototypes = on_basis.as_ref().map(|training| self.family(training));
        let columns = Vec::from_iter(0..self.training.features.columns());
        self.in_each_fold(&|trained_on, examples, random| {
            let own = |family: &Family| family.parameters(Member::AID, trained_on);
            let plain = (own(&linear), prototypes.as_ref().map(own));
            let (mut candidates, mut is_whole) = (Vec::new(), false);
            let part = is_expandable(&self.training.features)
                .then(|| self.training.part(examples, &columns));
            for (turn, &budget) in self.budgets.iter().enumerate() {
                let sizes = Sizes {
                    gauge: self.gauge,
                    budget,
                    features: None,
                };
                let mut recipes = self.recipes(&plain);
                recipes
                    .iter_mut()
                    .for_each(|(_, own)| drop(own.take_if(|_| turn > 0)));
                let part = part.as_ref().filter(|_| !is_whole);
                is_whole |= self.expand((part, &columns), &plain, &sizes, &mut recipes, random);
                candidates.extend(recipes.into_iter().map(|(recipe, parameters)| {
                    let is_safe = match self.training.log {
                        Some(_) => recipe.is_a_mean(),
                        None => matches!(recipe, Recipe::Prototypes | Recipe::PrototypesAndTrees),
                    };
                    let (risks, steps_down, is_safest) = (usize::from(!is_safe), 0, false);
                    (
                        Trial {
                            recipe,
                            risks,
                            steps_down,
                            budget,
                            is_safest,
                        },
                        parameters.map(Fitted::on_all),
                    )
                }));
            }
            candidates
        })
    }

    /// A model takes the best features of a log's bank.
    pub fn of_bank(&self) -> Vec<Candidates> {
        let offered = self.training.features.columns();
        let mut counts = Vec::from_iter(SIZES.map(|(size, share)| (size.min(offered), share)));
        counts.reverse();
        counts.dedup_by_key(|&mut (count, _)| count);
        let linear = |features: &[usize]| self.gauge.sketch(Some(features), Expansion::default());
        self.in_each_fold(&|_, examples, random| {
            let ranking = Ranking::of(self.training, examples, random);
            let (mut candidates, mut has_all) = (Vec::new(), false);
            for &budget in self.budgets {
                let least =
                    budget.and_then(|budget| self.gauge.footprint(budget, &linear(&[0])).ok());
                for (steps_down, &(count, share)) in counts.iter().enumerate().rev() {
                    let allowed = budget
                        .zip(least)
                        .map(|(budget, least)| budget.part(share, &least));
                    let admits = |features: &[usize]| self.gauge.admits(allowed, &linear(features));
                    let best = ranking.best(count, &admits);
                    let (recipes, is_whole) =
                        self.of_best(examples, &best, (budget, !has_all), random);
                    has_all |= is_whole && steps_down == 0;
                    candidates.extend(recipes.into_iter().map(|(recipe, parameters)| {
                        let risks = usize::from(!recipe.is_a_mean());
                        let is_safest = is_whole && risks + steps_down == 0;
                        let trial = Trial {
                            recipe,
                            risks,
                            steps_down,
                            budget,
                            is_safest,
                        };
                        (trial, parameters.map(|own| compact(own, &best.features)))
                    }));
                }
            }
            candidates
        })
    }

    /// Every recipe on some of a bank's features, and whether nothing was cut to fit. Unless it
    /// `expands`, those with a hidden layer or trees have no model.
    fn of_best(
        &self,
        examples: &[usize],
        best: &Best,
        (budget, expands): (Option<Budget>, bool),
        random: &mut ChaCha8Rng,
    ) -> (Recipes, bool) {
        let sizes = Sizes {
            gauge: self.gauge,
            budget,
            features: Some(&best.features),
        };
        let part = self.training.part(examples, &best.features);
        let own = |training| (self.family(training)).parameters(Member::AID, TrainedOn::Everything);
        let on_basis = self.with_basis.map(|options| part.with_basis(options));
        let plain = (own(&part), on_basis.as_ref().map(own));
        let mut recipes = self.recipes(&plain);
        let expanded = (expands.then_some(&part), &best.for_trees[..]);
        let is_whole = self.expand(expanded, &plain, &sizes, &mut recipes, random);
        (recipes, is_whole && best.is_whole)
    }

    fn recipes(&self, (linear, prototypes): &Plain) -> Recipes {
        let prototypes = prototypes
            .iter()
            .map(|own| (Recipe::Prototypes, Some(own.clone())));
        [(Recipe::Linear, Some(linear.clone()))]
            .into_iter()
            .chain(prototypes)
            .collect()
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

    /// Adds the recipes with a hidden layer or trees, which have no models without a part to learn
    /// from. Tells whether none was cut to fit.
    fn expand(
        &self,
        (part, for_trees): (Option<&Training>, &[usize]),
        (linear, prototypes): &Plain,
        sizes: &Sizes,
        recipes: &mut Recipes,
        random: &mut ChaCha8Rng,
    ) -> bool {
        let (expansions, is_whole) = part.map_or(Default::default(), |part| {
            self.expansions((part, for_trees), linear, sizes, random)
        });
        let [hidden, trees, both] = expansions;
        let with_trees = |own| {
            (
                Recipe::PrototypesAndTrees,
                trees.as_ref().map(|trees| mean(own, trees)),
            )
        };
        recipes.extend(prototypes.as_ref().map(with_trees));
        recipes.extend([
            (Recipe::Hidden, hidden),
            (Recipe::Trees, trees),
            (Recipe::HiddenAndTrees, both),
        ]);
        is_whole
    }

    /// The largest hidden layer, trees and mean of both that fit, and whether they are of full size.
    fn expansions(
        &self,
        (part, for_trees): (&Training, &[usize]),
        linear: &Parameters,
        sizes: &Sizes,
        random: &mut ChaCha8Rng,
    ) -> ([Option<Parameters>; 3], bool) {
        let Features::Dense(scaled) = &part.prepared else {
            unreachable!("a part is dense");
        };
        let (scaled, labels) = (scaled.view(), part.labels.view());
        let old = part.options.replaced_in_kind();
        let most_units = old.map_or(network::UNITS, Model::hidden_units);
        let network = |units: usize, random: &mut ChaCha8Rng| {
            (units > 0).then(|| {
                Network::fit(scaled, labels, (units, self.sees), random).into_parameters(linear)
            })
        };
        let units = sizes.units(most_units, &[]);
        let hidden = network(units, random);

        let rows = labels.ncols() + self.sees.len();
        let usual = (FOREST_BYTES / forest::bytes_of_tree(LEAVES[0], rows)).clamp(TREES.0, TREES.1);
        let (mut trees, mut is_whole) = (Vec::new(), true);
        for leaves in LEAVES {
            let shape = (old.map_or(usual, Model::trees), leaves);
            trees = Forest::grow(scaled, labels, for_trees, shape, random).trees;
            let count = sizes.trees(0, &trees);
            is_whole &= count == trees.len();
            let is_enough = count >= TREES.0.min(trees.len());
            trees.truncate(count);
            if is_enough {
                break;
            }
        }
        let weighed = |count: usize| {
            (count > 0).then(|| self.weigh_leaves(part, scaled, trees[..count].into()))
        };
        let forest = weighed(trees.len());

        // The two share the room: half of the trees, the units that fit beside them, and more trees.
        let shared = sizes.units(units, &trees[..trees.len().div_ceil(2)]);
        let beside = if shared > 0 {
            sizes.trees(shared, &trees)
        } else {
            0
        };
        let both = (beside > 0).then(|| {
            let fewer_units = (shared < units).then(|| network(shared, random)).flatten();
            let fewer_trees = (beside < trees.len()).then(|| weighed(beside)).flatten();
            Some(mean(
                fewer_units.as_ref().or(hidden.as_ref())?,
                fewer_trees.as_ref().or(forest.as_ref())?,
            ))
        });
        is_whole &= (shared, beside) == (most_units, trees.len());
        ([hidden, forest, both.flatten()], is_whole)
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
