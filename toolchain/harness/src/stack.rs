//! Measures the stack by painting it, and looking for the lowest word that has lost its paint.

use core::arch::asm;

const PAINT: u32 = 0xC5AC_CE55;

unsafe extern "C" {
    /// The lowest address that the stack may reach, from the linker script.
    #[cfg_attr(target_arch = "arm", link_name = "_stack_end")]
    #[cfg_attr(target_arch = "riscv32", link_name = "__estack")]
    static mut FLOOR: u32;
}

/// The free stack below the frame that painted it.
pub struct Painted {
    top: *mut u32,
}

impl Painted {
    /// Paints all of the free stack. That is slow under a trace: up to a million words.
    #[inline(always)]
    pub fn below_here() -> Self {
        let top: *mut u32;
        // SAFETY: it only copies the stack pointer.
        unsafe {
            #[cfg(target_arch = "arm")]
            asm!("mov {}, sp", out(reg) top, options(nomem, preserves_flags));
            #[cfg(target_arch = "riscv32")]
            asm!("mv {}, sp", out(reg) top, options(nomem, preserves_flags));
        }
        let mut word = &raw mut FLOOR;
        while word < top {
            // SAFETY: nothing lives between the floor and the stack pointer; no interrupt is on.
            unsafe { word.write_volatile(PAINT) };
            word = word.wrapping_add(1);
        }
        Self { top }
    }

    /// The lowest address that has been written since.
    #[inline(always)]
    pub fn lowest(&self) -> u32 {
        let mut word = &raw mut FLOOR;
        // SAFETY: every word from the floor up to `top` is RAM that has been painted.
        while word < self.top && unsafe { word.read_volatile() } == PAINT {
            word = word.wrapping_add(1);
        }
        word.addr() as u32
    }

    /// The bytes that calls from the painting frame have used since.
    #[inline(always)]
    pub fn used(&self) -> u32 {
        self.top.addr() as u32 - self.lowest()
    }
}
