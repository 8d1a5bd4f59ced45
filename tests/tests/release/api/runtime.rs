//! `aid-runtime`, with the feature `update`. The feature `c` adds no Rust item.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::panic::RefUnwindSafe;

use aid_runtime::stream::{
    Debouncer, Event, Fault, FaultKind, Feeds, Memory, Plan, Sample, Stream, StreamError, Tagged,
    Tagger, Trigger, Window, whole,
};
use aid_runtime::update::embedded_storage::nor_flash::NorFlash;
use aid_runtime::update::{Slots, UpdateError};
use aid_runtime::{
    IntegerWeight, LoadError, MISSING, Model, ModelFile, ModelView, Names, Part, Parts,
    PredictError, Prediction, PredictionView, SelfTestError, Source, Tag, Weight, WeightType,
};
use aid_tests::flash::Flash;

use super::{Auto, Plain, Threads, any, counts_up};

const _: i32 = MISSING;
const _: fn(f32) -> i32 = whole;

// aid_runtime
released! {
    impl for LoadError {
        case NotAModel;
        case Version(u16);
        case Truncated;
        case TrailingBytes;
        case Misaligned;
        case Damaged;
        case Malformed;
        case UnknownSection(u8);
        case Weights(WeightType);
        case Sizes { features: usize, labels: usize };
        case MissingPart(Part);
    }
    impl for PredictError {
        case NotFinite(usize);
        case Overflow;
        case InputLength;
        case SparseIndex(usize);
        case NeedsDenseInput;
        case ShortBuffer;
    }
    impl['a] for ModelFile<'a> {
        fn from_bytes(&'a [u8]) -> Result<Self, LoadError>;
        const fn length(&[u8]) -> Result<usize, LoadError>;
        const fn bytes(&Self) -> &'a [u8];
        const fn features(&Self) -> usize;
        const fn labels(&Self) -> usize;
        const fn weights(&Self) -> WeightType;
        const fn schema_hash(&Self) -> u32;
        fn label_names(&Self) -> Names<'a>;
        fn input_names(&Self) -> Names<'a>;
    }
    impl['a, const D: usize, const M: usize, W: Weight] for Model<'a, D, M, W> {
        fn from_bytes(&'a [u8]) -> Result<Self, LoadError>;
        fn with_parts(&'a [u8], &Parts<W>) -> Result<Self, LoadError>;
        const fn file(&Self) -> ModelFile<'a>;
        const fn view(&Self) -> &ModelView<'a, W>;
        fn predict(&Self, &[f32; D]) -> Result<Prediction<M>, PredictError>;
        fn self_test(&Self, &[u32]) -> Result<(), SelfTestError>;
    }
    impl[const D: usize, const M: usize, W: IntegerWeight] for Model<'_, D, M, W> {
        fn predict_integers(&Self, &[i32; D]) -> Prediction<M>;
    }
    impl for Part {
        enum Or, And, Independent, Dependent, Blend, Answers, Probabilities, Repeated, Pruned,
            AtLeastOne, BestKnown, Fills, Fractions, Basis;
    }
    impl[W: Weight] for Parts<W> {
        const NONE: Self;
        const ALL: Self;
        const fn with(Self, Part) -> Self;
    }
    impl[const M: usize] for Prediction<M> {
        fn view(&Self) -> PredictionView<'_>;
        fn has(&Self, usize) -> bool;
        fn tags(&Self) -> [bool; M];
        fn source(&Self, usize) -> Option<Source>;
        fn ranked(&Self) -> heapless::Vec<Tag, M>;
        fn probability(&Self, usize) -> f32;
        fn sum_bits(&Self) -> &[u32];
    }
    impl['a] for PredictionView<'a> {
        fn labels(Self) -> usize;
        fn has(Self, usize) -> bool;
        fn source(Self, usize) -> Option<Source>;
        fn probability(Self, usize) -> f32;
        fn sums(Self, usize) -> Option<[f32; 2]>;
        fn sum_bits(Self) -> &'a [u32];
    }
    impl for Source {
        case Independent;
        case Dependent;
        case Both;
        case LabelSet;
    }
    impl for Tag {
        pub label: usize;
        pub source: Source;
    }
    impl for SelfTestError {
        case OtherModel;
        case NeedsTagger;
        case Mismatch(usize);
    }
    impl['a, W: Weight] for ModelView<'a, W> {
        fn from_bytes(&'a [u8]) -> Result<Self, LoadError>;
        const fn new(ModelFile<'a>, &Parts<W>) -> Result<Self, LoadError>;
        const fn file(&Self) -> ModelFile<'a>;
        const fn work_words(&Self) -> usize;
        fn predict<'w>(&Self, &[f32], &'w mut [u32]) -> Result<PredictionView<'w>, PredictError>;
    }
    impl[W: IntegerWeight] for ModelView<'_, W> {
        fn predict_integers<'w>(&Self, &[i32], &'w mut [u32])
            -> Result<PredictionView<'w>, PredictError>;
    }
    impl for WeightType {
        enum F32, I16, I8;
        const fn name(Self) -> &'static str;
    }
}

// aid_runtime::stream
released! {
    impl['a] for Debouncer<'a> {
        const fn memory_words(usize) -> usize;
        fn new(&Plan<'_>, usize, &'a mut [u64]) -> Result<Self, StreamError>;
        fn reset(&mut Self);
        fn is_on(&Self, usize) -> bool;
    }
    impl for Event {
        case On(usize);
        case Off(usize);
        match On | Off;
    }
    impl[S: Sample, const C: usize, const WORDS: usize, const BANDS: usize]
        for Memory<S, C, WORDS, BANDS>
    {
        const fn new() -> Self;
    }
    impl['a] for Plan<'a> {
        const fn of(ModelFile<'a>) -> Result<Self, StreamError>;
        const fn channels(&Self) -> usize;
        const fn window(&Self) -> usize;
        const fn stride(&Self) -> usize;
        const fn rate(&Self) -> Option<f32>;
        const fn features(&Self) -> usize;
        const fn bands(&Self) -> usize;
        const fn is_integer(&Self) -> bool;
        const fn trigger(&Self) -> Trigger;
        const fn debounce(&Self) -> (u8, u8);
        const fn memory_words(&Self) -> usize;
    }
    impl for Trigger {
        enum NotNeeded, Needed, Unknown;
    }
    impl for Fault {
        pub channel: usize;
        pub kind: FaultKind;
    }
    impl for FaultKind {
        enum Missing, Stuck, OutOfRange;
    }
    impl[const M: usize] for Tagged<'_, M> {
        pub prediction: Prediction<M>;
        pub fault: Option<Fault>;
        fn is_on(&Self, usize) -> bool;
    }
    impl['a, S: Feeds<W>, const C: usize, const D: usize, const M: usize, W: Weight]
        for Tagger<'a, S, C, D, M, W>
    {
        fn new(&'a Model<'a, D, M, W>, &'a mut Memory<S, C, 64, 4>) -> Result<Self, StreamError>;
        fn self_test(&mut Self, &[u32]) -> Result<(), SelfTestError>;
        fn push<'s>(&'s mut Self, &[S; C]) -> Result<Option<Tagged<'s, M>>, PredictError>;
        fn restart(&mut Self);
        fn reset(&mut Self);
    }
    impl['a, S: Sample] for Stream<'a, S> {
        fn new(Plan<'a>, &'a mut [u64]) -> Result<Self, StreamError>;
        fn without_bands(Plan<'a>, &'a mut [u64]) -> Result<Self, StreamError>;
        fn push<'s>(&'s mut Self, &[S]) -> Result<Option<Window<'s, S>>, StreamError>;
        fn restart(&mut Self);
    }
    impl['a, S] for Window<'a, S> {
        pub features: &'a [S];
        pub fault: Option<Fault>;
    }
    impl for StreamError {
        enum NoWindow, BadPlan, Memory, SampleType, Channels, Bands;
    }
}

// aid_runtime::update
released! {
    impl[E] for UpdateError<E> {
        case Region;
        case NotBegun;
        case Model(LoadError);
        case Schema;
        case TooLarge;
        case NotApproved;
        case NoUpdate;
        case Flash(E);
        case NotWritten;
    }
    impl[F: NorFlash] for Slots<F> {
        fn open(F, Range<u32>, ModelFile<'_>) -> Result<Self, UpdateError<F::Error>>;
        fn active(&Self) -> Option<Range<u32>>;
        fn previous(&Self) -> Option<Range<u32>>;
        fn flash(&mut Self) -> &mut F;
        fn begin(&mut Self);
        fn received(&Self) -> usize;
        fn write(&mut Self, &[u8]) -> Result<(), UpdateError<F::Error>>;
        fn roll_back(&mut Self) -> Result<(), UpdateError<F::Error>>;
    }
}

implements!([Auto + Clone + Debug] for Names);
implements!([Auto + Copy + Debug] for ModelFile, Plan, Tagged<3>);
implements!([Auto + Copy + Debug] for Model<5, 3>, Model<5, 3, i16>, Model<5, 3, i8>);
implements!([Auto + Copy + Debug] for ModelView, ModelView<i16>, ModelView<i8>);
implements!([Auto + Copy + Debug] for Parts, Parts<i16>, Parts<i8>);
implements!([Auto + Copy + Debug + PartialEq] for Prediction<3>, PredictionView);
implements!([Auto + Copy + Debug + PartialEq] for Window<f32>, Window<i32>);
implements!([Auto + Debug] for Slots<Flash<4, 256>>);
implements!([Auto + Default] for Memory<f32, 3, 64, 4>, Memory<i32, 3, 64, 0>);
implements!([From<LoadError>] for UpdateError<u8>);
implements!([Iterator<Item = &'static str>] for Names<'static>);
implements!([Plain] for Part, Source, Tag, Event, Trigger, Fault);
implements!([Plain + Default + Display + Hash] for WeightType);
implements!([Plain + Display] for FaultKind);
implements!([Plain + Error] for LoadError, PredictError, SelfTestError);
implements!([Plain + Error] for StreamError, UpdateError<u8>);
implements!([Threads + Debug + RefUnwindSafe] for Debouncer);
implements!([Threads + RefUnwindSafe] for Tagger<f32, 3, 6, 2>, Tagger<i32, 3, 6, 2, i8>);
implements!([Threads + RefUnwindSafe] for Stream<f32>, Stream<i32>);
implements!([Weight] for f32, i16, i8);
implements!([IntegerWeight] for i16, i8);
implements!([Sample + Feeds<i16> + Feeds<i8>] for f32, i32);

/// What generic code may conclude from a bound.
fn bounds<W: Weight, I: IntegerWeight, S: Feeds<W>>() {
    fn weight<W: Weight + Copy + 'static>() {}
    fn sample<S: Sample + Copy + PartialOrd + 'static>() {}
    fn feeds<S: Feeds<W>, W: Weight>() {}
    let _: WeightType = const { W::TYPE };
    let _ = [weight::<W>, weight::<I>, sample::<S>];
    let _ = [feeds::<f32, W>, feeds::<i32, I>];
}

/// The default type of weights, and the order of a tagger's own parameters.
fn parameters<'a>(
    model: &'a Model<'a, 6, 2>,
    memory: &'a mut Memory<f32, 3, 64, 4>,
) -> Result<Tagger<'a, f32, 3, 6, 2>, StreamError> {
    let _: (&Model<6, 2, f32>, &ModelView) = (model, model.view());
    let _: Parts = Parts::<f32>::ALL;
    Tagger::new::<64, 4>(model, memory)
}

// A function pointer cannot state `impl Trait`, so these signatures are called.

fn sparse<'w, const D: usize, const M: usize, W: Weight>(
    (model, view): (&Model<D, M, W>, &ModelView<W>),
    pairs: impl IntoIterator<Item = (usize, f32)> + Copy,
    work: &'w mut [u32],
) -> Result<PredictionView<'w>, PredictError> {
    let _: Result<Prediction<M>, PredictError> = model.predict_sparse(only(pairs));
    view.predict_sparse(only(pairs), work)
}

fn sparse_integers<'w, const D: usize, const M: usize, W: IntegerWeight>(
    (model, view): (&Model<D, M, W>, &ModelView<W>),
    pairs: impl IntoIterator<Item = (usize, i32)> + Copy,
    work: &'w mut [u32],
) -> Result<PredictionView<'w>, PredictError> {
    let _: Result<Prediction<M>, PredictError> = model.predict_sparse_integers(only(pairs));
    view.predict_sparse_integers(only(pairs), work)
}

/// Hides every other trait of the argument.
fn only<T>(items: impl IntoIterator<Item = T>) -> impl IntoIterator<Item = T> {
    items
}

fn parts<W: Weight>(view: &ModelView<W>) -> impl Iterator<Item = Part> + use<W> {
    view.parts()
}

fn tags<'a>(view: PredictionView<'a>) -> impl ExactSizeIterator<Item = bool> + Auto + 'a {
    view.tags()
}

fn ranked<'a>(view: PredictionView<'a>) -> impl Iterator<Item = Tag> + Auto + 'a {
    view.ranked()
}

fn debounce(
    debouncer: &mut Debouncer,
    fault: Option<Fault>,
    tagged: impl Fn(usize) -> bool,
) -> impl Iterator<Item = Event> + Auto {
    debouncer.update(fault, tagged);
    Debouncer::events(debouncer)
}

fn events<const M: usize>(tagged: &Tagged<M>) -> impl Iterator<Item = Event> + Auto {
    tagged.events()
}

fn finish<F: embedded_storage::nor_flash::NorFlash>(
    slots: &mut Slots<F>,
    approve: impl FnOnce(&mut F, Range<u32>) -> bool,
) -> Result<(), UpdateError<F::Error>> {
    slots.finish(approve)
}
