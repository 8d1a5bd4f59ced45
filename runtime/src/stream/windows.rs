//! Cuts a stream of samples into windows.

use super::backlog::Backlog;
use super::stage::Stage;
use crate::features::{
    Accumulator, AnyPlan, Arena, Buffer, Fault, GRID, Linked, Linking, Plan, RunningPlan, Sample,
    Spectrum, StreamError,
};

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
    state: State<'a, S>,
    stage: Stage<'a, S>,
    /// Only a constructor names these two, so firmware links the code of its own plan alone.
    absorb: Absorb<'a, S>,
    finish: Finish<'a, S>,
    channels: usize,
    /// The samples between two windows, when the stride is longer than a window.
    between: usize,
    /// How many of those are still to pass.
    skip: usize,
}

/// Takes at least one sample off the front of a block, and tells whether they complete a window.
type Absorb<'a, S> = fn(&mut State<'a, S>, &mut Stage<'a, S>, &mut &[S]) -> bool;
type Finish<'a, S> = fn(&mut State<'a, S>) -> Option<Fault>;

enum State<'a, S: Sample> {
    Grid(Accumulator<'a, S>, Backlog<'a, S>),
    List(Buffer<'a, S>),
}

/// A complete window.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Window<'a, S> {
    /// The model's inputs.
    pub features: &'a [S],
    /// What is wrong with a sensor, if anything is.
    pub fault: Option<Fault>,
}

impl<'a, S: Sample> Stream<'a, S> {
    /// Starts a stream. The memory has at least [`Plan::memory_words`] words, of any content.
    ///
    /// # Errors
    /// If the memory is too small, or `S` is not the plan's type of sample.
    pub fn new(plan: Plan<'a>, memory: &'a mut [u64]) -> Result<Self, StreamError> {
        Self::linking::<AnyPlan, 1>(plan, memory)
    }

    /// As [`Self::new`], but links no code for frequency bands, nor for listed features.
    ///
    /// # Errors
    /// Also if the plan has either.
    pub fn without_bands(plan: Plan<'a>, memory: &'a mut [u64]) -> Result<Self, StreamError> {
        Self::linking::<Linked<GRID>, 0>(plan, memory)
    }

    /// Links what `L` has, and a grid's bands unless `BANDS` is 0.
    #[inline(always)]
    pub(super) fn linking<L: Linking, const BANDS: usize>(
        plan: Plan<'a>,
        memory: &'a mut [u64],
    ) -> Result<Self, StreamError> {
        use StreamError::{BadPlan, Bands, Features, Memory, SampleType};
        let arena = &mut Arena(memory);
        let spectrum = match plan.bands() {
            0 => None,
            _ if !L::has(GRID) => return Err(Features),
            _ if BANDS == 0 => return Err(Bands),
            _ => Some(Spectrum::new(&plan, arena).ok_or(Memory)?),
        };
        let scratch = match spectrum {
            Some(_) => arena.take(plan.sizes().scratch).ok_or(Memory)?,
            None => &mut [],
        };
        if plan.is_integer() != S::INTEGER {
            return Err(SampleType);
        }
        // Only bands leave room for samples to wait in. Firmware for one plan links one way alone.
        let is_staged = BANDS > 0 && (L::CODE != AnyPlan::CODE || plan.bands() > 0);
        let (state, absorb, finish): (_, Absorb<S>, Finish<S>) = match plan.section.list() {
            None if L::has(GRID) => {
                let backlog = Backlog::new(&plan, arena).ok_or(Memory)?;
                let accumulator = Accumulator::new(plan, spectrum, arena).ok_or(Memory)?;
                let absorb = match (is_staged, plan.overlap()) {
                    (true, 0) => absorb_into_grid::<S, true>,
                    (true, _) => absorb_through_backlog::<S, true>,
                    (false, 0) => absorb_into_grid::<S, false>,
                    (false, _) => absorb_through_backlog::<S, false>,
                };
                (State::Grid(accumulator, backlog), absorb, finish_grid)
            }
            Some(_) if L::CODE != GRID && L::has(plan.section.needs.ok_or(BadPlan)?) => {
                let buffer = Buffer::new(plan, arena).ok_or(Memory)?;
                let absorb = match plan.channels() {
                    1 => absorb_into_list::<S, true>,
                    _ => absorb_into_list::<S, false>,
                };
                let finish = match plan.overlap() {
                    0 => finish_list::<S, L, false>,
                    _ => finish_list::<S, L, true>,
                };
                (State::List(buffer), absorb, finish)
            }
            _ => return Err(Features),
        };
        Ok(Self {
            state,
            stage: Stage::new(scratch),
            absorb,
            finish,
            channels: plan.channels(),
            between: plan.stride().saturating_sub(plan.window()),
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
    #[inline]
    pub fn push(&mut self, mut sample: &[S]) -> Result<Option<Window<'_, S>>, StreamError> {
        if sample.len() != self.channels {
            return Err(StreamError::Channels);
        }
        Ok(match self.absorb_or_skip(&mut sample) {
            true => Some(self.end_window()),
            false => None,
        })
    }

    /// Keeps a sample that only waits for the rest of its run, as most do, and tells whether it has.
    #[inline(always)]
    pub(super) fn stages(&mut self, sample: &[S]) -> bool {
        self.stage.offer(sample)
    }

    /// Takes samples off the front of `block`, one after the other, until they complete a window.
    /// Call it again until it gives `None`, when the block is empty. The features are those of
    /// single pushes, bit for bit.
    ///
    /// # Errors
    /// [`StreamError::Channels`] if the block ends within a sample.
    pub fn push_block(&mut self, block: &mut &[S]) -> Result<Option<Window<'_, S>>, StreamError> {
        match block.len().checked_rem(self.channels) {
            Some(0) => Ok(self.push_whole(block)),
            _ => Err(StreamError::Channels),
        }
    }

    /// The same for a block that is known to hold whole samples.
    #[inline(always)]
    pub(super) fn push_whole(&mut self, block: &mut &[S]) -> Option<Window<'_, S>> {
        while !block.is_empty() {
            if self.absorb_or_skip(block) {
                return Some(self.end_window());
            }
        }
        None
    }

    #[inline]
    fn absorb_or_skip(&mut self, block: &mut &[S]) -> bool {
        if self.skip > 0 {
            self.skip -= 1;
            *block = block.get(self.channels..).unwrap_or_default();
            return false;
        }
        (self.absorb)(&mut self.state, &mut self.stage, block)
    }

    #[inline(always)]
    fn end_window(&mut self) -> Window<'_, S> {
        self.skip = self.between;
        let (fault, features) = ((self.finish)(&mut self.state), self.features());
        Window { features, fault }
    }

    pub(super) fn features(&self) -> &[S] {
        match &self.state {
            State::Grid(accumulator, _) => accumulator.features,
            State::List(buffer) => buffer.features,
        }
    }

    /// Drops the windows that have begun, so that the next sample starts one. Call it on a
    /// trigger, and after samples were lost.
    pub fn restart(&mut self) {
        match &mut self.state {
            State::Grid(accumulator, backlog) => {
                accumulator.restart();
                (backlog.waiting, backlog.open) = (0, 0);
            }
            State::List(buffer) => buffer.position = 0,
        }
        self.stage.clear();
        self.skip = 0;
    }
}

fn absorb_into_grid<S: Sample, const STAGED: bool>(
    state: &mut State<S>,
    stage: &mut Stage<S>,
    block: &mut &[S],
) -> bool {
    let State::Grid(accumulator, _) = state else {
        return false;
    };
    match STAGED {
        true => stage.absorb(block, accumulator),
        false => accumulator.absorb(next_sample(block, &accumulator.plan)),
    }
}

#[inline(always)]
fn next_sample<'b, S>(block: &mut &'b [S], plan: &RunningPlan) -> &'b [S] {
    block.split_off(..plan.channels()).unwrap_or_default()
}

fn absorb_through_backlog<S: Sample, const STAGED: bool>(
    state: &mut State<S>,
    stage: &mut Stage<S>,
    block: &mut &[S],
) -> bool {
    let State::Grid(accumulator, backlog) = state else {
        return false;
    };
    let sample = next_sample(block, &accumulator.plan);
    backlog.store(sample);
    stage.open = backlog.open;
    let is_complete = backlog.feed(sample.len(), |mut sample| match STAGED {
        true => !stage.offer(sample) && stage.absorb(&mut sample, accumulator),
        false => accumulator.absorb(sample),
    });
    backlog.open = core::mem::take(&mut stage.open);
    is_complete
}

fn finish_grid<S: Sample>(state: &mut State<S>) -> Option<Fault> {
    let State::Grid(accumulator, backlog) = state else {
        return None;
    };
    backlog.waiting = accumulator.plan.overlap();
    accumulator.finish()
}

fn absorb_into_list<S: Sample, const MONO: bool>(
    state: &mut State<S>,
    _: &mut Stage<S>,
    block: &mut &[S],
) -> bool {
    let State::List(buffer) = state else {
        return false;
    };
    match MONO {
        true => buffer.absorb_mono(block),
        false => buffer.absorb(next_sample(block, &buffer.plan)),
    }
}

fn finish_list<S: Sample, L: Linking, const SLIDES: bool>(state: &mut State<S>) -> Option<Fault> {
    let State::List(buffer) = state else {
        return None;
    };
    buffer.finish::<L, SLIDES>()
}
