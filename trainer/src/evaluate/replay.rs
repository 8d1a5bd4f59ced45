//! Gives held-out examples the tags that a device would show.

use std::borrow::Cow;
use std::collections::BTreeMap;

use aid_runtime::stream::Trigger;
use ndarray::Array2;

use crate::data::{Dataset, FeaturePlan, Features, Windows};
use crate::measure::{Answers, Step, Trace};
use crate::model::{Alarm, Model, ModelError};
use crate::window::{Entry, Faults, Sequence, Verdict, extract, trained_plan};

/// What a device sees on its way through some examples. Among windows, that includes those that are
/// no examples, as they move its debouncer too.
pub(super) struct Replay<'a> {
    dataset: &'a Dataset,
    /// What a method must answer for.
    pub features: Cow<'a, Features>,
    /// Their places among the data set's steps.
    pub places: Vec<usize>,
    /// Which of them are the examples.
    pub tested: Vec<usize>,
    stream: Option<(FeaturePlan, Sequence)>,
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
            return Self {
                dataset,
                features: match test.len() == dataset.examples() {
                    true => Cow::Borrowed(&dataset.features),
                    false => Cow::Owned(dataset.features.select(test)),
                },
                places: test.into(),
                tested: (0..test.len()).collect(),
                stream: None,
            };
        };
        let Windows { all, examples, .. } = windows;
        let (mut places, mut entries, mut tested) = (Vec::new(), Vec::new(), Vec::new());
        // An example brings the windows before it, and the last of a recording those after it.
        for (i, &example) in test.iter().enumerate() {
            let own = examples[example];
            let start = all.partition_point(|window| window.recording < all[own].recording);
            let end = all.partition_point(|window| window.recording <= all[own].recording);
            let (first, entry) = match examples[..example].last().filter(|&&last| last >= start) {
                None => (start, Entry::AtTheStart),
                Some(last) if i > 0 && test[i - 1] + 1 == example => {
                    (last + 1, Entry::AfterTheLast)
                }
                Some(last) => (last + 1, Entry::Settled),
            };
            let is_last = examples.get(example + 1).is_none_or(|&next| next >= end);
            tested.push(places.len() + own - first);
            places.extend(first..if is_last { end } else { own + 1 });
            entries.push(entry);
            entries.resize(places.len(), Entry::AfterTheLast);
        }
        let plan = trained_plan(windows, train, Trigger::NotNeeded);
        let seen = Vec::from_iter(places.iter().map(|&place| all[place]));
        let (features, faults) = extract(&windows.recordings, &plan, &seen);
        let sequence = Sequence::new(&plan, entries.into_iter().zip(faults).collect());
        Self {
            dataset,
            features: Cow::Owned(features),
            places,
            tested,
            stream: Some((plan, sequence)),
        }
    }

    /// Those of the examples.
    pub fn faults(&self) -> Faults {
        let sequence = self.stream.iter().map(|(_, sequence)| sequence);
        let each = sequence.flat_map(|it| self.tested.iter().map(|&i| it.steps[i].1));
        each.collect()
    }

    /// What a device with this model shows.
    pub fn run(&self, model: &Model) -> Result<Trace, ModelError> {
        let said = model.predict_all(&self.features)?;
        let answers = Answers {
            tags: said.tags,
            scores: Some(said.scores),
        };
        let mut trace = self.debounce(answers, &model.alarms(), &said.above_release);
        for (place, step) in trace.steps.iter_mut().enumerate() {
            step.unfamiliar = model.is_unfamiliar(self.features.row(place));
        }
        let (schema, mut sums) = (&self.dataset.schema, vec![0.0; model.features()]);
        for &place in self
            .tested
            .iter()
            .filter(|&&i| trace.steps[i].unfamiliar == Some(true))
        {
            let shares = model.shares_of_distance(self.features.row(place));
            sums.iter_mut()
                .zip(shares)
                .for_each(|(sum, share)| *sum += share);
        }
        if model.flags_unfamiliar() {
            let names = self
                .stream
                .as_ref()
                .map_or(schema.inputs(), |(plan, _)| plan.names(schema));
            trace.distances = names.into_iter().zip(sums).collect();
        }
        Ok(trace)
    }

    /// What one would show that gave these answers for `features`.
    pub fn show(&self, answers: Answers) -> Trace {
        let none = Array2::default(answers.tags.dim());
        self.debounce(answers, &[], &none)
    }

    fn debounce(&self, mut answers: Answers, alarms: &[Alarm], above: &Array2<bool>) -> Trace {
        let mut steps = vec![Step::default(); self.places.len()];
        if let Some((plan, sequence)) = &self.stream {
            (steps.iter_mut().zip(&sequence.steps)).for_each(|(step, own)| step.fault = own.1);
            for (label, mut tags) in answers.tags.columns_mut().into_iter().enumerate() {
                let counts = plan.counts(alarms.get(label));
                let shown = sequence.debounce(counts, |i| Verdict::new(tags[i], above[[i, label]]));
                tags.assign(&ndarray::aview1(&shown));
            }
        }
        Trace {
            answers,
            steps,
            distances: BTreeMap::new(),
        }
    }
}
