//! The emulated boards.

use std::ops::Range;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;

/// A board that QEMU emulates.
///
/// ```
/// use aid_toolchain::Board;
///
/// let board: Board = "microbit".parse()?;
/// assert_eq!(board.target(), "thumbv6m-none-eabi");
/// # Ok::<(), aid_toolchain::UnknownBoard>(())
/// ```
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = UnknownBoard, parse_err_fn = UnknownBoard::new)]
#[non_exhaustive]
pub enum Board {
    /// The micro:bit v1: a Cortex-M0 with 256 KiB of flash and 16 KiB of RAM.
    Microbit,
    /// A Cortex-M3.
    Mps2An385,
    /// A Cortex-M4F.
    Mps2An386,
    /// A Cortex-M33 with the FPU.
    Mps2An505,
    /// QEMU's generic RISC-V machine, with an RV32IMAC core.
    Virt,
}

/// A core whose timings are modelled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Core {
    /// The Cortex-M0+ with the one-cycle multiplier, which runs the same code as the M0.
    M0Plus,
    M4F,
}

impl Board {
    /// Every board.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name that QEMU and the command line know it by.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The name of its processor core.
    pub fn core(self) -> &'static str {
        match self {
            Self::Microbit => "Cortex-M0",
            Self::Mps2An385 => "Cortex-M3",
            Self::Mps2An386 => "Cortex-M4F",
            Self::Mps2An505 => "Cortex-M33",
            Self::Virt => "RV32IMAC",
        }
    }

    /// Cargo's `opt-level` for its firmware, where that is not the usual one. For a Cortex-M0, `s`
    /// gives a fifth less code in about the same time, as its inner loops are assembly. For an M3
    /// it keeps the compiler from unrolling floats in software, which can take five times the code.
    pub(crate) fn opt_level(self) -> Option<&'static str> {
        matches!(self, Self::Microbit | Self::Mps2An385).then_some("s")
    }

    /// Whether its core has instructions for `f32`.
    pub fn has_fpu(self) -> bool {
        self.target().ends_with("hf")
    }

    /// Whether a trace on it gives modelled cycles.
    pub fn has_cycle_model(self) -> bool {
        self.timed_core().is_some()
    }

    pub(crate) fn timed_core(self) -> Option<Core> {
        match self {
            Self::Microbit => Some(Core::M0Plus),
            Self::Mps2An386 => Some(Core::M4F),
            Self::Mps2An385 | Self::Mps2An505 | Self::Virt => None,
        }
    }

    /// The Rust target that its firmware is built for.
    pub fn target(self) -> &'static str {
        match self {
            Self::Microbit => "thumbv6m-none-eabi",
            Self::Mps2An385 => "thumbv7m-none-eabi",
            Self::Mps2An386 => "thumbv7em-none-eabihf",
            Self::Mps2An505 => "thumbv8m.main-none-eabihf",
            Self::Virt => "riscv32imac-unknown-none-elf",
        }
    }
}

/// A name that is no [`Board`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no board {0:?}; choose one of {names}", names = Board::ALL.iter().map(|board| board.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownBoard(String);

impl UnknownBoard {
    fn new(name: &str) -> Self {
        Self(name.into())
    }
}

/// One of a board's two memories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Region {
    /// Code, constants and the model.
    #[strum(to_string = "flash")]
    Flash,
    /// Variables and the stack.
    #[strum(to_string = "RAM")]
    Ram,
}

/// A board's memory map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The addresses of its flash.
    pub flash: Range<u32>,
    /// The addresses of its RAM.
    pub ram: Range<u32>,
}

impl Memory {
    /// Where the firmware of `board` goes. On all but the micro:bit, RAM stands in for flash.
    pub fn of(board: Board) -> Self {
        let [flash, ram] = match board {
            Board::Microbit => [(0, 256 * KIB), (0x2000_0000, 16 * KIB)],
            Board::Mps2An385 | Board::Mps2An386 => [(0, 4 * MIB), (0x2000_0000, 4 * MIB)],
            // The core starts in the secure state, and so at the secure aliases.
            Board::Mps2An505 => [(0x1000_0000, 4 * MIB), (0x3800_0000, 4 * MIB)],
            Board::Virt => [(0x8000_0000, 64 * MIB), (0x8400_0000, 4 * MIB)],
        }
        .map(|(origin, bytes)| origin..origin + bytes);
        Self { flash, ram }
    }

    /// The map as the `memory.x` that the board's start-up crate includes.
    pub(crate) fn linker_script(&self, board: Board) -> String {
        let mut script = String::from("MEMORY\n{\n");
        for (name, Range { start, end }) in [("FLASH", &self.flash), ("RAM", &self.ram)] {
            let length = (end - start) / KIB;
            script += &format!("  {name} : ORIGIN = {start:#010x}, LENGTH = {length}K\n");
        }
        script += "}\n";
        if board == Board::Virt {
            for section in ["TEXT", "RODATA"] {
                script += &format!("REGION_ALIAS(\"REGION_{section}\", FLASH);\n");
            }
            for section in ["DATA", "BSS", "HEAP", "STACK"] {
                script += &format!("REGION_ALIAS(\"REGION_{section}\", RAM);\n");
            }
        }
        script
    }
}
