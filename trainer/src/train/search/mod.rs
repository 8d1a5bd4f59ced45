//! Chooses what h¹ and h² are given: which of a log's features, and through which expansion.
//!
//! Each inner fold ranks the features and fits every learner afresh, as all of them learn from the
//! labels. A candidate is one learner or the mean of two, on one number of features, and is scored
//! on logits that are out of fold in every respect.

mod choice;
mod combine;
mod exclusions;
mod forest;
mod learners;
mod network;
mod ranking;
mod sizes;
mod subject;
mod window;

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;

pub use self::choice::{Candidate, Choice};
use self::learners::{Learners, Trial};
pub(crate) use self::subject::{Reach, Subject};
pub use self::window::WindowChoice;
use super::family::TrainedOn;
use super::limits::Gauge;
use super::training::INNER_FOLDS;
use super::{
    Fitted, Lesson, Member, Shortfall, TrainError, TrainOptions, Training, Untuned, prune,
};
use crate::Progress;
use crate::data::{Dataset, Form};
use crate::measure::Target;
use crate::model::{Exclusions, ModelError};

/// The inner folds are noisy. So for each of its [`Trial::risks`], a candidate's loss counts this
/// many times.
const HANDICAP: f64 = 1.1;

/// Of the candidates whose losses are within this of the least, that with the fewest features wins,
/// or under a budget that with the least flash.
const TIE: f64 = 0.002;

/// Every candidate's models.
pub(crate) struct Search<'a> {
    subject: &'a Subject,
    /// For each offer that was tried.
    trainings: Vec<(Training<'a>, Gauge<'a>)>,
    /// Each with its offer, and with the model of each inner fold and then the final one.
    trials: Vec<(Trial, usize, Vec<Fitted>)>,
    /// Whether the budget is too small for the safest choice.
    is_tight: bool,
    unconverged: usize,
}

impl<'a> Search<'a> {
    /// How far [`Self::fit`] moves the progress bar: a step for each fold of each offer.
    pub fn steps(options: &TrainOptions) -> u64 {
        let has_limits = options.budget.is_some_and(|budget| budget.has_limits());
        (INNER_FOLDS as u64 + 1) * if has_limits { Subject::MOST_OFFERS } else { 1 }
    }

    /// Fits all that `members` need.
    pub fn fit(subject: &'a Subject, members: &[Member], progress: &dyn Progress) -> Self {
        let (options, exclusions) = (&subject.options, subject.exclusions.as_ref());
        let mut search = Self {
            subject,
            trainings: Vec::new(),
            trials: Vec::new(),
            is_tight: true,
            unconverged: 0,
        };
        let mut steps = Self::steps(options);
        for (index, offer) in subject.offers.iter().enumerate() {
            let all = Vec::from_iter(0..offer.dataset.examples());
            let training = Training::new(&offer.dataset, &all, options);
            let gauge = Gauge::new(&offer.dataset, options, exclusions);
            let learners = Learners {
                training: &training,
                gauge: &gauge,
                budgets: &offer.budgets,
                with_basis: subject.with_basis.as_ref(),
                sees: &sees(&training, exclusions, members),
                unconverged: AtomicUsize::new(0),
                progress,
            };
            let folds = match offer.is_bank {
                true => learners.of_bank(),
                false => learners.of_columns(),
            };
            steps = steps.saturating_sub(folds.len() as u64);
            search.unconverged += learners.unconverged.into_inner();
            search.trainings.push((training, gauge));
            let trials = learners::in_every_fold(folds);
            let is_safest =
                |(trial, _): &(Trial, _)| trial.is_safest && trial.budget == options.budget;
            search.is_tight &= !trials.iter().any(is_safest);
            search.trials.extend(
                trials
                    .into_iter()
                    .map(|(trial, models)| (trial, index, models)),
            );
            if !search.is_tight {
                break;
            }
        }
        progress.advance(steps);
        search
    }

    /// Scores each candidate with h¹ alone. So all members get the same inputs, and BR shows what
    /// h² adds.
    pub fn choose(&self, target: Option<Target>) -> Result<Choice, TrainError> {
        let (target, budget) = (
            target.unwrap_or(Target::MacroF1),
            self.subject.options.budget,
        );
        let candidate = |trial: usize| {
            let (own, offer, _) = self.trials[trial];
            let (untuned, gauge) = (self.untuned(trial, Member::BR)?, &self.trainings[offer].1);
            let (fitted, windows) = (
                untuned.tune(Some(target)),
                &self.subject.offers[offer].dataset.windows,
            );
            let scores = untuned.inner_scores(&fitted.parameters.decision);
            Ok(Candidate {
                name: own.recipe.name(),
                features: fitted.parameters.scaler.scale.len(),
                score: scores.and_then(|scores| scores.mean(target.measure())),
                is_grid: windows
                    .as_ref()
                    .is_some_and(|it| it.plan.form == Form::Grid),
                footprint: budget
                    .map(|budget| gauge.footprint(budget, &fitted))
                    .transpose()?,
                fits: gauge.admits(budget, &fitted),
                trial,
            })
        };
        let mut candidates: Vec<_> = (0..self.trials.len())
            .map(candidate)
            .collect::<Result<_, ModelError>>()?;
        let loss = |candidate: &Candidate| candidate.loss(target);
        candidates.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
        let weighed = |it: &Candidate| {
            let Trial {
                risks, steps_down, ..
            } = self.trials[it.trial].0;
            // In a tight budget, fewer features are what pays for an expansion.
            loss(it) * HANDICAP.powi((risks + if self.is_tight { 0 } else { steps_down }) as i32)
        };
        let fitting = candidates.iter().filter(|it| it.fits);
        let least = fitting.map(weighed).fold(f64::MAX, f64::min);
        // If none fits, training goes on with the nearest, and then says what it needs.
        let excess = |it: &Candidate| {
            budget
                .zip(it.footprint)
                .map_or(0.0, |(budget, own)| budget.load(&own).max(1.0))
        };
        let has_limits = budget.is_some_and(|budget| budget.has_limits());
        let flash = |it: &Candidate| {
            it.footprint
                .filter(|_| has_limits)
                .map(|own| own.flash_bytes)
        };
        let merit = |it: &Candidate| {
            (
                (it.fits, -excess(it)),
                weighed(it) <= least + TIE,
                Reverse(flash(it).unwrap_or(it.features as u64)),
                -weighed(it),
            )
        };
        let chosen = super::best(candidates.iter().map(merit));
        candidates[..=chosen].rotate_right(1);
        Ok(Choice {
            target,
            budget,
            features: self.trainings[self.trials[candidates[0].trial].1]
                .0
                .features
                .columns(),
            candidates,
        })
    }

    /// One of the members that were fitted, on the chosen inputs.
    pub fn member(&self, choice: &Choice, member: Member) -> Result<Untuned<'_>, ModelError> {
        self.untuned(choice.candidates[0].trial, member)
    }

    /// The training examples, with the features that the chosen inputs are among.
    pub fn dataset(&self, choice: &Choice) -> &'a Dataset {
        &self.subject.offers[self.trials[choice.candidates[0].trial].1].dataset
    }

    pub fn shortfall(&self) -> Shortfall {
        self.trainings[0].0.shortfall(self.unconverged)
    }

    fn untuned(&self, trial: usize, member: Member) -> Result<Untuned<'_>, ModelError> {
        let (_, offer, models) = &self.trials[trial];
        let model = move |trained_on| match trained_on {
            TrainedOn::InnerFold(fold) => models[fold].clone(),
            TrainedOn::Everything => models[models.len() - 1].clone(),
        };
        let exclusions = self.subject.exclusions.as_ref();
        Untuned::new(
            &self.trainings[*offer].0,
            member,
            Box::new(model),
            exclusions,
        )
    }
}

/// For each label, those that its h² sees; empty if there is to be no h².
///
/// Where all labels exclude each other, an h² would only learn to say yes when the others are off.
fn sees(
    training: &Training,
    exclusions: Option<&Exclusions>,
    members: &[Member],
) -> Vec<Vec<usize>> {
    let others = training.labels.ncols() - 1;
    let are_classes =
        exclusions.is_some_and(|it| it.conflicts.iter().all(|own| own.len() == others));
    let is_of_use = (others > 0 && !are_classes) || training.options.aggregate.is_some();
    match is_of_use && Lesson::Truth.is_for_any(members) {
        true => prune::related(training.labels.view(), training.options.prune),
        false => Vec::new(),
    }
}
