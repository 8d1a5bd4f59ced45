//! The next steps that follow from a method's figures.

use std::collections::BTreeSet;

use crate::data::Dataset;
use crate::folds::ENOUGH;
use crate::measure::Scores;
use crate::model::Model;
use crate::output::escape::{counted, listed, quoted};
use crate::train::{CapUnit, TrainOptions};
use crate::window::{Faults, WindowInfo};
use crate::{Notice, NoticeKind, Setting};

const MOST_STEPS: usize = 3;
/// From this F1 up, there is little left to mend.
const GOOD: f64 = 0.95;
/// A share of a label's examples, or of all, that is worth a step.
const NOTABLE: f64 = 0.1;
/// A group fails if its macro F1 is this far below the median group's.
const FAR_BELOW: f64 = 0.2;

/// What the figures are of.
#[derive(Clone, Copy)]
pub(super) enum Tested<'a> {
    Training(&'a TrainOptions),
    Model(&'a Model),
}

pub(super) struct Advice<'a> {
    pub dataset: &'a Dataset,
    pub scores: &'a Scores,
    pub tested: Tested<'a>,
}

fn step(message: String, settings: &[Setting]) -> Option<Notice> {
    Some(Notice::new(NoticeKind::NextStep, message).see(settings))
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Advice<'_> {
    /// The most pressing first: no model mends a lack of data.
    pub fn next_steps(&self) -> Vec<Notice> {
        let all = [
            Self::add_unfamiliar,
            Self::cover_faults,
            Self::record_again,
            Self::search,
            Self::catch_short_episodes,
            Self::check_group,
            Self::tell_apart,
            Self::cap_alarms,
            Self::mend_weakest,
        ];
        let steps = all.into_iter().filter_map(|step| step(self));
        steps.take(MOST_STEPS).collect()
    }

    fn name(&self, label: usize) -> String {
        quoted(&self.dataset.schema.labels[label])
    }

    fn add_unfamiliar(&self) -> Option<Notice> {
        let usual = match self.tested {
            Tested::Training(options) => options.unfamiliar?,
            Tested::Model(_) => 0.0,
        };
        let found = self
            .scores
            .unfamiliar()
            .filter(|it| it.share > NOTABLE + usual)?;
        let message = format!(
            "{} of the examples are unfamiliar, most of all in {}: check that sensor and its \
             mounting, or add data like this to the training data",
            percent(found.share),
            quoted(&found.features.first()?.0)
        );
        step(message, &[])
    }

    /// Through a fault the model sees values that it never learned from.
    fn cover_faults(&self) -> Option<Notice> {
        self.scores
            .macro_mean()
            .scored_f1()
            .filter(|&f1| f1 < GOOD)?;
        let (steps, channels) = (&self.scores.trace()?.steps, self.dataset.schema.inputs());
        let faults: Faults = steps.iter().map(|step| step.fault).collect();
        let (channel, kind, share) = faults.commonest().filter(|it| it.2 > NOTABLE)?;
        let message = format!(
            "{} is {kind} in {} of the windows: check that sensor, and if it is right, train on \
             such data too or leave the channel out",
            quoted(&channels[channel]),
            percent(share)
        );
        step(message, &[Setting::Ignore])
    }

    fn record_again(&self) -> Option<Notice> {
        let Tested::Training(_) = self.tested else {
            return None;
        };
        let (groups, positives) = (self.dataset.grouping.groups(), self.dataset.positives());
        let occasions = |label: usize| match (&groups, self.scores.events().get(label)) {
            (Some(ids), _) => {
                let having = ids.iter().zip(self.dataset.labels.column(label));
                BTreeSet::from_iter(having.filter(|(_, has)| **has).map(|(id, _)| id)).len()
            }
            (None, Some(events)) => events.episodes,
            (None, None) => positives[label],
        };
        let fewest = (0..positives.len())
            .map(occasions)
            .min()
            .filter(|&n| n < ENOUGH)?;
        let labels = self.dataset.schema.labels.iter().enumerate();
        let names = labels
            .filter(|&(label, _)| occasions(label) == fewest)
            .map(|(_, name)| name);
        let noun = match (&groups, &self.dataset.windows) {
            (Some(_), _) => "group",
            (None, Some(_)) => "episode",
            (None, None) => "example",
        };
        let message = format!(
            "record {} {}, in separate {noun}s: {} cannot both teach a label and test it",
            listed(names),
            ["three times", "twice more", "once more"][fewest],
            counted(fewest, noun)
        );
        step(message, &[])
    }

    fn search(&self) -> Option<Notice> {
        let is_plain = matches!(self.tested, Tested::Training(options) if !options.auto);
        let f1 = self
            .scores
            .macro_mean()
            .scored_f1()
            .filter(|&f1| f1 < GOOD)?;
        self.dataset.windows.as_ref().filter(|_| is_plain)?;
        let message = format!(
            "try `auto`, which chooses the features and the model: the macro F1 is {}",
            percent(f1)
        );
        step(message, &[Setting::Auto])
    }

    /// Episodes that no window is labelled with cannot be learned.
    fn catch_short_episodes(&self) -> Option<Notice> {
        let (plan, labels) = (&self.dataset.windows.as_ref()?.plan, self.scores.labels());
        let mut events = self.scores.events().iter().enumerate();
        let (label, events) =
            events.find(|(j, it)| it.missed > 0 && labels[*j].support < it.episodes)?;
        let message = format!(
            "{} has {} but only {}: shorten the window of {} samples or its stride, or let any row \
             label a window",
            self.name(label),
            counted(events.episodes, "episode"),
            counted(labels[label].support, "window"),
            plan.window
        );
        step(
            message,
            &[Setting::Window, Setting::Stride, Setting::Labelling],
        )
    }

    fn check_group(&self) -> Option<Notice> {
        let scored = self
            .scores
            .groups()
            .iter()
            .filter_map(|it| Some((it, it.macro_f1?)));
        let scored: Vec<_> = scored.collect();
        let median = scored
            .get(scored.len() / 2)
            .filter(|_| scored.len() >= ENOUGH)?
            .1;
        let failing = scored.iter().take_while(|(_, f1)| *f1 < median - FAR_BELOW);
        let failing = Vec::from_iter(failing.map(|(group, _)| &group.name));
        let others = match failing.len().checked_sub(1)? {
            0 => String::new(),
            more => format!(" and {}", counted(more, "other")),
        };
        let message = format!(
            "check the labels and the sensors of the group {}{others}, and if they are right, \
             record more like it: its macro F1 is {}, and the median group's {}",
            quoted(failing[0]),
            percent(scored[0].1),
            percent(median)
        );
        step(message, &[])
    }

    fn tell_apart(&self) -> Option<Notice> {
        let (confusions, labels) = (
            self.scores.trace()?.confusions(self.dataset),
            self.scores.labels(),
        );
        let pairs = confusions.iter().enumerate().flat_map(|(label, own)| {
            let others = own
                .others
                .iter()
                .enumerate()
                .filter(|&(_, &count)| count >= ENOUGH);
            let support = labels[label].support as f64;
            others.map(move |(other, &count)| (label, other, count as f64 / support))
        });
        let (label, other, share) = pairs
            .max_by(|a, b| a.2.total_cmp(&b.2))
            .filter(|it| it.2 >= NOTABLE)?;
        let message = format!(
            "{} is mistaken for {} in {} of its examples: record more of both, add a sensor that \
             tells them apart, or make them one label",
            self.name(label),
            self.name(other),
            percent(share)
        );
        step(message, &[])
    }

    fn cap_alarms(&self) -> Option<Notice> {
        // Clips of a window or two leave nothing to debounce.
        let log = self.dataset.windows.as_ref();
        log.filter(|log| log.all.len() >= ENOUGH * log.recordings.len())?;
        let is_capped = match self.tested {
            Tested::Training(options) => options
                .false_alarm_caps
                .iter()
                .any(|cap| cap.unit == CapUnit::PerHour),
            Tested::Model(model) => WindowInfo::of(model).is_some_and(|it| !it.alarms.is_empty()),
        };
        let events = self.scores.events().iter().enumerate();
        let noisy =
            events.filter(|(_, it)| !is_capped && it.false_alarms >= ENOUGH.max(it.episodes / 2));
        let (label, events) = noisy.max_by_key(|(_, it)| it.false_alarms)?;
        let (remedy, setting) = match events.false_alarms_per_hour {
            Some(_) => ("cap the false alarms an hour", Setting::FalseAlarmCaps),
            None => ("debounce the tags", Setting::Debounce),
        };
        let message = format!(
            "{remedy}: {} has {} beside {}",
            self.name(label),
            counted(events.false_alarms, "false alarm"),
            counted(events.episodes, "episode")
        );
        step(message, &[setting])
    }

    fn mend_weakest(&self) -> Option<Notice> {
        let (labels, failures) = (self.scores.labels(), self.scores.failures());
        let present = (0..labels.len()).filter(|&label| labels[label].support > 0);
        let label = present.min_by(|&a, &b| labels[a].f1.total_cmp(&labels[b].f1))?;
        let (name, f1) = (self.name(label), labels[label].f1);
        let remedy = match (failures[label], &self.dataset.windows) {
            (true, Some(_)) => "check that the sensors show it at all, and try a longer window",
            (true, None) => "check that the features show it at all",
            (false, _) if f1 < 1.0 - 2.0 * NOTABLE => "record more of it, in varied conditions",
            (false, _) => return None,
        };
        step(
            format!(
                "{name} is the weakest label, with an F1 of {}: {remedy}",
                percent(f1)
            ),
            &[],
        )
    }
}
