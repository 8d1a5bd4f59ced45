//! Rounds the weights of leaves to a byte each, in any type of model.
//!
//! They are most of a forest's size. Regularisation keeps them alike in size and a logit adds only
//! one for each tree, so the rounding is lost in it.

use aid_runtime::internal::{self as format, Split, Trees};
use ndarray::{Array2, s};

use super::{Parameters, Tree};

pub(super) struct Leaves<'a> {
    trees: &'a [Tree],
    /// Leaves × rows.
    weights: Array2<i8>,
    /// The log-odds of a weight of 1.
    pub step: f32,
}

impl<'a> Leaves<'a> {
    /// `None` without trees.
    pub fn of(parameters: &'a Parameters) -> Option<Self> {
        let (trees, leaves) = (&parameters.expansion.trees[..], parameters.inputs().leaves);
        trees.first()?;
        let own = parameters
            .rows()
            .map(|(weights, _)| weights.slice_move(s![leaves.clone()]));
        let rows: Vec<_> = own.collect();
        let largest = rows
            .iter()
            .flatten()
            .fold(0.0, |largest, w| w.abs().max(largest));
        let step = largest / f32::from(i8::MAX);
        // With every weight zero, the NaN that the division gives is cast to zero.
        let rounded = |(leaf, row): (usize, usize)| (rows[row][leaf] / step).round() as i8;
        let weights = Array2::from_shape_fn((leaves.len(), rows.len()), rounded);
        Some(Self {
            trees,
            weights,
            step,
        })
    }

    /// The most steps that the trees can add to a logit, or take from it.
    pub fn reach(&self) -> f64 {
        self.trees.len() as f64 * f64::from(i8::MAX)
    }

    /// Appends the section, given the word of the step and a way to that of a threshold.
    pub fn emit(&self, step: u32, threshold: impl Fn(usize, f32) -> u32, out: &mut Vec<u32>) {
        let words = |&Split {
                         threshold: scaled,
                         feature,
                         children,
                     }: &Split<f32>| {
            let threshold = threshold(feature.into(), scaled);
            Split {
                threshold,
                feature,
                children,
            }
            .emit()
        };
        let splits = |tree: &Tree| Vec::from_iter(tree.0.iter().map(words));
        let splits: Vec<_> = self.trees.iter().map(splits).collect();
        let mut rest = self.weights.as_slice().expect("it was made in this order");
        let trees = splits.iter().map(|splits| format::Tree {
            splits,
            weights: rest
                .split_off(..(splits.len() + 1) * self.weights.ncols())
                .unwrap_or_default(),
        });
        Trees::emit(step, trees, out);
    }
}
