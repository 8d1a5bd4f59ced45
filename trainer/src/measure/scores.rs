//! Every measure of one method, gathered fold by fold.

use std::sync::Arc;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::curve::Curve;
use super::overlap::Failure;
use super::{
    Answers, Events, GroupScores, LabelScores, Measure, Overlap, Point, Trace, Unfamiliar, ranking,
};
use crate::data::Dataset;
use crate::output::escape;
use crate::{Notice, NoticeKind};

/// The results of one method on the examples that it was tested on.
///
/// A mean counts each example once, whatever the size of its fold.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    folds: Vec<Tally>,
    /// One for each label, if the method gives scores.
    curves: Vec<Curve>,
    /// With it come the rest.
    trace: Option<Arc<Trace>>,
    events: Vec<Events>,
    groups: Vec<GroupScores>,
    unfamiliar: Option<Unfamiliar>,
}

/// Sums over some examples, from which every measure follows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    examples: usize,
    /// In the order of [`Measure::OF_SETS`].
    sets: [f64; 6],
    /// In the order of [`Measure::OF_RANKINGS`].
    rankings: Option<[f64; 4]>,
    labels: Vec<Overlap>,
}

impl Scores {
    /// The measure over all the examples; `None` if it ranks labels and the method gives no scores,
    /// or if it is a mean over labels of which none has a score.
    pub fn mean(&self, measure: Measure) -> Option<f64> {
        self.total().mean(measure)
    }

    /// The sample standard deviation of the measure among the folds; `None` for a single fold, and
    /// where there is no mean.
    pub fn spread(&self, measure: Measure) -> Option<f64> {
        let each = Vec::from_iter(self.folds.iter().filter_map(|fold| fold.mean(measure)));
        let n = each.len() as f64;
        let mean = each.iter().sum::<f64>() / n;
        let squares: f64 = each.iter().map(|value| (value - mean).powi(2)).sum();
        (each.len() > 1).then(|| (squares / (n - 1.0)).sqrt())
    }

    /// How many examples were tested.
    pub fn examples(&self) -> usize {
        self.folds.iter().map(|fold| fold.examples).sum()
    }

    /// How many folds they were tested in.
    pub fn folds(&self) -> usize {
        self.folds.len()
    }

    /// The results of each label, in the order of the schema.
    pub fn labels(&self) -> Vec<LabelScores> {
        let labels = self.total().labels;
        labels.into_iter().map(LabelScores::of).collect()
    }

    /// The results of all labels' decisions taken together, so that common labels weigh most.
    pub fn micro_mean(&self) -> LabelScores {
        LabelScores::micro_mean(&self.total().labels)
    }

    /// The plain mean of the labels' results, in which a rare label weighs as much as any.
    pub fn macro_mean(&self) -> LabelScores {
        LabelScores::macro_mean(&self.total().labels)
    }

    /// For each label of a log, in the order of the schema. Empty for a table, and for the scores
    /// of training's inner folds.
    pub fn events(&self) -> &[Events] {
        &self.events
    }

    /// The results of each group, the worst first. Empty without groups, and for inner folds.
    pub fn groups(&self) -> &[GroupScores] {
        &self.groups
    }

    /// What was flagged, by a model that flags [unfamiliar](crate::TrainOptions::unfamiliar)
    /// examples.
    pub fn unfamiliar(&self) -> Option<&Unfamiliar> {
        self.unfamiliar.as_ref()
    }

    pub(crate) fn trace(&self) -> Option<&Trace> {
        self.trace.as_deref()
    }

    pub(crate) fn set_trace(&mut self, dataset: &Dataset, trace: Trace) {
        (self.events, self.groups) = (trace.events(dataset), trace.groups(dataset));
        self.unfamiliar = trace.unfamiliar(dataset);
        self.trace = Some(Arc::new(trace));
    }

    /// For each label, whether the model is of no use for it.
    pub(crate) fn failures(&self) -> Vec<bool> {
        Vec::from_iter(self.total().labels.iter().map(|it| it.failure().is_some()))
    }

    /// Names those labels.
    pub(crate) fn warnings(&self, names: &[String]) -> Vec<Notice> {
        let labels = self.total().labels;
        let notice = |(failure, complaint)| {
            let failing = names
                .iter()
                .zip(&labels)
                .filter(|(_, it)| it.failure() == Some(failure));
            let failing = Vec::from_iter(failing.map(|(name, _)| name));
            let message = format!("labels that {complaint}: {}", escape::listed(&failing));
            (!failing.is_empty()).then(|| Notice::new(NoticeKind::Useless, message))
        };
        let complaints = [
            (Failure::NeverFound, "are never found"),
            (
                Failure::NoBetterThanAlways,
                "score no better than if they were always given",
            ),
            (
                Failure::NoBetterThanNever,
                "are no better than if they were never given, as at least half of their tags are wrong",
            ),
        ];
        complaints.into_iter().filter_map(notice).collect()
    }

    pub(crate) fn add_fold(&mut self, truth: ArrayView2<bool>, answers: &Answers) {
        self.add_tally(Tally::of(truth, answers));
        self.add_curves(truth, answers);
    }

    pub(crate) fn add_curves(&mut self, truth: ArrayView2<bool>, answers: &Answers) {
        if let Some(scores) = &answers.scores {
            self.curves.resize_with(truth.ncols(), Curve::default);
            for (label, curve) in self.curves.iter_mut().enumerate() {
                curve.add(truth.column(label).into_iter().zip(scores.column(label)));
            }
        }
    }

    /// Adds a fold to the measures, though not to the curves.
    pub(crate) fn add_tally(&mut self, fold: Tally) {
        if fold.examples > 0 {
            self.folds.push(fold);
        }
    }

    /// A label's precision-recall curve, sorted by recall; empty if there is none.
    pub(crate) fn curve(&self, label: usize) -> Vec<Point> {
        self.curves.get(label).map_or(Vec::new(), Curve::points)
    }

    fn total(&self) -> Tally {
        let folds = self.folds.iter().cloned();
        folds.reduce(Tally::merge).unwrap_or_default()
    }
}

impl Tally {
    pub(crate) fn of(truth: ArrayView2<bool>, answers: &Answers) -> Self {
        assert_eq!(truth.dim(), answers.tags.dim(), "one answer for each truth");
        let sets = truth.rows().into_iter().zip(answers.tags.rows());
        let sets = sets.map(|(y, h)| Overlap::of(y, h)).map(|set| {
            [
                set.precision(),
                set.recall(),
                set.f1(),
                set.jaccard(),
                set.hamming(),
                set.zero_one(),
            ]
        });
        let rankings = answers.scores.as_ref().map(|scores| {
            let rows = truth.rows().into_iter().zip(scores.rows());
            rows.map(|(y, s)| ranking::measures(y, s))
                .fold([0.0; 4], add)
        });
        let labels = truth.columns().into_iter().zip(answers.tags.columns());
        Self {
            examples: truth.nrows(),
            sets: sets.fold([0.0; 6], add),
            rankings,
            labels: labels.map(|(y, h)| Overlap::of(y, h)).collect(),
        }
    }

    fn merge(self, other: Self) -> Self {
        let labels = self.labels.into_iter().zip(other.labels);
        Self {
            examples: self.examples + other.examples,
            sets: add(self.sets, other.sets),
            rankings: self.rankings.zip(other.rankings).map(|(a, b)| add(a, b)),
            labels: labels.map(|(a, b)| a + b).collect(),
        }
    }

    fn mean(&self, measure: Measure) -> Option<f64> {
        let among = |group: &[Measure]| group.iter().position(|&member| member == measure);
        let sum = match measure {
            _ if self.examples == 0 => return None,
            Measure::MicroF1 => return LabelScores::micro_mean(&self.labels).scored_f1(),
            Measure::MacroF1 => return LabelScores::macro_mean(&self.labels).scored_f1(),
            _ => match among(Measure::OF_SETS) {
                Some(index) => self.sets[index],
                None => self.rankings?[among(Measure::OF_RANKINGS)?],
            },
        };
        Some(sum / self.examples as f64)
    }
}

fn add<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| a[i] + b[i])
}
