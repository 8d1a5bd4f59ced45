//! The sections of the expansions: prototypes, a hidden layer, and trees.

use bytemuck::{must_cast, must_cast_slice};

use super::weights::{INFINITY, all_below};
use super::{MAX_FEATURES, Row, Sections, WeightType};
use crate::kernel::{PANEL, Panels};

/// A radial basis. Each prototype is one input of the panels.
#[derive(Clone, Copy, Debug)]
pub struct Prototypes<'a> {
    /// How many there are.
    pub count: usize,
    /// How fast an input falls with the squared distance.
    pub gamma: f32,
    /// The scaled features of each.
    pub centres: &'a [f32],
}

impl<'a> Prototypes<'a> {
    /// `None` if the model has none.
    #[inline]
    pub const fn parse(words: &'a [u32]) -> Option<Self> {
        let (&[count, gamma], centres) = some!(words.split_first_chunk());
        Some(Self {
            count: count as usize,
            gamma: f32::from_bits(gamma),
            centres: must_cast_slice(centres),
        })
    }

    #[inline(always)]
    pub(super) const fn checked(words: &'a [u32], features: usize) -> Option<Self> {
        let parsed = some!(Self::parse(words));
        let (_, numbers) = some!(words.split_first());
        let values = (parsed.count as u64).wrapping_mul(features as u64);
        let is_sound = parsed.count <= MAX_FEATURES
            && values == parsed.centres.len() as u64
            && all_below(INFINITY, numbers);
        if is_sound { Some(parsed) } else { None }
    }

    /// Appends the section's words.
    pub fn emit(&self, out: &mut impl Extend<u32>) {
        out.extend([self.count as u32, self.gamma.to_bits()]);
        out.extend(self.centres.iter().map(|value| value.to_bits()));
    }
}

/// One layer of rectified linear units. Both of its halves are panels, so the kernels serve them.
#[derive(Clone, Copy, Debug)]
pub struct Hidden<'a> {
    /// How many units there are.
    pub units: usize,
    /// A row for each unit, over the features.
    pub first: Panels<'a>,
    /// A row for each logit, over the units.
    pub second: Panels<'a>,
}

impl<'a> Hidden<'a> {
    /// The most units, whose values lie on the stack.
    pub const MAX_UNITS: usize = 64;

    /// `None` if the model has no hidden layer, or one of the wrong size.
    #[inline]
    pub const fn parse(sections: &Sections<'a>, weights: WeightType) -> Option<Self> {
        let (&units, rest) = some!(sections.hidden.split_first());
        let units @ 1..=Self::MAX_UNITS = units as usize else {
            return None;
        };
        let (count, each) = (
            units.div_ceil(PANEL),
            weights.panel_words(sections.features),
        );
        let (first, second) = some!(rest.split_at_checked(count * each));
        let rows = sections.rows().div_ceil(PANEL);
        Some(Self {
            units,
            first: some!(Panels::new(first, count, each)),
            second: some!(Panels::new(second, rows, weights.panel_words(units))),
        })
    }

    pub(crate) const fn is_sound(sections: &Sections<'a>, weights: WeightType) -> bool {
        Self::parse(sections, weights).is_some()
            && (!matches!(weights, WeightType::F32) || all_below(INFINITY, sections.hidden))
    }

    /// Appends the section's words.
    pub fn emit<Words: AsRef<[u32]>>(
        [first, second]: [&[Row<Words>]; 2],
        weights: WeightType,
        out: &mut impl Extend<u32>,
    ) {
        out.extend([first.len() as u32]);
        Row::emit_panels(first, weights, out);
        Row::emit_panels(second, weights, out);
    }
}

/// Decision trees. The leaf that an example reaches is an input of 1, and the others are 0.
#[derive(Clone, Copy, Debug)]
pub struct Trees<'a> {
    /// The logit that a leaf's weight of 1 stands for.
    pub step: u32,
    rows: usize,
    rest: &'a [u32],
}

/// One of some [`Trees`].
#[derive(Clone, Copy, Debug)]
pub struct Tree<'a> {
    /// The words of each [`Split`]. The root is first.
    pub splits: &'a [[u32; 2]],
    /// For each leaf, a weight for each row. There is one more leaf than there are splits.
    pub weights: &'a [i8],
}

/// A node that compares one feature with a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split<Threshold = u32> {
    /// A scaled feature, or in an integer model a level.
    pub threshold: Threshold,
    /// The index of the feature.
    pub feature: u16,
    /// Where to go if the feature is not above the threshold, and if it is: to a later split, or
    /// from [`Split::LEAF`] up to a leaf.
    pub children: [u8; 2],
}

impl Split {
    /// The child that stands for the first leaf.
    pub const LEAF: u8 = 128;

    /// Reads a split's words.
    #[inline]
    pub const fn parse(&[threshold, rest]: &[u32; 2]) -> Self {
        Self {
            threshold,
            feature: rest as u16,
            children: ((rest >> 16) as u16).to_le_bytes(),
        }
    }

    /// Its words.
    pub const fn emit(self) -> [u32; 2] {
        let children = u16::from_le_bytes(self.children) as u32;
        [self.threshold, self.feature as u32 | children << 16]
    }
}

impl<'a> Trees<'a> {
    /// `None` if the model has none.
    #[inline]
    pub const fn parse(sections: &Sections<'a>) -> Option<Self> {
        let (&step, rest) = some!(sections.trees.split_first());
        let rows = sections.rows();
        Some(Self { step, rows, rest })
    }

    /// Takes the first tree off. `None` if there is none, or it is cut short.
    #[inline]
    pub const fn pop(&mut self) -> Option<Tree<'a>> {
        let (&count, rest) = some!(self.rest.split_first());
        if count == 0 || count >= Split::LEAF as u32 {
            return None;
        }
        let (splits, rest) = some!(rest.split_at_checked(2 * count as usize));
        let weight_words = ((count as usize + 1) * self.rows).div_ceil(4);
        let (weights, rest) = some!(rest.split_at_checked(weight_words));
        self.rest = rest;
        Some(Tree {
            splits: splits.as_chunks().0,
            weights: must_cast_slice(weights),
        })
    }

    pub(crate) const fn are_sound(sections: &Sections<'a>, weights: WeightType) -> bool {
        let Some(mut trees) = Self::parse(sections) else {
            return false;
        };
        while let Some(tree) = trees.pop() {
            if !tree.is_sound(sections.features, weights) {
                return false;
            }
        }
        trees.rest.is_empty() && is_number(trees.step, weights)
    }

    /// Appends the section's words.
    pub fn emit(step: u32, trees: impl Iterator<Item = Tree<'a>>, out: &mut impl Extend<u32>) {
        out.extend([step]);
        for Tree { splits, weights } in trees {
            out.extend([splits.len() as u32]);
            out.extend(splits.as_flattened().iter().copied());
            let padded = |four: &[i8]| core::array::from_fn(|k| *four.get(k).unwrap_or(&0));
            out.extend(weights.chunks(4).map(padded).map(must_cast::<[i8; 4], u32>));
        }
    }
}

impl Tree<'_> {
    /// Whether every walk from the root ends in a leaf: a child comes after its parent.
    const fn is_sound(&self, features: usize, weights: WeightType) -> bool {
        let (count, mut index) = (self.splits.len(), 0);
        while index < count {
            let split = Split::parse(&self.splits[index]);
            let [below, above] = split.children;
            if split.feature as usize >= features
                || !is_number(split.threshold, weights)
                || !(is_child(below, index, count) && is_child(above, index, count))
            {
                return false;
            }
            index += 1;
        }
        true
    }
}

const fn is_child(child: u8, parent: usize, splits: usize) -> bool {
    match child.checked_sub(Split::LEAF) {
        Some(leaf) => leaf as usize <= splits,
        None => parent < child as usize && (child as usize) < splits,
    }
}

const fn is_number(word: u32, weights: WeightType) -> bool {
    !matches!(weights, WeightType::F32) || word << 1 < INFINITY
}
