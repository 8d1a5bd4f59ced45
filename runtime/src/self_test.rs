//! Checks on the chip that a few inputs give the bits that they gave on the host.
//!
//! A self-test is a list of words: the model's checksum, then for each case its input, the bits of
//! its logits, and 0 or 1 for each tag. An input is the `f32` features, or one window of samples.

use core::fmt;
use core::hint::black_box;

use bytemuck::{must_cast, must_cast_slice};

use crate::stream::{Feeds, Plan, Tagger};
use crate::{Model, ModelFile, PredictionView, Weight};

/// Why a self-test has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SelfTestError {
    /// The cases were exported with another model, or there are none.
    OtherModel,
    /// The model reads samples, so [`Tagger::self_test`] is the call to make.
    NeedsTagger,
    /// The case with this index does not give the host's tags and bits.
    Mismatch(usize),
}

impl fmt::Display for SelfTestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherModel => f.write_str("the self-test is not this model's; export it again"),
            Self::NeedsTagger => f.write_str("the model reads samples; test it through its tagger"),
            Self::Mismatch(case) => write!(f, "case {case} of the self-test differs from the host"),
        }
    }
}

impl core::error::Error for SelfTestError {}

impl<const D: usize, const M: usize, W: Weight> Model<'_, D, M, W> {
    /// Runs the cases that `aid export --self-test` wrote, and compares every bit with the host's.
    ///
    /// ```
    /// # static MODEL: aid_runtime::Model<3, 2> =
    /// #     aid_runtime::include_model!("../tests/models/pump.aid");
    /// # use aid_runtime::SelfTestError;
    /// # // The checksum, an input, its logits by hand, and its tags.
    /// # let checksum = u32::from_le_bytes(*MODEL.file().bytes().last_chunk().unwrap());
    /// # let case = [90.0, 2.0, 0.3, 6.0, -2.0, 4.5, -1.0].map(f32::to_bits);
    /// # let mut cases = [&[checksum][..], &case, &[1, 0]].concat();
    /// assert_eq!(MODEL.self_test(&cases), Ok(()));
    ///
    /// // As if the chip had got the last bit of a logit wrong.
    /// cases[4] ^= 1;
    /// assert_eq!(MODEL.self_test(&cases), Err(SelfTestError::Mismatch(0)));
    /// ```
    pub fn self_test(&self, cases: &[u32]) -> Result<(), SelfTestError> {
        if self.file().window_section().is_some() {
            return Err(SelfTestError::NeedsTagger);
        }
        run(self.file(), cases, D, |input, expected| {
            let features = must_cast_slice(input).first_chunk();
            let prediction = features.and_then(|features| self.predict(features).ok());
            prediction.is_some_and(|prediction| expected.is(prediction.view()))
        })
    }
}

impl<S: Feeds<W>, const C: usize, const D: usize, const M: usize, W: Weight>
    Tagger<'_, S, C, D, M, W>
{
    /// As [`Model::self_test`], from raw samples, so that the features are tested too. It ends
    /// with a [`reset`](Self::reset).
    pub fn self_test(&mut self, cases: &[u32]) -> Result<(), SelfTestError> {
        let file = self.model.file();
        let window = Plan::of(file).map_or(0, |plan| plan.window());
        let outcome = run(file, cases, window.saturating_mul(C), |input, expected| {
            self.restart();
            let (mut rest, mut agrees) = (input, false);
            while let Some((sample, later)) = rest.split_first_chunk::<C>() {
                let tagged = self.push(&sample.map(must_cast));
                agrees = matches!(tagged, Ok(Some(said)) if expected.is(said.prediction.view()));
                rest = later;
            }
            agrees
        });
        self.reset();
        outcome
    }
}

/// What the host said of one case.
#[derive(Clone, Copy)]
pub(crate) struct Expected<'a>(&'a [u32]);

impl Expected<'_> {
    pub(crate) fn is(self, prediction: PredictionView<'_>) -> bool {
        let (logits, tags) = (prediction.sum_bits(), prediction.tags());
        let words = logits.iter().copied().chain(tags.map(u32::from));
        words.eq(self.0.iter().copied())
    }
}

/// Asks `agrees` about each case, whose input has `input_words` words.
pub(crate) fn run(
    file: ModelFile<'_>,
    cases: &[u32],
    input_words: usize,
    mut agrees: impl FnMut(&[u32], Expected<'_>) -> bool,
) -> Result<(), SelfTestError> {
    // Otherwise the compiler could work out the answers, and the chip would be asked nothing.
    let cases = black_box(cases).split_first();
    let ours = cases.filter(|(checksum, _)| file.bytes().ends_with(&checksum.to_le_bytes()));
    let (_, mut rest) = ours.ok_or(SelfTestError::OtherModel)?;
    let mut case = 0;
    loop {
        let input = rest.split_off(..input_words);
        let both = input.zip(rest.split_off(..3 * file.labels()));
        let (input, expected) = both.ok_or(SelfTestError::OtherModel)?;
        if !agrees(input, Expected(expected)) {
            return Err(SelfTestError::Mismatch(case));
        }
        if rest.is_empty() {
            return Ok(());
        }
        case += 1;
    }
}
