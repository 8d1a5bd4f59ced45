//! What comes of testing methods on held-out examples.

use super::advice::{Advice, Tested};
use super::replay::Replay;
use crate::Notice;
use crate::data::Dataset;
use crate::folds::FoldRule;
use crate::measure::{Scores, Trace};
use crate::model::{Method, Model};
use crate::train::{Choice, TrainError};

/// The outcome of a cross-validation, or of [one model's test](Self::of_model).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The scores of each method, in the order asked for.
    pub results: Vec<(Method, Scores)>,
    /// How the examples were put into folds.
    pub rule: FoldRule,
    /// Why the scores are too good, if the folds could not keep every episode whole. Show it
    /// beside them.
    pub optimistic: Option<Notice>,
    /// What else the user should know.
    pub notices: Vec<Notice>,
    /// At most three things to do, which follow from the [lead](Self::lead)'s figures.
    pub next_steps: Vec<Notice>,
    /// Set it to a [trained](crate::Trained::choice) model's, for its page to show what the budget buys.
    pub choice: Option<Choice>,
}

impl Evaluation {
    /// Scores a model on examples that [`Dataset::read_for`] has read for it.
    pub fn of_model(model: &Model, dataset: &Dataset) -> Result<Self, TrainError> {
        let replay = Replay::new(dataset, &[], &Vec::from_iter(0..dataset.examples()));
        let (shown, mut scores) = (replay.run(model)?, Scores::default());
        scores.add_fold(dataset.labels.view(), &shown.answers.select(&replay.tested));
        let mut trace = Trace::like(&shown, dataset.steps());
        trace.add(0, &replay.places, &shown);
        scores.set_trace(dataset, trace);
        let mut evaluation = Self {
            results: vec![(model.method(), scores)],
            rule: FoldRule::HeldOut,
            optimistic: None,
            notices: Vec::new(),
            next_steps: Vec::new(),
            choice: None,
        };
        evaluation.judge(dataset, Tested::Model(model));
        Ok(evaluation)
    }

    /// The method that warnings, next steps and saved predictions are about: the first that gives
    /// a model with an h², or else the first.
    pub fn lead(&self) -> Option<&(Method, Scores)> {
        let fits = |(method, _): &&(Method, _)| method.runs_on_device() && *method != Method::Br;
        self.results.iter().find(fits).or(self.results.first())
    }

    /// Adds what follows from the lead's scores.
    pub(super) fn judge(&mut self, dataset: &Dataset, tested: Tested) {
        if let Some((_, scores)) = self.lead() {
            let warnings = scores.warnings(&dataset.schema.labels);
            self.next_steps = Advice {
                dataset,
                scores,
                tested,
            }
            .next_steps();
            self.notices.extend(warnings);
        }
    }
}
