//! Turns parameters into the sections of a model file.

use aid_runtime::internal::{
    self as format, Envelope, Hidden, Lists, MAX_FEATURES, MAX_LABELS, NO_FILL, Row, Rule, Section,
};
use ndarray::{Array2, ArrayView1, s};

use super::description::{self, Spread};
use super::leaves::Leaves;
use super::quantise::Quantised;
use super::{Aggregation, Alarm, Feed, LabelSetRule, Model, ModelError, Parameters, Weights};
use crate::data::{FeaturePlan, Features, Form, Schema};

/// The sections of a file so far.
#[derive(Default)]
struct File(Vec<(Section, Vec<u8>)>);

impl File {
    fn add(&mut self, section: Section, words: impl IntoIterator<Item = u32>) {
        self.emit(section, |out| out.extend(words));
    }

    fn emit(&mut self, section: Section, emit: impl FnOnce(&mut Vec<u32>)) {
        let mut words = Vec::new();
        emit(&mut words);
        self.0.push((section, bytemuck::cast_slice(&words).into()));
    }
}

impl Model {
    /// Encodes a trained model. Integer weights take their ranges from `training`, unscaled.
    pub(crate) fn encode(
        schema: &Schema,
        parameters: &Parameters,
        weights: Weights,
        training: &Features,
        plan: Option<&FeaturePlan>,
    ) -> Result<Self, ModelError> {
        let features = parameters.scaler.scale.len();
        let labels = parameters.independent.bias.len();
        if features > MAX_FEATURES || !(1..=MAX_LABELS).contains(&labels) {
            return Err(ModelError::TooLarge);
        }
        check(parameters, weights)?;
        let (described, schema_hash) = description::emit(schema, parameters.method, plan);
        let mut file = File(described);
        let (rows, unit) = match weights {
            Weights::F32 => (write_floats(&mut file, parameters), Unit::Float),
            _ => write_integers(&mut file, parameters, weights, training),
        };
        let weights = weights.in_runtime();
        file.emit(Section::Weights, |out| {
            Row::emit_panels(&rows, weights, out)
        });
        if let Some(dependent) = &parameters.dependent {
            write_label_weights(&mut file, &dependent.label_weights, unit);
        }
        write_decision(&mut file, parameters, unit);
        if !parameters.alarms.is_empty() {
            let stored = |alarm: &Alarm<f32>| Alarm {
                release: unit.word(alarm.release),
                on_after: alarm.on_after,
                off_after: alarm.off_after,
            };
            let alarms = parameters.alarms.iter().map(stored);
            file.add(Section::Alarms, alarms.flat_map(Alarm::emit));
        }
        if !parameters.clusters.is_empty() {
            file.add(Section::Clusters, parameters.clusters.iter().copied());
        }
        file.0.sort_by_key(|&(section, _)| section as u8);
        let envelope = Envelope {
            version: version(parameters, plan),
            weights,
            features,
            labels,
            schema_hash,
            sections: &file.0,
        };
        let bytes: Vec<u8> = envelope.emit().ok_or(ModelError::TooLarge)?;
        let model = Self {
            words: bytemuck::pod_collect_to_vec(&bytes),
            schema: schema.clone(),
            method: parameters.method,
            plan: plan.cloned(),
        };
        super::View::new(model.file()).map_err(ModelError::Bytes)?;
        Ok(model)
    }
}

/// The lowest that can hold the model, so that as many devices as possible take it.
fn version(parameters: &Parameters, plan: Option<&FeaturePlan>) -> u16 {
    let needs_second = parameters.expansion.hidden.is_some()
        || !parameters.expansion.trees.is_empty()
        || !parameters.alarms.is_empty()
        || matches!(parameters.decision.label_set, LabelSetRule::Exclusive(_))
        || plan.is_some_and(|plan| plan.form != Form::Grid || plan.slices() > 1);
    1 + u16::from(needs_second)
}

fn check(parameters: &Parameters, weights: Weights) -> Result<(), ModelError> {
    let Parameters {
        scaler, dependent, ..
    } = parameters;
    if weights != Weights::F32 {
        if parameters.expansion.prototypes.is_some() {
            return Err(ModelError::FloatOnly("a radial basis"));
        }
        if dependent.iter().any(|h2| h2.feed == Feed::Probabilities) {
            return Err(ModelError::FloatOnly("giving h² the probabilities of h¹"));
        }
    }
    let rows = parameters
        .rows()
        .flat_map(|(weights, bias)| weights.into_iter().copied().chain([bias]));
    let mut numbers = (scaler.offset.iter().chain(&scaler.scale))
        .chain(scaler.fill.iter().flatten())
        .chain(
            parameters
                .expansion
                .hidden
                .iter()
                .flat_map(|layer| layer.weights.iter().chain(&layer.bias)),
        )
        .chain(dependent.iter().flat_map(|h2| &h2.label_weights))
        .copied()
        .chain(rows);
    if numbers.all(|number| number.is_finite()) {
        Ok(())
    } else {
        Err(ModelError::Diverged)
    }
}

/// What the word of a logit means.
#[derive(Clone, Copy)]
enum Unit {
    Float,
    /// An integer that counts these log-odds.
    Fixed(f32),
}

impl Unit {
    /// An integer threshold stops here: beyond any logit, and too near for a margin to overflow.
    const LIMIT: f32 = (1 << 30) as f32;

    fn word(self, log_odds: f32) -> u32 {
        match self {
            Self::Float => bits(log_odds),
            Self::Fixed(unit) => {
                (log_odds / unit).round().clamp(-Self::LIMIT, Self::LIMIT) as i32 as u32
            }
        }
    }
}

/// The stored release of an alarm without hysteresis, which no logit is above.
pub(super) fn no_release(weights: Weights) -> u32 {
    match weights {
        Weights::F32 => Unit::Float,
        _ => Unit::Fixed(1.0),
    }
    .word(f32::INFINITY)
}

/// Without negative zeros. A sum that starts at +0 is never −0, so leaving out a term of zero, as
/// a sparse input does, keeps its bits.
fn bits(number: f32) -> u32 {
    (number + 0.0).to_bits()
}

fn write_floats(file: &mut File, parameters: &Parameters) -> Vec<Row<Vec<u32>>> {
    let scaler = &parameters.scaler;
    let pairs = scaler.offset.iter().zip(&scaler.scale);
    file.add(
        Section::Scaler,
        pairs.flat_map(|(&offset, &scale)| [offset, scale].map(bits)),
    );
    write_fills(file, &scaler.fill, |k, fill| bits(scaler.apply(k, fill)));
    let (expansion, inputs) = (&parameters.expansion, parameters.inputs());
    if let Some(basis) = &expansion.prototypes {
        let centres = Vec::from_iter(basis.centres.iter().map(|value| value + 0.0));
        let section = format::Prototypes {
            count: basis.centres.nrows(),
            gamma: basis.gamma,
            centres: &centres,
        };
        file.emit(Section::Prototypes, |out| section.emit(out));
    }
    let row = |weights: ArrayView1<f32>, bias| Row {
        weights: Vec::from_iter(weights.iter().copied().map(bits)),
        multiplier: 0,
        bias: bits(bias),
    };
    if let Some(layer) = &expansion.hidden {
        let first = layer.weights.outer_iter().zip(&layer.bias);
        let first: Vec<_> = first.map(|(weights, &bias)| row(weights, bias)).collect();
        let second = parameters
            .rows()
            .map(|(weights, _)| row(weights.slice(s![inputs.units.clone()]), 0.0));
        let second: Vec<_> = second.collect();
        file.emit(Section::Hidden, |out| {
            Hidden::emit([&first, &second], format::WeightType::F32, out)
        });
    }
    if let Some(leaves) = Leaves::of(parameters) {
        file.emit(Section::Trees, |out| {
            leaves.emit(bits(leaves.step), |_, z| bits(z), out)
        });
    }
    let direct = parameters
        .rows()
        .map(|(weights, bias)| row(weights.slice(s![inputs.direct.clone()]), bias));
    direct.collect()
}

fn write_integers(
    file: &mut File,
    parameters: &Parameters,
    weights: Weights,
    training: &Features,
) -> (Vec<Row<Vec<u32>>>, Unit) {
    let leaves = Leaves::of(parameters);
    let model = Quantised::new(parameters, leaves.as_ref(), weights, training);
    let (scaler, ranges) = (&parameters.scaler, &model.ranges);
    file.add(
        Section::Scaler,
        ranges.iter().flat_map(|range| range.words()),
    );
    if ranges.iter().any(|range| range.exponent != 0) {
        let exponents = ranges.iter().map(|range| range.exponent as u8);
        file.0.push((Section::Exponents, exponents.collect()));
    }
    write_fills(file, &scaler.fill, |k, fill| {
        ranges[k].nearest_level(fill).into()
    });
    let spreads = ranges.iter().enumerate().map(|(k, range)| Spread {
        zero: range.nearest_level(scaler.offset[k]),
        step: (range.step() * f64::from(scaler.scale[k])) as f32,
    });
    file.add(Section::Spreads, spreads.map(Spread::emit));
    file.add(Section::Origin, model.origin());
    if let Some([first, second]) = &model.hidden {
        file.emit(Section::Hidden, |out| {
            Hidden::emit([first, second], weights.in_runtime(), out)
        });
    }
    let unit = Unit::Fixed(model.unit);
    if let Some(leaves) = leaves {
        let level = |k: usize, z: f32| {
            ranges[k]
                .last_level_up_to(z / scaler.scale[k] + scaler.offset[k])
                .into()
        };
        file.emit(Section::Trees, |out| {
            leaves.emit(unit.word(leaves.step), level, out)
        });
    }
    (model.rows, unit)
}

/// Writes the fills, if there are any. `scaled` gives the word for a feature's fill.
fn write_fills(file: &mut File, fills: &[Option<f32>], scaled: impl Fn(usize, f32) -> u32) {
    if fills.iter().any(Option::is_some) {
        let word = |(feature, fill): (_, &Option<_>)| fill.map_or(NO_FILL, |x| scaled(feature, x));
        file.add(Section::Fills, fills.iter().enumerate().map(word));
    }
}

/// Writes the label weights as a table or as lists, whichever is shorter.
fn write_label_weights(file: &mut File, label_weights: &Array2<f32>, unit: Unit) {
    let table = Vec::from_iter(label_weights.t().iter().map(|&weight| unit.word(weight)));
    let values: Vec<_> = table.iter().copied().filter(|&word| word != 0).collect();
    let targets = |seen_by: &[u32]| Vec::from_iter((0..seen_by.len()).filter(|&k| seen_by[k] != 0));
    let targets: Vec<_> = table.chunks(label_weights.nrows()).map(targets).collect();
    let mut pruned = Vec::new();
    Lists::emit(&values, targets.iter().map(Vec::as_slice), &mut pruned);
    if pruned.len() < table.len() {
        file.add(Section::PrunedLabelWeights, pruned);
    } else {
        file.add(Section::LabelWeights, table);
    }
}

fn write_decision(file: &mut File, parameters: &Parameters, unit: Unit) {
    let Parameters {
        decision,
        dependent,
        scaler,
        ..
    } = parameters;
    let rule = match &decision.label_set {
        LabelSetRule::Each => Rule::Each,
        LabelSetRule::AtLeastOne => Rule::AtLeastOne,
        LabelSetRule::BestKnown(sets) => {
            let priors: Vec<_> = sets.iter().map(|set| unit.word(set.prior)).collect();
            let labels = sets.iter().map(|set| &set.labels[..]);
            file.emit(Section::KnownSets, |out| Lists::emit(&priors, labels, out));
            Rule::BestKnown
        }
        LabelSetRule::Exclusive(exclusions) => {
            file.add(Section::KnownSets, exclusions.emit());
            Rule::Exclusive
        }
    };
    let (share, unit_bits): (fn(f32) -> u32, _) = match unit {
        Unit::Float => (bits, 0),
        Unit::Fixed(unit) => (
            |share| (share * (1 << 14) as f32).round() as u32,
            unit.to_bits(),
        ),
    };
    let thresholds = decision
        .thresholds
        .iter()
        .map(|both| both.map(|t| unit.word(t)));
    let section = format::Decision {
        feed: dependent.as_ref().map(|h2| h2.feed),
        aggregation: match dependent {
            Some(_) => decision.aggregation.map(share),
            None => Aggregation::Independent,
        },
        rule,
        keeps_zeros: unit_bits == 0 && scaler.offset.iter().all(|&by| by == 0.0),
        unit: unit_bits,
        thresholds: &thresholds.collect::<Vec<_>>(),
    };
    file.emit(Section::Decision, |out| section.emit(out));
}
