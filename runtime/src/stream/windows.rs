//! Cuts a stream of samples into windows.

use crate::features::{Accumulator, Arena, Fault, Plan, Sample, Spectrum, StreamError};

/// Turns samples into the features of windows, in memory that the caller owns.
///
/// This is the first half of a [`Tagger`](super::Tagger), for a program that learns its
/// model's sizes at run time or wants the features themselves.
///
/// ```
/// use aid_runtime::stream::{Plan, Stream};
///
/// # static MODEL: aid_runtime::Model<1, 1> =
/// #     aid_runtime::include_model!("../../tests/models/oven.aid");
/// // The plan is the mean of four samples of one channel.
/// let plan = Plan::of(MODEL.file())?;
/// let mut memory = vec![0; plan.memory_words()];
/// let mut stream = Stream::<f32>::new(plan, &mut memory)?;
/// for temperature in [20.0, 22.0, f32::NAN] {
///     assert_eq!(stream.push(&[temperature])?, None);
/// }
/// assert_eq!(stream.push(&[24.0])?.unwrap().features, [22.0]);
/// # Ok::<(), aid_runtime::stream::StreamError>(())
/// ```
pub struct Stream<'a, S: Sample> {
    accumulator: Accumulator<'a, S>,
    backlog: Backlog<'a, S>,
    /// The samples still to pass before the next window, when the stride is longer than a window.
    skip: usize,
}

/// A complete window.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Window<'a, S> {
    /// The model's inputs.
    pub features: &'a [S],
    /// Why the features cannot be trusted, if they cannot.
    pub fault: Option<Fault>,
}

/// The samples that overlapping windows share; empty if they share none.
///
/// When a window ends, the next has already begun. Rather than go over its old samples at once,
/// each push takes `pace` of them, which is just enough to catch up by the window's end.
struct Backlog<'a, S> {
    ring: &'a mut [S],
    /// Where in the ring the next sample goes.
    next: usize,
    /// How many of the newest samples the current window has yet to absorb.
    waiting: usize,
    pace: usize,
}

impl<'a, S: Sample> Stream<'a, S> {
    /// Starts a stream. The memory has at least [`Plan::memory_words`] words, of any content.
    ///
    /// # Errors
    /// If the memory is too small, or `S` is not the plan's type of sample.
    pub fn new(plan: Plan<'a>, memory: &'a mut [u64]) -> Result<Self, StreamError> {
        let mut arena = Arena(memory);
        let spectrum = match plan.bands() {
            0 => None,
            _ => Some(Spectrum::new(&plan, &mut arena).ok_or(StreamError::Memory)?),
        };
        Self::assemble(plan, spectrum, arena)
    }

    /// As [`Self::new`], but links no code for frequency bands.
    ///
    /// # Errors
    /// Also if the plan has bands.
    pub fn without_bands(plan: Plan<'a>, memory: &'a mut [u64]) -> Result<Self, StreamError> {
        match plan.bands() {
            0 => Self::assemble(plan, None, Arena(memory)),
            _ => Err(StreamError::Bands),
        }
    }

    fn assemble(
        plan: Plan<'a>,
        spectrum: Option<Spectrum<'a, S>>,
        mut arena: Arena<'a>,
    ) -> Result<Self, StreamError> {
        if plan.is_integer() != S::INTEGER {
            return Err(StreamError::SampleType);
        }
        let ring = arena.take(plan.sizes().backlog);
        let ring = ring.and_then(|ring| ring.get_mut(..plan.backlog_rows() * plan.channels()));
        Ok(Self {
            backlog: Backlog {
                ring: ring.ok_or(StreamError::Memory)?,
                next: 0,
                waiting: 0,
                pace: (plan.window() - 1).checked_div(plan.stride()).unwrap_or(0) + 1,
            },
            accumulator: Accumulator::new(plan, spectrum, &mut arena).ok_or(StreamError::Memory)?,
            skip: 0,
        })
    }

    /// Takes one value for each channel, and gives the window that they complete, if any.
    ///
    /// A value that is NaN, infinite or [`MISSING`](crate::MISSING) repeats the channel's value
    /// before it. At the start of a window it takes the first value that is present.
    ///
    /// # Errors
    /// [`StreamError::Channels`] if the sample has the wrong length.
    pub fn push(&mut self, sample: &[S]) -> Result<Option<Window<'_, S>>, StreamError> {
        if sample.len() != self.accumulator.plan.channels() {
            return Err(StreamError::Channels);
        }
        if self.skip > 0 {
            self.skip -= 1;
        } else if self.backlog.ring.is_empty() {
            self.accumulator.absorb(sample);
        } else {
            self.backlog.store(sample);
            self.backlog.feed(&mut self.accumulator);
        }
        let plan = &self.accumulator.plan;
        if self.accumulator.position < plan.section.header.window.into() {
            return Ok(None);
        }
        self.backlog.waiting = plan.overlap();
        self.skip = plan.stride().saturating_sub(plan.window());
        let fault = self.accumulator.finish();
        let features = &*self.accumulator.features;
        Ok(Some(Window { features, fault }))
    }

    /// Drops the windows that have begun, so that the next sample starts one. Call it on a
    /// trigger, and after samples were lost.
    pub fn restart(&mut self) {
        self.accumulator.position = 0;
        self.backlog.waiting = 0;
        self.skip = 0;
    }
}

impl<S: Sample> Backlog<'_, S> {
    fn store(&mut self, sample: &[S]) {
        for (slot, &value) in self.ring.iter_mut().skip(self.next).zip(sample) {
            *slot = value;
        }
        self.next += sample.len();
        if self.next == self.ring.len() {
            self.next = 0;
        }
        self.waiting += 1;
    }

    fn feed(&mut self, accumulator: &mut Accumulator<S>) {
        let channels = accumulator.plan.channels();
        for _ in 0..self.pace.min(self.waiting) {
            let behind = self.waiting * channels;
            let start = match self.next.checked_sub(behind) {
                Some(start) => start,
                None => self.next + self.ring.len() - behind,
            };
            accumulator.absorb(self.ring.get(start..start + channels).unwrap_or_default());
            self.waiting -= 1;
        }
    }
}
