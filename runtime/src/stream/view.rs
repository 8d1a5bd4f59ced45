//! Push, predict, debounce: the one loop behind `Tagger`, the C interface and the host.

use super::debounce::Debouncer;
use super::windows::{Stream, Window};
use crate::features::{Fault, Plan, Sample, StreamError};
use crate::format::{AlarmRecord, ModelFile};
use crate::model::PredictionView;

/// A tagger without sizes in its type, and without a model: each window is lent a way to predict,
/// so a program links only its own.
pub struct TaggerView<'a, S: Sample> {
    stream: Stream<'a, S>,
    debouncer: Debouncer<'a>,
    alarms: Alarms<'a>,
}

/// With the way to debounce, so that firmware for a model without any links no code for them.
#[derive(Clone, Copy)]
struct Alarms<'a> {
    records: &'a [AlarmRecord],
    count: fn(&mut Debouncer, &[AlarmRecord], Option<Fault>, &PredictionView),
}

/// A complete window that waits for its prediction.
pub struct Untagged<'t, 'a, S> {
    /// Its features and fault.
    pub window: Window<'t, S>,
    debouncer: &'t mut Debouncer<'a>,
    alarms: &'t Alarms<'a>,
}

impl<'t, 'a, S> Untagged<'t, 'a, S> {
    /// Gives the window's prediction, and the labels' states after it. A window whose prediction fails is lost.
    ///
    /// Out of line, so that its buffers and those of the features are never on the stack together.
    #[inline(never)]
    pub fn tag<P, E>(
        self,
        predict: impl FnOnce(&[S]) -> Result<P, E>,
        view: impl FnOnce(&P) -> PredictionView<'_>,
    ) -> Result<(P, &'t Debouncer<'a>), E> {
        let prediction = predict(self.window.features)?;
        let debouncer = self.count(view(&prediction));
        Ok((prediction, debouncer))
    }

    /// Gives the labels' states after the window's prediction.
    #[inline(always)]
    pub(super) fn count(self, prediction: PredictionView) -> &'t Debouncer<'a> {
        let Alarms { records, count } = *self.alarms;
        count(self.debouncer, records, self.window.fault, &prediction);
        self.debouncer
    }
}

impl<'a, S: Sample> TaggerView<'a, S> {
    /// Starts with every label off. `stream` is [`Stream::new`], or one that links less.
    #[inline]
    pub fn new(
        plan: Plan<'a>,
        model: ModelFile<'a>,
        memory: &'a mut [u64],
        stream: impl FnOnce(Plan<'a>, &'a mut [u64]) -> Result<Stream<'a, S>, StreamError>,
    ) -> Result<Self, StreamError> {
        Self::with_alarms(plan, (model.labels(), model.alarms()), memory, stream)
    }

    /// The same, given what it needs of the file.
    #[inline(always)]
    pub(super) fn with_alarms(
        plan: Plan<'a>,
        (labels, alarms): (usize, &'a [AlarmRecord]),
        memory: &'a mut [u64],
        stream: impl FnOnce(Plan<'a>, &'a mut [u64]) -> Result<Stream<'a, S>, StreamError>,
    ) -> Result<Self, StreamError> {
        let halves = memory.split_at_mut_checked(Debouncer::memory_words(labels));
        let (states, samples) = halves.ok_or(StreamError::Memory)?;
        Ok(Self {
            stream: stream(plan, samples)?,
            debouncer: Debouncer::new(&plan, labels, states)?,
            alarms: Alarms {
                records: alarms,
                count: match alarms {
                    [] => |it, _, fault, said| it.update(fault, |label| said.has(label)),
                    _ => |it, alarms, fault, said| it.count_prediction(alarms, fault, *said),
                },
            },
        })
    }

    /// Keeps a sample of the right length that needs no more than that, and tells whether it has.
    #[inline(always)]
    pub(super) fn stages(&mut self, sample: &[S]) -> bool {
        self.stream.stages(sample)
    }

    /// Takes one sample, and gives the window that it completes.
    #[inline]
    pub fn push(&mut self, sample: &[S]) -> Result<Option<Untagged<'_, 'a, S>>, StreamError> {
        let (window, debouncer) = (self.stream.push(sample)?, &mut self.debouncer);
        Ok(window.map(|window| Untagged {
            window,
            debouncer,
            alarms: &self.alarms,
        }))
    }

    /// Takes whole samples off the front of `block`, and gives the first window that they complete.
    #[inline(always)]
    pub fn push_block(&mut self, block: &mut &[S]) -> Option<Untagged<'_, 'a, S>> {
        Some(Untagged {
            window: self.stream.push_whole(block)?,
            debouncer: &mut self.debouncer,
            alarms: &self.alarms,
        })
    }

    /// The features of the window that the latest push has completed.
    #[cfg(feature = "c")]
    pub(crate) fn features(&self) -> &[S] {
        self.stream.features()
    }

    /// The labels' states.
    pub fn debouncer(&self) -> &Debouncer<'a> {
        &self.debouncer
    }

    /// See [`Tagger::restart`](super::Tagger::restart).
    pub fn restart(&mut self) {
        self.stream.restart();
    }

    /// See [`Tagger::reset`](super::Tagger::reset).
    pub fn reset(&mut self) {
        self.stream.restart();
        self.debouncer.reset();
    }
}

/// The number of `u64` words that a tagger of this plan and so many labels needs.
pub const fn memory_words(plan: &Plan, labels: usize) -> usize {
    plan.memory_words() + Debouncer::memory_words(labels)
}

/// The same with room for up to so many features.
pub const fn words_with_room(plan: &Plan, labels: usize, features: usize) -> usize {
    memory_words(plan, labels) + features.saturating_sub(plan.features()).div_ceil(2)
}
