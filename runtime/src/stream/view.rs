//! Push, predict, debounce: the one loop behind `Tagger`, the C interface and the host.

use super::debounce::Debouncer;
use super::windows::{Stream, Window};
use crate::features::{Plan, Sample, StreamError};

/// A tagger without sizes in its type, and without a model: each push is lent a way to predict, so
/// a program links only its own.
pub struct TaggerView<'a, S: Sample> {
    stream: Stream<'a, S>,
    debouncer: Debouncer<'a>,
}

/// A complete window, its prediction, and the labels' states after it.
type Step<'t, 'a, S, P> = (Window<'t, S>, P, &'t Debouncer<'a>);

impl<'a, S: Sample> TaggerView<'a, S> {
    /// Starts with every label off. `stream` is [`Stream::new`] or [`Stream::without_bands`].
    #[inline]
    pub fn new(
        plan: Plan<'a>,
        labels: usize,
        memory: &'a mut [u64],
        stream: impl FnOnce(Plan<'a>, &'a mut [u64]) -> Result<Stream<'a, S>, StreamError>,
    ) -> Result<Self, StreamError> {
        let halves = memory.split_at_mut_checked(Debouncer::memory_words(labels));
        let (states, samples) = halves.ok_or(StreamError::Memory)?;
        Ok(Self {
            stream: stream(plan, samples)?,
            debouncer: Debouncer::new(&plan, labels, states)?,
        })
    }

    /// Takes one sample. If it completes a window, `predict` is given the features, and `has` reads
    /// each label from the prediction. A window whose prediction fails is lost.
    #[inline]
    pub fn push<P, E>(
        &mut self,
        sample: &[S],
        predict: impl FnOnce(&[S]) -> Result<P, E>,
        has: impl Fn(&P, usize) -> bool,
    ) -> Result<Result<Option<Step<'_, 'a, S, P>>, E>, StreamError> {
        let Some(window) = self.stream.push(sample)? else {
            return Ok(Ok(None));
        };
        Ok(predict(window.features).map(|prediction| {
            (self.debouncer).update(window.fault, |label| has(&prediction, label));
            Some((window, prediction, &self.debouncer))
        }))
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
