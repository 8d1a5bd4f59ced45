//! Decodes Thumb instructions just far enough to time them.
//!
//! The bit patterns are those of the Armv7-M Architecture Reference Manual, chapters A5 and A6.

/// The instructions that share a timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// LDM, STM, PUSH, POP and their floating-point forms.
    Multiple {
        words: u32,
    },
    /// A load of one register, which is two words for a double.
    Load {
        words: u32,
    },
    /// A store of one register.
    Store,
    /// LDRD and STRD.
    Pair,
    /// BL.
    Call,
    /// SDIV and UDIV.
    Divide,
    /// VMLA, VFMA and their negated forms.
    FloatMultiplyAdd,
    /// VDIV and VSQRT.
    FloatDivide,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instruction {
    pub bytes: u32,
    pub kind: Kind,
}

/// The instruction at the start of `code`.
pub(super) fn decode(code: &[u8]) -> Instruction {
    let halfword = |at: usize| match code.get(at..at + 2) {
        Some(&[low, high]) => u32::from(u16::from_le_bytes([low, high])),
        _ => 0,
    };
    let (bytes, kind) = match halfword(0) {
        first @ 0xE800.. => (4, wide(first << 16 | halfword(2))),
        only => (2, narrow(only)),
    };
    Instruction { bytes, kind }
}

fn narrow(bits: u32) -> Kind {
    let list = |mask: u32| Kind::Multiple {
        words: (bits & mask).count_ones(),
    };
    match bits {
        // From a literal, and with a register offset.
        0x4800..=0x4FFF | 0x5600..=0x5FFF => Kind::Load { words: 1 },
        0x5000..=0x55FF => Kind::Store,
        // With an immediate offset.
        0x6000..=0x9FFF if bits & 0x0800 != 0 => Kind::Load { words: 1 },
        0x6000..=0x9FFF => Kind::Store,
        0xB400..=0xB5FF | 0xBC00..=0xBDFF => list(0x01FF),
        0xC000..=0xCFFF => list(0x00FF),
        _ => Kind::Other,
    }
}

fn wide(bits: u32) -> Kind {
    let is = |mask: u32, pattern: u32| bits & mask == pattern;
    if is(0xFE40_0000, 0xE800_0000) {
        let words = (bits & 0xFFFF).count_ones();
        Kind::Multiple { words }
    } else if is(0xFFF0_0000, 0xE850_0000) || is(0xFFF0_00E0, 0xE8D0_0040) {
        // LDREX and its narrow forms; these, STREX, TBB and TBH lie among the pairs.
        Kind::Load { words: 1 }
    } else if is(0xFE40_0000, 0xE840_0000) && !is(0x0120_0000, 0) {
        Kind::Pair
    } else if is(0xFF10_0000, 0xF800_0000) {
        Kind::Store
    } else if is(0xFE10_0000, 0xF810_0000) {
        // A byte or a halfword into the PC is a preload hint.
        match is(0x0040_F000, 0x0000_F000) {
            true => Kind::Other,
            false => Kind::Load { words: 1 },
        }
    } else if is(0xF800_D000, 0xF000_D000) {
        Kind::Call
    } else if is(0xFFD0_00F0, 0xFB90_00F0) {
        Kind::Divide
    } else if is(0xFC00_0E00, 0xEC00_0A00) {
        float(bits)
    } else {
        Kind::Other
    }
}

fn float(bits: u32) -> Kind {
    let is = |mask: u32, pattern: u32| bits & mask == pattern;
    if is(0x0330_0000, 0x0110_0000) {
        let words = 1 + (bits >> 8 & 1);
        Kind::Load { words }
    } else if is(0x0330_0000, 0x0100_0000) {
        Kind::Store
    } else if is(0x0200_0000, 0) && !is(0x0180_0000, 0) {
        Kind::Multiple { words: bits & 0xFF }
    } else if !is(0x0300_0010, 0x0200_0000) {
        // A move to or from the core's registers.
        Kind::Other
    } else {
        match bits >> 20 & 0b1011 {
            0b0000 | 0b0001 | 0b1001 | 0b1010 => Kind::FloatMultiplyAdd,
            0b1000 => Kind::FloatDivide,
            0b1011 if is(0x000F_00C0, 0x0001_00C0) => Kind::FloatDivide,
            _ => Kind::Other,
        }
    }
}
