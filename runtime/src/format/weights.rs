//! The section of weights: panels of four rows, in each of the three types.

use core::{array, fmt};

use crate::kernel::{PANEL, plain};

/// The type of a model's weights, as a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WeightType {
    /// 32-bit floats.
    #[default]
    F32,
    /// 16-bit integers: half the flash, and no floating point.
    I16,
    /// 8-bit integers: a quarter of the flash, and no floating point.
    I8,
}

impl WeightType {
    /// The name in Rust and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::I16 => "i16",
            Self::I8 => "i8",
        }
    }

    /// The words in a panel with this many inputs, with its biases and any multipliers.
    pub(crate) const fn panel_words(self, inputs: usize) -> usize {
        match self {
            Self::F32 => PANEL * inputs + PANEL,
            Self::I16 => PANEL * inputs.div_ceil(2) + 2 * PANEL,
            Self::I8 => PANEL / 2 * inputs.div_ceil(2) + 2 * PANEL,
        }
    }
}

impl fmt::Display for WeightType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The words of one logistic regression.
#[derive(Clone, Default)]
pub struct Row<Words> {
    /// The bits of an `f32` or an `i32` for each input.
    pub weights: Words,
    /// In an integer model, what scales the dot product.
    pub multiplier: u32,
    /// What is added to it.
    pub bias: u32,
}

impl<Words: AsRef<[u32]>> Row<Words> {
    /// Appends the panels of `rows`, the last filled up with rows of zeros.
    pub fn emit_panels(rows: &[Self], weights: WeightType, out: &mut impl Extend<u32>) {
        let inputs = rows.first().map_or(0, |row| row.weights.as_ref().len());
        for panel in rows.chunks(PANEL) {
            let lanes = |word: &dyn Fn(&Self) -> u32| -> [u32; PANEL] {
                array::from_fn(|lane| panel.get(lane).map_or(0, word))
            };
            let column = |input| lanes(&|row| *row.weights.as_ref().get(input).unwrap_or(&0));
            let biases = lanes(&|row| row.bias);
            if weights == WeightType::F32 {
                out.extend(biases.into_iter().chain((0..inputs).flat_map(column)));
                continue;
            }
            for first in (0..inputs).step_by(2) {
                let ([a, b, c, d], [e, f, g, h]) = (column(first), column(first + 1));
                let bytes = |four: [u32; 4]| u32::from_le_bytes(four.map(|weight| weight as u8));
                let halves = |[low, high]: [u32; 2]| low & 0xFFFF | high << 16;
                match weights {
                    WeightType::I8 => out.extend([[a, b, e, f], [c, d, g, h]].map(bytes)),
                    _ => out.extend([[a, e], [b, f], [c, g], [d, h]].map(halves)),
                }
            }
            let tails = lanes(&|row| row.multiplier).into_iter().zip(biases);
            out.extend(tails.flat_map(<[u32; 2]>::from));
        }
    }
}

impl Row<u32> {
    /// One row of a panel, with its weight for one input alone.
    pub fn parse(panel: &[u32], weights: WeightType, lane: usize, input: usize) -> Option<Self> {
        let column = match weights {
            WeightType::F32 => {
                return Some(Self {
                    weights: *panel.get(PANEL * (input + 1) + lane)?,
                    multiplier: 0,
                    bias: *panel.get(lane)?,
                });
            }
            WeightType::I16 => plain::unpack_i16(panel.as_chunks().0.get(input / 2)?, input),
            WeightType::I8 => plain::unpack_i8(panel.as_chunks().0.get(input / 2)?, input),
        };
        let tails: &[u32; 2 * PANEL] = panel.last_chunk()?;
        let &[multiplier, bias] = tails.as_chunks().0.get(lane)?;
        Some(Self {
            weights: column.get(lane)?.cast_unsigned(),
            multiplier,
            bias,
        })
    }
}

pub(super) const INFINITY: u32 = f32::INFINITY.to_bits() << 1;

/// Compares the bits of floats without their signs, by which NaN is above infinity.
#[inline(never)]
pub(super) const fn all_below(limit: u32, mut floats: &[u32]) -> bool {
    while let [bits, rest @ ..] = floats
        && *bits << 1 < limit
    {
        floats = rest;
    }
    floats.is_empty()
}
