//! What a model may take on a chip, and which firmware must accept it.

use aid_toolchain::Board;

use crate::cost::Footprint;
use crate::model::Model;

/// The board that a model is for, and what the model may take there. Any limit makes training
/// [search](crate::TrainOptions::auto) for the best model whose [`Footprint`] is within it.
///
/// ```
/// use aid_trainer::device::Board;
/// use aid_trainer::{Budget, TrainOptions};
///
/// let mut budget = Budget::new(Board::Microbit);
/// (budget.flash_bytes, budget.ram_bytes) = (Some(16 << 10), Some(4 << 10));
/// let mut options = TrainOptions::default();
/// options.budget = Some(budget);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Without an FPU, integer weights get integer samples, by a scale for each channel.
    pub board: Board,
    /// For the model and its code.
    pub flash_bytes: Option<u64>,
    /// For the buffers and the stack.
    pub ram_bytes: Option<u64>,
    /// For one window or row. Only the Cortex-M0 and M4F have a model of their cycles.
    pub cycles: Option<u64>,
    /// Whether the options' weights hold. By default, limits choose the widest type that fits.
    pub keeps_weights: bool,
}

impl Budget {
    /// With no limits.
    pub fn new(board: Board) -> Self {
        Self {
            board,
            flash_bytes: None,
            ram_bytes: None,
            cycles: None,
            keeps_weights: false,
        }
    }

    /// Whether it has any limit.
    pub fn has_limits(&self) -> bool {
        self.flash_bytes
            .or(self.ram_bytes)
            .or(self.cycles)
            .is_some()
    }

    /// Whether a footprint is within every limit.
    pub fn admits(&self, footprint: &Footprint) -> bool {
        self.load(footprint) <= 1.0
    }

    /// The largest share of any limit that a footprint takes.
    pub(super) fn load(&self, footprint: &Footprint) -> f64 {
        let pairs = [
            self.flash_bytes.zip(Some(footprint.flash_bytes)),
            self.ram_bytes.zip(Some(footprint.ram_bytes)),
            self.cycles.zip(footprint.cycles),
        ];
        let shares = pairs
            .into_iter()
            .flatten()
            .map(|(most, own)| own as f64 / most as f64);
        shares.fold(0.0, f64::max)
    }

    /// The next step up, to show what it would buy: more of the first of flash, cycles and RAM
    /// that has a limit.
    pub(super) fn loosened(mut self) -> Self {
        const STEP: u64 = 4 << 10;
        match (&mut self.flash_bytes, &mut self.cycles, &mut self.ram_bytes) {
            (Some(bytes), ..) | (None, None, Some(bytes)) => *bytes = bytes.saturating_add(STEP),
            (None, Some(cycles), _) => *cycles = cycles.saturating_mul(2),
            (None, None, None) => {}
        }
        self
    }

    /// With a share of the flash and the cycles that it has beyond the `least` model's.
    pub(super) fn part(self, share: f64, least: &Footprint) -> Self {
        let part = |least: u64| {
            move |most: u64| most - (most.saturating_sub(least) as f64 * (1.0 - share)) as u64
        };
        Self {
            flash_bytes: self.flash_bytes.map(part(least.flash_bytes)),
            cycles: self.cycles.map(part(least.cycles.unwrap_or(0))),
            ..self
        }
    }
}

/// A model in the field, whose firmware must accept the new one as an update.
///
/// The new model gets its inputs, labels, rate, windows, scales and type of weights. Read the data
/// with [`Dataset::read_for`](crate::dataset::Dataset::read_for).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Replacement {
    /// The model that the firmware was built for.
    pub model: Model,
    /// The features that the firmware has room for, if it was built with room. A search then
    /// chooses them afresh. Otherwise the new model has the old one's features, and no other parts.
    pub room: Option<usize>,
}

impl Replacement {
    /// For firmware without room.
    pub fn of(model: Model) -> Self {
        Self { model, room: None }
    }
}
