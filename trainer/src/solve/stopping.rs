//! When a problem counts as solved.

/// LIBLINEAR's default ε in ‖g‖ ≤ ε · max(min(positives, negatives), 1) / n · ‖g at w = 0‖.
const EPSILON: f32 = 0.01;

/// How exact a solution must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tolerance {
    /// LIBLINEAR's default rule, and most of the way from the warm start to the minimum.
    Liblinear,
    /// Enough to compare the held-out losses of two values of C.
    Path,
    /// Enough to tune thresholds on the held-out scores.
    Scores,
    /// About as exact as `f32` allows, and LIBLINEAR's rule as well.
    Tight,
}

/// How far one problem's solve has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Standing {
    /// The gradient's norm.
    pub(super) gradient: f32,
    /// What LIBLINEAR's rule multiplies ε with.
    pub(super) gradient_unit: f32,
    pub(super) objective: f32,
    /// The estimated height above the minimum, ½ gᵀH⁻¹g.
    pub(super) gap: f32,
    /// The gap when the solve began.
    pub(super) first_gap: f32,
    pub(super) iterations: usize,
}

impl Tolerance {
    /// Whether the gap must be known so well that the features' correlations pay their way.
    pub(super) fn needs_correlations(self) -> bool {
        self != Self::Liblinear
    }

    pub(super) fn is_met(self, standing: &Standing) -> bool {
        let Standing { gradient, gap, .. } = *standing;
        let flat = gradient.is_finite() && gradient <= EPSILON * standing.gradient_unit;
        let within = |share: f32| gap.is_finite() && gap <= share * standing.objective;
        // A warm start can meet a loose bound at once: where one large feature makes up the
        // gradient, or most of the loss cannot be fitted away. Were it left there, all C would
        // score alike.
        let has_left = |share: f32| gap <= share * standing.first_gap;
        match self {
            Self::Liblinear => flat && (has_left(0.1) || within(1e-4)),
            Self::Path => within(1e-3) && (has_left(0.03) || within(1e-6)),
            Self::Scores => within(1e-6),
            // Where a feature's mean is thousands of times its spread, rounding keeps the gap above
            // 10⁻⁹. So the bound eases tenfold with every 200 iterations, as far as 10⁻⁴.
            Self::Tight => {
                let eased = (standing.iterations / 200).min(5) as i32;
                flat && within(1e-9 * 10_f32.powi(eased))
            }
        }
    }
}
