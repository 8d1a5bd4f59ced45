//! The emulated boards.

use std::fmt;
use std::str::FromStr;

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;

/// A board that QEMU emulates.
///
/// ```
/// use aid_trainer::device::Board;
///
/// let board: Board = "microbit".parse()?;
/// assert_eq!(board.target(), "thumbv6m-none-eabi");
/// # Ok::<(), aid_trainer::device::UnknownBoard>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl Board {
    /// Every board.
    pub const ALL: &[Self] = &[
        Self::Microbit,
        Self::Mps2An385,
        Self::Mps2An386,
        Self::Mps2An505,
        Self::Virt,
    ];

    /// The name that QEMU and `--board` know it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Microbit => "microbit",
            Self::Mps2An385 => "mps2-an385",
            Self::Mps2An386 => "mps2-an386",
            Self::Mps2An505 => "mps2-an505",
            Self::Virt => "virt",
        }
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

    /// Where its firmware goes. Only the micro:bit has flash; on the others RAM stands in for it.
    pub(crate) fn memory(self) -> Memory {
        let (flash, ram) = match self {
            Self::Microbit => ((0, 256 * KIB), (0x2000_0000, 16 * KIB)),
            Self::Mps2An385 | Self::Mps2An386 => ((0, 4 * MIB), (0x2000_0000, 4 * MIB)),
            // The core starts in the secure state, and so at the secure aliases.
            Self::Mps2An505 => ((0x1000_0000, 4 * MIB), (0x3800_0000, 4 * MIB)),
            Self::Virt => ((0x8000_0000, 64 * MIB), (0x8400_0000, 4 * MIB)),
        };
        let range = |(origin, bytes)| Range { origin, bytes };
        Memory {
            flash: range(flash),
            ram: range(ram),
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Board {
    type Err = UnknownBoard;

    fn from_str(name: &str) -> Result<Self, UnknownBoard> {
        let found = Self::ALL.iter().find(|board| board.name() == name);
        found.copied().ok_or_else(|| UnknownBoard(name.to_owned()))
    }
}

/// A name that is no [`Board`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no board {0:?}; choose one of {names}", names = names())]
pub struct UnknownBoard(String);

fn names() -> String {
    let names: Vec<_> = Board::ALL.iter().map(|board| board.name()).collect();
    names.join(", ")
}

/// A board's memory map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Memory {
    pub flash: Range,
    pub ram: Range,
}

/// A stretch of addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub origin: u32,
    pub bytes: u32,
}

impl Memory {
    /// The map as the `memory.x` that the board's start-up crate includes.
    pub(crate) fn linker_script(self, board: Board) -> String {
        let mut script = String::from("MEMORY\n{\n");
        for (name, Range { origin, bytes }) in [("FLASH", self.flash), ("RAM", self.ram)] {
            let length = bytes / KIB;
            script += &format!("  {name} : ORIGIN = {origin:#010x}, LENGTH = {length}K\n");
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
