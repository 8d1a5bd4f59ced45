//! The sections that a prediction reads, each checked against the sizes in the header.

use bytemuck::must_cast_slice;

use super::weights::{INFINITY, all_below};
use super::{Aggregation, Decision, Feed, ModelFile, Prototypes, Rule, Section, WeightType};
use crate::kernel::{PANEL, Panels};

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
    /// [`Lists`](super::Lists) of labels: known sets with their priors, or exclusions.
    pub known_sets: &'a [u32],
    /// For each feature, the scaled value or level of a missing one.
    pub fills: &'a [u32],
    /// [`Prototypes`], which take the place of the scaled features in the panels.
    pub prototypes: &'a [u32],
    /// A [`Hidden`](super::Hidden) layer. The part that runs it checks it.
    pub hidden: &'a [u32],
    /// [`Trees`](super::Trees), likewise.
    pub trees: &'a [u32],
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

        let prototypes = optional(file, Section::Prototypes);
        let inputs = match prototypes {
            [] => features,
            _ if float => some!(Prototypes::checked(prototypes, features)).count,
            _ => return None,
        };
        let mut label_weights = file.words_of(Section::PrunedLabelWeights);
        let pruned = !label_weights.is_empty();
        if feed.is_some() && !pruned {
            label_weights = some!(sized(file, Section::LabelWeights, labels * labels));
            if float && !all_below(INFINITY, label_weights) {
                return None;
            }
        }

        let count = (if feed.is_some() { 2 * labels } else { labels }).div_ceil(PANEL);
        let all_weights = file.words_of(Section::Weights);
        let panel_words = weights.panel_words(inputs);
        let panels = some!(Panels::new(all_weights, count, panel_words));
        let fills = optional(file, Section::Fills);
        if !fills.is_empty() && fills.len() != features {
            return None;
        }

        let columns = if float { 2 } else { 3 };
        let scaler = some!(sized(file, Section::Scaler, columns * features));
        let (mut exponents, mut origin): (&[u32], &[u32]) = (&[], &[]);
        if float {
            if !(all_below(INFINITY, scaler)
                && all_below(INFINITY, all_weights)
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
            prototypes,
            hidden: optional(file, Section::Hidden),
            trees: optional(file, Section::Trees),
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

    /// The number of logits: h¹'s, and h²'s if there is an h².
    #[inline]
    pub const fn rows(&self) -> usize {
        self.labels << self.feed.is_some() as u32
    }

    /// Whether the model has any expansion, and so takes dense inputs only.
    #[inline]
    pub const fn is_expanded(&self) -> bool {
        !(self.prototypes.is_empty() && self.hidden.is_empty() && self.trees.is_empty())
    }
}

/// As `words_of`, but the compiler can see that an absent section is a constant. Firmware that
/// refuses the section then keeps nothing of it.
#[inline(always)]
const fn optional(file: ModelFile<'_>, section: Section) -> &[u32] {
    match file.words_of(section) {
        [] => &[],
        words => words,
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
