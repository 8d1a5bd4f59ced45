//! A model's weights as plain numbers again, for people to look at.

use aid_runtime::internal::{
    self as format, IntoLevel, Lists, NO_FILL, PANEL, Panels, Row, Sections, Split,
};
use ndarray::{Array2, Axis, concatenate, s};

use super::description::Spread;
use super::{Expansion, Layer, Model, Prototypes, Scaler, Tree, Weights};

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
        let log_odds = |word| log_odds(&sections, word);
        let spreads = Spread::parse_all(self.file());
        let (expansion, rows) = Reader {
            sections,
            weights,
            spreads: &spreads,
        }
        .inputs();
        let has_h2 = sections.feed.is_some();
        Decoded {
            scaler: scaler(&sections, &spreads),
            expansion,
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

pub(super) fn log_odds(sections: &Sections<'_>, word: u32) -> f32 {
    match sections.unit {
        0.0 => f32::from_bits(word),
        unit => word as i32 as f32 * unit,
    }
}

/// Turns stored weights into those over scaled features.
struct Reader<'a> {
    sections: Sections<'a>,
    weights: Weights,
    spreads: &'a [Spread],
}

impl Reader<'_> {
    /// The expansion, and rows × its inputs.
    fn inputs(&self) -> (Expansion, Array2<f32>) {
        let Self { sections, .. } = self;
        let (mut expansion, rows) = (Expansion::default(), sections.rows());
        let mut parts = vec![match format::Prototypes::parse(sections.prototypes) {
            Some(format::Prototypes {
                count,
                gamma,
                centres,
            }) => {
                let centres = Array2::from_shape_vec((count, sections.features), centres.into());
                let centres = centres.expect("the runtime has checked the sizes");
                expansion.prototypes = Some(Prototypes { centres, gamma });
                self.layer(sections.panels, (rows, count), 1.0).weights
            }
            None => {
                self.over_features(sections.panels, rows, sections.unit)
                    .weights
            }
        }];
        if let Some(hidden) = format::Hidden::parse(sections, self.weights.in_runtime()) {
            expansion.hidden = Some(self.over_features(hidden.first, hidden.units, 1.0));
            parts.push(
                self.layer(hidden.second, (rows, hidden.units), sections.unit)
                    .weights,
            );
        }
        if let Some(mut trees) = format::Trees::parse(sections) {
            let step = log_odds(sections, trees.step);
            while let Some(format::Tree { splits, weights }) = trees.pop() {
                let weight = |(row, leaf)| f32::from(weights[leaf * rows + row]) * step;
                parts.push(Array2::from_shape_fn((rows, splits.len() + 1), weight));
                expansion
                    .trees
                    .push(Tree(splits.iter().map(|words| self.split(words)).collect()));
            }
        }
        let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
        (
            expansion,
            concatenate(Axis(1), &parts).expect("each has every row"),
        )
    }

    /// The first rows of some panels. In an integer model they are over levels, in this unit.
    fn layer(&self, panels: Panels<'_>, shape: (usize, usize), unit: f32) -> Layer {
        let (panels, weights) = (Vec::from_iter(panels.iter()), self.weights.in_runtime());
        let parse = |row: usize, input| {
            Row::parse(panels[row / PANEL], weights, row % PANEL, input).unwrap_or_default()
        };
        let number = |word: u32, multiplier: f32| match self.weights {
            Weights::F32 => f32::from_bits(word),
            _ => word as i32 as f32 * multiplier * unit,
        };
        let weight = |(row, input)| {
            let Row {
                weights,
                multiplier,
                ..
            } = parse(row, input);
            number(weights, f32::from(multiplier as i16) / 65536.0)
        };
        Layer {
            weights: Array2::from_shape_fn(shape, weight),
            bias: (0..shape.0)
                .map(|row| number(parse(row, 0).bias, 1.0))
                .collect(),
        }
    }

    fn over_features(&self, panels: Panels<'_>, rows: usize, unit: f32) -> Layer {
        let mut layer = self.layer(panels, (rows, self.sections.features), unit);
        if self.weights != Weights::F32 {
            for ((row, feature), weight) in layer.weights.indexed_iter_mut() {
                let Spread { zero, step } = self.spreads[feature];
                layer.bias[row] += *weight * f32::from(zero);
                *weight = if step == 0.0 { 0.0 } else { *weight / step };
            }
        }
        layer
    }

    fn split(&self, words: &[u32; 2]) -> Split<f32> {
        let Split {
            threshold,
            feature,
            children,
        } = Split::parse(words);
        let Spread { zero, step } = self.spreads[usize::from(feature)];
        let threshold = match self.weights {
            Weights::F32 => f32::from_bits(threshold),
            _ => (threshold as f32 + 0.5 - f32::from(zero)) * step,
        };
        Split {
            threshold,
            feature,
            children,
        }
    }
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
