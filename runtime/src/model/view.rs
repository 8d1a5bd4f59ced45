//! A model whose sizes are known only at run time.

use core::fmt;

use super::logit::Logit;
use super::parts::needed_parts;
use super::pipeline::{Pipeline, SCORE_WORDS, Scores};
use super::prediction::Reading;
use super::{IntegerWeight, Parts, PredictError, PredictionView, Weight, integer};
use crate::format::{Feed, LoadError, ModelFile, Part, Sections, attempt, require};
use crate::kernel::{self, Scratch};

/// A model of any size, with weights of type `W`. The caller lends it the memory to work in.
///
/// ```
/// use aid_runtime::ModelView;
///
/// # static MODEL: aid_runtime::Model<3, 2> =
/// #     aid_runtime::include_model!("../../tests/models/pump.aid");
/// # let bytes = MODEL.file().bytes();
/// let model: ModelView = ModelView::from_bytes(bytes)?;
/// let mut work = vec![0; model.work_words()];
/// let prediction = model.predict(&[90.0, 2.0, 0.1], &mut work)?;
/// assert!(prediction.tags().eq([true, false]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct ModelView<'a, W: Weight = f32> {
    file: ModelFile<'a>,
    pub(super) pipeline: Pipeline<'a, W::Logit>,
}

impl<'a, W: Weight> ModelView<'a, W> {
    /// Checks and opens a model, linking every [`Part`]. See [`ModelFile::from_bytes`].
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        Self::new(ModelFile::from_bytes(bytes)?, &Parts::ALL)
    }

    /// Checks the contents of a file, and refuses it if it needs more than these parts.
    pub const fn new(file: ModelFile<'a>, parts: &Parts<W>) -> Result<Self, LoadError> {
        if file.weights() as u8 != W::TYPE as u8 {
            return Err(LoadError::Weights(file.weights()));
        }
        let sections = require!(Sections::parse(file, W::TYPE), LoadError::Malformed);
        let pipeline = attempt!(parts.select(sections));
        Ok(Self { file, pipeline })
    }

    /// The model's sizes, names and bytes.
    pub const fn file(&self) -> ModelFile<'a> {
        self.file
    }

    /// The parts that the model needs.
    pub fn parts(&self) -> impl Iterator<Item = Part> + use<W> {
        needed_parts(&self.pipeline.sections)
    }

    /// The length of the buffer that a prediction works in: one word for each feature and four
    /// for each label. A sparse input needs only the labels' words.
    pub const fn work_words(&self) -> usize {
        self.pipeline.sections.features + SCORE_WORDS * self.pipeline.sections.labels
    }

    /// See [`Model::predict`](crate::Model::predict).
    pub fn predict<'w>(
        &self,
        features: &[f32],
        work: &'w mut [u32],
    ) -> Result<PredictionView<'w>, PredictError> {
        let (scores, scratch) = self.split_for(features.len(), work)?;
        self.score(features, scratch, scores)?;
        Ok(self.prediction(scores))
    }

    /// See [`Model::predict_sparse`](crate::Model::predict_sparse).
    pub fn predict_sparse<'w>(
        &self,
        features: impl IntoIterator<Item = (usize, f32)>,
        work: &'w mut [u32],
    ) -> Result<PredictionView<'w>, PredictError> {
        let (scores, _) = self.split(work)?;
        W::sparse(&self.pipeline.sections, features.into_iter(), scores)?;
        self.decide(scores);
        Ok(self.prediction(scores))
    }

    #[inline]
    pub(crate) fn score(
        &self,
        features: &[f32],
        scratch: Scratch<'_>,
        scores: &mut [u32],
    ) -> Result<(), PredictError> {
        W::dense(&self.pipeline, features, scratch, scores)?;
        self.decide(scores);
        Ok(())
    }

    /// Everything after the dot products.
    #[inline]
    fn decide(&self, scores: &mut [u32]) {
        let scores = &mut Scores::new(scores);
        (self.pipeline.feed)(&self.pipeline, scores);
        (self.pipeline.aggregate)(&self.pipeline, scores);
        if let Some(rule) = self.pipeline.rule {
            rule(&self.pipeline, scores);
        }
    }

    #[inline]
    pub(crate) fn prediction<'w>(&self, words: &'w [u32]) -> PredictionView<'w> {
        PredictionView::new(words, Reading::of(&self.pipeline.sections))
    }

    fn split<'w>(
        &self,
        work: &'w mut [u32],
    ) -> Result<(&'w mut [u32], &'w mut [u32]), PredictError> {
        let halves = work.split_at_mut_checked(SCORE_WORDS * self.pipeline.sections.labels);
        halves.ok_or(PredictError::ShortBuffer)
    }

    fn split_for<'w>(
        &self,
        features: usize,
        work: &'w mut [u32],
    ) -> Result<(&'w mut [u32], Scratch<'w>), PredictError> {
        if features != self.pipeline.sections.features {
            return Err(PredictError::InputLength);
        }
        let (scores, rest) = self.split(work)?;
        let scratch = rest.get_mut(..features).ok_or(PredictError::ShortBuffer)?;
        Ok((scores, Scratch::reusing(scratch)))
    }
}

impl<W: IntegerWeight> ModelView<'_, W> {
    /// See [`Model::predict_integers`](crate::Model::predict_integers).
    pub fn predict_integers<'w>(
        &self,
        features: &[i32],
        work: &'w mut [u32],
    ) -> Result<PredictionView<'w>, PredictError> {
        let (scores, scratch) = self.split_for(features.len(), work)?;
        self.score_integers(features, scratch, scores);
        Ok(self.prediction(scores))
    }

    /// See [`Model::predict_sparse_integers`](crate::Model::predict_sparse_integers).
    pub fn predict_sparse_integers<'w>(
        &self,
        features: impl IntoIterator<Item = (usize, i32)>,
        work: &'w mut [u32],
    ) -> Result<PredictionView<'w>, PredictError> {
        let (scores, _) = self.split(work)?;
        integer::sparse::<W, i32>(&self.pipeline.sections, features.into_iter(), scores)?;
        self.decide(scores);
        Ok(self.prediction(scores))
    }

    #[inline]
    pub(crate) fn score_integers(
        &self,
        features: &[i32],
        scratch: Scratch<'_>,
        scores: &mut [u32],
    ) {
        let levels = match self.pipeline.levels {
            Some(step) => step(&self.pipeline.sections, features, scratch),
            None => kernel::levels(self.pipeline.sections.scaler, features, scratch),
        };
        W::product(self.pipeline.sections.panels, levels, scores);
        self.pipeline.add_terms(levels, scores);
        self.decide(scores);
    }
}

/// Stops a prediction after h², and tells whether h² was given each label. The host explains a tag
/// with this.
pub fn labels_given<'w, W: Weight>(
    model: &ModelView<'_, W>,
    features: &[f32],
    work: &'w mut [u32],
) -> Result<impl Iterator<Item = bool> + use<'w, W>, PredictError> {
    let (scores, scratch) = model.split_for(features.len(), work)?;
    W::dense(&model.pipeline, features, scratch, scores)?;
    let mut scores = Scores::new(scores);
    (model.pipeline.feed)(&model.pipeline, &mut scores);
    let repeated = model.pipeline.sections.feed == Some(Feed::Repeated);
    let labels = scores.tags.iter().zip(scores.margins);
    Ok(labels.map(move |(&joined, given)| {
        if repeated {
            joined != 0
        } else {
            *given != Logit::ZERO
        }
    }))
}

impl<W: Weight> fmt::Debug for ModelView<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ModelView").field(&self.file).finish()
    }
}
