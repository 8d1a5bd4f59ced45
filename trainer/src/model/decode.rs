//! A model's weights as plain numbers again, for people to look at.

use aid_runtime::internal::{Feature, Layout, Lists, NO_FILL, PANEL, Packed, Section, section};
use ndarray::{Array2, s};

use super::{Basis, Model, Scaler, Weights};

/// What a model holds, in log-odds.
#[derive(Clone, Debug)]
pub(crate) struct Decoded {
    /// The weights multiply the features as this scales them, or the kernel values of those.
    pub scaler: Scaler,
    pub basis: Option<Basis>,
    /// h¹, labels × inputs: for each unit of a scaled feature, or for each prototype of a basis.
    pub independent: Array2<f32>,
    /// h², likewise.
    pub dependent: Option<Array2<f32>>,
    /// Row j holds the weights with which label j sees each label.
    pub label_weights: Option<Array2<f32>>,
    /// For each label, what the sums of h¹ and h² must exceed.
    pub thresholds: Vec<[f32; 2]>,
    /// For each feature of an integer model, the level at which the scaled feature is zero, and
    /// how much it grows with a level.
    spreads: Vec<(f32, f32)>,
}

impl Model {
    pub(crate) fn decode(&self) -> Decoded {
        let (layout, weights) = (self.layout(), self.weights());
        let labels = layout.labels;
        let log_odds = |word: u32| match weights {
            Weights::F32 => f32::from_bits(word),
            _ => word as i32 as f32 * layout.unit,
        };
        let spreads = self.spreads();
        let rows = rows(&layout, weights, &spreads);
        let has_h2 = layout.feed.is_some();
        Decoded {
            scaler: scaler(&layout, &spreads),
            basis: basis(&layout),
            independent: rows.slice(s![..labels, ..]).to_owned(),
            dependent: has_h2.then(|| rows.slice(s![labels..2 * labels, ..]).to_owned()),
            label_weights: has_h2.then(|| label_weights(&layout).mapv(log_odds)),
            thresholds: layout
                .thresholds
                .iter()
                .map(|both| both.map(log_odds))
                .collect(),
            spreads,
        }
    }

    /// Without the section, which a file may lack, a level stands for the scaled feature.
    fn spreads(&self) -> Vec<(f32, f32)> {
        let stored = section(self.file(), Section::Spreads).unwrap_or_default();
        let spread = |&[a, b, c, d]: &[u8; 4]| {
            (
                u16::from_le_bytes([a, b]).into(),
                f32::from_le_bytes([0, 0, c, d]),
            )
        };
        let mut spreads: Vec<_> = stored.as_chunks().0.iter().map(spread).collect();
        spreads.resize(self.features(), (0.0, 1.0));
        spreads
    }
}

impl Decoded {
    /// A feature as the weights see it, which in an integer model is rounded and saturated.
    pub(super) fn scaled(&self, layout: &Layout<'_>, feature: usize, x: f32) -> f32 {
        if layout.unit != 0.0 {
            let (zero, step) = self.spreads[feature];
            return (f32::from(x.level(layout, feature).unwrap_or_default()) - zero) * step;
        }
        self.scaler.apply(feature, x)
    }
}

fn scaler(layout: &Layout<'_>, spreads: &[(f32, f32)]) -> Scaler {
    let columns = (0..layout.features).map(|feature| {
        let fill = layout.fills.get(feature).filter(|&&word| word != NO_FILL);
        if layout.unit == 0.0 {
            let [offset, scale] = layout.scaler.as_chunks().0[feature].map(f32::from_bits);
            let unscaled = |z: f32| {
                if scale == 0.0 {
                    offset
                } else {
                    z / scale + offset
                }
            };
            return (offset, scale, fill.map(|&z| unscaled(f32::from_bits(z))));
        }
        let [low, _, gain] = layout.scaler.as_chunks().0[feature];
        let exponent = layout.exponents.get(feature).map_or(0, |&e| i32::from(e));
        let step = libm::scalbn(65536.0 / f64::from(gain), -exponent);
        let low = libm::scalbn((low as i32).into(), -exponent);
        let value = |level: f32| (low + f64::from(level) * step) as f32;
        let (zero, scaled_step) = spreads[feature];
        let scale = (f64::from(scaled_step) / step) as f32;
        (value(zero), scale, fill.map(|&level| value(level as f32)))
    });
    let (offset, scale, fill) = columns.collect();
    Scaler {
        offset,
        scale,
        fill,
    }
}

fn basis(layout: &Layout<'_>) -> Option<Basis> {
    let (&gamma, prototypes) = bytemuck::cast_slice::<_, f32>(layout.basis).split_first()?;
    let shape = (layout.panels.words_each() / PANEL - 1, layout.features);
    let prototypes = Array2::from_shape_vec(shape, prototypes.to_vec()).ok()?;
    Some(Basis { prototypes, gamma })
}

/// Every row of every panel.
fn rows(layout: &Layout<'_>, weights: Weights, spreads: &[(f32, f32)]) -> Array2<f32> {
    let panels: Vec<_> = layout.panels.iter().collect();
    let inputs = match weights {
        Weights::F32 => layout.panels.words_each() / PANEL - 1,
        _ => layout.features,
    };
    Array2::from_shape_fn((panels.len() * PANEL, inputs), |(row, input)| {
        let (panel, lane) = (panels[row / PANEL], row % PANEL);
        let weight = match weights {
            Weights::F32 => return f32::from_bits(panel[PANEL * (input + 1) + lane]),
            Weights::I16 => i16::weights(panel, input)[lane],
            Weights::I8 => i8::weights(panel, input)[lane],
        };
        let multiplier = panel[panel.len() - 2 * (PANEL - lane)] as i16;
        let for_a_level = weight as f32 * f32::from(multiplier) / 65536.0 * layout.unit;
        match spreads[input] {
            (_, 0.0) => 0.0,
            (_, step) => for_a_level / step,
        }
    })
}

fn label_weights(layout: &Layout<'_>) -> Array2<u32> {
    let labels = layout.labels;
    if !layout.pruned {
        let word = |(target, source)| layout.label_weights[source * labels + target];
        return Array2::from_shape_fn((labels, labels), word);
    }
    let mut table = Array2::zeros((labels, labels));
    let lists = Lists::new(layout.label_weights);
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
