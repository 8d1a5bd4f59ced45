//! Gives held-out examples the tags that a device would show.

use std::borrow::Cow;

use aid_runtime::stream::{Debouncer, Fault, Plan, Trigger};
use ndarray::Axis;

use crate::data::{Dataset, FeaturePlan, Features, Windows};
use crate::measure::Answers;
use crate::window::{extract, trained_plan};

/// What a device sees on its way through some examples. Among windows, that includes those that are
/// no examples, as they move its debouncer too.
pub(super) struct Replay<'a> {
    /// What a method must answer for.
    pub features: Cow<'a, Features>,
    stream: Option<Stream>,
}

struct Stream {
    plan: FeaturePlan,
    /// For each window, how it is entered and its fault.
    steps: Vec<(Entry, Option<Fault>)>,
    /// Which of them are the examples.
    tested: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    AtTheStart,
    AfterTheLast,
    /// A block of time starts mid-recording, where a device would long have settled.
    Settled,
}

impl<'a> Replay<'a> {
    /// For a model that has learned its sensors' limits from `train`. Both are sorted indices.
    pub fn new(dataset: &'a Dataset, train: &[usize], test: &[usize]) -> Self {
        Self::of(dataset, dataset.windows.as_ref(), train, test)
    }

    /// The same for a model with features of its own, which `windows` has the plan of.
    pub fn of(
        dataset: &'a Dataset,
        windows: Option<&Windows>,
        train: &[usize],
        test: &[usize],
    ) -> Self {
        let Some(windows) = windows else {
            let features = match test.len() == dataset.examples() {
                true => Cow::Borrowed(&dataset.features),
                false => Cow::Owned(dataset.features.select(test)),
            };
            return Self {
                features,
                stream: None,
            };
        };
        let Windows { all, examples, .. } = windows;
        let (mut seen, mut entries, mut tested) = (Vec::new(), Vec::new(), Vec::new());
        for (i, &example) in test.iter().enumerate() {
            let own = examples[example];
            let start = all.partition_point(|window| window.recording < all[own].recording);
            let (first, entry) = match examples[..example].last().filter(|&&last| last >= start) {
                None => (start, Entry::AtTheStart),
                Some(last) if i > 0 && test[i - 1] + 1 == example => {
                    (last + 1, Entry::AfterTheLast)
                }
                Some(_) => (own, Entry::Settled),
            };
            seen.extend(&all[first..=own]);
            entries.push(entry);
            entries.resize(seen.len(), Entry::AfterTheLast);
            tested.push(seen.len() - 1);
        }
        let plan = trained_plan(windows, train, Trigger::NotNeeded);
        let (features, faults) = extract(&windows.recordings, &plan, &seen);
        let steps = entries.into_iter().zip(faults).collect();
        Self {
            features: Cow::Owned(features),
            stream: Some(Stream {
                plan,
                steps,
                tested,
            }),
        }
    }

    /// How many of the examples have a sensor fault.
    pub fn faults(&self) -> usize {
        let count = |stream: &Stream| {
            stream
                .tested
                .iter()
                .filter_map(|&i| stream.steps[i].1)
                .count()
        };
        self.stream.as_ref().map_or(0, count)
    }

    /// From a method's answers for `features` to those for the examples: debounced, and held
    /// through a fault.
    pub fn shown(&self, mut answers: Answers) -> Answers {
        let Some(Stream {
            plan,
            steps,
            tested,
        }) = &self.stream
        else {
            return answers;
        };
        let (section, labels) = (plan.encode(), answers.tags.ncols());
        let mut memory = vec![0; Debouncer::memory_words(labels)];
        let mut debouncer = Plan::from_bytes(&section)
            .and_then(|plan| Debouncer::new(&plan, labels, &mut memory))
            .expect("the plan is sound, and the memory its own size");
        for (mut tags, &(entry, fault)) in answers.tags.rows_mut().into_iter().zip(steps) {
            if entry != Entry::AfterTheLast {
                debouncer.reset();
            }
            let repeats = if entry == Entry::Settled {
                plan.debounce.0
            } else {
                1
            };
            (0..repeats).for_each(|_| debouncer.update(fault, |label| tags[label]));
            (tags.indexed_iter_mut()).for_each(|(label, tag)| *tag = debouncer.is_on(label));
        }
        Answers {
            tags: answers.tags.select(Axis(0), tested),
            scores: answers.scores.map(|scores| scores.select(Axis(0), tested)),
        }
    }
}
