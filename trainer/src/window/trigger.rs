//! Finds out whether a model depends on where its windows start.

use std::ops::Add;

use aid_runtime::stream::Trigger;
use ndarray::{Array2, ArrayView1};

use super::Labelling;
use super::cut::{Windows, extract, labelling};
use super::log::Unlabelled;
use crate::Notice;
use crate::data::Features;

/// The loss of F1 from which a model counts as needing a trigger.
const SERIOUS: f64 = 0.03;

/// The loss must also be this many standard errors, or a small log would raise false alarms.
const CERTAIN: f64 = 3.0;

/// Enough to see a loss of three points; more would only take time.
const MOST_WINDOWS: usize = 2000;

/// How held-out windows score where they are, and when they start a little later.
#[derive(Clone, Debug)]
pub(crate) struct TriggerCheck {
    window: usize,
    stride: usize,
    trials: Vec<Trial>,
}

/// Sums over pairs of a window and the same window `shift` samples later.
#[derive(Clone, Copy, Debug, Default)]
struct Trial {
    shift: usize,
    pairs: f64,
    aligned: f64,
    shifted: f64,
    squared_loss: f64,
}

impl Trial {
    fn loss(&self) -> f64 {
        (self.aligned - self.shifted) / self.pairs
    }

    fn is_telling(&self) -> bool {
        let variance = (self.squared_loss / self.pairs - self.loss().powi(2)).max(0.0);
        self.loss() > SERIOUS.max(CERTAIN * (variance / self.pairs).sqrt())
    }
}

fn f1(truth: &[bool], tags: ArrayView1<bool>) -> f64 {
    let (mut both, mut either) = (0.0, 0.0);
    for (&is, &said) in truth.iter().zip(tags) {
        both += f64::from(is && said);
        either += f64::from(is) + f64::from(said);
    }
    if either == 0.0 {
        1.0
    } else {
        2.0 * both / either
    }
}

impl Windows {
    /// Whether some rows start no window. If all do, training has seen every shift.
    pub fn could_need_trigger(&self) -> bool {
        self.plan().stride() > 1
    }

    /// Scores examples that the model behind `predict` has not seen, and shifted copies of them.
    pub fn trigger_check(
        &self,
        held_out: &[usize],
        predict: &dyn Fn(&Features) -> Array2<bool>,
    ) -> TriggerCheck {
        let stride = self.plan().stride();
        let mut shifts = vec![1, stride / 4, stride / 2, stride - stride / 4];
        shifts.retain(|shift| (1..stride).contains(shift));
        shifts.dedup();
        let sampled = held_out
            .iter()
            .step_by(held_out.len().div_ceil(MOST_WINDOWS).max(1));
        let starts: Vec<_> = sampled.map(|&example| self.starts[example]).collect();
        let aligned = self.scores(&starts, predict);

        let trial = |shift| {
            let (steady, mixed): (Vec<_>, Vec<_>) = (0..starts.len())
                .filter(|&i| self.has_room(starts[i], shift))
                .partition(|&i| !self.is_steady(starts[i]) || self.is_steady(starts[i] + shift));
            // A window that the shift moves across a change of labels is hard for any model, so it
            // shows nothing. But if most are, the labels themselves keep step with the windows.
            let fair = if mixed.len() > steady.len() {
                [steady, mixed].concat()
            } else {
                steady
            };
            let (scores, later): (Vec<_>, Vec<_>) = fair
                .iter()
                .map(|&i| (aligned[i], starts[i] + shift))
                .unzip();
            let mut trial = Trial {
                shift,
                ..Trial::default()
            };
            for pair in scores.into_iter().zip(self.scores(&later, predict)) {
                if let (Some(aligned), Some(shifted)) = pair {
                    trial.pairs += 1.0;
                    trial.aligned += aligned;
                    trial.shifted += shifted;
                    trial.squared_loss += (aligned - shifted).powi(2);
                }
            }
            trial
        };
        let trials = shifts.into_iter().map(trial).collect();
        TriggerCheck {
            window: self.plan().window(),
            stride,
            trials,
        }
    }

    fn is_steady(&self, start: usize) -> bool {
        let rows = start..start + self.plan().window();
        self.log.label(rows, Labelling::Steady) != Err(Unlabelled::Changing)
    }

    fn has_room(&self, start: usize, shift: usize) -> bool {
        let stretch = self.stretches.partition_point(|s| s.rows.end <= start);
        start + shift + self.plan().window() <= self.stretches[stretch].rows.end
    }

    /// The F1 of the window at each start, if it has labels and all of its channels.
    fn scores(
        &self,
        starts: &[usize],
        predict: &dyn Fn(&Features) -> Array2<bool>,
    ) -> Vec<Option<f64>> {
        if starts.is_empty() {
            return Vec::new();
        }
        let plan = self.plan();
        let (features, faults) = extract(&self.log, &self.section, starts);
        let tags = predict(&features);
        let score = |(i, &start): (usize, &usize)| {
            let truth = self
                .log
                .label(start..start + plan.window(), labelling(plan.header()));
            Some(f1(
                &truth.ok().filter(|_| faults[i].is_none())?,
                tags.row(i),
            ))
        };
        starts.iter().enumerate().map(score).collect()
    }
}

impl TriggerCheck {
    /// The smallest shift that does harm.
    fn harm(&self) -> Option<&Trial> {
        let mut tried = self.trials.iter().filter(|trial| trial.pairs > 0.0);
        tried.find(|trial| trial.is_telling())
    }

    pub fn verdict(&self) -> Trigger {
        match self.harm() {
            Some(_) => Trigger::Needed,
            None if self.trials.iter().all(|trial| trial.pairs == 0.0) => Trigger::Unknown,
            None => Trigger::NotNeeded,
        }
    }

    pub fn notice(&self) -> Option<Notice> {
        let Some(trial) = self.harm() else {
            return (self.verdict() == Trigger::Unknown).then(|| {
                Notice::new(
                    "shifted windows could not be scored, as no recording has the rows and labels \
                     for one; on the device, start each window as the recordings did, with restart()",
                )
            });
        };
        // A stride that shares no factor with the cycle reaches every phase of it.
        let coprime = |&smaller: &usize| {
            (2..=smaller).all(|d| !(smaller.is_multiple_of(d) && self.stride.is_multiple_of(d)))
        };
        let smaller = (1..=(self.stride.min(self.window) / 8).clamp(1, 100))
            .rfind(coprime)
            .unwrap_or(1);
        Some(Notice::new(format!(
            "this model needs a trigger: F1 falls from {:.2} to {:.2} when windows start {} \
             sample{} late. On the device, call restart() at the start of each cycle; or train \
             with a smaller stride, such as --stride {smaller}, so that windows may start anywhere",
            trial.aligned / trial.pairs,
            trial.shifted / trial.pairs,
            trial.shift,
            if trial.shift == 1 { "" } else { "s" },
        )))
    }
}

/// Joins the checks of several folds of one data set.
impl Add for TriggerCheck {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (trial, other) in self.trials.iter_mut().zip(other.trials) {
            trial.pairs += other.pairs;
            trial.aligned += other.aligned;
            trial.shifted += other.shifted;
            trial.squared_loss += other.squared_loss;
        }
        self
    }
}
