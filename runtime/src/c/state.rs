//! A loaded model with its latest prediction and its stream.

use bytemuck::must_cast_slice;

use super::engine::{Engine, Input, Number, View};
use super::status::Error;
use crate::model::{Reading, SCORE_WORDS};
use crate::stream::internal::{TaggerView, memory_words};
use crate::stream::{Event, FaultKind, Plan, Sample, Stream};
use crate::{ModelFile, PredictionView, self_test};

/// What `aid_model` holds. Its borrows last as long as the C program keeps its word.
pub struct State {
    pub file: ModelFile<'static>,
    predictor: Predictor,
    running: Option<Running>,
}

struct Predictor {
    engine: &'static Engine,
    view: View,
    work: &'static mut [u32],
    /// How many words at the start of `work` are a prediction, and how to read them.
    latest: Option<(usize, Reading)>,
}

struct Running {
    plan: Plan<'static>,
    tagger: AnyTagger,
    /// Whether the latest push has completed a window, whose features are then still there.
    has_window: bool,
    /// Set with the tagger, so that a program with integer samples links no code for floats.
    push: fn(&mut AnyTagger, &mut Predictor, &[u32]) -> Result<Window, Error>,
}

pub enum AnyTagger {
    Floats(TaggerView<'static, f32>),
    Integers(TaggerView<'static, i32>),
}

/// Evaluates one expression for whichever type of tagger there is.
macro_rules! on_any {
    ($tagger:expr, $name:ident => $body:expr) => {
        match $tagger {
            AnyTagger::Floats($name) => $body,
            AnyTagger::Integers($name) => $body,
        }
    };
}

/// A type of sample, and its place in [`AnyTagger`].
pub trait Streamed: Sample {
    const NUMBER: Number;
    const ERASE: fn(TaggerView<'static, Self>) -> AnyTagger;
    fn recover(tagger: &mut AnyTagger) -> Option<&mut TaggerView<'static, Self>>;
}

macro_rules! streamed {
    ($sample:ty, $number:ident, $variant:ident) => {
        impl Streamed for $sample {
            const NUMBER: Number = Number::$number;
            const ERASE: fn(TaggerView<'static, Self>) -> AnyTagger = AnyTagger::$variant;

            fn recover(tagger: &mut AnyTagger) -> Option<&mut TaggerView<'static, Self>> {
                match tagger {
                    AnyTagger::$variant(view) => Some(view),
                    _ => None,
                }
            }
        }
    };
}

streamed!(f32, Float, Floats);
streamed!(i32, Integer, Integers);

/// `aid_window`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Window {
    pub complete: bool,
    pub fault: u8,
    pub channel: usize,
}

/// `AID_FAULT_…`.
pub fn fault_code(kind: Option<FaultKind>) -> u8 {
    match kind {
        None => 0,
        Some(FaultKind::Missing) => 1,
        Some(FaultKind::Stuck) => 2,
        Some(FaultKind::OutOfRange) => 3,
    }
}

/// `AID_OFF` and its kin.
#[derive(Clone, Copy, Debug)]
pub enum LabelState {
    Off,
    On,
    TurnedOff,
    TurnedOn,
}

impl Predictor {
    fn predict(&mut self, features: Input<'_>) -> Result<PredictionView<'_>, Error> {
        self.latest = None;
        let prediction = (self.engine.predict)(&self.view, features, self.work)?;
        self.latest = Some((SCORE_WORDS * prediction.labels(), prediction.reading));
        Ok(prediction)
    }
}

impl State {
    pub fn new(
        engine: &'static Engine,
        file: ModelFile<'static>,
        work: &'static mut [u32],
    ) -> Result<Self, Error> {
        Ok(Self {
            file,
            predictor: Predictor {
                engine,
                view: (engine.open)(file)?,
                work,
                latest: None,
            },
            running: None,
        })
    }

    /// Predicts from `features`. If the caller could not even give them, the prediction before is
    /// gone all the same: it must not pass for this one's.
    pub fn predict(&mut self, features: Result<Input<'_>, Error>) -> Result<(), Error> {
        self.predictor.latest = None;
        self.predictor.predict(features?).map(drop)
    }

    pub fn latest(&self) -> Result<PredictionView<'_>, Error> {
        let (length, reading) = self.predictor.latest.ok_or(Error::NoPrediction)?;
        let words = self.predictor.work.get(..length).unwrap_or_default();
        Ok(PredictionView::new(words, reading))
    }

    /// Starts a stream in the memory that `lend` gives for a number of words.
    pub fn start<S: Streamed>(
        &mut self,
        lend: impl FnOnce(usize) -> Result<&'static mut [u64], Error>,
    ) -> Result<(), Error> {
        // The old stream may be in the very memory that is about to be lent.
        self.running = None;
        let (plan, labels) = (Plan::of(self.file)?, self.file.labels());
        let memory = lend(memory_words(&plan, labels))?;
        self.running = Some(Running {
            plan,
            tagger: S::ERASE(TaggerView::new(plan, self.file, memory, Stream::new)?),
            has_window: false,
            push: |tagger, predictor, sample| {
                let tagger = S::recover(tagger).ok_or(Error::SampleType)?;
                let Some(untagged) = tagger.push(must_cast_slice(sample))? else {
                    return Ok(Window::default());
                };
                let fault = untagged.window.fault;
                untagged.tag(
                    |features| predictor.predict(Input(S::NUMBER, must_cast_slice(features))),
                    |prediction| *prediction,
                )?;
                Ok(Window {
                    complete: true,
                    fault: fault_code(fault.map(|fault| fault.kind)),
                    channel: fault.map_or(0, |fault| fault.channel),
                })
            },
        });
        Ok(())
    }

    pub fn push(&mut self, Input(number, sample): Input<'_>) -> Result<Window, Error> {
        let running = self.running.as_mut().ok_or(Error::NotStarted)?;
        if number != running.number() {
            return Err(Error::SampleType);
        }
        let window = (running.push)(&mut running.tagger, &mut self.predictor, sample);
        running.has_window = window.is_ok_and(|window| window.complete);
        window
    }

    pub fn is_unfamiliar(&self, Input(number, features): Input<'_>) -> Result<bool, Error> {
        if features.len() != self.file.features() {
            return Err(Error::InputLength);
        }
        Ok(match number {
            Number::Float => self.file.is_unfamiliar(must_cast_slice::<_, f32>(features)),
            Number::Integer => self.file.is_unfamiliar(must_cast_slice::<_, i32>(features)),
        })
    }

    pub fn is_window_unfamiliar(&self) -> Result<bool, Error> {
        let running = self.running.as_ref().ok_or(Error::NotStarted)?;
        if !running.has_window {
            return Err(Error::NoPrediction);
        }
        Ok(on_any!(&running.tagger, view => self.file.is_unfamiliar(view.features())))
    }

    pub fn states(&self) -> Result<impl ExactSizeIterator<Item = LabelState>, Error> {
        let running = self.running.as_ref().ok_or(Error::NotStarted)?;
        let debouncer = on_any!(&running.tagger, view => view.debouncer());
        let mut events = debouncer.events().peekable();
        Ok((0..self.file.labels()).map(move |label| {
            match events.next_if(|&(Event::On(changed) | Event::Off(changed))| changed == label) {
                Some(Event::On(_)) => LabelState::TurnedOn,
                Some(Event::Off(_)) => LabelState::TurnedOff,
                None if debouncer.is_on(label) => LabelState::On,
                None => LabelState::Off,
            }
        }))
    }

    pub fn restart(&mut self) -> Result<(), Error> {
        let running = self.running.as_mut().ok_or(Error::NotStarted)?;
        on_any!(&mut running.tagger, view => view.restart());
        Ok(())
    }

    pub fn reset(&mut self) -> Result<(), Error> {
        let running = self.running.as_mut().ok_or(Error::NotStarted)?;
        on_any!(&mut running.tagger, view => view.reset());
        running.has_window = false;
        Ok(())
    }

    pub fn self_test(&mut self, cases: &[u32]) -> Result<(), Error> {
        let file = self.file;
        let outcome = if file.window_section().is_some() {
            let running = self.running.as_ref().ok_or(Error::NotStarted)?;
            let (number, channels) = (running.number(), running.plan.channels());
            let words = channels.saturating_mul(running.plan.window());
            let outcome = self_test::run(file, cases, words, |mut input, expected| {
                let mut last = self.restart().map(|()| Window::default());
                while let Some(sample) = input.split_off(..channels) {
                    last = self.push(Input(number, sample));
                }
                last.is_ok_and(|last| last.complete) && self.latest().is_ok_and(|p| expected.is(p))
            });
            self.reset()?;
            outcome
        } else {
            self_test::run(file, cases, file.features(), |input, expected| {
                let prediction = self.predictor.predict(Input(Number::Float, input));
                prediction.is_ok_and(|prediction| expected.is(prediction))
            })
        };
        self.predictor.latest = None;
        Ok(outcome?)
    }
}

impl Running {
    fn number(&self) -> Number {
        match self.tagger {
            AnyTagger::Floats(_) => Number::Float,
            AnyTagger::Integers(_) => Number::Integer,
        }
    }
}
