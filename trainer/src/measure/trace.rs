//! The held-out predictions of one method, and the figures that need them all together.

use std::collections::{BTreeMap, HashMap};

use aid_runtime::stream::Fault;
use ndarray::{Array2, ArrayView1, Axis};

use super::{Answers, Course, Events, LabelScores, Overlap};
use crate::data::Dataset;

/// What a method said in each of some *steps*. These are the rows of a table that are examples, or
/// all the windows of a log.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    /// As a device shows them: debounced, and held through a fault.
    pub answers: Answers,
    pub steps: Vec<Step>,
    /// For each feature's name, the sum of its shares of the unfamiliar examples' distances.
    pub distances: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// `None` for a window that no fold has come to, in a recording without examples.
    pub fold: Option<usize>,
    pub fault: Option<Fault>,
    /// `None` from a model that flags none.
    pub unfamiliar: Option<bool>,
}

/// How well the examples of one group were tagged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupScores {
    /// The cell of the group column, or the file's name.
    pub name: String,
    /// How many it has.
    pub examples: usize,
    /// The mean F1 of the labels that it has or was given; `None` without any.
    pub macro_f1: Option<f64>,
}

/// The tested examples that are unlike those of training.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unfamiliar {
    /// How many there are.
    pub examples: usize,
    /// Their share of all that were tested.
    pub share: f64,
    /// The few features in which they differ most, each with its mean share of their distance.
    pub features: Vec<(String, f64)>,
}

/// What was given in place of one label, in the examples where it was missed.
pub(crate) struct Confusion {
    /// For each other label, how often it was wrongly given there.
    pub others: Vec<usize>,
    /// How often no wrong one was.
    pub nothing: usize,
}

const FEATURES_NAMED: usize = 5;

impl Trace {
    /// Room for all of a data set's steps, with scores if `part` has any.
    pub fn like(part: &Self, steps: usize) -> Self {
        let shape = (steps, part.answers.tags.ncols());
        Self {
            answers: Answers {
                tags: Array2::default(shape),
                scores: part.answers.scores.as_ref().map(|_| Array2::zeros(shape)),
            },
            steps: vec![Step::default(); steps],
            distances: BTreeMap::new(),
        }
    }

    /// Takes in what one fold said of the steps at `places`.
    pub fn add(&mut self, fold: usize, places: &[usize], part: &Self) {
        for (own, &place) in places.iter().enumerate() {
            (self.answers.tags.row_mut(place)).assign(&part.answers.tags.row(own));
            if let (Some(all), Some(scores)) = (&mut self.answers.scores, &part.answers.scores) {
                all.row_mut(place).assign(&scores.row(own));
            }
            self.steps[place] = part.steps[own];
            self.steps[place].fold = Some(fold);
        }
        for (name, share) in &part.distances {
            *self.distances.entry(name.clone()).or_default() += share;
        }
    }

    /// The places of the steps that were tested.
    pub fn tested(&self) -> Vec<usize> {
        Vec::from_iter((0..self.steps.len()).filter(|&step| self.steps[step].fold.is_some()))
    }

    /// The true labels and the tags of each example.
    pub fn examples<'a>(
        &'a self,
        dataset: &'a Dataset,
    ) -> impl Iterator<Item = [ArrayView1<'a, bool>; 2]> {
        let both = |i| {
            [
                dataset.labels.row(i),
                self.answers.tags.row(dataset.step(i)),
            ]
        };
        (0..dataset.examples()).map(both)
    }

    /// For each label of a log.
    pub(super) fn events(&self, dataset: &Dataset) -> Vec<Events> {
        let Some(windows) = &dataset.windows else {
            return Vec::new();
        };
        let tested = self.tested();
        let (course, tags) = (
            Course::new(windows, &tested),
            self.answers.tags.select(Axis(0), &tested),
        );
        let events = |label| course.episodes(label).events(&tags.column(label).to_vec());
        (0..tags.ncols()).map(events).collect()
    }

    /// Each example's counts, added up under its `key`, in the order of first appearance.
    pub fn overlaps_by<K: Clone + Eq + std::hash::Hash>(
        &self,
        dataset: &Dataset,
        key: impl Fn(usize) -> Option<K>,
    ) -> Vec<(K, Vec<Overlap>)> {
        let (mut places, mut parts) = (HashMap::new(), Vec::new());
        for (example, [truth, tags]) in self.examples(dataset).enumerate() {
            let Some(key) = key(example) else { continue };
            let place = *places.entry(key).or_insert_with_key(|key| {
                parts.push((key.clone(), vec![Overlap::default(); truth.len()]));
                parts.len() - 1
            });
            for (sum, (y, h)) in parts[place].1.iter_mut().zip(truth.iter().zip(&tags)) {
                *sum = *sum + Overlap::of([y], [h]);
            }
        }
        parts
    }

    /// The worst first.
    pub(super) fn groups(&self, dataset: &Dataset) -> Vec<GroupScores> {
        let parts = self.overlaps_by(dataset, |example| dataset.origin(example).group);
        let mut groups = Vec::from_iter(parts.into_iter().map(|(name, labels)| GroupScores {
            name: name.to_string(),
            examples: labels[0].size,
            macro_f1: LabelScores::macro_mean(&labels).scored_f1(),
        }));
        let rank = |group: &GroupScores| group.macro_f1.unwrap_or(f64::INFINITY);
        groups.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        groups
    }

    pub(super) fn unfamiliar(&self, dataset: &Dataset) -> Option<Unfamiliar> {
        let flags = (0..dataset.examples())
            .map(|i| self.steps[dataset.step(i)].unfamiliar.map(usize::from));
        let examples: usize = flags.sum::<Option<_>>()?;
        let shares = self
            .distances
            .iter()
            .map(|(name, sum)| (name.clone(), sum / examples as f64));
        let mut features = Vec::from_iter(shares.filter(|&(_, share)| share >= 0.01));
        features.sort_by(|a, b| b.1.total_cmp(&a.1));
        features.truncate(FEATURES_NAMED);
        Some(Unfamiliar {
            examples,
            share: examples as f64 / dataset.examples() as f64,
            features,
        })
    }

    /// For each label.
    pub fn confusions(&self, dataset: &Dataset) -> Vec<Confusion> {
        let labels = dataset.labels.ncols();
        let mut all = Vec::from_iter((0..labels).map(|_| Confusion {
            others: vec![0; labels],
            nothing: 0,
        }));
        for [truth, tags] in self.examples(dataset) {
            let wrong = Vec::from_iter((0..labels).filter(|&j| tags[j] && !truth[j]));
            for missed in (0..labels).filter(|&j| truth[j] && !tags[j]) {
                wrong.iter().for_each(|&j| all[missed].others[j] += 1);
                all[missed].nothing += usize::from(wrong.is_empty());
            }
        }
        all
    }
}
