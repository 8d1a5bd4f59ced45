//! Sizes a hidden layer and trees to what a budget leaves for them.

use super::combine::compact;
use crate::model::{Expansion, Layer, Tree};
use crate::train::limits::Gauge;
use crate::train::{Budget, Fitted};

/// The device works out four units at a time, so fewer would save nothing.
const STEP_OF_UNITS: usize = 4;

/// One budget, for models of some features.
pub(super) struct Sizes<'a> {
    pub gauge: &'a Gauge<'a>,
    pub budget: Option<Budget>,
    /// Their places in a bank; `None` where a model keeps all of its columns.
    pub features: Option<&'a [usize]>,
}

impl Sizes<'_> {
    fn sketch(&self, units: usize, trees: &[Tree]) -> Fitted {
        let features = self.gauge.features(self.features);
        let expansion = Expansion {
            prototypes: None,
            hidden: (units > 0).then(|| Layer::uniform(units, features)),
            trees: trees.into(),
        };
        self.gauge.sketch(self.features, expansion)
    }

    /// The most units, up to `most`, that fit beside these trees.
    pub fn units(&self, most: usize, trees: &[Tree]) -> usize {
        let fits = |&units: &usize| self.gauge.admits(self.budget, &self.sketch(units, trees));
        (1..=most)
            .rev()
            .step_by(STEP_OF_UNITS)
            .find(fits)
            .unwrap_or(0)
    }

    /// How many of the first trees fit beside so many units.
    pub fn trees(&self, units: usize, trees: &[Tree]) -> usize {
        let fits = |&count: &usize| {
            let mut sketch = self.sketch(units, &trees[..count]);
            // Trees alone need only the features that they split on.
            if let Some(features) = self.features.filter(|_| units == 0) {
                sketch.parameters.independent.weights.fill(0.0);
                sketch = compact(sketch.parameters, features);
            }
            self.gauge.admits(self.budget, &sketch)
        };
        Vec::from_iter(1..=trees.len()).partition_point(fits)
    }
}
