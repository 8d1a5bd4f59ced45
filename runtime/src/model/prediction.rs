//! What a model says of one example.

use super::pipeline::SCORE_WORDS;
use crate::format::{Aggregation, Sections};

/// What set a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Source {
    /// h¹, which sees the features alone.
    Independent = 1,
    /// h², which also sees the other labels.
    Dependent = 2,
    /// Both h¹ and h².
    Both = 3,
    /// Neither was enough: the model always gives a label, or a label set seen in training.
    LabelSet = 4,
}

impl Source {
    #[inline]
    pub(crate) fn code(independent: bool, dependent: bool) -> u8 {
        u8::from(independent) | u8::from(dependent) << 1
    }
}

/// A label that is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Tag {
    /// The index of the label.
    pub label: usize,
    /// What set it.
    pub source: Source,
}

/// How to read a prediction's words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    /// The bits of the log-odds of an integer logit of 1; zero if the logits are floats.
    unit: u32,
    /// The code of the [`Source`] whose logits rank the labels. With an enum here, a `Result` would
    /// keep its tag in the spare values, and be copied out of alignment at ten times the cost.
    ranked_by: u32,
}

impl Reading {
    #[inline]
    pub(crate) fn of(sections: &Sections<'_>) -> Self {
        let ranked_by = match sections.aggregation {
            Aggregation::Independent => Source::Independent,
            Aggregation::Dependent => Source::Dependent,
            _ => Source::Both,
        } as u32;
        let unit = sections.unit.to_bits();
        Self { unit, ranked_by }
    }
}

/// The tags and scores of one example, for a [`Model`](crate::Model) with `M` labels.
///
/// ```
/// use aid_runtime::Source;
///
/// # static MODEL: aid_runtime::Model<3, 2> =
/// #     aid_runtime::include_model!("../../tests/models/pump.aid");
/// let prediction = MODEL.predict(&[90.0, 2.0, 0.45])?;
/// let ranked = prediction.ranked();
/// assert_eq!((ranked[0].label, ranked[0].source), (0, Source::Both));
/// assert_eq!((ranked[1].label, ranked[1].source), (1, Source::Dependent));
/// assert!(prediction.probability(0) > prediction.probability(1));
/// # Ok::<(), aid_runtime::PredictError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
// In the compiler's own order, a prediction of 16 or 24 labels is moved once more, by `memcpy`.
#[repr(C)]
pub struct Prediction<const M: usize> {
    pub(crate) logits: [[u32; M]; 2],
    pub(crate) reading: Reading,
    pub(crate) tags: [u8; M],
}

impl<const M: usize> Prediction<M> {
    /// The same prediction, without its size in the type.
    pub fn view(&self) -> PredictionView<'_> {
        PredictionView {
            logits: self.logits.as_flattened(),
            tags: &self.tags,
            reading: self.reading,
        }
    }

    /// Whether a label is on. One that the model does not have is off.
    pub fn has(&self, label: usize) -> bool {
        self.view().has(label)
    }

    /// Whether each label is on.
    pub fn tags(&self) -> [bool; M] {
        core::array::from_fn(|label| self.has(label))
    }

    /// What set a label, if it is on.
    pub fn source(&self, label: usize) -> Option<Source> {
        self.view().source(label)
    }

    /// The labels that are on, the likeliest first.
    pub fn ranked(&self) -> heapless::Vec<Tag, M> {
        let mut ranked = heapless::Vec::new();
        for tag in self.view().ranked() {
            // There is room for every label.
            let _ = ranked.push(tag);
        }
        ranked
    }

    /// See [`PredictionView::probability`].
    pub fn probability(&self, label: usize) -> f32 {
        self.view().probability(label)
    }

    /// See [`PredictionView::sum_bits`].
    pub fn sum_bits(&self) -> &[u32] {
        self.view().sum_bits()
    }
}

/// The tags and scores of one example, for any number of labels.
///
/// Only [`probability`](Self::probability) and [`sums`](Self::sums) use floating point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PredictionView<'a> {
    logits: &'a [u32],
    tags: &'a [u8],
    pub(crate) reading: Reading,
}

impl<'a> PredictionView<'a> {
    /// The prediction that the words of [`Scores`](super::Scores) hold.
    #[inline]
    pub(crate) fn new(scores: &'a [u32], reading: Reading) -> Self {
        let labels = scores.len() / SCORE_WORDS;
        let tags = bytemuck::must_cast_slice(scores.get(3 * labels..).unwrap_or_default());
        Self {
            logits: scores.get(..2 * labels).unwrap_or_default(),
            tags: tags.get(..labels).unwrap_or_default(),
            reading,
        }
    }

    /// The number of labels, on or off.
    #[inline]
    pub fn labels(self) -> usize {
        self.tags.len()
    }

    /// Whether a label is on. One that the model does not have is off.
    #[inline]
    pub fn has(self, label: usize) -> bool {
        self.source(label).is_some()
    }

    /// Whether each label is on.
    pub fn tags(self) -> impl ExactSizeIterator<Item = bool> + 'a {
        (0..self.labels()).map(move |label| self.has(label))
    }

    /// What set a label, if it is on.
    #[inline]
    pub fn source(self, label: usize) -> Option<Source> {
        match self.tags.get(label)? {
            0 => None,
            1 => Some(Source::Independent),
            2 => Some(Source::Dependent),
            3 => Some(Source::Both),
            _ => Some(Source::LabelSet),
        }
    }

    /// The labels that are on, by falling [`probability`](Self::probability). It stores nothing,
    /// and so looks at every label for each that it gives.
    pub fn ranked(self) -> impl Iterator<Item = Tag> + 'a {
        let mut last = None;
        core::iter::from_fn(move || {
            let on = (0..self.labels()).filter(|&label| self.has(label));
            let places = on.map(|label| (!self.order(self.ranking_sum(label)), label));
            let (order, label) = places.filter(|&place| Some(place) > last).min()?;
            last = Some((order, label));
            self.source(label).map(|source| Tag { label, source })
        })
    }

    /// The larger of the probabilities that h¹ and h² give a label; where one of the two decides
    /// alone, that one's. Tuned thresholds can set a label below 0.5. It is 0 for a label that the
    /// model does not have.
    #[inline]
    pub fn probability(self, label: usize) -> f32 {
        if label < self.labels() {
            sigmoid(self.log_odds(self.ranking_sum(label)))
        } else {
            0.0
        }
    }

    /// The log-odds that h¹ and h² give a label. A model without h² gives h¹'s twice.
    #[inline]
    pub fn sums(self, label: usize) -> Option<[f32; 2]> {
        Some([self.word(0, label)?, self.word(1, label)?].map(|logit| self.log_odds(logit)))
    }

    /// The bits of h¹'s logit for each label, then of h²'s: floats if the weights are, and `i32`s
    /// otherwise. They are the same on every target.
    #[inline]
    pub fn sum_bits(self) -> &'a [u32] {
        self.logits
    }

    /// Whether the logit behind a label's probability is above one that the model stores.
    #[doc(hidden)]
    #[inline]
    pub fn is_above(self, label: usize, logit: u32) -> bool {
        self.order(self.ranking_sum(label)) > self.order(logit)
    }

    #[inline]
    fn word(self, row: usize, label: usize) -> Option<u32> {
        let labels = self.labels();
        self.logits
            .get(row * labels..)?
            .get(..labels)?
            .get(label)
            .copied()
    }

    #[inline]
    fn ranking_sum(self, label: usize) -> u32 {
        let [first, second] = [0, 1].map(|row| self.word(row, label).unwrap_or_default());
        let by = |source: Source| self.reading.ranked_by == source as u32;
        if by(Source::Dependent) || (by(Source::Both) && self.order(second) > self.order(first)) {
            second
        } else {
            first
        }
    }

    /// An integer that rises with the logit, so that ranking needs no floating point.
    #[inline]
    fn order(self, logit: u32) -> i32 {
        match logit as i32 {
            negative @ ..0 if self.reading.unit == 0 => negative ^ i32::MAX,
            order => order,
        }
    }

    #[inline]
    fn log_odds(self, logit: u32) -> f32 {
        match self.reading.unit {
            0 => f32::from_bits(logit),
            unit => logit as i32 as f32 * f32::from_bits(unit),
        }
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for PredictionView<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "[");
        for (place, tag) in self.ranked().enumerate() {
            if place > 0 {
                defmt::write!(f, ", ");
            }
            defmt::write!(f, "{}", tag);
        }
        defmt::write!(f, "]");
    }
}

#[cfg(feature = "defmt")]
impl<const M: usize> defmt::Format for Prediction<M> {
    fn format(&self, f: defmt::Formatter<'_>) {
        self.view().format(f);
    }
}

/// 1 / (1 + e⁻ˢ). Where e⁻ˢ overflows to infinity this is 0, as it should be.
#[inline]
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}
