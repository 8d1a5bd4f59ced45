//! The sections that a prediction reads, each checked against the sizes in the header.

use bytemuck::must_cast_slice;

use super::{Aggregation, Feed, MAX_FEATURES, ModelFile, PANEL, Rule, Section};
use crate::WeightType;
use crate::kernel::Panels;

/// `?` for a `const fn`, on an `Option`.
macro_rules! some {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return None,
        }
    };
}

/// A model's numbers, borrowed from its file. A section that the model lacks is empty.
///
/// A word that stands for a sum is an `f32` if the weights are, and an `i32` otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// The number of features.
    pub features: usize,
    /// The number of labels.
    pub labels: usize,
    /// For each feature, an offset and a scale; or, for integers, a low end, a span and a gain.
    pub scaler: &'a [u32],
    /// The rows of h¹ and h².
    pub panels: Panels<'a>,
    /// For each label, the weights with which h² sees it; [`Lists`] if `pruned`.
    pub label_weights: &'a [u32],
    /// For each label, what the sums of h¹ and h² must exceed.
    pub thresholds: &'a [[u32; 2]],
    /// [`Lists`] of labels, with their priors.
    pub known_sets: &'a [u32],
    /// For each feature, the scaled value or level of a missing one.
    pub fills: &'a [u32],
    /// Gamma, then the prototypes.
    pub basis: &'a [u32],
    /// For each feature, the power of two that makes it a fixed-point number.
    pub exponents: &'a [i8],
    /// For each row, the integer dot product of an input of zeros.
    pub origin: &'a [u32],
    /// The log-odds of an integer sum of 1; zero if the sums are floats.
    pub unit: f32,
    /// With the bits of its share.
    pub aggregation: Aggregation<u32>,
    /// `None` without h².
    pub feed: Option<Feed>,
    /// How the margins become a label set.
    pub rule: Rule,
    /// Whether the label weights are lists.
    pub pruned: bool,
    /// Whether an `f32` feature of zero is still zero when scaled.
    pub keeps_zeros: bool,
}

impl<'a> Layout<'a> {
    /// Finds and checks the sections of `file`, whose weights are of this type. `None` if one
    /// breaks a rule.
    ///
    /// Inlined, so that firmware keeps only the checks for the type that it runs.
    #[inline(always)]
    pub const fn new(file: ModelFile<'a>, weights: WeightType) -> Option<Self> {
        let (features, labels) = (file.features(), file.labels());
        let float = matches!(weights, WeightType::F32);

        let decision = some!(sized(file, Section::Decision, 3 + 2 * labels));
        let (&[choices, share, unit], thresholds) = some!(decision.split_first_chunk());
        let [feed, aggregation, rule, keeps_zeros] = choices.to_le_bytes();
        let feed = match feed {
            0 => None,
            1 => Some(Feed::Answers),
            2 if float => Some(Feed::Probabilities),
            3 => Some(Feed::Repeated),
            _ => return None,
        };
        let aggregation = match aggregation {
            0 => Aggregation::Or,
            1 => Aggregation::And,
            2 => Aggregation::Independent,
            3 => Aggregation::Dependent,
            4 => Aggregation::Blend(share),
            _ => return None,
        };
        let known_sets = file.words_of(Section::KnownSets);
        let rule = match rule {
            0 => Rule::Each,
            1 => Rule::AtLeastOne,
            2 if !known_sets.is_empty() => Rule::BestKnown,
            _ => return None,
        };

        let mut label_weights = file.words_of(Section::PrunedLabelWeights);
        let pruned = !label_weights.is_empty();
        if feed.is_some() && !pruned {
            label_weights = some!(sized(file, Section::LabelWeights, labels * labels));
        }

        let (mut inputs, mut basis) = (features, file.words_of(Section::Basis));
        if let [prototypes, rest @ ..] = basis {
            (inputs, basis) = (*prototypes as usize, rest);
            if !float
                || inputs > MAX_FEATURES
                || !is_product(basis.len().wrapping_sub(1), inputs, features)
            {
                return None;
            }
        }
        let count = (if feed.is_some() { 2 * labels } else { labels }).div_ceil(PANEL);
        let all_weights = file.words_of(Section::Weights);
        let panel_words = weights.panel_words(inputs);
        let panels = some!(Panels::new(all_weights, count, panel_words));
        let fills = file.words_of(Section::Fills);
        if !fills.is_empty() && fills.len() != features {
            return None;
        }

        let columns = if float { 2 } else { 3 };
        let scaler = some!(sized(file, Section::Scaler, columns * features));
        let (mut exponents, mut origin): (&[u32], &[u32]) = (&[], &[]);
        if float {
            let dense_label_weights = if pruned { &[] } else { label_weights };
            if !(all_below(INFINITY, scaler)
                && all_below(INFINITY, all_weights)
                && all_below(INFINITY, basis)
                && all_below(INFINITY, dense_label_weights)
                && all_below(INFINITY + 1, decision))
            {
                return None;
            }
        } else {
            origin = some!(sized(file, Section::Origin, count * PANEL));
            exponents = file.words_of(Section::Exponents);
            if unit == 0 || !(exponents.is_empty() || exponents.len() == features.div_ceil(4)) {
                return None;
            }
        }

        Some(Self {
            features,
            labels,
            scaler,
            panels,
            label_weights,
            thresholds: thresholds.as_chunks().0,
            known_sets,
            fills,
            basis,
            exponents: must_cast_slice(exponents),
            origin,
            unit: f32::from_bits(if float { 0 } else { unit }),
            aggregation,
            feed,
            rule,
            pruned,
            keeps_zeros: keeps_zeros != 0,
        })
    }
}

/// Some values, and lists of labels that say where they belong.
#[derive(Clone, Debug, Default)]
pub struct Lists<'a> {
    /// Weights or priors.
    pub values: &'a [u32],
    /// Each list is its length, then its labels.
    lists: &'a [u16],
}

impl<'a> Lists<'a> {
    /// `words` holds the number of values, the values and the lists.
    pub fn new(words: &'a [u32]) -> Self {
        let split = |(&count, rest): (&u32, &'a [u32])| rest.split_at_checked(count as usize);
        let (values, lists) = words.split_first().and_then(split).unwrap_or_default();
        let lists = must_cast_slice(lists);
        Self { values, lists }
    }
}

impl<'a> Iterator for Lists<'a> {
    type Item = &'a [u16];

    fn next(&mut self) -> Option<&'a [u16]> {
        let length = usize::from(*self.lists.split_off_first()?);
        self.lists.split_off(..length)
    }
}

const fn sized(file: ModelFile<'_>, section: Section, words: usize) -> Option<&[u32]> {
    let found = file.words_of(section);
    if found.len() == words {
        Some(found)
    } else {
        None
    }
}

const fn is_product(product: usize, a: usize, b: usize) -> bool {
    (a as u64).wrapping_mul(b as u64) == product as u64
}

const INFINITY: u32 = f32::INFINITY.to_bits() << 1;

/// Compares the bits of floats without their signs, by which NaN is above infinity.
#[inline(never)]
const fn all_below(limit: u32, mut floats: &[u32]) -> bool {
    while let [bits, rest @ ..] = floats
        && *bits << 1 < limit
    {
        floats = rest;
    }
    floats.is_empty()
}
