//! What a learner is given: prepared training examples, and binary models fitted on them once.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use ndarray::ArrayView2;

use super::PLAIN_C;
use crate::Progress;
use crate::data::Features;
use crate::solve::{self, Design, Fit, Penalty, Problem, Search};

/// With fewer examples of a kind than two for each inner fold, held-out log-loss says more about
/// which of them were held out than about C.
const ENOUGH_TO_CHOOSE_C: usize = 10;

/// One binary model: a label, predicted from the features and from some labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Task {
    pub label: usize,
    pub sees: Vec<usize>,
}

/// The examples of one fold, with their features as the solver sees them.
pub(crate) struct Fold<'a> {
    pub train: &'a Features,
    /// Empty when only members of the AID family learn, as they answer through the runtime.
    pub test: &'a Features,
    /// The true labels of `train`.
    pub labels: ArrayView2<'a, bool>,
    pub seed: u64,
    pub progress: &'a dyn Progress,
    search: Search<'a>,
    penalty: Penalty,
    thin: &'a [bool],
    fitted: Mutex<HashMap<Task, Arc<Fit>>>,
    unconverged: AtomicUsize,
}

impl<'a> Fold<'a> {
    pub(crate) fn new(
        train: &'a Features,
        test: &'a Features,
        labels: ArrayView2<'a, bool>,
        search: Search<'a>,
        seed: u64,
        progress: &'a dyn Progress,
    ) -> Self {
        let (fitted, unconverged) = Default::default();
        Self {
            train,
            test,
            labels,
            seed,
            progress,
            search,
            penalty: Penalty::Even,
            thin: &[],
            fitted,
            unconverged,
        }
    }

    /// Marks the labels that count as rare however many examples they have, as those lie in too few
    /// of the inner folds.
    pub(super) fn with_thin_labels(self, thin: &'a [bool]) -> Self {
        Self { thin, ..self }
    }

    /// Replaces the even penalty of the binary models.
    pub(super) fn with_penalty(self, penalty: Penalty) -> Self {
        Self { penalty, ..self }
    }

    /// How each binary model of this fold chooses its C.
    pub(crate) fn search(&self) -> Search<'a> {
        self.search
    }

    /// The model of each task, trained on the true labels. No task is fitted twice.
    pub(crate) fn fit(&self, tasks: &[Task]) -> Vec<Arc<Fit>> {
        let new = self.fit_new(tasks);
        self.progress.advance((tasks.len() - new) as u64);
        let fitted = self.fitted();
        tasks.iter().map(|task| Arc::clone(&fitted[task])).collect()
    }

    /// The model of each task, trained with `seen` in place of the labels that it sees.
    pub(super) fn fit_seeing(&self, seen: ArrayView2<bool>, tasks: &[Task]) -> Vec<Arc<Fit>> {
        let groups = self.common_and_rare(tasks.to_vec());
        let fitted: HashMap<_, _> = groups
            .into_iter()
            .flat_map(|group| self.solve(seen, group))
            .collect();
        tasks.iter().map(|task| Arc::clone(&fitted[task])).collect()
    }

    fn fitted(&self) -> MutexGuard<'_, HashMap<Task, Arc<Fit>>> {
        self.fitted.lock().expect("no thread panics with the lock")
    }

    /// Fits the tasks that have no model yet, and counts them.
    fn fit_new(&self, tasks: &[Task]) -> usize {
        let mut asked = HashSet::new();
        let distinct = tasks.iter().filter(|&task| asked.insert(task));
        let new = distinct.filter(|task| !self.fitted().contains_key(task));
        let new: Vec<Task> = new.cloned().collect();
        let count = new.len();
        for group in self.common_and_rare(new) {
            let fits = self.solve(self.labels, group);
            self.fitted().extend(fits);
        }
        count
    }

    fn common_and_rare(&self, tasks: Vec<Task>) -> [Vec<Task>; 2] {
        let (common, rare) = tasks
            .into_iter()
            .partition(|task| !self.is_rare(task.label));
        [common, rare]
    }

    /// Whether a label has too few examples of one kind for this fold's search.
    fn is_rare(&self, label: usize) -> bool {
        let positives = self.labels.column(label).iter().filter(|&&y| y).count();
        let fewer = positives.min(self.labels.nrows() - positives);
        let is_thin = self.thin.get(label) == Some(&true);
        matches!(self.search, Search::LogLoss(_)) && (fewer < ENOUGH_TO_CHOOSE_C || is_thin)
    }

    /// The search for a label. A rare one takes the median C of the common labels' h¹.
    fn search_for(&self, label: usize) -> Search<'a> {
        let (Search::LogLoss(splits), true) = (self.search, self.is_rare(label)) else {
            return self.search;
        };
        let all = (0..self.labels.ncols()).map(|label| Task {
            label,
            sees: Vec::new(),
        });
        let [common, _] = self.common_and_rare(all.collect());
        self.fit_new(&common);
        let mut chosen: Vec<f64> = common.iter().map(|task| self.fitted()[task].c).collect();
        chosen.sort_by(f64::total_cmp);
        let median = chosen.get(chosen.len() / 2);
        Search::FixedOnFolds(median.copied().unwrap_or(PLAIN_C), splits)
    }

    /// Solves tasks whose labels are all common or all rare.
    fn solve(&self, seen: ArrayView2<bool>, tasks: Vec<Task>) -> Vec<(Task, Arc<Fit>)> {
        let Some(search) = tasks.first().map(|task| self.search_for(task.label)) else {
            return Vec::new();
        };
        let extra = seen.mapv(f32::from);
        let design = Design {
            features: self.train,
            extra: extra.view(),
            penalty: self.penalty,
        };
        let problem = |task: &Task| Problem {
            target: self.labels.column(task.label).to_vec(),
            extra: task.sees.clone(),
        };
        let problems: Vec<Problem> = tasks.iter().map(problem).collect();
        let fits = solve::fit(&design, &problems, &search, self.progress);
        self.note_unconverged(fits.iter().map(|fit| fit.unconverged).sum());
        tasks
            .into_iter()
            .zip(fits.into_iter().map(Arc::new))
            .collect()
    }

    /// Counts solves that stopped short of their tolerance, so that the user hears of them.
    pub(crate) fn note_unconverged(&self, solves: usize) {
        self.unconverged.fetch_add(solves, Ordering::Relaxed);
    }

    pub(crate) fn unconverged(&self) -> usize {
        self.unconverged.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::folds;

    /// Label 0 follows feature 0 but for noise; label 1 has three examples.
    fn with_fold(test: impl FnOnce(&Fold)) {
        let x = Array2::from_shape_fn((100, 2), |(i, k)| ((i * (7 + 4 * k)) % 13) as f32 - 6.0);
        let y = Array2::from_shape_fn((100, 2), |(i, label)| match label {
            0 => (x[[i, 0]] > 0.0) != (i % 10 == 0),
            _ => i < 3,
        });
        let (x, splits) = (
            Features::Dense(x),
            folds::shuffled(100, 5, 0).unwrap().splits,
        );
        test(&Fold::new(
            &x,
            &x,
            y.view(),
            Search::LogLoss(&splits),
            0,
            &(),
        ));
    }

    fn alone(label: usize) -> Task {
        Task {
            label,
            sees: Vec::new(),
        }
    }

    #[test]
    fn a_task_is_fitted_once_however_often_it_is_asked_for() {
        with_fold(|fold| {
            let first = fold.fit(&[alone(0), alone(0)]);
            let again = fold.fit(&[alone(1), alone(0)]);
            assert!(Arc::ptr_eq(&first[0], &first[1]) && Arc::ptr_eq(&first[0], &again[1]));
        });
    }

    #[test]
    fn a_rare_label_takes_the_c_of_the_common_ones() {
        with_fold(|fold| assert_eq!(fold.fit(&[alone(1)])[0].c, fold.fit(&[alone(0)])[0].c));
    }
}
