//! Joins a stream to a model: samples in, tags and events out.

use core::mem::MaybeUninit;

use bytemuck::must_cast_slice;

use super::view::{TaggerView, Untagged};
use super::{Debouncer, Event, Memory, Window};
use crate::features::{Fault, Linking, Plan, Sample, StreamError};
use crate::format::{AlarmRecord, ModelFile};
use crate::kernel::{Scratch, cleared};
use crate::model::{IntegerWeight, Model, ModelView, PredictError, Prediction, Weight, words};

/// Tags a stream of samples with `C` channels of type `S`.
///
/// The [module's example](super) shows the whole loop.
pub struct Tagger<'a, S: Sample, const C: usize, const D: usize, const M: usize, W: Weight = f32> {
    pub(crate) model: &'a ModelView<'a, W>,
    view: TaggerView<'a, S>,
}

/// The tags of a complete window.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Tagged<'a, const M: usize> {
    /// What the model says of this window alone.
    pub prediction: Prediction<M>,
    /// What is wrong with a sensor, if anything is. A window with a missing channel turns no label
    /// on or off. The model says whether the other faults hold the labels too.
    pub fault: Option<Fault>,
    debouncer: &'a Debouncer<'a>,
    file: ModelFile<'a>,
    features: Features<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Features<'a> {
    Floats(&'a [f32]),
    Integers(&'a [i32]),
}

impl<const M: usize> Tagged<'_, M> {
    /// Whether a label is on, after debouncing.
    pub fn is_on(&self, label: usize) -> bool {
        self.debouncer.is_on(label)
    }

    /// The labels that this window turned on or off.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.debouncer.events()
    }

    /// [`ModelFile::is_unfamiliar`] of the window's features. The work is done in this call.
    #[inline]
    pub fn is_unfamiliar(&self) -> bool {
        match self.features {
            Features::Floats(features) => self.file.is_unfamiliar(features),
            Features::Integers(features) => self.file.is_unfamiliar(features),
        }
    }
}

/// A type of sample that weights of type `W` can tag: `f32` for any, and `i32` for integer ones.
pub trait Feeds<W: Weight>: Sample {
    #[doc(hidden)]
    fn score(
        model: &ModelView<W>,
        features: &[Self],
        scratch: Scratch,
        scores: &mut [u32],
    ) -> Result<(), PredictError>;
}

impl<W: Weight> Feeds<W> for f32 {
    #[inline]
    fn score(
        model: &ModelView<W>,
        features: &[f32],
        scratch: Scratch,
        scores: &mut [u32],
    ) -> Result<(), PredictError> {
        model.score(features, scratch, scores)
    }
}

impl<W: IntegerWeight> Feeds<W> for i32 {
    #[inline]
    fn score(
        model: &ModelView<W>,
        features: &[i32],
        scratch: Scratch,
        scores: &mut [u32],
    ) -> Result<(), PredictError> {
        model.score_integers(features, scratch, scores);
        Ok(())
    }
}

impl<'a, S: Feeds<W>, const C: usize, const D: usize, const M: usize, W: Weight>
    Tagger<'a, S, C, D, M, W>
{
    /// Starts tagging, with every label off.
    ///
    /// # Errors
    /// If the model has no window, or does not fit the memory. Neither happens with the memory
    /// that [`memory_for!`](crate::memory_for) gives for a built-in model.
    #[inline(always)]
    pub fn new<const WORDS: usize, const BANDS: usize>(
        model: &'a Model<'a, D, M, W>,
        memory: &'a mut Memory<S, C, WORDS, BANDS, impl Linking>,
    ) -> Result<Self, StreamError> {
        // All that follows is inlined, so that for a built-in model only its result is left.
        let file = model.file();
        let (plan, alarms) = match model.streaming() {
            Some(known) => (Plan::within(known.window, file)?, known.alarms),
            None => (Plan::of(file)?, file.alarms()),
        };
        Self::start(model.view(), (plan, alarms), memory)
    }

    /// Starts tagging with a model of `M` labels and up to `D` features, such as an update that a
    /// search has trained.
    ///
    /// ```
    /// # use aid_runtime::{Model, ModelView, include_model, memory_for, stream::Tagger};
    /// # static BUILT_IN: Model<1, 1> = include_model!("../../tests/models/oven.aid");
    /// # let received = BUILT_IN.file().bytes();
    /// const ROOM: usize = 64;
    /// let mut memory = memory_for!(BUILT_IN, room = ROOM);
    /// let model = ModelView::from_bytes(received).unwrap_or(*BUILT_IN.view());
    /// let mut tagger = Tagger::<f32, 1, ROOM, 1>::with_room(&model, &mut memory)?;
    /// let window = tagger.push_block(&mut &[[81.0], [82.0], [80.0], [83.0]][..])?;
    /// assert!(window.is_some_and(|window| window.prediction.has(0)));
    /// # Ok::<(), Box<dyn core::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::new`], and [`StreamError::Memory`] for more features or another number of labels.
    pub fn with_room<const WORDS: usize, const BANDS: usize>(
        model: &'a ModelView<'a, W>,
        memory: &'a mut Memory<S, C, WORDS, BANDS, impl Linking>,
    ) -> Result<Self, StreamError> {
        let file = model.file();
        if file.features() > D || file.labels() != M {
            return Err(StreamError::Memory);
        }
        Self::start(model, (Plan::of(file)?, file.alarms()), memory)
    }

    #[inline(always)]
    fn start<const WORDS: usize, const BANDS: usize>(
        model: &'a ModelView<'a, W>,
        (plan, alarms): (Plan<'a>, &'a [AlarmRecord]),
        memory: &'a mut Memory<S, C, WORDS, BANDS, impl Linking>,
    ) -> Result<Self, StreamError> {
        if plan.channels() != C {
            return Err(StreamError::Channels);
        }
        let view = memory.tagger(plan, (M, alarms))?;
        Ok(Self { model, view })
    }

    /// Takes one sample, and gives the tags of the window that it completes, if any.
    /// [`Stream::push`](super::Stream::push) has the rule for missing values.
    ///
    /// # Errors
    /// [`PredictError::Overflow`] if the samples are so large that a score is not finite. The
    /// window is then lost, and the stream goes on.
    #[inline]
    pub fn push(&mut self, sample: &[S; C]) -> Result<Option<Tagged<'_, M>>, PredictError> {
        match self.view.stages(sample) {
            true => Ok(None),
            false => self.push_unstaged(sample),
        }
    }

    #[cold]
    #[inline(never)]
    fn push_unstaged(&mut self, sample: &[S; C]) -> Result<Option<Tagged<'_, M>>, PredictError> {
        // `new` has checked the number of channels and of features.
        match self.view.push_block(&mut &sample[..]) {
            Some(untagged) => Self::tag(self.model, untagged),
            None => Ok(None),
        }
    }

    /// Takes samples off the front of `block`, as a sensor's FIFO or DMA gives them, until they
    /// complete a window. Call it again until it gives `None`, when the block is empty. The tags
    /// are those of single pushes, bit for bit.
    ///
    /// ```
    /// # use aid_runtime::{Model, include_model, memory_for, stream::Tagger};
    /// # static MODEL: Model<1, 1> = include_model!("../../tests/models/oven.aid");
    /// # let mut memory = memory_for!(MODEL);
    /// # let mut tagger = Tagger::new(&MODEL, &mut memory)?;
    /// let fifo = [[81.0], [82.0]].repeat(5);
    /// let (mut rest, mut hot) = (&fifo[..], Vec::new());
    /// while let Some(window) = tagger.push_block(&mut rest)? {
    ///     hot.push(window.is_on(0));
    /// }
    /// assert_eq!(hot, [false, true]);
    /// # Ok::<(), Box<dyn core::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::push`]. The rest of the block is still there.
    pub fn push_block(
        &mut self,
        block: &mut &[[S; C]],
    ) -> Result<Option<Tagged<'_, M>>, PredictError> {
        let mut values = block.as_flattened();
        let untagged = self.view.push_block(&mut values);
        *block = values.as_chunks().0;
        match untagged {
            Some(untagged) => Self::tag(self.model, untagged),
            None => Ok(None),
        }
    }

    /// Out of line, so that its buffers and those of the features are never on the stack together.
    /// It gives what a push does, so that the result is written once and never moved.
    #[inline(never)]
    fn tag<'t>(
        model: &'a ModelView<'a, W>,
        untagged: Untagged<'t, 'a, S>,
    ) -> Result<Option<Tagged<'t, M>>, PredictError> {
        let Window { features, fault } = untagged.window;
        let (mut room, mut scratch) = (MaybeUninit::uninit(), [MaybeUninit::uninit(); D]);
        let scratch = Scratch::new(scratch.get_mut(..features.len()).unwrap_or_default());
        let scores = cleared(&mut room);
        let words = words(scores);
        S::score(model, features, scratch, words)?;
        let debouncer = untagged.count(model.prediction(words));
        Ok(Some(Tagged {
            prediction: model.sized(scores),
            fault,
            debouncer,
            file: model.file(),
            features: match S::INTEGER {
                true => Features::Integers(must_cast_slice(features)),
                false => Features::Floats(must_cast_slice(features)),
            },
        }))
    }

    /// Makes the next sample start a window. Call it on a trigger, and after samples were lost.
    /// The labels stay as they are.
    pub fn restart(&mut self) {
        self.view.restart();
    }

    /// As [`Self::restart`], and turns every label off without an event.
    pub fn reset(&mut self) {
        self.view.reset();
    }
}
