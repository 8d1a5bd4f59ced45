//! Holds a log's false alarms to their caps as a device counts them: after debouncing.
//!
//! Under a cap on the share of windows, the threshold rises as far as the debouncing makes it.
//! Under a cap for each hour, the threshold, the hysteresis and the debouncing are chosen together,
//! for the fewest missed episodes and then the least delay.

use std::iter::{successors, zip};

use ndarray::{Array2, ArrayView1, ArrayView2, aview1};
use statrs::distribution::{DiscreteCDF, Poisson};

use super::{Caps, just_above};
use crate::data::Windows;
use crate::measure::{Course, Episodes};
use crate::model::{Aggregation, Alarm, Decision};
use crate::parallel;
use crate::window::{Sequence, Verdict};

const ON_AFTER: [u8; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const OFF_AFTER: [u8; 4] = [1, 2, 4, 8];
/// How far below the threshold a label is released, in log-odds.
const HYSTERESES: [Option<f32>; 3] = [None, Some(1.0), Some(2.0)];

/// A choice at the cap itself would be over it half the time. So a count of false alarms passes
/// only if a rate at the cap gives so few with at most this probability.
const RISK: f64 = 0.05;

/// A tag that never turns off has one false alarm and no delay. So outside the episodes it may be
/// on for at most this share of the time, or for two windows an allowed alarm.
const LINGERING: f64 = 0.02;

/// The hours without a label in which no false alarm shows that its rate is below a cap.
pub(in crate::train) fn hours_to_show(per_hour: f64) -> f64 {
    -RISK.ln() / per_hour
}

/// The training examples of a log, in its order.
pub(in crate::train) struct Log<'a> {
    pub windows: &'a Windows,
    /// Their places among all windows.
    pub places: &'a [usize],
    pub truth: ArrayView2<'a, bool>,
    /// Those of h¹ and h², out of fold.
    pub logits: [Array2<f32>; 2],
}

impl Log<'_> {
    /// The tags that a device would show.
    pub fn shown(&self, decision: &Decision, alarms: &[Alarm<f32>]) -> Array2<bool> {
        let plan = &self.windows.plan;
        let sequence = Sequence::along(plan, &Course::new(self.windows, self.places));
        let mut all = decision.apply(self.logits[0].view(), self.logits[1].view());
        for (label, mut tags) in all.columns_mut().into_iter().enumerate() {
            let (alarm, Source(logits)) = (
                alarms.get(label),
                Source::new(&self.logits, label, decision),
            );
            let release = alarm.map_or(f32::INFINITY, |it| it.release - reference(decision, label));
            let verdict = |i: usize| Verdict::new(tags[i], logits[i][1] > release);
            let shown = sequence.debounce(plan.counts(alarm), verdict);
            tags.assign(&aview1(&shown));
        }
        all
    }
}

/// Moves the thresholds of `decision`, and gives each label's alarm if any is capped by the hour.
/// A cap must hold for the final model's logits too.
pub(in crate::train) fn tune(
    log: &Log,
    refitted: &[Array2<f32>; 2],
    caps: &[Caps],
    decision: &mut Decision,
) -> Vec<Alarm<f32>> {
    let (course, plan) = (Course::new(log.windows, log.places), &log.windows.plan);
    let sequence = Sequence::along(plan, &course);
    let chosen = parallel::map(caps.iter().enumerate(), |(label, &caps)| {
        let given = Setting {
            shift: 0.0,
            hysteresis: None,
            counts: plan.debounce,
        };
        if !caps.is_any() {
            return given;
        }
        let search = Search {
            sequence: &sequence,
            episodes: course.episodes(label),
            truth: log.truth.column(label),
            sources: [&log.logits, refitted].map(|logits| Source::new(logits, label, decision)),
            caps,
        };
        search.best(given)
    });
    let alarm = |(label, setting): (usize, Setting)| {
        let (reference, (on_after, off_after)) = (reference(decision, label), setting.counts);
        decision.thresholds[label] = decision.thresholds[label].map(|t| t + setting.shift);
        Alarm {
            release: reference + setting.release(),
            on_after,
            off_after,
        }
    };
    let alarms: Vec<_> = chosen.into_iter().enumerate().map(alarm).collect();
    match caps.iter().any(|caps| caps.per_hour.is_some()) {
        true => alarms,
        false => Vec::new(),
    }
}

/// The threshold that a label's ranking logit is measured from.
fn reference(decision: &Decision, label: usize) -> f32 {
    let [first, second] = decision.thresholds[label];
    match decision.aggregation {
        Aggregation::Independent => first,
        Aggregation::Dependent => second,
        _ => first.min(second),
    }
}

/// What can be chosen for one label.
#[derive(Clone, Copy)]
struct Setting {
    /// What its thresholds gain.
    shift: f32,
    hysteresis: Option<f32>,
    counts: (u8, u8),
}

impl Setting {
    /// Measured from the [`reference`].
    fn release(self) -> f32 {
        self.hysteresis
            .map_or(f32::INFINITY, |gap| self.shift - gap)
    }
}

/// For each example, one label's margin and its ranking logit less the [`reference`].
struct Source(Vec<[f32; 2]>);

impl Source {
    fn new([first, second]: &[Array2<f32>; 2], label: usize, decision: &Decision) -> Self {
        let ([t1, t2], reference) = (decision.thresholds[label], reference(decision, label));
        let both = |(&a, &b): (&f32, &f32)| {
            let ranking = match decision.aggregation {
                Aggregation::Independent => a,
                Aggregation::Dependent => b,
                _ => a.max(b),
            };
            [
                decision.aggregation.margin(a - t1, b - t2),
                ranking - reference,
            ]
        };
        Self(
            zip(first.column(label), second.column(label))
                .map(both)
                .collect(),
        )
    }
}

/// Less is better: missed episodes, their total delay, false alarms, then wrong windows.
type Cost = [usize; 4];

struct Search<'a> {
    sequence: &'a Sequence,
    episodes: Episodes<'a>,
    truth: ArrayView1<'a, bool>,
    sources: [Source; 2],
    caps: Caps,
}

impl Search<'_> {
    fn best(&self, given: Setting) -> Setting {
        let allowed = self.allowed();
        let (mut shifts, mut settings) = (self.shifts(), vec![given]);
        // A threshold is lowered only on evidence.
        if allowed.is_none() {
            shifts.retain(|&shift| shift >= 0.0);
        }
        if self.caps.per_hour.is_some() {
            let all = ON_AFTER
                .iter()
                .flat_map(|&on| OFF_AFTER.map(|off| (on, off)));
            let counts = match given.counts {
                (1, 1) => all.collect(),
                own => vec![own],
            };
            let with = |counts| {
                HYSTERESES.map(|hysteresis| Setting {
                    hysteresis,
                    counts,
                    ..given
                })
            };
            settings = counts.into_iter().flat_map(with).collect();
        }
        let highest_quiet = self.margins(true).first().copied().unwrap_or(f32::MIN);
        let (above, below) =
            shifts.split_at(shifts.partition_point(|&shift| shift > highest_quiet && shift >= 0.0));
        let passing = parallel::map(settings, |setting| {
            let tried = |&shift: &f32| {
                let setting = Setting { shift, ..setting };
                Some((self.cost(setting, allowed.unwrap_or(0))?, setting))
            };
            // Further down than the first failure, alarms are few only because they run together.
            let mut passing = Vec::from_iter(above.iter().rev().find_map(tried));
            if passing
                .iter()
                .any(|(_, it)| Some(&it.shift) == above.last())
            {
                passing.extend(below.iter().map_while(tried));
            }
            passing
        });
        let best = passing.concat().into_iter().min_by(|(a, own), (b, other)| {
            a.cmp(b).then(own.shift.abs().total_cmp(&other.shift.abs()))
        });
        best.map_or(given, |(_, setting)| setting)
    }

    /// The most false alarms that show a rate below the cap; `None` if even none would not.
    fn allowed(&self) -> Option<usize> {
        let expected = self.caps.per_hour? * self.episodes.hours_off()?;
        let first_likely = Poisson::new(expected).ok()?.inverse_cdf(RISK);
        (first_likely as usize).checked_sub(1)
    }

    /// From the highest down, those of the windows that are quiet, or of the others.
    fn margins(&self, is_quiet: bool) -> Vec<f32> {
        let each = self
            .sources
            .iter()
            .flat_map(|source| zip(&source.0, &self.episodes.is_quiet));
        let chosen = each.filter(|&([margin, _], &own)| own == is_quiet && margin.is_finite());
        let mut margins = Vec::from_iter(chosen.map(|([margin, _], _)| *margin));
        margins.sort_by(|a, b| b.total_cmp(a));
        margins
    }

    /// From the highest, which gives the label nowhere, down. They are dense where false alarms
    /// begin, whatever the scale of the logits.
    fn shifts(&self) -> Vec<f32> {
        let (quiet, others) = (self.margins(true), self.margins(false));
        let ranks = successors(Some(0), |&rank: &usize| Some(rank + rank / 3 + 1));
        let among_quiet = ranks.map_while(|rank| quiet.get(rank));
        let among_others = others.iter().step_by(others.len() / 32 + 1);
        let mut shifts = Vec::from_iter(among_quiet.chain(among_others).copied().map(just_above));
        shifts.push(0.0);
        shifts.sort_by(|a, b| b.total_cmp(a));
        shifts.dedup();
        shifts
    }

    /// That out of fold, if every cap holds.
    fn cost(&self, setting: Setting, allowed: usize) -> Option<Cost> {
        let cost = |Source(logits): &Source| {
            let tags = self.sequence.debounce(setting.counts, |window| {
                let [margin, ranking] = logits[window];
                Verdict::new(margin > setting.shift, ranking > setting.release())
            });
            let found = self.episodes.detections(&tags);
            let (mut without, mut given, mut quiet, mut lingering, mut wrong) = (0, 0, 0, 0, 0);
            for ((&tag, &truth), &is_quiet) in zip(&tags, self.truth).zip(&self.episodes.is_quiet) {
                without += usize::from(!truth);
                given += usize::from(tag && !truth);
                quiet += usize::from(is_quiet);
                lingering += usize::from(tag && is_quiet);
                wrong += usize::from(tag != truth);
            }
            let Caps { share, per_hour } = self.caps;
            let patience = (2 * allowed).max((LINGERING * quiet as f64) as usize);
            let holds = share.is_none_or(|share| given as f64 <= share * without as f64)
                && per_hour.is_none_or(|_| found.false_alarms <= allowed && lingering <= patience);
            holds.then(|| {
                [
                    found.missed,
                    found.delays.iter().sum(),
                    found.false_alarms,
                    wrong,
                ]
            })
        };
        let [held_out, refitted] = &self.sources;
        cost(held_out).filter(|_| cost(refitted).is_some())
    }
}
