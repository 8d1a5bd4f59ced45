//! What a learner is given: prepared training examples, and binary models fitted on them once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ndarray::ArrayView2;

use crate::Progress;
use crate::data::Features;
use crate::solve::{self, Design, Fit, Problem, Search};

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
            fitted,
            unconverged,
        }
    }

    /// How each binary model of this fold chooses its C.
    pub(crate) fn search(&self) -> Search<'a> {
        self.search
    }

    /// The model of each task, trained on the true labels. No task is fitted twice.
    pub(crate) fn fit(&self, tasks: &[Task]) -> Vec<Arc<Fit>> {
        let fitted = || self.fitted.lock().expect("no thread panics with the lock");
        let mut new: Vec<Task> = Vec::new();
        for task in tasks {
            if !fitted().contains_key(task) && !new.contains(task) {
                new.push(task.clone());
            }
        }
        let fits = self.fit_seeing(self.labels, &new);
        self.progress.advance((tasks.len() - new.len()) as u64);
        let mut fitted = fitted();
        fitted.extend(new.into_iter().zip(fits));
        tasks.iter().map(|task| Arc::clone(&fitted[task])).collect()
    }

    /// The model of each task, trained with `seen` in place of the labels that it sees.
    pub(super) fn fit_seeing(&self, seen: ArrayView2<bool>, tasks: &[Task]) -> Vec<Arc<Fit>> {
        if tasks.is_empty() {
            return Vec::new();
        }
        let extra = seen.mapv(f32::from);
        let design = Design {
            features: self.train,
            extra: extra.view(),
        };
        let problem = |task: &Task| Problem {
            target: self.labels.column(task.label).to_vec(),
            extra: task.sees.clone(),
        };
        let problems: Vec<Problem> = tasks.iter().map(problem).collect();
        let fits = solve::fit(&design, &problems, &self.search, self.progress);
        self.note_unconverged(fits.iter().map(|fit| fit.unconverged).sum());
        fits.into_iter().map(Arc::new).collect()
    }

    /// Counts solves that stopped short of their tolerance, so that the user hears of them.
    pub(crate) fn note_unconverged(&self, solves: usize) {
        self.unconverged.fetch_add(solves, Ordering::Relaxed);
    }

    pub(crate) fn unconverged(&self) -> usize {
        self.unconverged.load(Ordering::Relaxed)
    }
}
