//! Cross-validates every method on every data set.

use std::borrow::Cow;
use std::path::PathBuf;

use ndarray::Axis;
use rayon::prelude::*;

use super::cache::{Cache, Entry, Key};
use super::{Cell, CompareError, Comparison, Heading, Level, Notation, Table, Trial};
use crate::dataset::Dataset;
use crate::escape::terminal;
use crate::evaluate::{answer_split, folds_at_once, outer_folds, steps};
use crate::folds::{Folds, Split};
use crate::measure::{Measure, Scores, Tally};
use crate::rivals::{self, Refusal};
use crate::{EvaluateOptions, Method, Notice, Progress, TrainError, caution, train};

/// What [`Comparison::run`] compares, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The methods, the folds and the training. The default has every method.
    pub evaluate: EvaluateOptions,
    /// The measures to make tables of; by default all.
    pub measures: Vec<Measure>,
    /// The level of significance: 0.05.
    pub alpha: f64,
    /// A folder in which each finished fold is kept, and found again by a later run.
    pub cache: Option<PathBuf>,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            evaluate: EvaluateOptions {
                methods: Method::ALL.to_vec(),
                ..EvaluateOptions::default()
            },
            measures: Measure::ALL.to_vec(),
            alpha: Level::USUAL,
            cache: None,
        }
    }
}

impl Comparison {
    /// Cross-validates the methods on each of the named data sets, all on the same folds.
    ///
    /// A method that refuses a data set gets no score there, and the last rank.
    ///
    /// ```
    /// use aid_trainer::Method;
    /// use aid_trainer::compare::{CompareOptions, Comparison};
    /// use aid_trainer::dataset::Dataset;
    ///
    /// let examples = (0..60u8).map(|heat| ([f32::from(heat)], [heat > 20, heat > 40]));
    /// let oven = Dataset::from_examples(&["heat"], &["warm", "hot"], examples)?;
    /// let mut options = CompareOptions::default();
    /// options.evaluate.methods = vec![Method::Aid, Method::Mlknn];
    /// let comparison = Comparison::run(&[("oven", &oven)], &options, &())?;
    /// assert!(comparison.score("f1", "oven", "mlknn") > Some(0.8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(
        data: &[(&str, &Dataset)],
        options: &CompareOptions,
        progress: &dyn Progress,
    ) -> Result<Self, CompareError> {
        let level = Level::new(options.alpha)?;
        let methods = distinct(&options.evaluate.methods);
        let on = |name: &str| {
            let data = name.to_owned();
            |source| CompareError::Evaluate { data, source }
        };
        // Whatever can be refused is refused before the hours of work, not after.
        let plans = data.iter().map(|&(name, dataset)| {
            Plan::new(name, dataset, &methods, &options.evaluate).map_err(on(name))
        });
        let mut plans = plans.collect::<Result<Vec<_>, _>>()?;
        let cache = Cache::new(options.cache.as_deref());
        let mut results = Vec::new();
        for plan in &mut plans {
            results.push(plan.run(&cache, progress).map_err(on(plan.name))?);
        }

        let table = |measure: Measure| {
            let cell = |results: &[(Method, Scores)], method| match results
                .iter()
                .find(|result| result.0 == method)
            {
                Some((_, scores)) => scores
                    .mean(measure)
                    .map_or(Cell::Empty, |mean| Cell::Score {
                        mean,
                        spread: scores.spread(measure),
                    }),
                None => Cell::Refused,
            };
            let cells = results.iter().map(|results| {
                methods
                    .iter()
                    .map(|&method| cell(results, method))
                    .collect()
            });
            let notation = if measure.is_share() {
                Notation::Percent
            } else {
                Notation::Decimals(2)
            };
            Table::new(Heading::of(measure, notation), cells.collect(), level)
        };
        let notices = plans.iter().flat_map(|plan| {
            let named = |notice| Notice::new(format!("{}: {notice}", terminal(plan.name)));
            distinct(&plan.notices).into_iter().map(named)
        });
        Ok(Self {
            data: data.iter().map(|&(name, _)| name.to_owned()).collect(),
            methods: methods.iter().map(Method::to_string).collect(),
            tables: distinct(&options.measures)
                .into_par_iter()
                .map(table)
                .collect(),
            level,
            trials: plans.iter().map(Plan::trial).collect(),
            notices: notices.chain(cache.into_notice()).collect(),
        })
    }
}

/// The work on one data set.
struct Plan<'a> {
    name: &'a str,
    dataset: Cow<'a, Dataset>,
    /// With only the methods that take the data.
    options: EvaluateOptions,
    folds: Folds,
    notices: Vec<String>,
}

/// One fold, with the entry of each method that has one.
struct Work<'a> {
    split: &'a Split,
    keys: Vec<Key>,
    entries: Vec<Option<Entry>>,
}

impl<'a> Plan<'a> {
    fn new(
        name: &'a str,
        dataset: &'a Dataset,
        methods: &[Method],
        options: &EvaluateOptions,
    ) -> Result<Self, TrainError> {
        let mut notices: Vec<_> = caution::data(dataset, options.training.seed)
            .iter()
            .map(Notice::to_string)
            .collect();
        let mut options = EvaluateOptions {
            methods: Vec::new(),
            ..options.clone()
        };
        for &method in methods {
            train::check(dataset, method, &options.training)?;
            match rivals::refusal(method, dataset.labels.ncols(), &options.rivals) {
                None => options.methods.push(method),
                Some(refusal @ Refusal::TooManyLabels { .. }) => notices.push(refusal.to_string()),
                Some(refusal) => return Err(refusal.into()),
            }
        }
        notices.extend(caution::unheeded(&options).iter().map(Notice::to_string));
        let dataset = dataset.for_weights(options.training.weights);
        let folds = outer_folds(&dataset, &options)?;
        Ok(Self {
            name,
            dataset,
            options,
            folds,
            notices,
        })
    }

    fn run(
        &mut self,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<Vec<(Method, Scores)>, TrainError> {
        let (data, methods) = (Key::of_data(&self.dataset), &self.options.methods);
        let recall = |split| {
            let keys: Vec<_> = methods
                .iter()
                .map(|&method| data.of_entry(split, method, &self.options))
                .collect();
            let entries = keys.iter().map(|&key| cache.load(key)).collect();
            Work {
                split,
                keys,
                entries,
            }
        };
        let mut all: Vec<_> = self.folds.splits.iter().map(recall).collect();
        let mut open: Vec<_> = all
            .iter_mut()
            .filter(|work| work.entries.iter().any(Option::is_none))
            .collect();
        let labels = self.dataset.labels.ncols();
        let steps = open
            .iter()
            .map(|work| steps(labels, &self.left_of(work)))
            .sum();
        progress.begin(&terminal(self.name), steps);
        for together in open.chunks_mut(folds_at_once(&self.dataset)) {
            together
                .par_iter_mut()
                .try_for_each(|work| self.finish(work, cache, progress))?;
        }

        let mut results: Vec<_> = methods
            .iter()
            .map(|&method| (method, Scores::default()))
            .collect();
        for work in all {
            for ((_, scores), entry) in results.iter_mut().zip(work.entries.into_iter().flatten()) {
                scores.add_tally(entry.tally);
                self.notices.extend(entry.notices);
            }
        }
        Ok(results)
    }

    /// The options for the methods that have no entry yet.
    fn left_of(&self, work: &Work) -> EvaluateOptions {
        let methods = self.options.methods.iter().zip(&work.entries);
        let methods = methods
            .filter(|(_, entry)| entry.is_none())
            .map(|(&method, _)| method);
        EvaluateOptions {
            methods: methods.collect(),
            ..self.options.clone()
        }
    }

    fn finish(
        &self,
        work: &mut Work,
        cache: &Cache,
        progress: &dyn Progress,
    ) -> Result<(), TrainError> {
        let (answers, notices) =
            answer_split(&self.dataset, work.split, &self.left_of(work), progress)?;
        let truth = self.dataset.labels.select(Axis(0), &work.split.test);
        let missing = work
            .entries
            .iter_mut()
            .zip(&work.keys)
            .filter(|(entry, _)| entry.is_none());
        for ((slot, &key), answers) in missing.zip(answers) {
            let entry = Entry {
                tally: Tally::of(truth.view(), &answers),
                notices: notices.iter().map(Notice::to_string).collect(),
            };
            cache.store(key, slot.insert(entry));
        }
        Ok(())
    }

    fn trial(&self) -> Trial {
        Trial {
            examples: self.dataset.examples(),
            features: self.dataset.features.columns(),
            labels: self.dataset.labels.ncols(),
            folds: self.folds.splits.len(),
            rule: self.folds.rule,
        }
    }
}

/// Each item once, where it first stands.
pub(super) fn distinct<T: Clone + PartialEq>(items: &[T]) -> Vec<T> {
    let firsts = items
        .iter()
        .enumerate()
        .filter(|(place, item)| !items[..*place].contains(item));
    firsts.map(|(_, item)| item.clone()).collect()
}
