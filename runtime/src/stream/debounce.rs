//! Steadies each label over the windows.

use crate::features::{Arena, Fault, Plan, StreamError};
use crate::format::{Alarm, AlarmRecord, ModelFile};
use crate::kernel::keep_rolled;
use crate::model::PredictionView;

/// A change of a label's debounced state. It holds the label's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Event {
    /// The label turned on.
    On(usize),
    /// The label turned off.
    Off(usize),
}

/// Turns a label on after some windows in a row that have it, and off after some that lack it.
///
/// All labels start off. [`Plan::debounce`] gives the two counts.
#[derive(Debug)]
pub struct Debouncer<'a> {
    on_after: u8,
    off_after: u8,
    /// The bits of the faults that hold no label.
    tolerated: u8,
    /// For each label its flags, and how many windows in a row have disagreed with them.
    labels: &'a mut [[u8; 2]],
}

const ON: u8 = 1;
const CHANGED: u8 = 2;

impl<'a> Debouncer<'a> {
    /// The number of `u64` words that a debouncer of so many labels needs.
    pub const fn memory_words(labels: usize) -> usize {
        labels.div_ceil(4)
    }

    /// Starts a debouncer in memory of any content.
    ///
    /// # Errors
    /// [`StreamError::Memory`] if it has fewer than [`Self::memory_words`] words.
    #[inline(always)]
    pub fn new(plan: &Plan, labels: usize, memory: &'a mut [u64]) -> Result<Self, StreamError> {
        let states = Arena(memory).take(Self::memory_words(labels));
        let states = states.and_then(|states| states.get_mut(..labels));
        let (on_after, off_after) = plan.debounce();
        let mut debouncer = Self {
            on_after,
            off_after,
            tolerated: plan.section.header.tolerated,
            labels: states.ok_or(StreamError::Memory)?,
        };
        debouncer.reset();
        Ok(debouncer)
    }

    /// Counts one window; `tagged` says whether it has a label. A window with a fault counts
    /// neither way, unless the plan lets the tags follow the model through that kind of fault.
    pub fn update(&mut self, fault: Option<Fault>, tagged: impl Fn(usize) -> bool) {
        self.count(&[], fault, tagged, |_, _| false);
    }

    /// As [`Self::update`], with any counts and hysteresis that the model has for each label. This
    /// is what a [`Tagger`](super::Tagger) does.
    pub fn follow(&mut self, model: ModelFile, fault: Option<Fault>, prediction: PredictionView) {
        self.count_prediction(model.alarms(), fault, prediction);
    }

    #[inline]
    pub(super) fn count_prediction(
        &mut self,
        alarms: &[AlarmRecord],
        fault: Option<Fault>,
        prediction: PredictionView,
    ) {
        let is_above = |label, release| prediction.is_above(label, release);
        self.count(alarms, fault, |label| prediction.has(label), is_above);
    }

    /// `is_above` says whether a label's logit is above the release of its alarm.
    #[doc(hidden)]
    #[inline(always)]
    pub fn count(
        &mut self,
        alarms: &[AlarmRecord],
        fault: Option<Fault>,
        tagged: impl Fn(usize) -> bool,
        is_above: impl Fn(usize, u32) -> bool,
    ) {
        let is_held = fault.is_some_and(|fault| fault.holds(self.tolerated));
        for (label, [flags, streak]) in self.labels.iter_mut().enumerate() {
            keep_rolled();
            *flags &= ON;
            if is_held {
                continue;
            }
            let (on, mut has) = (*flags == ON, tagged(label));
            let (mut on_after, mut off_after) = (self.on_after, self.off_after);
            if let Some(alarm) = alarms.get(label).map(Alarm::parse) {
                (on_after, off_after) = (alarm.on_after, alarm.off_after);
                has |= on && is_above(label, alarm.release);
            }
            *streak = if has == on { 0 } else { streak.wrapping_add(1) };
            if *streak == if on { off_after } else { on_after } {
                *flags ^= ON | CHANGED;
                *streak = 0;
            }
        }
    }

    /// Turns every label off, without events.
    pub fn reset(&mut self) {
        for state in &mut *self.labels {
            keep_rolled();
            *state = [0; 2];
        }
    }

    /// Whether the label with this index is on.
    pub fn is_on(&self, label: usize) -> bool {
        matches!(self.labels.get(label), Some([flags, _]) if flags & ON != 0)
    }

    /// What the latest window changed, in the order of the labels.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let event = |(label, &[flags, _]): (usize, &[u8; 2])| match flags {
            0 | ON => None,
            CHANGED => Some(Event::Off(label)),
            _ => Some(Event::On(label)),
        };
        self.labels.iter().enumerate().filter_map(event)
    }
}
