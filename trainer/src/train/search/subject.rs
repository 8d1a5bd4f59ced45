//! The sets of features that a search is offered.

use super::{exclusions, learners};
use crate::cost::Footprint;
use crate::data::{Dataset, FeaturePlan, Windows};
use crate::model::{Exclusions, Expansion, Part, Weights};
use crate::train::limits::Gauge;
use crate::train::{Budget, TrainError, TrainOptions};
use crate::window::{bank, grids};

/// So many are tried on a table of real numbers, unless the options give a number.
const PROTOTYPES: usize = 128;

/// A grid is sized to this share of a budget, to leave room for an expansion.
const SHARE_OF_A_GRID: f64 = 0.75;

/// The budgets that a search fits candidates to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Budget,
    /// Also the next step up, to show what it would buy.
    Beyond,
}

/// The training examples of a search, with every feature that it may choose.
pub(crate) struct Subject {
    /// For a log, a bank and then any grids. Otherwise the columns as they are.
    pub(super) offers: Vec<Offer>,
    /// Without prototypes.
    pub(super) options: TrainOptions,
    /// With them, if they are to be tried.
    pub(super) with_basis: Option<TrainOptions>,
    pub(super) exclusions: Option<Exclusions>,
}

pub(super) struct Offer {
    pub dataset: Dataset,
    /// Whether a model takes the best of the features, and not all.
    pub is_bank: bool,
    /// Those that candidates are sized to, the options' own first.
    pub budgets: Vec<Option<Budget>>,
}

impl Subject {
    /// A bank, and a grid of each family for each of two budgets.
    pub(super) const MOST_OFFERS: u64 = 7;

    /// Of the examples with these sorted indices. An error if no model of them could fit.
    pub fn new(
        dataset: &Dataset,
        examples: &[usize],
        options: &TrainOptions,
        reach: Reach,
    ) -> Result<Self, TrainError> {
        let dataset = dataset.select(examples);
        let old = options.replaced_in_kind();
        let exclusions = exclusions::find(dataset.labels.view())
            .filter(|_| old.is_none_or(|old| old.parts().contains(&Part::Exclusive)));
        let limits = options.budget.filter(Budget::has_limits);
        let beyond = limits
            .filter(|_| reach == Reach::Beyond)
            .map(Budget::loosened);
        let budgets = Vec::from_iter([options.budget].into_iter().chain(beyond.map(Some)));

        let suits_prototypes =
            dataset.windows.is_none() && learners::is_expandable(&dataset.features);
        let basis = match options.basis {
            0 if suits_prototypes && old.is_none() && options.weights == Weights::F32 => PROTOTYPES,
            asked => asked,
        };
        let gauge = Gauge::new(&dataset, options, exclusions.as_ref());
        let offers = match dataset.windows.as_ref().filter(|_| old.is_none()) {
            Some(windows) => of_log(&dataset, windows, &gauge, &budgets)?,
            None => {
                let linear = gauge.sketch(None, Expansion::default());
                refuse_unless_any(
                    limits,
                    limits.map(|it| gauge.footprint(it, &linear)).transpose()?,
                )?;
                vec![Offer {
                    dataset,
                    is_bank: false,
                    budgets,
                }]
            }
        };
        let with = |basis| TrainOptions {
            basis,
            ..options.clone()
        };
        Ok(Self {
            offers,
            options: with(0),
            with_basis: (basis > 0).then(|| with(basis)),
            exclusions,
        })
    }
}

fn of_log(
    dataset: &Dataset,
    windows: &Windows,
    gauge: &Gauge<'_>,
    budgets: &[Option<Budget>],
) -> Result<Vec<Offer>, TrainError> {
    let bank = bank(
        windows,
        &dataset.schema,
        &Vec::from_iter(0..dataset.examples()),
    );
    let offer = |plan, is_bank, budgets: &[_]| Offer {
        dataset: dataset.with_plan(plan),
        is_bank,
        budgets: budgets.into(),
    };
    let fits = |budget, plan: &FeaturePlan| {
        let gauge = gauge.with_plan(plan);
        gauge.admits(budget, &gauge.sketch(None, Expansion::default()))
    };
    let (families, shortest) = (grids(windows), bank.select(&[0]));
    let limits = budgets[0].filter(Budget::has_limits);
    let footprint = |budget, plan: &FeaturePlan| {
        let gauge = gauge.with_plan(plan);
        gauge.footprint(budget, &gauge.sketch(None, Expansion::default()))
    };
    if let Some(budget) = limits {
        let smallest = families
            .iter()
            .filter_map(|family| family.last())
            .chain([&shortest]);
        let smallest: Result<Vec<_>, _> = smallest.map(|plan| footprint(budget, plan)).collect();
        refuse_unless_any(limits, smallest?)?;
    }

    let mut offers = Vec::new();
    let for_bank = Vec::from_iter(
        budgets
            .iter()
            .copied()
            .filter(|&budget| fits(budget, &shortest)),
    );
    let needs_grids = limits.is_some() || for_bank.is_empty();
    offers.extend((!for_bank.is_empty()).then(|| offer(bank, true, &for_bank)));
    for family in families.iter().filter(|_| needs_grids) {
        let mut chosen: Vec<(usize, Vec<_>)> = Vec::new();
        for &budget in budgets {
            let least = budget
                .zip(family.last())
                .map(|(it, plan)| footprint(it, plan))
                .transpose()?;
            let part = budget
                .zip(least)
                .map(|(it, least)| it.part(SHARE_OF_A_GRID, &least));
            match (
                family.iter().position(|plan| fits(part, plan)),
                chosen.last_mut(),
            ) {
                (Some(place), Some((before, own))) if place == *before => own.push(budget),
                (place, _) => chosen.extend(place.map(|place| (place, vec![budget]))),
            }
        }
        offers.extend(
            chosen
                .into_iter()
                .map(|(place, own)| offer(family[place].clone(), false, &own)),
        );
    }
    match offers[..] {
        [] => Err(TrainError::NoUpdate(
            "it has no room for any feature".into(),
        )),
        _ => Ok(offers),
    }
}

/// Refuses a budget that admits none of the smallest models.
fn refuse_unless_any(
    budget: Option<Budget>,
    smallest: impl IntoIterator<Item = Footprint>,
) -> Result<(), TrainError> {
    let Some(budget) = budget else {
        return Ok(());
    };
    match smallest
        .into_iter()
        .min_by(|a, b| budget.load(a).total_cmp(&budget.load(b)))
    {
        Some(least) if !budget.admits(&least) => Err(TrainError::NothingFits { least }),
        _ => Ok(()),
    }
}
