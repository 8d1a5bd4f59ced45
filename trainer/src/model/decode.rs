//! A model's weights as plain numbers again, for people to look at.

use aid_runtime::internal::{self as format, IntoLevel, Lists, NO_FILL, PANEL, Row, Sections};
use ndarray::{Array2, s};

use super::description::Spread;
use super::{Expansion, Model, Prototypes, Scaler, Weights};

/// What a model holds, in log-odds.
#[derive(Clone, Debug)]
pub(crate) struct Decoded {
    /// The weights multiply the features as this scales them, or the expansion of those.
    pub scaler: Scaler,
    pub expansion: Expansion,
    /// h¹, labels × inputs: for each unit of a scaled feature, or of an expansion's input.
    pub independent: Array2<f32>,
    /// h², likewise.
    pub dependent: Option<Array2<f32>>,
    /// Row j holds the weights with which label j sees each label.
    pub label_weights: Option<Array2<f32>>,
    /// For each label, what the logits of h¹ and h² must exceed.
    pub thresholds: Vec<[f32; 2]>,
    spreads: Vec<Spread>,
}

impl Model {
    pub(crate) fn decode(&self) -> Decoded {
        let (sections, weights) = (self.sections(), self.weights());
        let labels = sections.labels;
        let log_odds = |word: u32| match weights {
            Weights::F32 => f32::from_bits(word),
            _ => word as i32 as f32 * sections.unit,
        };
        let spreads = Spread::parse_all(self.file());
        let rows = rows(&sections, weights, &spreads);
        let has_h2 = sections.feed.is_some();
        Decoded {
            scaler: scaler(&sections, &spreads),
            expansion: expansion(&sections),
            independent: rows.slice(s![..labels, ..]).to_owned(),
            dependent: has_h2.then(|| rows.slice(s![labels..2 * labels, ..]).to_owned()),
            label_weights: has_h2.then(|| label_weights(&sections).mapv(log_odds)),
            thresholds: sections
                .thresholds
                .iter()
                .map(|both| both.map(log_odds))
                .collect(),
            spreads,
        }
    }
}

impl Decoded {
    /// A feature as the weights see it, which in an integer model is rounded and saturated.
    pub(super) fn scaled(&self, sections: &Sections<'_>, feature: usize, x: f32) -> f32 {
        if sections.unit != 0.0 {
            let Spread { zero, step } = self.spreads[feature];
            return (f32::from(x.level(sections, feature).unwrap_or_default()) - f32::from(zero))
                * step;
        }
        self.scaler.apply(feature, x)
    }
}

fn scaler(sections: &Sections<'_>, spreads: &[Spread]) -> Scaler {
    let columns = (0..sections.features).map(|feature| {
        let fill = sections.fills.get(feature).filter(|&&word| word != NO_FILL);
        if sections.unit == 0.0 {
            let [offset, scale] = sections.scaler.as_chunks().0[feature].map(f32::from_bits);
            let unscaled = |z: f32| {
                if scale == 0.0 {
                    offset
                } else {
                    z / scale + offset
                }
            };
            return (offset, scale, fill.map(|&z| unscaled(f32::from_bits(z))));
        }
        let [low, _, gain] = sections.scaler.as_chunks().0[feature];
        let exponent = sections.exponents.get(feature).map_or(0, |&e| i32::from(e));
        let step = libm::scalbn(65536.0 / f64::from(gain), -exponent);
        let low = libm::scalbn((low as i32).into(), -exponent);
        let value = |level: f32| (low + f64::from(level) * step) as f32;
        let scale = (f64::from(spreads[feature].step) / step) as f32;
        (
            value(spreads[feature].zero.into()),
            scale,
            fill.map(|&level| value(level as f32)),
        )
    });
    let (offset, scale, fill) = columns.collect();
    Scaler {
        offset,
        scale,
        fill,
    }
}

fn expansion(sections: &Sections<'_>) -> Expansion {
    let format::Expansion::Prototypes([gamma, centres @ ..]) = sections.expansion else {
        return Expansion::None;
    };
    let shape = (sections.panels.words_each() / PANEL - 1, sections.features);
    let centres = Array2::from_shape_vec(shape, bytemuck::cast_slice(centres).into());
    Expansion::Prototypes(Prototypes {
        centres: centres.expect("the runtime has checked the sizes"),
        gamma: f32::from_bits(*gamma),
    })
}

/// Every row of every panel.
fn rows(sections: &Sections<'_>, weights: Weights, spreads: &[Spread]) -> Array2<f32> {
    let panels: Vec<_> = sections.panels.iter().collect();
    let inputs = match weights {
        Weights::F32 => sections.panels.words_each() / PANEL - 1,
        _ => sections.features,
    };
    Array2::from_shape_fn((panels.len() * PANEL, inputs), |(row, input)| {
        let words = Row::parse(
            panels[row / PANEL],
            weights.in_runtime(),
            row % PANEL,
            input,
        );
        let [weight, multiplier] = words.unwrap_or_default();
        if weights == Weights::F32 {
            return f32::from_bits(weight);
        }
        let for_a_level =
            weight as i32 as f32 * f32::from(multiplier as i16) / 65536.0 * sections.unit;
        match spreads[input].step {
            0.0 => 0.0,
            step => for_a_level / step,
        }
    })
}

fn label_weights(sections: &Sections<'_>) -> Array2<u32> {
    let labels = sections.labels;
    if !sections.pruned {
        let word = |(target, source)| sections.label_weights[source * labels + target];
        return Array2::from_shape_fn((labels, labels), word);
    }
    let mut table = Array2::zeros((labels, labels));
    let lists = Lists::parse(sections.label_weights);
    let words = lists.values;
    let places = lists
        .enumerate()
        .flat_map(|(source, targets)| targets.iter().map(move |&target| [target.into(), source]));
    for (place, &word) in places.zip(words) {
        if let Some(cell) = table.get_mut(place) {
            *cell = word;
        }
    }
    table
}
