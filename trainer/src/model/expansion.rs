//! The stage that turns d scaled features into the k inputs of h¹ and h².

use std::ops::Range;

use aid_runtime::internal::Split;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::Prototypes;

/// The inputs are the scaled features or the prototypes, then the hidden units, then the leaves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Expansion {
    pub prototypes: Option<Prototypes>,
    /// A row for each unit, whose input is its logit where that is above zero.
    pub hidden: Option<Layer>,
    pub trees: Vec<Tree>,
}

/// Some linear models on the same inputs.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    /// Models × inputs.
    pub weights: Array2<f32>,
    pub bias: Vec<f32>,
}

/// The splits of a decision tree over scaled features, the root first. There is at least one.
#[derive(Clone, Debug)]
pub(crate) struct Tree(pub Vec<Split<f32>>);

impl Layer {
    /// Of the right size, where the weights do not matter.
    pub fn uniform(models: usize, inputs: usize) -> Self {
        Self {
            weights: Array2::ones((models, inputs)),
            bias: vec![0.0; models],
        }
    }

    pub fn logits(&self, inputs: ArrayView1<f32>) -> Array1<f32> {
        self.weights.dot(&inputs) + ArrayView1::from(&self.bias)
    }
}

impl Tree {
    pub fn leaves(&self) -> usize {
        self.0.len() + 1
    }

    /// The leaf of an example with these scaled features.
    pub fn leaf(&self, scaled: impl Fn(usize) -> f32) -> usize {
        let mut node = 0;
        while let Some(split) = self.0.get(usize::from(node)) {
            node = split.children[usize::from(scaled(split.feature.into()) > split.threshold)];
        }
        usize::from(node - Split::LEAF)
    }
}

/// Where each kind lies among the inputs.
pub(crate) struct Inputs {
    /// The features, or the prototypes in their place.
    pub direct: Range<usize>,
    pub units: Range<usize>,
    pub leaves: Range<usize>,
}

impl Expansion {
    pub fn is_none(&self) -> bool {
        self.prototypes.is_none() && self.hidden.is_none() && self.trees.is_empty()
    }

    pub fn inputs(&self, features: usize) -> Inputs {
        let direct = self
            .prototypes
            .as_ref()
            .map_or(features, |basis| basis.centres.nrows());
        let units = direct + self.hidden.as_ref().map_or(0, |layer| layer.bias.len());
        Inputs {
            direct: 0..direct,
            units: direct..units,
            leaves: units..units + self.trees.iter().map(Tree::leaves).sum::<usize>(),
        }
    }

    /// For one example, a way from a row of weights to what each feature contributes to its logit.
    pub(super) fn contributions<'z>(
        &self,
        scaled: &'z Array1<f32>,
    ) -> impl Fn(ArrayView1<f32>) -> Array1<f32> + use<'z> {
        let direct = self.inputs(scaled.len()).direct.end;
        let of_basis = self.prototypes.as_ref().map(|basis| basis.changes(scaled));
        let changes = self.changes(scaled, |z| [z, 0.0]);
        move |weights| {
            let (direct, others) = weights.split_at(Axis(0), direct);
            let own = of_basis
                .as_ref()
                .map_or_else(|| &direct * scaled, |changes| direct.dot(changes));
            own + others.insert_axis(Axis(0)).dot(&changes).row(0)
        }
    }

    /// Rows × features: the mean slope of each row's logit over some scaled examples. Units and
    /// leaves have kinks and steps, so theirs is taken over one unit of the feature.
    pub fn slopes(&self, weights: ArrayView2<f32>, scaled: &[Array1<f32>]) -> Array2<f32> {
        let mean = |of: &dyn Fn(&Array1<f32>) -> Array2<f32>| {
            let total = scaled.iter().map(of).reduce(|total, own| total + own);
            total.expect("there is an example") / scaled.len() as f32
        };
        let direct = self.inputs(scaled[0].len()).direct.end;
        let (direct, others) = weights.split_at(Axis(1), direct);
        let own = match &self.prototypes {
            Some(basis) => direct.dot(&mean(&|z| basis.slopes(z))),
            None => direct.to_owned(),
        };
        own + others.dot(&mean(&|z| self.changes(z, |z| [z + 0.5, z - 0.5])))
    }

    /// Units and leaves × features: how much larger each input is with one feature at the first of
    /// its `ends` than at the second.
    fn changes(&self, scaled: &Array1<f32>, ends: impl Fn(f32) -> [f32; 2]) -> Array2<f32> {
        let Inputs { units, leaves, .. } = self.inputs(scaled.len());
        let mut changes = Array2::zeros((units.len() + leaves.len(), scaled.len()));
        if let Some(layer) = &self.hidden {
            let logits = layer.logits(scaled.view());
            for ((unit, feature), weight) in layer.weights.indexed_iter() {
                let value = |end| f32::max(logits[unit] + weight * (end - scaled[feature]), 0.0);
                let [first, second] = ends(scaled[feature]).map(value);
                changes[[unit, feature]] = first - second;
            }
        }
        let mut first_leaf = units.len();
        for tree in &self.trees {
            let mut own = changes.slice_mut(s![first_leaf.., ..]);
            for feature in tree.0.iter().map(|split| usize::from(split.feature)) {
                let leaf = |end| tree.leaf(|k| if k == feature { end } else { scaled[k] });
                let [first, second] = ends(scaled[feature]).map(leaf);
                if first != second {
                    (own[[first, feature]], own[[second, feature]]) = (1.0, -1.0);
                }
            }
            first_leaf += tree.leaves();
        }
        changes
    }
}
