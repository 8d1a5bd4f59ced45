//! The one cross-validation loop, behind `evaluate` and `compare`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Add;

use ndarray::Axis;

use super::held_out::{HoldOut, Outcome, steps};
use super::{EvaluateOptions, baselines};
use crate::data::{Dataset, Grouping};
use crate::folds::{self, FoldRule, Folds, Split};
use crate::measure::{Scores, Target};
use crate::model::{Method, ModelError};
use crate::parallel;
use crate::train::{self, Protocol, TrainError, TrainOptions};
use crate::{Notice, NoticeKind, Progress};

/// Folds run side by side while the features take less than this many values, so that the steps
/// between fits keep every core busy too. Past it, each fold's copy would cost too much memory.
const SMALL: usize = 20_000_000;

/// The outcome of a cross-validation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The scores of each method, in the order asked for.
    pub results: Vec<(Method, Scores)>,
    /// How the examples were put into folds.
    pub rule: FoldRule,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Keeps outcomes from one run to the next. `()` keeps none.
pub(crate) trait Memo: Sync {
    fn load(&self, _: &Split, _: Method) -> Option<Outcome> {
        None
    }

    fn store(&self, _: &Split, _: Method, _: &Outcome) {}
}

impl Memo for () {}

/// A cross-validation that can no longer be refused.
pub(crate) struct CrossValidation<'a> {
    pub dataset: Cow<'a, Dataset>,
    pub options: EvaluateOptions,
    pub folds: Folds,
}

impl<'a> CrossValidation<'a> {
    pub fn new(dataset: &'a Dataset, options: EvaluateOptions) -> Result<Self, TrainError> {
        for &method in &options.methods {
            train::check(dataset, method, &options.training)?;
            baselines::refusal(method, dataset.labels.ncols(), &options.rivals)
                .map_or(Ok(()), Err)?;
        }
        let TrainOptions {
            protocol,
            seed,
            weights,
            ..
        } = options.training;
        // The paper draws its folds at random; but not even its protocol may split a group.
        let folds = match (protocol, &dataset.grouping) {
            (Protocol::Paper, Grouping::Independent) => {
                folds::shuffled(dataset.examples(), options.folds, seed)
            }
            (_, grouping) => folds::split(grouping, dataset.labels.view(), options.folds, seed),
        }?;
        let dataset = dataset.for_weights(weights);
        Ok(Self {
            dataset,
            options,
            folds,
        })
    }

    /// An evaluation for each target. It has curves only from the folds that `memo` lacks.
    pub fn run(
        &self,
        targets: &[Option<Target>],
        memo: &dyn Memo,
        stage: &str,
        progress: &dyn Progress,
    ) -> Result<Vec<Evaluation>, TrainError> {
        let Self {
            dataset,
            options,
            folds,
        } = self;
        let recall = |split| {
            let kept = |&method: &Method| Some((method, memo.load(split, method)?));
            let outcomes: HashMap<_, _> = options.methods.iter().filter_map(kept).collect();
            let mut open = options.methods.clone();
            open.retain(|method| !outcomes.contains_key(method));
            (split, open, outcomes)
        };
        let mut work: Vec<_> = folds.splits.iter().map(recall).collect();
        let steps = work
            .iter()
            .map(|(_, open, _)| steps(dataset.labels.ncols(), open, options));
        progress.begin(stage, steps.sum());

        let blank = Vec::from_iter(
            options
                .methods
                .iter()
                .map(|&method| (method, Scores::default())),
        );
        let mut results = vec![blank; targets.len()];
        for together in work.chunks_mut(self.folds_at_once()) {
            let unfinished = together.iter_mut().filter(|(_, open, _)| !open.is_empty());
            let finished = parallel::map(unfinished, |(split, open, outcomes)| {
                let new = HoldOut {
                    dataset,
                    split,
                    options,
                    targets,
                    progress,
                }
                .outcomes(open)?;
                (new.iter()).for_each(|(method, outcome)| memo.store(split, *method, outcome));
                outcomes.extend(new);
                Ok(())
            });
            finished.into_iter().collect::<Result<(), ModelError>>()?;
            for (split, _, outcomes) in together {
                let truth = dataset.labels.select(Axis(0), &split.test);
                for (target, results) in results.iter_mut().enumerate() {
                    for (method, scores) in results {
                        scores.add_tally(outcomes[method].tallies[target].clone());
                        if let Some(answers) = outcomes[method].answers.get(target) {
                            scores.add_curves(truth.view(), answers);
                        }
                    }
                }
                outcomes
                    .values_mut()
                    .for_each(|outcome| outcome.answers.clear());
            }
        }
        let notices = self.notices(&Vec::from_iter(work.iter().map(|(.., outcomes)| outcomes)));
        let evaluation = |results| Evaluation {
            results,
            rule: folds.rule,
            notices: notices.clone(),
        };
        Ok(results.into_iter().map(evaluation).collect())
    }

    fn folds_at_once(&self) -> usize {
        let stored = match (&self.dataset.features, &self.dataset.windows) {
            // Windows without labels are replayed too.
            (x, Some(windows)) => x.columns() * windows.all.len(),
            (x, None) => x.stored(),
        };
        let is_small = stored + self.dataset.labels.len() < SMALL;
        // A search keeps the cores busy with its inner folds, and its bank is large.
        if is_small && !self.options.training.auto {
            rayon::current_num_threads()
        } else {
            1
        }
    }

    fn notices(&self, folds: &[&HashMap<Method, Outcome>]) -> Vec<Notice> {
        let methods = &self.options.methods;
        let of = |method| folds.iter().map(move |outcomes| &outcomes[method]);
        let mut notices = train::warnings(&self.dataset, self.options.training.seed);
        notices.extend(self.options.unheeded());
        for notice in methods
            .iter()
            .flat_map(of)
            .flat_map(|fold| fold.shortfall.notices())
        {
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        let faults: usize = methods
            .iter()
            .take(1)
            .flat_map(of)
            .map(|fold| fold.faults)
            .sum();
        if faults > 0 {
            let windows = self.dataset.windows.as_ref();
            let is_tolerated = windows.is_some_and(|windows| windows.plan.tolerated != 0)
                || !self.options.by_search(&methods[..1]).0.is_empty();
            let effect = match is_tolerated {
                true => "they are flagged, and their tags follow the model",
                false => "they turn no label on or off",
            };
            let message = format!(
                "in {faults} of {} tested windows a channel is stuck or far outside its fold's \
                 training range; as on the device, {effect}",
                self.dataset.examples()
            );
            notices.push(Notice::new(NoticeKind::SensorFault, message));
        }
        let checked = methods.iter().rfind(|method| method.runs_on_device());
        let checks = checked
            .into_iter()
            .flat_map(of)
            .filter_map(|fold| fold.trigger.clone());
        notices.extend(checks.reduce(Add::add).and_then(|check| check.notice()));
        notices
    }
}
