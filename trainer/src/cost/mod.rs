//! Says what a model will take on a board, with no compiler and no emulator.
//!
//! Each figure is a sum of [terms](terms) that are counted from the model, times
//! [rates](rates) that were fitted to real builds, times a margin.

mod code;
mod duty;
mod rates;
mod stack;
mod terms;
#[cfg(test)]
mod tests;
mod work;

use std::fmt;

use aid_toolchain::Board;

pub use self::duty::Duty;
use self::terms::{Shape, Terms};
use self::work::Span;
use crate::model::Model;

/// Upper estimates of what [`emulate`](crate::device::emulate) would measure, for dense input.
///
/// ```
/// use aid_trainer::device::{Board, Footprint};
/// use aid_trainer::model::Model;
///
/// let model = Model::open("../runtime/tests/models/oven.aid")?;
/// let footprint = Footprint::of(&model, Board::Mps2An386);
/// assert!(footprint.flash_bytes > model.bytes().len() as u64);
/// # Ok::<(), aid_trainer::model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// The model, the runtime's code for it, and a program that starts and feeds them.
    pub flash_bytes: u64,
    /// The buffers, the input and the stack.
    pub ram_bytes: u64,
    /// The modelled cycles for one window or row, on the Cortex-M0 and M4F.
    pub cycles: Option<u64>,
    /// Those of the slowest push, for a log.
    pub worst_push: Option<u64>,
}

impl Footprint {
    /// That of `model` on `board`.
    pub fn of(model: &Model, board: Board) -> Self {
        let shape = Shape::of(model);
        let estimate =
            |quantity: Quantity| rates::estimate(quantity, board, &quantity.terms(&shape)?);
        Self {
            flash_bytes: estimate(Quantity::Flash).expect("every board has rates for flash"),
            ram_bytes: estimate(Quantity::Ram).expect("every board has rates for RAM"),
            cycles: estimate(Quantity::Cycles),
            worst_push: estimate(Quantity::WorstPush),
        }
    }
}

impl fmt::Display for Footprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            flash_bytes,
            ram_bytes,
            ..
        } = self;
        match self.cycles {
            Some(cycles) => write!(
                f,
                "{flash_bytes} bytes of flash, {ram_bytes} of RAM and {cycles} cycles"
            ),
            None => write!(f, "{flash_bytes} bytes of flash and {ram_bytes} of RAM"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Quantity {
    Flash,
    Ram,
    Cycles,
    WorstPush,
}

impl Quantity {
    /// `None` for the slowest push of a model that takes no samples.
    fn terms(self, shape: &Shape<'_>) -> Option<Terms> {
        let mut terms = Terms::new(shape);
        match self {
            Self::Flash => code::count(shape, &mut terms),
            Self::Ram => stack::count(shape, &mut terms),
            Self::Cycles => work::count(shape, Span::Window, &mut terms),
            Self::WorstPush => {
                shape.plan?;
                work::count(shape, Span::LastPush, &mut terms);
            }
        }
        Some(terms)
    }
}
