//! Rounds a model to integers, and proves that no input can overflow it.
//!
//! A row's dot product has 31 bits to share between its weights and the features' levels. Each
//! feature gets the number of levels at which the two rounding errors balance, and each row the
//! finest step that its worst input allows. The scaler is never folded into a rounded bias: the
//! bias is what makes the row's mean over the training examples equal that of the f32 row.

use aid_runtime::internal::{PANEL, Row};
use ndarray::{Array1, ArrayView1, s};

use super::leaves::Leaves;
use super::ranges::{Moments, Range, TOP_LEVEL, mean_levels};
use super::{LabelSetRule, Layer, Parameters, Scaler, Weights};
use crate::data::Features;

/// No dot product is further from zero.
const DOT_LIMIT: i64 = i32::MAX as i64;
/// No logit is further from zero, which leaves room to subtract a threshold.
const LOGIT_LIMIT: f64 = (1 << 29) as f64;

/// A feature that a tree compares has at least so many levels, whatever its weights.
const LEVELS_OF_A_SPLIT: f64 = 8192.0;
/// A hidden unit saturates at so many times its largest value in training.
const HEADROOM_OF_A_UNIT: f64 = 2.0;

type Rows = Vec<Row<Vec<u32>>>;

/// A row of the f32 model, over unscaled features or over hidden units.
struct Exact {
    /// Log-odds for each of a feature's own units.
    slopes: Vec<f64>,
    /// The mean of its logit over the training examples.
    mean: f64,
}

/// An input of an integer dot product.
struct Levels {
    /// From one level to the next, in the input's own unit.
    step: f64,
    top: f64,
    /// Over the training examples.
    mean: f64,
}

struct Quantiser {
    largest_weight: f64,
    inputs: Vec<Levels>,
}

/// The features and weights of an integer model.
pub(super) struct Quantised {
    pub ranges: Vec<Range>,
    pub rows: Rows,
    /// The rows of the hidden units, and those that weigh the units.
    pub hidden: Option<[Rows; 2]>,
    /// The log-odds of a logit of 1.
    pub unit: f32,
}

impl Quantised {
    pub fn new(
        parameters: &Parameters,
        leaves: Option<&Leaves>,
        weights: Weights,
        training: &Features,
    ) -> Self {
        let Parameters {
            scaler, expansion, ..
        } = parameters;
        let (moments, inputs) = (Moments::of(training, &scaler.fill), parameters.inputs());
        let exact = |weights: ArrayView1<f32>, bias| Exact::new(weights, bias, scaler, &moments);
        let direct = parameters
            .rows()
            .map(|(weights, bias)| exact(weights.slice(s![inputs.direct.clone()]), bias));
        let direct: Vec<_> = direct.collect();
        let units = expansion
            .hidden
            .iter()
            .flat_map(|layer| layer.weights.outer_iter().zip(&layer.bias));
        let units: Vec<_> = units.map(|(weights, &bias)| exact(weights, bias)).collect();

        let largest_weight = match weights {
            Weights::I8 => i8::MAX.into(),
            _ => i16::MAX.into(),
        };
        let mut least_levels = vec![1.0; moments.len()];
        for split in expansion.trees.iter().flat_map(|tree| &tree.0) {
            least_levels[usize::from(split.feature)] = LEVELS_OF_A_SPLIT;
        }
        let ranges = share_bits(
            direct.iter().chain(&units),
            &moments,
            &least_levels,
            largest_weight,
        );
        let levels = |(range, mean): (&Range, f64)| Levels {
            step: range.step(),
            top: range.top() as f64,
            mean,
        };
        let means = mean_levels(&ranges, training, &scaler.fill);
        let of_features = Quantiser {
            largest_weight,
            inputs: ranges.iter().zip(means).map(levels).collect(),
        };
        let hidden = expansion.hidden.as_ref();
        let hidden =
            hidden.map(|layer| of_features.round_units(&units, &activity(layer, scaler, training)));

        let round = |unit: f64| -> Option<(Rows, Rows)> {
            let (mut rows, mut weighing_units) = (Vec::new(), Vec::new());
            for (row, (exact, (weights, _))) in direct.iter().zip(parameters.rows()).enumerate() {
                let mut others = label_reach(parameters, row, unit);
                others += leaves.map_or(0.0, |it| it.reach() * (f64::from(it.step) / unit + 1.0));
                if let Some((_, of_units)) = &hidden {
                    let exact = of_units.exact(weights.slice(s![inputs.units.clone()]));
                    let (rounded, reach) = of_units.round(&exact, unit, others)?;
                    weighing_units.push(rounded);
                    others = reach;
                }
                rows.push(of_features.round(exact, unit, others)?.0);
            }
            Some((rows, weighing_units))
        };
        let unit = first_unit(&direct, &ranges, &parameters.decision.label_set);
        let (unit, (rows, second)) = coarsen(unit, round);
        Self {
            ranges,
            rows,
            hidden: hidden.map(|(first, _)| [first, second]),
            unit: unit as f32,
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

/// Doubles `unit` until `round` succeeds.
fn coarsen<T>(mut unit: f64, round: impl Fn(f64) -> Option<T>) -> (f64, T) {
    loop {
        match round(unit) {
            Some(rounded) => return (unit, rounded),
            None => unit *= 2.0,
        }
    }
}

/// The most that h²'s labels can add to a row's logit or take away, each with its rounding.
fn label_reach(parameters: &Parameters, row: usize, unit: f64) -> f64 {
    let labels = parameters.independent.bias.len();
    let seen = parameters.dependent.as_ref().zip(row.checked_sub(labels));
    let weights = seen
        .into_iter()
        .flat_map(|(h2, label)| h2.label_weights.row(label));
    weights.map(|w| f64::from(w.abs())).sum::<f64>() / unit + labels as f64
}

/// The mean and the largest value of each hidden unit over the training examples.
fn activity(layer: &Layer, scaler: &Scaler, training: &Features) -> Vec<(f64, f64)> {
    let mut activity = vec![(0.0, 0.0); layer.bias.len()];
    for example in 0..training.rows() {
        let scaled = |k| scaler.apply(k, training.get(example, k));
        let logits = layer.logits(Array1::from_shape_fn(training.columns(), scaled).view());
        for ((mean, largest), logit) in activity.iter_mut().zip(logits) {
            let value = f64::from(logit.max(0.0));
            (*mean, *largest) = (*mean + value / training.rows() as f64, value.max(*largest));
        }
    }
    activity
}

impl Exact {
    fn new(weights: ArrayView1<f32>, bias: f32, scaler: &Scaler, moments: &[Moments]) -> Self {
        let scaled = weights.iter().zip(&scaler.scale);
        let slopes: Vec<_> = scaled
            .map(|(&w, &scale)| f64::from(w) * f64::from(scale))
            .collect();
        let centred = moments
            .iter()
            .zip(&scaler.offset)
            .map(|(x, &by)| x.mean - f64::from(by));
        Self {
            mean: f64::from(bias) + slopes.iter().zip(centred).map(|(w, x)| w * x).sum::<f64>(),
            slopes,
        }
    }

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
fn share_bits<'a>(
    rows: impl Iterator<Item = &'a Exact>,
    moments: &[Moments],
    least_levels: &[f64],
    largest_weight: f64,
) -> Vec<Range> {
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
    for (((range, own), product), &least) in ranges
        .iter_mut()
        .zip(moments)
        .zip(products)
        .zip(least_levels)
    {
        // Rounding the level errs by the weight, product / levels. Rounding the weight errs by the
        // level's deviation, levels · deviation / width. This makes the two equal.
        let balanced = (product * range.width() / own.deviation()).sqrt();
        range.set_levels(
            balanced
                .max(product / largest_weight)
                .clamp(least, TOP_LEVEL),
        );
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
    /// The rows of hidden units, whose logits are levels, and the quantiser of rows over those.
    fn round_units(&self, units: &[Exact], activity: &[(f64, f64)]) -> (Rows, Self) {
        let round = |(exact, &(mean, largest)): (&Exact, &(f64, f64))| {
            let finest = HEADROOM_OF_A_UNIT * largest.max(1.0) / TOP_LEVEL;
            let (step, (row, _)) = coarsen(finest, |step| self.round(exact, step, 0.0));
            (
                row,
                Levels {
                    step,
                    top: TOP_LEVEL,
                    mean: mean / step,
                },
            )
        };
        let (rows, inputs) = units.iter().zip(activity).map(round).collect();
        (rows, Self { inputs, ..*self })
    }

    /// A row with these weights on the inputs, and no bias.
    fn exact(&self, weights: ArrayView1<f32>) -> Exact {
        let slopes = Vec::from_iter(weights.iter().copied().map(f64::from));
        let terms = slopes.iter().zip(&self.inputs);
        let mean = terms
            .map(|(slope, input)| slope * input.step * input.mean)
            .sum();
        Exact { slopes, mean }
    }

    /// A row whose dot product and logit keep within their limits for every input, where other terms
    /// add up to `others`, and how far the logit can then get. `None` if that takes a coarser unit.
    fn round(&self, row: &Exact, unit: f64, others: f64) -> Option<(Row<Vec<u32>>, f64)> {
        // In units of the logit for each level, times 2¹⁶: a weight times the multiplier.
        let targets: Vec<_> = (row.slopes.iter().zip(&self.inputs))
            .map(|(slope, input)| slope * input.step / unit * 65536.0)
            .collect();
        let tops = self.inputs.iter().map(|input| input.top);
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
            .zip(&self.inputs)
            .map(|(w, input)| w * input.mean)
            .sum();
        let bias = (row.mean / unit - mean_dot * multiplier / 65536.0).round();
        // The floor of the rescaling adds at most 1.
        let logit_reach = dot_reach * multiplier / 65536.0 + bias.abs() + others + 1.0;
        let row = Row {
            weights: weights.iter().map(|&weight| weight as i16 as u32).collect(),
            multiplier: multiplier as u32,
            bias: bias as i32 as u32,
        };
        (multiplier <= i16::MAX.into() && logit_reach <= LOGIT_LIMIT).then_some((row, logit_reach))
    }
}
