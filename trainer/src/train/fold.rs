//! What a learner is given: prepared training examples, and binary models fitted on them once.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use ndarray::ArrayView2;

use crate::Progress;
use crate::data::Features;
use crate::solve::{self, Design, Fit, Problem, Search};

/// The C of a model that has nothing to choose one by.
pub(super) const PLAIN_C: f64 = 1.0;

/// With fewer examples of a kind than two for each inner fold, held-out log-loss says more about
/// which of them were held out than about C.
const ENOUGH_TO_CHOOSE_C: usize = 10;

/// One binary model: a label, predicted from the features and from some labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Task {
    pub label: usize,
    pub sees: Vec<usize>,
}

impl Task {
    /// A label from the features alone, as h¹ predicts it.
    pub(crate) fn alone(label: usize) -> Self {
        let sees = Vec::new();
        Self { label, sees }
    }

    /// h¹ for so many labels, then h² for each list of labels that it `sees`.
    pub(super) fn of_both(labels: usize, sees: &[Vec<usize>]) -> Vec<Self> {
        let seeing = sees
            .iter()
            .cloned()
            .enumerate()
            .map(|(label, sees)| Self { label, sees });
        (0..labels).map(Self::alone).chain(seeing).collect()
    }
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
    /// How each binary model chooses its C.
    pub search: Search<'a>,
    /// The labels that count as rare however many examples they have, as those lie in too few of
    /// the inner folds.
    pub(super) thin: &'a [bool],
    pub(super) fitted: Mutex<HashMap<Task, Arc<Fit>>>,
    pub(super) unconverged: AtomicUsize,
}

impl<'a> Fold<'a> {
    /// The model of each task, trained on the true labels. No task is fitted twice.
    pub(crate) fn fit(&self, tasks: &[Task]) -> Vec<Arc<Fit>> {
        let new = self.fit_new(tasks);
        self.progress.advance((tasks.len() - new) as u64);
        let fitted = self.fitted();
        tasks.iter().map(|task| Arc::clone(&fitted[task])).collect()
    }

    /// The model of each task, trained with `seen` in place of the labels that it sees.
    pub(super) fn fit_seeing(&self, seen: ArrayView2<bool>, tasks: &[Task]) -> Vec<Arc<Fit>> {
        let groups = self.common_and_rare(tasks.iter().cloned());
        let fits = groups
            .into_iter()
            .flat_map(|group| self.fit_group(seen, group));
        let fitted: HashMap<_, _> = fits.collect();
        tasks.iter().map(|task| Arc::clone(&fitted[task])).collect()
    }

    fn fitted(&self) -> MutexGuard<'_, HashMap<Task, Arc<Fit>>> {
        self.fitted.lock().expect("no thread panics with the lock")
    }

    /// Fits the tasks that have no model yet, and counts them.
    fn fit_new(&self, tasks: &[Task]) -> usize {
        let mut asked = HashSet::new();
        let is_new =
            |&task: &&Task| !self.fitted().contains_key(task) && asked.insert(task.clone());
        for group in self.common_and_rare(tasks.iter().filter(is_new).cloned()) {
            let fits = self.fit_group(self.labels, group);
            self.fitted().extend(fits);
        }
        asked.len()
    }

    fn common_and_rare(&self, tasks: impl Iterator<Item = Task>) -> [Vec<Task>; 2] {
        tasks.partition(|task| !self.is_rare(task.label)).into()
    }

    /// Whether a label has too few examples of one kind for this fold's search.
    fn is_rare(&self, label: usize) -> bool {
        let positives = self.labels.column(label).iter().filter(|&&y| y).count();
        let fewer = positives.min(self.labels.nrows() - positives);
        matches!(self.search, Search::LogLoss(_))
            && (fewer < ENOUGH_TO_CHOOSE_C || self.thin[label])
    }

    /// The search for a label. A rare one takes the median C of the common labels' h¹.
    fn search_for(&self, label: usize) -> Search<'a> {
        let (Search::LogLoss(splits), true) = (self.search, self.is_rare(label)) else {
            return self.search;
        };
        let [common, _] = self.common_and_rare((0..self.labels.ncols()).map(Task::alone));
        self.fit_new(&common);
        let mut chosen: Vec<f64> = common.iter().map(|task| self.fitted()[task].c).collect();
        chosen.sort_by(f64::total_cmp);
        let median = chosen.get(chosen.len() / 2);
        Search::FixedOnFolds(median.copied().unwrap_or(PLAIN_C), splits)
    }

    /// Fits tasks whose labels are all common or all rare.
    fn fit_group(&self, seen: ArrayView2<bool>, tasks: Vec<Task>) -> Vec<(Task, Arc<Fit>)> {
        let Some(search) = tasks.first().map(|task| self.search_for(task.label)) else {
            return Vec::new();
        };
        let extra = seen.mapv(f32::from);
        let design = Design {
            features: self.train,
            extra: extra.view(),
        };
        let fits = self.solve(&design, &tasks, search).into_iter();
        tasks.into_iter().zip(fits.map(Arc::new)).collect()
    }

    /// The model of each task on any columns. It is not kept.
    pub(crate) fn solve(&self, design: &Design, tasks: &[Task], search: Search) -> Vec<Fit> {
        let problem = |task: &Task| Problem {
            target: self.labels.column(task.label).to_vec(),
            extra: task.sees.clone(),
        };
        let problems: Vec<Problem> = tasks.iter().map(problem).collect();
        let fits = solve::fit(design, &problems, search, self.progress);
        self.note_unconverged(fits.iter().map(|fit| fit.unconverged).sum());
        fits
    }

    /// How many solves have stopped short of their tolerance.
    pub(crate) fn unconverged(&self) -> usize {
        self.unconverged.load(Ordering::Relaxed)
    }

    /// Counts solves that stopped short of their tolerance, so that the user hears of them.
    pub(crate) fn note_unconverged(&self, solves: usize) {
        self.unconverged.fetch_add(solves, Ordering::Relaxed);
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
        let x = Features::Dense(x);
        test(&Fold {
            train: &x,
            test: &x,
            labels: y.view(),
            seed: 0,
            progress: &(),
            search: Search::LogLoss(&folds::shuffled(100, 5, 0).unwrap().splits),
            thin: &[false; 2],
            fitted: Mutex::default(),
            unconverged: 0.into(),
        });
    }

    #[test]
    fn a_task_is_fitted_once_however_often_it_is_asked_for() {
        with_fold(|fold| {
            let first = fold.fit(&[0, 0].map(Task::alone));
            let again = fold.fit(&[1, 0].map(Task::alone));
            assert!(Arc::ptr_eq(&first[0], &first[1]) && Arc::ptr_eq(&first[0], &again[1]));
        });
    }

    #[test]
    fn a_rare_label_takes_the_c_of_the_common_ones() {
        with_fold(|fold| {
            let c = |label| fold.fit(&[Task::alone(label)])[0].c;
            assert_eq!(c(1), c(0));
        });
    }
}
