//! Turns parameters into the sections of a model file.

use aid_runtime::internal::{MAX_FEATURES, MAX_LABELS, NO_FILL, PANEL, Rule, Section, reopen};
use ndarray::{Array2, ArrayView1};

use super::envelope::Envelope;
use super::predictor::View;
use super::{
    Aggregation, Feed, LabelSetRule, Model, ModelError, Parameters, Weights, description, quantise,
};
use crate::data::{Features, Schema};

impl Model {
    /// Encodes a trained model. Integer weights take their ranges from `training`, unscaled.
    pub(crate) fn encode(
        schema: &Schema,
        parameters: &Parameters,
        weights: Weights,
        training: &Features,
        window: Option<&[u8]>,
    ) -> Result<Self, ModelError> {
        let (features, labels) = (
            parameters.scaler.scale.len(),
            parameters.independent.bias.len(),
        );
        if features > MAX_FEATURES || !(1..=MAX_LABELS).contains(&labels) {
            return Err(ModelError::TooLarge);
        }
        check(parameters, weights)?;
        let mut file = Envelope {
            weights,
            features,
            labels,
            schema_hash: 0,
            sections: Vec::new(),
        };
        let unit = if weights == Weights::F32 {
            write_floats(&mut file, parameters);
            Unit::Float
        } else {
            Unit::Fixed(quantise::write(&mut file, parameters, training))
        };
        if let Some(dependent) = &parameters.dependent {
            write_label_weights(&mut file, &dependent.label_weights, unit);
        }
        write_decision(&mut file, parameters, unit);
        description::write(&mut file, schema, parameters.method, window);
        let words = file.seal()?;
        View::new(reopen(&words)).map_err(ModelError::Bytes)?;
        Ok(Self {
            words,
            schema: schema.clone(),
            method: parameters.method,
        })
    }
}

fn check(parameters: &Parameters, weights: Weights) -> Result<(), ModelError> {
    let Parameters {
        scaler,
        basis,
        dependent,
        ..
    } = parameters;
    if weights != Weights::F32 {
        if basis.is_some() {
            return Err(ModelError::FloatOnly("a radial basis"));
        }
        if dependent
            .as_ref()
            .is_some_and(|h2| h2.feed == Feed::Probabilities)
        {
            return Err(ModelError::FloatOnly("giving h² the probabilities of h¹"));
        }
    }
    let mut numbers = (scaler.offset.iter().chain(&scaler.scale))
        .chain(scaler.fill.iter().flatten())
        .chain(
            parameters
                .layers()
                .flat_map(|layer| layer.weights.iter().chain(&layer.bias)),
        )
        .chain(dependent.iter().flat_map(|h2| &h2.label_weights));
    if numbers.all(|number| number.is_finite()) {
        Ok(())
    } else {
        Err(ModelError::Diverged)
    }
}

/// What the word of a sum means.
#[derive(Clone, Copy)]
enum Unit {
    Float,
    /// An integer that counts these log-odds.
    Fixed(f32),
}

impl Unit {
    /// An integer threshold stops here: beyond any sum, and too near for a margin to overflow.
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

/// Without negative zeros. A sum that starts at +0 is never −0, so leaving out a term of zero, as
/// a sparse input does, keeps its bits.
fn bits(number: f32) -> u32 {
    (number + 0.0).to_bits()
}

fn write_floats(file: &mut Envelope, parameters: &Parameters) {
    let scaler = &parameters.scaler;
    let pairs = scaler.offset.iter().zip(&scaler.scale);
    let words: Vec<_> = pairs
        .flat_map(|(&offset, &scale)| [offset, scale].map(bits))
        .collect();
    file.add(Section::Scaler, &words);
    write_fills(file, parameters, |feature, fill| {
        bits(scaler.apply(feature, fill))
    });

    if let Some(basis) = &parameters.basis {
        let mut words = vec![basis.prototypes.nrows() as u32, bits(basis.gamma)];
        words.extend(basis.prototypes.iter().copied().map(bits));
        file.add(Section::Basis, &words);
    }

    let mut words = Vec::new();
    for panel in rows(parameters).chunks(PANEL) {
        let lanes = || (0..PANEL).map(|lane| panel.get(lane));
        words.extend(lanes().map(|row| row.map_or(0, |&(_, bias)| bits(bias))));
        for input in 0..parameters.independent.weights.ncols() {
            words.extend(lanes().map(|row| row.map_or(0, |(weights, _)| bits(weights[input]))));
        }
    }
    file.add(Section::Weights, &words);
}

/// The weights and bias of each row: h¹'s for every label, then h²'s.
pub(super) fn rows(parameters: &Parameters) -> Vec<(ArrayView1<'_, f32>, f32)> {
    let layers = parameters.layers();
    let rows = layers.flat_map(|layer| layer.weights.outer_iter().zip(layer.bias.iter().copied()));
    rows.collect()
}

/// Writes the fills, if there are any. `scaled` gives the word for a feature's fill.
pub(super) fn write_fills(
    file: &mut Envelope,
    parameters: &Parameters,
    scaled: impl Fn(usize, f32) -> u32,
) {
    let fills = &parameters.scaler.fill;
    if fills.iter().any(Option::is_some) {
        let word = |(feature, fill): (_, &Option<_>)| fill.map_or(NO_FILL, |x| scaled(feature, x));
        let words: Vec<_> = fills.iter().enumerate().map(word).collect();
        file.add(Section::Fills, &words);
    }
}

/// Writes the label weights as a table or as lists, whichever is shorter.
fn write_label_weights(file: &mut Envelope, label_weights: &Array2<f32>, unit: Unit) {
    let table: Vec<_> = label_weights
        .t()
        .iter()
        .map(|&weight| unit.word(weight))
        .collect();
    let values: Vec<_> = table.iter().copied().filter(|&word| word != 0).collect();
    let targets = table.chunks(file.labels).map(|seen_by| {
        (0..seen_by.len())
            .filter(|&target| seen_by[target] != 0)
            .collect()
    });
    let pruned = lists(&values, targets);
    if pruned.len() < table.len() {
        file.add(Section::PrunedLabelWeights, &pruned);
    } else {
        file.add(Section::LabelWeights, &table);
    }
}

fn write_decision(file: &mut Envelope, parameters: &Parameters, unit: Unit) {
    let decision = &parameters.decision;
    let (feed, aggregation) = match &parameters.dependent {
        Some(dependent) => (dependent.feed as u8, decision.aggregation),
        None => (0, Aggregation::Independent),
    };
    let rule = match &decision.label_set {
        LabelSetRule::Each => Rule::Each,
        LabelSetRule::AtLeastOne => Rule::AtLeastOne,
        LabelSetRule::BestKnown(sets) => {
            let priors: Vec<_> = sets.iter().map(|set| unit.word(set.prior)).collect();
            let labels = sets.iter().map(|set| set.labels.clone());
            file.add(Section::KnownSets, &lists(&priors, labels));
            Rule::BestKnown
        }
    };
    let share = if let Aggregation::Blend(share) = aggregation {
        share
    } else {
        0.0
    };
    let (share, unit_bits) = match unit {
        Unit::Float => (bits(share), 0),
        Unit::Fixed(unit) => ((share * (1 << 14) as f32).round() as u32, unit.to_bits()),
    };
    let keeps_zeros = unit_bits == 0 && parameters.scaler.offset.iter().all(|&by| by == 0.0);
    let choices = u32::from_le_bytes([feed, aggregation.code(), rule as u8, keeps_zeros.into()]);
    let mut words = vec![choices, share, unit_bits];
    words.extend(
        decision
            .thresholds
            .iter()
            .flatten()
            .map(|&threshold| unit.word(threshold)),
    );
    file.add(Section::Decision, &words);
}

/// The number of values, the values, then each list of labels after its length, in 16 bits.
fn lists(values: &[u32], lists: impl Iterator<Item = Vec<usize>>) -> Vec<u32> {
    let halves: Vec<_> = lists
        .flat_map(|list| [list.len()].into_iter().chain(list))
        .collect();
    let word = |pair: &[usize]| (pair[0] | pair.get(1).unwrap_or(&0) << 16) as u32;
    let mut words = vec![values.len() as u32];
    words.extend(values.iter().copied().chain(halves.chunks(2).map(word)));
    words
}
