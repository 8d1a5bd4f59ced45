//! Makes one model of two, and drops the features that a model does not read.

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};

use crate::model::{Layer, Parameters};
use crate::train::Fitted;

/// The model whose logits are the mean of those of `base`, which has no trees, and of `forest`,
/// which has nothing else. A mean of dot products is one dot product, so it is still h¹ and h².
pub(super) fn mean(base: &Parameters, forest: &Parameters) -> Parameters {
    let (mut both, mut forest) = (base.clone(), forest.clone());
    let leaves = forest.inputs().leaves;
    for (own, other) in both.layers_mut().zip(forest.layers_mut()) {
        own.weights = side_by_side(
            own.weights.view(),
            other.weights.slice(s![.., leaves.clone()]),
        ) / 2.0;
        (own.bias.iter_mut().zip(&other.bias)).for_each(|(own, other)| *own = own.midpoint(*other));
    }
    if let Some((own, other)) = both.dependent.as_mut().zip(forest.dependent) {
        own.label_weights = (&own.label_weights + other.label_weights) / 2.0;
    }
    both.expansion.trees = forest.expansion.trees;
    both
}

pub(super) fn side_by_side(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    concatenate(Axis(1), &[left.view(), right.view()]).expect("both have every row")
}

/// The same model on those of its `features` that it reads. It keeps at least one.
pub(super) fn compact(mut parameters: Parameters, features: &[usize]) -> Fitted {
    let (inputs, expansion) = (parameters.inputs(), &parameters.expansion);
    let is_read = |&k: &usize| {
        let mut splits = expansion.trees.iter().flat_map(|tree| &tree.0);
        // A constant feature has a scale of zero.
        expansion.prototypes.is_some()
            || parameters.scaler.scale[k] != 0.0
                && (expansion.hidden.is_some()
                    || parameters.rows().any(|(weights, _)| weights[k] != 0.0)
                    || splits.any(|split| usize::from(split.feature) == k))
    };
    let mut kept = Vec::from_iter((0..features.len()).filter(is_read));
    kept.extend(kept.is_empty().then_some(0));
    if kept.len() < features.len() {
        let keep = |layer: &mut Layer, inputs: &[usize]| {
            layer.weights = layer.weights.select(Axis(1), inputs)
        };
        let inputs = Vec::from_iter(
            kept.iter()
                .copied()
                .chain(inputs.units.start..inputs.leaves.end),
        );
        parameters
            .layers_mut()
            .for_each(|layer| keep(layer, &inputs));
        parameters
            .expansion
            .hidden
            .iter_mut()
            .for_each(|layer| keep(layer, &kept));
        for split in parameters
            .expansion
            .trees
            .iter_mut()
            .flat_map(|tree| &mut tree.0)
        {
            split.feature = kept.partition_point(|&k| k < split.feature.into()) as u16;
        }
        parameters.scaler = parameters.scaler.select(&kept);
    }
    Fitted {
        parameters,
        features: Some(kept.into_iter().map(|k| features[k]).collect()),
    }
}
