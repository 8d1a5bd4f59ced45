//! Cross-validates every method on every data set.

use std::path::PathBuf;

use super::cache::Cache;
use super::{
    Better, Cell, CompareError, Comparison, Heading, Level, ScoreFormat, ScoreTable, Setup,
    distinct,
};
use crate::data::Dataset;
use crate::evaluate::{CrossValidation, EvaluateOptions, baselines};
use crate::measure::{Measure, Scores};
use crate::output::escape::terminal;
use crate::parallel;
use crate::train::Refusal;
use crate::{Method, Notice, NoticeKind, Progress};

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
    /// The file of this code, unless it is the executable. No other build reads its cache.
    pub(crate) library: Option<PathBuf>,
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
            library: None,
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
        let (mut runs, mut notices) = (Vec::new(), Vec::new());
        for &(name, dataset) in data {
            let mut options = EvaluateOptions {
                methods: Vec::new(),
                ..options.evaluate.clone()
            };
            for &method in &methods {
                match baselines::refusal(method, dataset.labels.ncols(), &options.rivals) {
                    Some(refusal @ Refusal::TooManyLabels { .. }) => {
                        let notice = Notice::new(NoticeKind::LeftOut, refusal.to_string());
                        notices.push(notice.about(name));
                    }
                    _ => options.methods.push(method),
                }
            }
            let run = CrossValidation::new(dataset, options).map_err(on(name))?;
            runs.push((name, run));
        }
        let cache = Cache::new(options.cache.as_deref(), options.library.clone());
        let mut evaluations = Vec::new();
        for (name, run) in &runs {
            let target = [run.options.training.optimize];
            let evaluation = run.run(&target, &cache.memo(run), &terminal(name), progress);
            let evaluation = evaluation.map_err(on(name))?.remove(0);
            let own = evaluation.notices.into_iter().chain(evaluation.optimistic);
            notices.extend(own.map(|it| it.about(name)));
            evaluations.push(evaluation.results);
        }
        notices.extend(cache.into_notice());

        let table = |measure: Measure| {
            let row =
                |results: &Vec<_>| methods.iter().map(|&m| cell(results, m, measure)).collect();
            let heading = Heading {
                name: measure.name().into(),
                title: measure.title().into(),
                better: Better::of(measure),
                format: match measure.is_share() {
                    true => ScoreFormat::Percent,
                    false => ScoreFormat::Decimals(2),
                },
            };
            ScoreTable::new(heading, evaluations.iter().map(row).collect(), level)
        };
        let setups = runs.iter().map(|(_, run)| Setup {
            examples: run.dataset.examples(),
            features: run.dataset.features.columns(),
            labels: run.dataset.labels.ncols(),
            folds: run.folds.splits.len(),
            rule: run.folds.rule,
        });
        Ok(Self {
            data: data.iter().map(|&(name, _)| name.to_owned()).collect(),
            methods: methods.iter().map(Method::to_string).collect(),
            tables: parallel::map(distinct(&options.measures), table),
            level,
            setups: setups.collect(),
            notices,
        })
    }
}

fn cell(results: &[(Method, Scores)], method: Method, measure: Measure) -> Cell {
    let Some((_, scores)) = results.iter().find(|(own, _)| *own == method) else {
        return Cell::Refused;
    };
    let spread = scores.spread(measure);
    (scores.mean(measure)).map_or(Cell::Empty, |mean| Cell::Score { mean, spread })
}
