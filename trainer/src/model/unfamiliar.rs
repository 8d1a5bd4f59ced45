//! Which examples a model finds unfamiliar, and in which features.

use aid_runtime::internal::Axis;

use super::Model;
use crate::data::Row;

impl Model {
    /// Whether it was trained to flag [unfamiliar](crate::TrainOptions::unfamiliar) examples.
    pub fn flags_unfamiliar(&self) -> bool {
        self.file().clusters().is_some()
    }

    /// Whether it flags an example; `None` if it flags none.
    pub(crate) fn is_unfamiliar(&self, row: Row<'_>) -> Option<bool> {
        self.flags_unfamiliar().then(|| match row {
            Row::Dense(features) => self.file().is_unfamiliar(features),
            Row::Sparse { .. } => self.file().is_unfamiliar(&row.to_vec(self.features())),
        })
    }

    /// Each feature's share of an example's squared distance from the nearest centre.
    pub(crate) fn shares_of_distance(&self, row: Row<'_>) -> Vec<f64> {
        let (features, clusters) = (row.to_vec(self.features()), self.file().clusters());
        let Some(clusters) = clusters else {
            return Vec::new();
        };
        let distances = clusters.distances(&features);
        let nearest = (0..distances.len()).min_by_key(|&centre| distances[centre]);
        let square = |(axis, &value): (Axis, &f32)| {
            let centre = axis.centres[nearest.unwrap_or_default()];
            let gap = axis.coordinate(value).map_or(0, |at| at.abs_diff(centre));
            f64::from(gap).powi(2)
        };
        let axes = clusters.axes.iter().map(Axis::parse);
        let squares: Vec<_> = axes.zip(&features).map(square).collect();
        let total = squares.iter().sum::<f64>().max(1.0);
        squares.into_iter().map(|square| square / total).collect()
    }
}
