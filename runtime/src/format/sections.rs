//! The sections that a prediction reads, each checked against the sizes in the header.

use bytemuck::must_cast_slice;

use super::{Aggregation, Decision, Feed, MAX_FEATURES, ModelFile, Rule, Section, WeightType};
use crate::kernel::{PANEL, Panels};

/// The stage that turns scaled features into the inputs of h¹ and h².
#[derive(Clone, Copy, Debug)]
pub enum Expansion<'a> {
    /// The inputs are the scaled features.
    None,
    /// A radial basis: gamma, then the prototypes. There is one input for each prototype.
    Prototypes(&'a [u32]),
}

impl<'a> Expansion<'a> {
    /// The expansion of `file`, and the number of inputs that it gives.
    #[inline(always)]
    const fn parse(file: ModelFile<'a>, weights: WeightType) -> Option<(Self, usize)> {
        let [count, numbers @ ..] = file.words_of(Section::Prototypes) else {
            return Some((Self::None, file.features()));
        };
        let count = *count as usize;
        if matches!(weights, WeightType::F32)
            && count <= MAX_FEATURES
            && is_product(numbers.len().wrapping_sub(1), count, file.features())
            && all_below(INFINITY, numbers)
        {
            return Some((Self::Prototypes(numbers), count));
        }
        None
    }

    /// Appends the words of the section of `count` prototypes.
    pub fn emit_prototypes(count: usize, gamma: u32, values: &[u32], out: &mut impl Extend<u32>) {
        out.extend([count as u32, gamma].iter().chain(values).copied());
    }
}

/// A model's numbers, borrowed from its file. A section that the model lacks is empty.
///
/// A word that stands for a logit is an `f32` if the weights are, and an `i32` otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Sections<'a> {
    /// The number of features.
    pub features: usize,
    /// The number of labels.
    pub labels: usize,
    /// For each feature, an offset and a scale; or, for integers, a low end, a span and a gain.
    pub scaler: &'a [u32],
    /// The rows of h¹ and h².
    pub panels: Panels<'a>,
    /// For each label, the weights with which h² sees it; [`Lists`](super::Lists) if `pruned`.
    pub label_weights: &'a [u32],
    /// For each label, what the logits of h¹ and h² must exceed.
    pub thresholds: &'a [[u32; 2]],
    /// [`Lists`](super::Lists) of labels, with their priors.
    pub known_sets: &'a [u32],
    /// For each feature, the scaled value or level of a missing one.
    pub fills: &'a [u32],
    /// What h¹ and h² are given.
    pub expansion: Expansion<'a>,
    /// For each feature, the power of two that makes it a fixed-point number.
    pub exponents: &'a [i8],
    /// For each row, the integer dot product of an input of zeros.
    pub origin: &'a [u32],
    /// The log-odds of an integer logit of 1; zero if the logits are floats.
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

impl<'a> Sections<'a> {
    /// Finds and checks the sections of `file`, whose weights are of this type. `None` if one
    /// breaks a rule.
    ///
    /// Inlined, so that firmware keeps only the checks for the type that it runs.
    #[inline(always)]
    pub const fn parse(file: ModelFile<'a>, weights: WeightType) -> Option<Self> {
        let (features, labels) = (file.features(), file.labels());
        let float = matches!(weights, WeightType::F32);

        let decision_words = some!(sized(file, Section::Decision, Decision::words(labels)));
        let known_sets = file.words_of(Section::KnownSets);
        let decision = some!(Decision::parse(decision_words, weights, known_sets));
        let Decision {
            feed, rule, unit, ..
        } = decision;

        let (expansion, inputs) = some!(Expansion::parse(file, weights));
        let mut label_weights = file.words_of(Section::PrunedLabelWeights);
        let pruned = !label_weights.is_empty();
        if feed.is_some() && !pruned {
            label_weights = some!(sized(file, Section::LabelWeights, labels * labels));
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
                && all_below(INFINITY, dense_label_weights)
                && all_below(INFINITY + 1, decision_words))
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
            thresholds: decision.thresholds,
            known_sets,
            fills,
            expansion,
            exponents: must_cast_slice(exponents),
            origin,
            unit: f32::from_bits(if float { 0 } else { unit }),
            aggregation: decision.aggregation,
            feed,
            rule,
            pruned,
            keeps_zeros: decision.keeps_zeros,
        })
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
