//! A model whose sizes are in its type.

use core::fmt;
use core::mem::MaybeUninit;

use bytemuck::must_cast_slice;

use super::pipeline::{SCORE_WORDS, words};
use super::prediction::Reading;
use super::{IntegerWeight, ModelView, Parts, PredictError, Prediction, Weight};
use crate::format::{LoadError, ModelFile, Streaming, attempt};
use crate::kernel::{Scratch, cleared, copied};

/// A model with `D` features, `M` labels and weights of type `W`, which it borrows.
///
/// A prediction takes a word of stack for each feature and four for each label.
///
/// ```
/// use aid_runtime::{Model, PredictError, include_model};
///
/// static MODEL: Model<3, 2> = include_model!("../../tests/models/pump.aid");
///
/// assert!(MODEL.predict(&[90.0, 2.0, 0.1])?.has(0));
/// assert_eq!(MODEL.predict(&[90.0, f32::NAN, 0.1]), Err(PredictError::NotFinite(1)));
/// # Ok::<(), PredictError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Model<'a, const D: usize, const M: usize, W: Weight = f32>(
    pub(super) ModelView<'a, W>,
    pub(super) Option<&'a Streaming<'a>>,
);

impl<'a, const D: usize, const M: usize, W: Weight> Model<'a, D, M, W> {
    /// Checks and opens a model that arrived at run time, linking every [`Part`](crate::Part).
    /// `bytes` must be the model and nothing more, at an address that is a multiple of four.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        Self::with_parts(bytes, &Parts::ALL)
    }

    /// As [`from_bytes`](Self::from_bytes), linking only these parts.
    pub fn with_parts(bytes: &'a [u8], parts: &Parts<W>) -> Result<Self, LoadError> {
        Self::new(ModelFile::from_bytes(bytes)?, parts)
    }

    pub(crate) const fn new(file: ModelFile<'a>, parts: &Parts<W>) -> Result<Self, LoadError> {
        let (features, labels) = (file.features(), file.labels());
        if features != D || labels != M {
            return Err(LoadError::Sizes { features, labels });
        }
        Ok(Self(attempt!(ModelView::new(file, parts)), None))
    }

    /// The model's sizes, names and bytes.
    pub const fn file(&self) -> ModelFile<'a> {
        self.0.file()
    }

    /// Those of a built-in model that has a window.
    #[inline(always)]
    pub(crate) const fn streaming(&self) -> Option<&'a Streaming<'a>> {
        self.1
    }

    /// The same model, without its sizes in the type.
    pub const fn view(&self) -> &ModelView<'a, W> {
        &self.0
    }

    /// Tags one example.
    ///
    /// NaN marks a missing feature, and is an error unless the model has a fill for it. An
    /// infinite feature is always one. An integer model saturates a feature that is far outside
    /// its training range.
    pub fn predict(&self, features: &[f32; D]) -> Result<Prediction<M>, PredictError> {
        let (mut room, mut scratch) = (MaybeUninit::uninit(), [MaybeUninit::uninit(); D]);
        let scores = cleared(&mut room);
        self.0
            .score(features, Scratch::new(&mut scratch), words(scores))?;
        Ok(self.0.sized(scores))
    }

    /// Tags one example from the index and value of each feature that is not zero, sorted by
    /// index. The bits are those that [`predict`](Self::predict) gives.
    ///
    /// The cost follows the number of pairs, unless `f32` weights were trained on centred
    /// features, whose zeros count too. It takes no stack for the features.
    ///
    /// ```
    /// # static MODEL: aid_runtime::Model<3, 2> =
    /// #     aid_runtime::include_model!("../../tests/models/pump.aid");
    /// assert_eq!(MODEL.predict_sparse([(0, 90.0), (2, 0.5)]), MODEL.predict(&[90.0, 0.0, 0.5]));
    /// ```
    pub fn predict_sparse(
        &self,
        features: impl IntoIterator<Item = (usize, f32)>,
    ) -> Result<Prediction<M>, PredictError> {
        let mut scores = [[0; M]; _];
        self.0.predict_sparse(features, words(&mut scores))?;
        Ok(self.0.sized(&scores))
    }
}

impl<W: Weight> ModelView<'_, W> {
    /// The prediction in the scores of a model with `M` labels.
    #[inline(always)]
    pub(crate) fn sized<const M: usize>(&self, scores: &[[u32; M]; SCORE_WORDS]) -> Prediction<M> {
        Prediction {
            logits: copied(scores.first_chunk().unwrap_or(&[[0; M]; 2])),
            tags: *must_cast_slice(&scores[3]).first_chunk().unwrap_or(&[0; M]),
            reading: Reading::of(&self.pipeline.sections),
        }
    }
}

impl<const D: usize, const M: usize, W: IntegerWeight> Model<'_, D, M, W> {
    /// Tags one example with no floating point at all. The bits are those that
    /// [`predict`](Self::predict) gives for the same numbers. [`MISSING`](crate::MISSING) marks a
    /// missing feature.
    ///
    /// ```
    /// use aid_runtime::{Model, include_model};
    ///
    /// static MODEL: Model<3, 2, i16> = include_model!("../../tests/models/pump-i16.aid");
    ///
    /// assert_eq!(MODEL.predict_integers(&[90, 2, 0]).tags(), [true, false]);
    /// ```
    pub fn predict_integers(&self, features: &[i32; D]) -> Prediction<M> {
        let (mut room, mut scratch) = (MaybeUninit::uninit(), [MaybeUninit::uninit(); D]);
        let scores = cleared(&mut room);
        self.0
            .score_integers(features, Scratch::new(&mut scratch), words(scores));
        self.0.sized(scores)
    }

    /// As [`predict_sparse`](Self::predict_sparse), with no floating point at all.
    pub fn predict_sparse_integers(
        &self,
        features: impl IntoIterator<Item = (usize, i32)>,
    ) -> Result<Prediction<M>, PredictError> {
        let mut scores = [[0; M]; _];
        self.0
            .predict_sparse_integers(features, words(&mut scores))?;
        Ok(self.0.sized(&scores))
    }
}

impl<const D: usize, const M: usize, W: Weight> fmt::Debug for Model<'_, D, M, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.file()).finish()
    }
}
