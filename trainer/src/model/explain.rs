//! Says which features and labels pushed each tag.

use aid_runtime::internal::sigmoid;
use ndarray::{Array1, Array2, ArrayView1};

use super::{Aggregation, Basis, Feed, ModelError, Predictor, Source};
use crate::data::Row;

/// Why a label is on. The pushes are those in h², unless h¹ set the label alone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Explanation {
    pub label: usize,
    pub source: Source,
    /// The features that raised the sum most, the strongest first.
    pub features: Vec<Push>,
    /// The labels that did.
    pub labels: Vec<Push>,
}

/// How much lower a sum would be with one label off, or one feature at its centre: the training
/// mean where the scaler centres, and otherwise zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Push {
    pub index: usize,
    pub log_odds: f32,
}

impl Predictor<'_> {
    /// Explains each tag of an example, the likeliest first, by at most `top` features and labels.
    pub(crate) fn explain(
        &mut self,
        row: Row<'_>,
        top: usize,
    ) -> Result<Vec<Explanation>, ModelError> {
        let prediction = self.predict_row(row)?;
        let tags: Vec<_> = prediction.ranked().collect();
        if tags.is_empty() {
            return Ok(Vec::new());
        }
        let first_sums = (0..prediction.labels()).filter_map(|label| prediction.sums(label));
        let probabilities: Array1<_> = first_sums.map(|[first, _]| sigmoid(first)).collect();

        let layout = self.layout;
        let mut features = vec![0.0; layout.features];
        row.write_to(&mut features);
        let given = match layout.feed {
            Some(Feed::Probabilities) => probabilities,
            _ => self
                .labels_given(&features)?
                .into_iter()
                .map(f32::from)
                .collect(),
        };
        let decoded = self.decoded.get_or_init(|| self.model.decode());
        let scaled = |(feature, &x)| decoded.scaled(&layout, feature, x);
        let scaled: Array1<_> = features.iter().enumerate().map(scaled).collect();
        let through_basis = decoded
            .basis
            .as_ref()
            .map(|basis| kernel_changes(basis, scaled.view()));

        let explain = |label, source| {
            let by_h1 =
                source == Source::Independent || layout.aggregation == Aggregation::Independent;
            let h2 = decoded
                .dependent
                .as_ref()
                .zip(decoded.label_weights.as_ref());
            let (weights, labels) = match h2.filter(|_| !by_h1) {
                Some((weights, seen)) => (weights.row(label), &seen.row(label) * &given),
                None => (decoded.independent.row(label), Array1::zeros(0)),
            };
            let features = match &through_basis {
                Some(changes) => weights.dot(changes),
                None => &weights * &scaled,
            };
            Explanation {
                label,
                source,
                features: strongest(features, top),
                labels: strongest(labels, top),
            }
        };
        Ok(tags
            .iter()
            .map(|tag| explain(tag.label, tag.source))
            .collect())
    }
}

/// Prototypes × features: how much of each kernel value goes if a feature goes to its centre.
fn kernel_changes(Basis { prototypes, gamma }: &Basis, scaled: ArrayView1<f32>) -> Array2<f32> {
    let mut changes = prototypes.clone();
    for mut row in changes.rows_mut() {
        let distance = (&scaled - &row).pow2().sum();
        let kernel = |distance: f32| (-gamma * distance.max(0.0)).exp();
        row.zip_mut_with(&scaled, |c, z| {
            *c = kernel(distance) - kernel(distance - (z - *c).powi(2) + c.powi(2));
        });
    }
    changes
}

fn strongest(pushes: Array1<f32>, top: usize) -> Vec<Push> {
    let upward = pushes
        .into_iter()
        .enumerate()
        .filter(|&(_, log_odds)| log_odds > 0.0);
    let mut pushes: Vec<_> = upward
        .map(|(index, log_odds)| Push { index, log_odds })
        .collect();
    pushes.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    pushes.truncate(top);
    pushes
}
