//! Rounds a model to integers, and proves that no input can overflow it.
//!
//! A row's dot product has 31 bits to share between its weights and the features' levels. Each
//! feature gets the number of levels at which the two rounding errors balance, and each row the
//! finest step that its worst input allows. The scaler is never folded into a rounded bias: the
//! bias is what makes the row's mean over the training examples equal that of the f32 row.

use aid_runtime::internal::{PANEL, Row};

use super::ranges::{Moments, Range, TOP_LEVEL, mean_levels};
use super::{LabelSetRule, Parameters, Weights};
use crate::data::Features;

/// No dot product is further from zero.
const DOT_LIMIT: i64 = i32::MAX as i64;
/// No logit is further from zero, which leaves room to subtract a threshold.
const LOGIT_LIMIT: f64 = (1 << 29) as f64;

/// A row of the f32 model, over unscaled features.
struct Exact {
    /// Log-odds for each of a feature's own units.
    slopes: Vec<f64>,
    /// The mean of its logit over the training examples.
    mean: f64,
    /// The most that h²'s labels can add or take away.
    label_reach: f64,
}

struct Quantiser {
    largest_weight: f64,
    ranges: Vec<Range>,
    mean_levels: Vec<f64>,
}

/// The features and weights of an integer model.
pub(super) struct Quantised {
    pub ranges: Vec<Range>,
    pub rows: Vec<Row<Vec<u32>>>,
    /// The log-odds of a logit of 1.
    pub unit: f32,
}

impl Quantised {
    pub fn new(parameters: &Parameters, weights: Weights, training: &Features) -> Self {
        let (fills, labels) = (&parameters.scaler.fill, parameters.independent.bias.len());
        let moments = Moments::of(training, fills);
        let exact = exact_rows(parameters, &moments);
        let largest_weight = match weights {
            Weights::I8 => i8::MAX.into(),
            _ => i16::MAX.into(),
        };
        let ranges = share_bits(&exact, &moments, largest_weight);
        let quantiser = Quantiser {
            largest_weight,
            mean_levels: mean_levels(&ranges, training, fills),
            ranges,
        };
        let mut unit = first_unit(&exact, &quantiser.ranges, &parameters.decision.label_set);
        loop {
            let rows = exact.iter().map(|row| quantiser.round(row, unit, labels));
            if let Some(rows) = rows.collect() {
                let (ranges, unit) = (quantiser.ranges, unit as f32);
                return Self { ranges, rows, unit };
            }
            unit *= 2.0;
        }
    }

    /// Each row's dot product for an input of zeros, in whole panels.
    pub fn origin(&self) -> Vec<u32> {
        let zeros: Vec<_> = self.ranges.iter().map(|range| range.level(0.0)).collect();
        let dot = |row: &Row<Vec<u32>>| {
            let terms = row.weights.iter().zip(&zeros);
            terms.fold(0, |dot: u32, (w, &level)| {
                dot.wrapping_add(w.wrapping_mul(level.into()))
            })
        };
        let mut dots: Vec<_> = self.rows.iter().map(dot).collect();
        dots.resize(dots.len().next_multiple_of(PANEL), 0);
        dots
    }
}

fn exact_rows(parameters: &Parameters, moments: &[Moments]) -> Vec<Exact> {
    let (scaler, labels) = (&parameters.scaler, parameters.independent.bias.len());
    let rows = parameters.rows().enumerate();
    rows.map(|(row, (weights, bias))| {
        let scaled = weights.iter().zip(&scaler.scale);
        let slopes: Vec<_> = scaled
            .map(|(&w, &scale)| f64::from(w) * f64::from(scale))
            .collect();
        let centred = moments
            .iter()
            .zip(&scaler.offset)
            .map(|(x, &by)| x.mean - f64::from(by));
        let label_reach = match (&parameters.dependent, row.checked_sub(labels)) {
            (Some(h2), Some(label)) => h2
                .label_weights
                .row(label)
                .iter()
                .map(|w| f64::from(w.abs()))
                .sum(),
            _ => 0.0,
        };
        Exact {
            mean: f64::from(bias) + slopes.iter().zip(centred).map(|(w, x)| w * x).sum::<f64>(),
            slopes,
            label_reach,
        }
    })
    .collect()
}

impl Exact {
    /// The log-odds from one end of each feature's range to the other.
    fn swings(&self, ranges: &[Range]) -> impl Iterator<Item = f64> + Clone {
        self.slopes
            .iter()
            .zip(ranges)
            .map(|(slope, range)| slope * range.width())
    }
}

/// How far from zero a sum of these terms can get when each may be anything from none to all.
fn reach(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let up: f64 = terms.clone().map(|term| term.max(0.0)).sum();
    up.max(terms.map(|term| (-term).max(0.0)).sum())
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, f64::max)
}

/// Chooses the number of levels of each feature.
fn share_bits(rows: &[Exact], moments: &[Moments], largest_weight: f64) -> Vec<Range> {
    let mut ranges: Vec<_> = moments.iter().map(Range::around).collect();
    // For each feature, its largest weight times its number of levels.
    let mut products = vec![0.0_f64; ranges.len()];
    for row in rows {
        let step = (reach(row.swings(&ranges)) / DOT_LIMIT as f64)
            .max(largest(row.swings(&ranges)) / (largest_weight * TOP_LEVEL));
        for (product, swing) in products.iter_mut().zip(row.swings(&ranges)) {
            // A row of zeros gives NaN, which `max` passes over.
            *product = product.max(swing.abs() / step);
        }
    }
    for ((range, own), product) in ranges.iter_mut().zip(moments).zip(products) {
        // Rounding the level errs by the weight, product / levels. Rounding the weight errs by the
        // level's deviation, levels · deviation / width. This makes the two equal.
        let balanced = (product * range.width() / own.deviation()).sqrt();
        range.set_levels(balanced.max(product / largest_weight).clamp(1.0, TOP_LEVEL));
    }
    ranges
}

/// A power of two that is no coarser than the model needs.
fn first_unit(rows: &[Exact], ranges: &[Range], rule: &LabelSetRule) -> f64 {
    let mut widest = largest(rows.iter().map(|row| reach(row.swings(ranges)))).max(1.0);
    if let LabelSetRule::BestKnown(sets) = rule {
        let priors = sets.iter().map(|set| f64::from(set.prior));
        widest = widest.max(largest(priors.filter(|prior| prior.is_finite())));
    }
    libm::scalbn(1.0, libm::ilogb(widest / LOGIT_LIMIT))
}

impl Quantiser {
    /// A row whose dot product and logit keep within their limits for every input and label set, or
    /// `None` if that takes a coarser unit.
    fn round(&self, row: &Exact, unit: f64, labels: usize) -> Option<Row<Vec<u32>>> {
        // In units of the logit for each level, times 2¹⁶: a weight times the multiplier.
        let targets: Vec<_> = (row.slopes.iter().zip(&self.ranges))
            .map(|(slope, range)| slope * range.step() / unit * 65536.0)
            .collect();
        let tops = self.ranges.iter().map(|range| range.top() as f64);
        let mut multiplier = (largest(targets.iter().copied()) / self.largest_weight)
            .max(reach(targets.iter().zip(tops.clone()).map(|(t, top)| t * top)) / DOT_LIMIT as f64)
            .max(1.0)
            .ceil();
        // Levels are never negative, and these integers are exact in an f64.
        let (weights, dot_reach) = loop {
            let weights: Vec<_> = targets.iter().map(|t| (t / multiplier).round()).collect();
            let dot_reach = reach(weights.iter().zip(tops.clone()).map(|(w, top)| w * top));
            if dot_reach <= DOT_LIMIT as f64 {
                break (weights, dot_reach);
            }
            multiplier = (multiplier * 1.01).ceil();
        };
        let mean_dot: f64 = weights
            .iter()
            .zip(&self.mean_levels)
            .map(|(w, x)| w * x)
            .sum();
        let bias = (row.mean / unit - mean_dot * multiplier / 65536.0).round();
        // The floor of the rescaling, and the rounding of each label weight, add at most 1 each.
        let logit_reach = dot_reach * multiplier / 65536.0 + bias.abs() + row.label_reach / unit;
        let fits =
            multiplier <= i16::MAX.into() && logit_reach + (labels + 1) as f64 <= LOGIT_LIMIT;
        fits.then(|| Row {
            weights: weights.iter().map(|&weight| weight as i16 as u32).collect(),
            multiplier: multiplier as u32,
            bias: bias as i32 as u32,
        })
    }
}
