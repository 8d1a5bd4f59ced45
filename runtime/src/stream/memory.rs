//! A tagger's buffers, sized at compile time.

use core::marker::PhantomData;

use super::Stream;
use super::view::{TaggerView, memory_words, words_with_room};
use crate::features::{AnyPlan, GRID, Linked, Linking, Plan, Sample, StreamError};
use crate::format::{AlarmRecord, ModelFile};

/// The buffers of a [`Tagger`](super::Tagger): `WORDS` words of 8 bytes, for samples of `C` values
/// of type `S`. If `BANDS` is 0, no code for a grid's frequency bands is linked. `L` says which
/// kinds of listed feature are: by default none, and with [`AnyPlan`](super::AnyPlan) all.
///
/// [`memory_for!`](crate::memory_for) fills these in from a built-in model, so that only its own
/// features are linked. Name them yourself to leave room for models that arrive in the field:
///
/// ```
/// use aid_runtime::stream::{AnyPlan, Memory};
///
/// let mut memory = Memory::<f32, 3, 512, 16>::new();
/// assert_eq!(size_of_val(&memory), 4096);
/// let mut for_any_features = Memory::<f32, 3, 512, 16, AnyPlan>::new();
/// ```
pub struct Memory<S, const C: usize, const WORDS: usize, const BANDS: usize, L = Linked<GRID>> {
    words: [u64; WORDS],
    choices: PhantomData<(S, L)>,
}

impl<S: Sample, const C: usize, const WORDS: usize, const BANDS: usize, L: Linking>
    Memory<S, C, WORDS, BANDS, L>
{
    /// Zeroed memory, which can be a `static`.
    pub const fn new() -> Self {
        Self {
            words: [0; WORDS],
            choices: PhantomData,
        }
    }

    #[inline(always)]
    pub(super) fn tagger<'a>(
        &'a mut self,
        plan: Plan<'a>,
        labels: (usize, &'a [AlarmRecord]),
    ) -> Result<TaggerView<'a, S>, StreamError> {
        TaggerView::with_alarms(plan, labels, &mut self.words, Stream::linking::<L, BANDS>)
    }
}

impl<S: Sample, const C: usize, const WORDS: usize, const BANDS: usize, L: Linking> Default
    for Memory<S, C, WORDS, BANDS, L>
{
    fn default() -> Self {
        Self::new()
    }
}

/// The [`Memory`](crate::stream::Memory) that a built-in model's tagger needs, and no more.
///
/// The [`stream`](crate::stream) module shows it in use. A model without a window does not compile:
///
/// ```compile_fail,E0080
/// # use aid_runtime::{Model, include_model, memory_for};
/// static MODEL: Model<3, 2> = include_model!("../../tests/models/pump.aid");
/// let memory = memory_for!(MODEL);
/// ```
///
/// `memory_for!(MODEL, room = 128)` is for [`Tagger::with_room`](crate::stream::Tagger::with_room).
/// It has room for 128 features, and links every kind.
#[macro_export]
macro_rules! memory_for {
    ($model:path $(, room = $room:expr)? $(,)?) => {{
        const __NEEDS: $crate::stream::internal::Needs =
            $crate::stream::internal::Needs::of($model.file())$(.with_room($model.file(), $room))?;
        $crate::stream::Memory::<
            <() as $crate::stream::internal::Named<{ __NEEDS.integer }>>::Sample,
            { __NEEDS.channels },
            { __NEEDS.words },
            { __NEEDS.bands },
            $crate::stream::internal::Linked<{ __NEEDS.code }>,
        >::new()
    }};
}

/// The parameters of a model's [`Memory`].
pub struct Needs {
    /// Whether samples are `i32`.
    pub integer: bool,
    /// `C`.
    pub channels: usize,
    /// `WORDS`.
    pub words: usize,
    /// `BANDS`.
    pub bands: usize,
    /// The bits of `L`.
    pub code: u32,
}

impl Needs {
    /// For the compiler, where a panic is a compile error.
    pub const fn of(file: ModelFile<'_>) -> Self {
        match Plan::of(file) {
            Ok(plan) => Self {
                integer: plan.is_integer(),
                channels: plan.channels(),
                words: memory_words(&plan, file.labels()),
                bands: plan.bands(),
                code: match plan.section.list() {
                    Some(list) => list
                        .needs()
                        .expect("the model's list of features is damaged"),
                    None => GRID,
                },
            },
            Err(error) => panic!("{}", error.message()),
        }
    }

    /// Those of the same `file`, for any plan of up to so many features in buffers of its size.
    #[must_use]
    pub const fn with_room(mut self, file: ModelFile<'_>, features: usize) -> Self {
        assert!(
            file.features() <= features,
            "the built-in model has more features than the room"
        );
        if let Ok(plan) = Plan::of(file) {
            self.words = words_with_room(&plan, file.labels(), features);
        }
        (self.bands, self.code) = (1, AnyPlan::CODE);
        self
    }
}

/// Names the type of sample of a plan.
pub trait Named<const INTEGER: bool> {
    /// `S`.
    type Sample: Sample;
}

impl Named<false> for () {
    type Sample = f32;
}

impl Named<true> for () {
    type Sample = i32;
}
