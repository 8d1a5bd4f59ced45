//! What a search reports.

use crate::cost::Footprint;
use crate::measure::Target;
use crate::train::Budget;

/// What a search chose, and what else it tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// What the candidates were scored by.
    pub target: Target,
    /// What they were fitted to.
    pub budget: Option<Budget>,
    /// The number of features that there were to choose from.
    pub features: usize,
    /// The chosen one, then the others from best to worst.
    pub candidates: Vec<Candidate>,
}

/// One thing that a search tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// What h¹ and h² are given, such as `hidden layer + trees`.
    pub name: &'static str,
    /// The number of features that it takes.
    pub features: usize,
    /// The target's measure in the inner folds, with h¹ alone. `None` without such folds.
    pub score: Option<f64>,
    /// Whether those are a grid, which keeps no window of samples.
    pub is_grid: bool,
    /// What it takes with h¹ alone, if the options name a board. For the chosen one, what the
    /// trained model takes.
    pub footprint: Option<Footprint>,
    /// Whether it is within the budget.
    pub fits: bool,
    pub(super) trial: usize,
}

impl Choice {
    /// From the cheapest up, the candidates that score better than all that cost less.
    pub fn frontier(&self, cost: impl Fn(&Footprint) -> f64) -> Vec<&Candidate> {
        let cost = |it: &Candidate| it.footprint.as_ref().map_or(0.0, &cost);
        let (mut candidates, mut least) = (Vec::from_iter(&self.candidates), f64::MAX);
        candidates.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        candidates.retain(|it| {
            let before = least;
            least = least.min(it.loss(self.target));
            least < before
        });
        candidates
    }
}

impl Candidate {
    pub(super) fn loss(&self, target: Target) -> f64 {
        match (self.score, target) {
            (None, _) => 0.0,
            (Some(loss), Target::Hamming | Target::ZeroOne) => loss,
            (Some(gain), _) => 1.0 - gain,
        }
    }
}
