//! The one cross-validation loop, behind `evaluate` and `compare`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Add;

use ndarray::Axis;

use super::advice::Tested;
use super::held_out::{HoldOut, Outcome, Shown, steps};
use super::{EvaluateOptions, Evaluation, baselines};
use crate::data::{Dataset, Grouping, allocation};
use crate::folds::{self, Folds, Split};
use crate::measure::{Scores, Target, Trace};
use crate::model::Method;
use crate::parallel;
use crate::train::{self, Protocol, TrainError, TrainOptions};
use crate::window::Faults;
use crate::{Notice, Progress, Setting};

/// Folds run side by side while the features take less than this many values, so that the steps
/// between fits keep every core busy too. Past it, each fold's copy would cost too much memory.
const SMALL: usize = 20_000_000;

/// Keeps outcomes from one run to the next. `()` keeps none.
pub(crate) trait Memo: Sync {
    fn load(&self, _: &Split, _: Method) -> Option<Outcome> {
        None
    }

    fn store(&self, _: &Split, _: Method, _: &Outcome) {}

    /// Whether every fold is worked out afresh, so that all of its predictions are at hand.
    fn is_blank(&self) -> bool {
        false
    }
}

impl Memo for () {
    fn is_blank(&self) -> bool {
        true
    }
}

/// A cross-validation that can no longer be refused.
pub(crate) struct CrossValidation<'a> {
    pub dataset: Cow<'a, Dataset>,
    pub options: EvaluateOptions,
    pub folds: Folds,
}

impl<'a> CrossValidation<'a> {
    pub fn new(dataset: &'a Dataset, mut options: EvaluateOptions) -> Result<Self, TrainError> {
        options.training.check()?;
        options.training = options.training.settled();
        let (examples, count) = (dataset.examples(), options.folds.min(dataset.examples()));
        // Each fold lists every example, on one side or the other.
        allocation::check(examples, 2 * count).map_err(|size| TrainError::TooLarge {
            message: format!("{count} folds of {examples} examples take {size}"),
            settings: &[Setting::Folds],
        })?;
        for &method in &options.methods {
            train::check(dataset, method, &options.training)?;
            baselines::refusal(method, dataset.labels.ncols(), &options.rivals)
                .map_or(Ok(()), Err)?;
        }
        let TrainOptions { protocol, seed, .. } = options.training;
        // The paper draws its folds at random; but not even its protocol may split a group.
        let folds = match (protocol, &dataset.grouping) {
            (Protocol::Paper, Grouping::Independent) => {
                folds::shuffled(dataset.examples(), options.folds, seed)
            }
            (_, grouping) => folds::split(grouping, dataset.labels.view(), options.folds, seed),
        }?;
        let dataset = train::examples_for(dataset, &options.training)?;
        Ok(Self {
            dataset,
            options,
            folds,
        })
    }

    /// An evaluation for each target. Curves, events and groups come only with a blank `memo`.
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
        let (mut traces, mut fold) = (HashMap::new(), 0);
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
            finished.into_iter().collect::<Result<(), TrainError>>()?;
            for (split, _, outcomes) in together {
                let truth = dataset.labels.select(Axis(0), &split.test);
                for (index, method) in options.methods.iter().enumerate() {
                    let outcome = outcomes.get_mut(method).expect("every method is done");
                    let Shown {
                        traces: parts,
                        places,
                        tested,
                    } = std::mem::take(&mut outcome.shown);
                    for (target, results) in results.iter_mut().enumerate() {
                        let (_, scores) = &mut results[index];
                        scores.add_tally(outcome.tallies[target].clone());
                        if let Some(part) = parts.get(target).filter(|_| memo.is_blank()) {
                            scores.add_curves(truth.view(), &part.answers.select(&tested));
                            let blank = || Trace::like(part, dataset.steps());
                            let trace = traces.entry((target, index)).or_insert_with(blank);
                            trace.add(fold, &places, part);
                        }
                    }
                }
                fold += 1;
            }
        }
        for ((target, index), trace) in traces {
            results[target][index].1.set_trace(dataset, trace);
        }
        let notices = self.notices(&Vec::from_iter(work.iter().map(|(.., outcomes)| outcomes)));
        let evaluation = |results| {
            let mut evaluation = Evaluation {
                results,
                rule: folds.rule,
                optimistic: folds.optimism(&dataset.schema.labels),
                notices: notices.clone(),
                next_steps: Vec::new(),
                choice: None,
            };
            evaluation.judge(dataset, Tested::Training(&options.training));
            evaluation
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
        let mut notices = train::warnings(&self.dataset, &self.options.training);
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
        let faults = methods.iter().take(1).flat_map(of);
        let faults = faults.fold(Faults::default(), |all, fold| all.merge(&fold.faults));
        let windows = self.dataset.windows.iter();
        notices.extend(windows.flat_map(|it| faults.notice(&self.dataset.schema, &it.plan)));
        let checked = methods.iter().rfind(|method| method.runs_on_device());
        let checks = checked
            .into_iter()
            .flat_map(of)
            .filter_map(|fold| fold.trigger.clone());
        notices.extend(checks.reduce(Add::add).and_then(|check| check.notice()));
        notices
    }
}
