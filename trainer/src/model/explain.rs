//! Says which features and labels contributed to each tag.

use aid_runtime::internal::sigmoid;
use ndarray::Array1;

use super::{Aggregation, Feed, ModelError, Predictor, Source};
use crate::data::Row;

/// Why the model gave a tag. The contributions are those to h², unless h¹ set the label alone.
///
/// Each is how much lower the logit would be with one label off, or one feature at its centre: the
/// training mean where the scaler centres, and otherwise zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The index of the label.
    pub label: usize,
    /// What set it.
    pub source: Source,
    /// The features that raised its log-odds most, by index, and by how much; the strongest first.
    pub features: Vec<(usize, f32)>,
    /// The other labels that did.
    pub labels: Vec<(usize, f32)>,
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
        let first_logits = (0..prediction.labels()).filter_map(|label| prediction.sums(label));
        let probabilities: Array1<_> = first_logits.map(|[first, _]| sigmoid(first)).collect();

        let sections = self.sections;
        let features = row.to_vec(sections.features);
        let given = match sections.feed {
            Some(Feed::Probabilities) => probabilities,
            _ => self
                .labels_given(&features)?
                .into_iter()
                .map(f32::from)
                .collect(),
        };
        let decoded = self.decoded.get_or_init(|| self.model.decode());
        let scaled = |(feature, &x)| decoded.scaled(&sections, feature, x);
        let scaled: Array1<_> = features.iter().enumerate().map(scaled).collect();
        let contributions = decoded.expansion.contributions(&scaled);

        let explain = |label, source| {
            let by_h1 =
                source == Source::Independent || sections.aggregation == Aggregation::Independent;
            let h2 = decoded
                .dependent
                .as_ref()
                .zip(decoded.label_weights.as_ref());
            let (weights, labels) = match h2.filter(|_| !by_h1) {
                Some((weights, seen)) => (weights.row(label), &seen.row(label) * &given),
                None => (decoded.independent.row(label), Array1::zeros(0)),
            };
            Explanation {
                label,
                source,
                features: strongest(contributions(weights), top),
                labels: strongest(labels, top),
            }
        };
        Ok(tags
            .iter()
            .map(|tag| explain(tag.label, tag.source))
            .collect())
    }
}

fn strongest(contributions: Array1<f32>, top: usize) -> Vec<(usize, f32)> {
    let mut upward: Vec<_> = contributions.into_iter().enumerate().collect();
    upward.retain(|&(_, log_odds)| log_odds > 0.0);
    upward.sort_by(|a, b| b.1.total_cmp(&a.1));
    upward.truncate(top);
    upward
}
