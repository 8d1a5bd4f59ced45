//! Chooses what h¹ and h² are given: which of a log's features, and through which expansion.
//!
//! Each inner fold ranks the features and fits every learner afresh, as all of them learn from the
//! labels. A candidate is one learner or the mean of two, on one number of features, and is scored
//! on logits that are out of fold in every respect.

mod combine;
mod exclusions;
mod forest;
mod learners;
mod network;
mod ranking;

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;

use self::learners::{Learners, Trial};
use super::family::TrainedOn;
use super::training::INNER_FOLDS;
use super::{Fitted, Lesson, Member, Shortfall, TrainOptions, Training, Untuned, prune};
use crate::Progress;
use crate::data::Dataset;
use crate::measure::Target;
use crate::model::{Exclusions, ModelError, Weights};
use crate::window::bank;

/// So many are tried on a table of real numbers, unless the options give a number.
const PROTOTYPES: usize = 128;

/// The inner folds are noisy. So for each of its [`Trial::risks`], a candidate's loss counts this
/// many times.
const HANDICAP: f64 = 1.1;

/// Of the candidates whose losses are within this of the least, that with the fewest features wins.
const TIE: f64 = 0.002;

/// What a search chose, and what else it tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// What the candidates were scored by.
    pub target: Target,
    /// The number of features that there were to choose from.
    pub features: usize,
    /// The chosen one, then the others from best to worst.
    pub candidates: Vec<Candidate>,
}

/// One thing that a search tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// What h¹ and h² are given, such as `hidden layer + trees`.
    pub name: &'static str,
    /// The number of features that it takes.
    pub features: usize,
    /// The target's measure in the inner folds, with h¹ alone. `None` without such folds.
    pub score: Option<f64>,
    trial: usize,
}

/// The training examples of a search, with every feature that it may choose.
pub(crate) struct Subject {
    pub dataset: Dataset,
    /// Without prototypes.
    pub options: TrainOptions,
    /// With them, if they are to be tried.
    with_basis: Option<TrainOptions>,
}

impl Subject {
    /// Of the examples with these sorted indices.
    pub fn new(dataset: &Dataset, examples: &[usize], options: &TrainOptions) -> Self {
        let mut dataset = dataset.select(examples);
        if let Some(windows) = &dataset.windows {
            let all = Vec::from_iter(0..examples.len());
            dataset = dataset.with_plan(bank(windows, &dataset.schema, &all));
        }
        let suits_prototypes =
            dataset.windows.is_none() && learners::is_expandable(&dataset.features);
        let basis = match options.basis {
            0 if suits_prototypes && options.weights == Weights::F32 => PROTOTYPES,
            asked => asked,
        };
        let with = |basis| TrainOptions {
            basis,
            ..options.clone()
        };
        Self {
            dataset,
            options: with(0),
            with_basis: (basis > 0).then(|| with(basis)),
        }
    }
}

/// Every candidate's models.
pub(crate) struct Search<'a> {
    training: Training<'a>,
    exclusions: Option<Exclusions>,
    /// Each with the model of each inner fold, then the final one.
    trials: Vec<(Trial, Vec<Fitted>)>,
    unconverged: usize,
}

impl<'a> Search<'a> {
    /// How far [`Self::fit`] moves the progress bar.
    pub const STEPS: u64 = INNER_FOLDS as u64 + 1;

    /// Fits all that `members` need.
    pub fn fit(subject: &'a Subject, members: &[Member], progress: &dyn Progress) -> Self {
        let Subject {
            dataset,
            options,
            with_basis,
        } = subject;
        let all = Vec::from_iter(0..dataset.examples());
        let training = Training::new(dataset, &all, options);
        let exclusions = exclusions::find(training.labels.view());
        let learners = Learners {
            training: &training,
            with_basis: with_basis.as_ref(),
            sees: &sees(&training, exclusions.as_ref(), members),
            unconverged: AtomicUsize::new(0),
            progress,
        };
        let folds = match dataset.windows {
            Some(_) => learners.of_log(),
            None => learners.of_table(),
        };
        progress.advance(Self::STEPS - folds.len() as u64);
        let mut trials = Vec::from_iter(folds[0].iter().map(|&(trial, _)| (trial, Vec::new())));
        for fold in folds {
            (trials.iter_mut().zip(fold)).for_each(|((_, models), (_, own))| models.push(own));
        }
        let unconverged = learners.unconverged.into_inner();
        Self {
            training,
            exclusions,
            trials,
            unconverged,
        }
    }

    /// Scores each candidate with h¹ alone. So all members get the same inputs, and BR shows what
    /// h² adds.
    pub fn choose(&self, target: Option<Target>) -> Result<Choice, ModelError> {
        let target = target.unwrap_or(Target::MacroF1);
        let candidate = |trial: usize| {
            let untuned = self.untuned(trial, Member::BR)?;
            let parameters = untuned.tune(Some(target)).parameters;
            let scores = untuned.inner_scores(&parameters.decision);
            Ok(Candidate {
                name: self.trials[trial].0.recipe.name(),
                features: parameters.scaler.scale.len(),
                score: scores.and_then(|scores| scores.mean(target.measure())),
                trial,
            })
        };
        let mut candidates: Vec<_> = (0..self.trials.len())
            .map(candidate)
            .collect::<Result<_, ModelError>>()?;
        let loss = |candidate: &Candidate| match (candidate.score, target) {
            (None, _) => 0.0,
            (Some(loss), Target::Hamming | Target::ZeroOne) => loss,
            (Some(gain), _) => 1.0 - gain,
        };
        candidates.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
        let weighed =
            |it: &Candidate| loss(it) * HANDICAP.powi(self.trials[it.trial].0.risks as i32);
        let least = candidates.iter().map(weighed).fold(f64::MAX, f64::min);
        let merit = |it: &Candidate| {
            (
                weighed(it) <= least + TIE,
                Reverse(it.features),
                -weighed(it),
            )
        };
        let chosen = super::best(candidates.iter().map(merit));
        candidates[..=chosen].rotate_right(1);
        Ok(Choice {
            target,
            features: self.training.features.columns(),
            candidates,
        })
    }

    /// One of the members that were fitted, on the chosen inputs.
    pub fn member(&self, choice: &Choice, member: Member) -> Result<Untuned<'_>, ModelError> {
        self.untuned(choice.candidates[0].trial, member)
    }

    pub fn shortfall(&self) -> Shortfall {
        self.training.shortfall(self.unconverged)
    }

    fn untuned(&self, trial: usize, member: Member) -> Result<Untuned<'_>, ModelError> {
        let (_, models) = &self.trials[trial];
        let model = move |trained_on| match trained_on {
            TrainedOn::InnerFold(fold) => models[fold].clone(),
            TrainedOn::Everything => models[models.len() - 1].clone(),
        };
        Untuned::new(
            &self.training,
            member,
            Box::new(model),
            self.exclusions.as_ref(),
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
