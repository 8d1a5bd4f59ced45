//! Finds out whether a model depends on where its windows start.

use std::ops::Add;

use aid_runtime::stream::Trigger;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::extract;
use super::labels::{Unlabelled, labels};
use crate::data::{Features, Labelling, Window, Windows};
use crate::measure::Overlap;
use crate::output::escape::counted;
use crate::{Notice, NoticeKind, Setting};

/// The loss of F1 from which a model counts as needing a trigger.
const SERIOUS: f64 = 0.03;

/// The loss must also be this many standard errors, or a small log would raise false alarms.
const CERTAIN: f64 = 3.0;

/// Enough to see a loss of three points; more would only take time.
const MOST_WINDOWS: usize = 2000;

/// How held-out windows score where they are, and when they start a little later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TriggerCheck {
    window: usize,
    stride: usize,
    shifts: Vec<Shift>,
}

/// Sums over pairs of a window and the same window so many `samples` later.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Shift {
    samples: usize,
    pairs: f64,
    aligned: f64,
    shifted: f64,
    squared_loss: f64,
}

impl Shift {
    fn loss(&self) -> f64 {
        (self.aligned - self.shifted) / self.pairs
    }

    fn is_telling(&self) -> bool {
        let variance = (self.squared_loss / self.pairs - self.loss().powi(2)).max(0.0);
        self.loss() > SERIOUS.max(CERTAIN * (variance / self.pairs).sqrt())
    }
}

type Predict<'a> = &'a dyn Fn(&Features) -> Array2<bool>;

/// The F1 of each window, if it has labels and all of its channels.
fn scores(windows: &Windows, tested: &[Window], predict: Predict) -> Vec<Option<f64>> {
    let (features, faults) = extract(&windows.recordings, &windows.plan, tested);
    let tags = predict(&features);
    let score = |(i, &window): (usize, &Window)| {
        let truth = labels(windows, window, windows.plan.labelling).ok();
        let truth = truth.filter(|_| faults[i].is_none())?;
        Some(Overlap::of(&truth, tags.row(i)).f1())
    };
    tested.iter().enumerate().map(score).collect()
}

impl TriggerCheck {
    /// Scores examples that the model behind `predict` has not seen, and shifted copies of them.
    /// `None` if every row starts a window, as training has then seen every shift.
    pub fn of(windows: &Windows, held_out: &[usize], predict: Predict) -> Option<Self> {
        let (window, stride) = (windows.plan.window, windows.plan.stride);
        let mut sizes = vec![1, stride / 4, stride / 2, stride - stride / 4];
        sizes.retain(|size| (1..stride).contains(size));
        sizes.dedup();
        sizes.first()?;
        let step = held_out.len().div_ceil(MOST_WINDOWS).max(1);
        let sampled = windows.of(held_out.iter().copied().step_by(step));
        let aligned = scores(windows, &sampled, predict);
        let is_steady = |at| labels(windows, at, Labelling::Steady) != Err(Unlabelled::Changing);

        let shift = |samples: usize| {
            let later = |i: usize| Window {
                start: sampled[i].start + samples,
                ..sampled[i]
            };
            let (mut fair, mixed): (Vec<_>, Vec<_>) = (0..sampled.len())
                .filter(|&i| later(i).start + window <= sampled[i].run_end)
                .partition(|&i| !is_steady(sampled[i]) || is_steady(later(i)));
            // A window that the shift moves across a change of labels is hard for any model, so it
            // shows nothing. But if most are, the labels themselves keep step with the windows.
            if mixed.len() > fair.len() {
                fair.extend(mixed);
            }
            let shifted: Vec<_> = fair.iter().copied().map(later).collect();
            let mut shift = Shift {
                samples,
                ..Shift::default()
            };
            for (i, shifted) in fair.into_iter().zip(scores(windows, &shifted, predict)) {
                if let (Some(aligned), Some(shifted)) = (aligned[i], shifted) {
                    shift.pairs += 1.0;
                    shift.aligned += aligned;
                    shift.shifted += shifted;
                    shift.squared_loss += (aligned - shifted).powi(2);
                }
            }
            shift
        };
        let shifts = sizes.into_iter().map(shift).collect();
        Some(Self {
            window,
            stride,
            shifts,
        })
    }

    /// The smallest shift that does harm.
    fn harm(&self) -> Option<&Shift> {
        let mut tried = self.shifts.iter().filter(|shift| shift.pairs > 0.0);
        tried.find(|shift| shift.is_telling())
    }

    pub fn verdict(&self) -> Trigger {
        match self.harm() {
            Some(_) => Trigger::Needed,
            None if self.shifts.iter().all(|shift| shift.pairs == 0.0) => Trigger::Unknown,
            None => Trigger::NotNeeded,
        }
    }

    pub fn notice(&self) -> Option<Notice> {
        let Some(shift) = self.harm() else {
            return (self.verdict() == Trigger::Unknown).then(|| {
                Notice::new(NoticeKind::Trigger,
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
        let message = format!(
            "this model needs a trigger: F1 falls from {:.2} to {:.2} when windows start {} late. \
             On the device, call restart() at the start of each cycle; or train with a smaller \
             stride, such as {smaller}, so that windows may start anywhere",
            shift.aligned / shift.pairs,
            shift.shifted / shift.pairs,
            counted(shift.samples, "sample"),
        );
        Some(Notice::new(NoticeKind::Trigger, message).see(&[Setting::Stride]))
    }
}

/// Joins the checks of several folds of one data set.
impl Add for TriggerCheck {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (shift, other) in self.shifts.iter_mut().zip(other.shifts) {
            shift.pairs += other.pairs;
            shift.aligned += other.aligned;
            shift.shifted += other.shifted;
            shift.squared_loss += other.squared_loss;
        }
        self
    }
}
