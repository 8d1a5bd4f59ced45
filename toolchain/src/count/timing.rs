//! The cycle model: each instruction's documented timing, from memory without wait states.
//!
//! It is an estimate, and has not been checked against silicon.

use super::thumb::Kind;
use crate::board::Core;

/// Where execution went after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    Onward,
    Jumped,
}

impl Core {
    /// The cycles of an instruction of `kind` that follows one of kind `previous`.
    pub(super) fn cycles(self, kind: Kind, flow: Flow, previous: Kind) -> u32 {
        let jumped = u32::from(flow == Flow::Jumped);
        match (self, kind) {
            (_, Kind::Multiple { words }) => 1 + words + 2 * jumped,

            (Self::M0Plus, Kind::Load { .. } | Kind::Store) => 2,
            (Self::M0Plus, Kind::Call) => 3,
            (Self::M0Plus, _) => 1 + jumped,

            (Self::M4F, Kind::Load { words }) => {
                // A load's address phase overlaps the data phase of a load just before it.
                let address = u32::from(!matches!(previous, Kind::Load { .. }));
                address + words + 2 * jumped
            }
            (Self::M4F, Kind::Pair | Kind::FloatMultiplyAdd) => 3,
            // The middle of the 2 to 12 cycles that the operands can make it take.
            (Self::M4F, Kind::Divide) => 7,
            (Self::M4F, Kind::FloatDivide) => 14,
            (Self::M4F, _) => 1 + 2 * jumped,
        }
    }
}
