//! A problem's held-out loss as a function of C, known at a few points.

/// A loss this many times the best so far has turned.
const TURNED: f64 = 1.02;

/// One value of C that was tried.
pub(super) struct Candidate {
    pub(super) c: f64,
    pub(super) loss: f64,
    /// The weights of each split's model.
    pub(super) models: Vec<Vec<f32>>,
}

/// Sorted by C.
#[derive(Default)]
pub(super) struct ValidationCurve(Vec<Candidate>);

impl ValidationCurve {
    pub(super) fn insert(&mut self, point: Candidate) {
        let at = self.0.partition_point(|other| other.c < point.c);
        self.0.insert(at, point);
    }

    fn best(&self) -> usize {
        let by_loss = |&a: &usize, &b: &usize| self.0[a].loss.total_cmp(&self.0[b].loss);
        (0..self.0.len()).min_by(by_loss).unwrap_or(0)
    }

    /// Whether the loss is clearly on its way up, so that larger C need not be tried.
    pub(super) fn has_turned(&self) -> bool {
        (self.0.last()).is_some_and(|last| last.loss > TURNED * self.0[self.best()].loss)
    }

    /// The C halfway from the best point to the better of its neighbours.
    pub(super) fn next_to_try(&self) -> Option<f64> {
        let best = self.best();
        let neighbours = [best.wrapping_sub(1), best + 1].map(|at| self.0.get(at));
        let better = (neighbours.into_iter().flatten()).min_by(|a, b| a.loss.total_cmp(&b.loss))?;
        Some((better.c * self.0[best].c).sqrt())
    }

    /// The C at the vertex of the parabola through the best point and its neighbours, on
    /// logarithmic axes.
    pub(super) fn lowest(&self) -> f64 {
        let best = self.best();
        let Some([before, at, after]) = self.0.get(best.wrapping_sub(1)..best + 2) else {
            return self.0[best].c;
        };
        let [(x0, y0), (x1, y1)] =
            [before, after].map(|p| ((p.c / at.c).ln(), (p.loss / at.loss).ln()));
        let vertex = 0.5 * (y0 * x1 * x1 - y1 * x0 * x0) / (y0 * x1 - y1 * x0);
        match vertex.is_finite() {
            true => at.c * vertex.exp(),
            false => at.c,
        }
    }

    /// A guess at one split's weights for a C within the curve, from the points on either side.
    pub(super) fn interpolate(&self, c: f64, split: usize) -> impl Iterator<Item = f32> {
        let next = self.0.partition_point(|point| point.c <= c);
        let below = &self.0[next.saturating_sub(1)];
        let (above, share) = match self.0.get(next) {
            Some(above) => (above, (c / below.c).log(above.c / below.c) as f32),
            None => (below, 0.0),
        };
        let pairs = below.models[split].iter().zip(&above.models[split]);
        pairs.map(move |(below, above)| below + share * (above - below))
    }
}
