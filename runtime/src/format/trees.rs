//! The section of the trees.

use bytemuck::{must_cast, must_cast_slice};

use super::weights::INFINITY;
use super::{Sections, WeightType};

/// Decision trees. The leaf that an example reaches is an input of 1, and the others are 0.
#[derive(Clone, Copy, Debug)]
pub struct Trees<'a> {
    /// The logit that a leaf's weight of 1 stands for.
    pub step: u32,
    pub(crate) rows: usize,
    pub(crate) rest: &'a [u32],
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

    /// One of a split's children, in a single load.
    #[inline]
    pub fn child([_, rest]: &[u32; 2], is_above: bool) -> u8 {
        bytemuck::must_cast_ref::<_, [u8; 4]>(rest)[2 + usize::from(is_above)]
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
        let weight_words = ((count as usize + 1) * self.rows + 3) >> 2;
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
