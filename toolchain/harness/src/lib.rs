//! What a program needs to be measured in QEMU: a start, an end, markers and a line to the host.

#![no_std]

pub mod host;
pub mod link;
pub mod stack;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
pub use semihosting::process::exit;

/// What the host sends for a feature or a channel.
#[cfg(feature = "integers")]
pub type Value = i32;
/// What the host sends for a feature or a channel.
#[cfg(not(feature = "integers"))]
pub type Value = f32;

/// Ends one counted span and starts the next.
// SAFETY: nothing else in the program has this name.
#[unsafe(no_mangle)]
// SAFETY: it only returns. The compiler cannot see that, and adds no frame to the count.
#[unsafe(naked)]
pub extern "C" fn mark() {
    #[cfg(target_arch = "arm")]
    core::arch::naked_asm!("bx lr");
    #[cfg(target_arch = "riscv32")]
    core::arch::naked_asm!("ret");
}

/// Ends the run as failed, with the reason on QEMU's standard error.
#[inline(never)]
pub fn fail(reason: &core::ffi::CStr) -> ! {
    semihosting::sys::arm_compat::sys_write0(reason);
    exit(1)
}

/// The linker keeps this text only if something can panic, which a test relies on.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    fail(c"the firmware panicked\n")
}

// SAFETY: the start-up code calls a function of this name on a fault, and has no other.
#[cfg_attr(target_arch = "arm", unsafe(export_name = "HardFault"))]
#[cfg_attr(target_arch = "riscv32", unsafe(export_name = "ExceptionHandler"))]
extern "C" fn fault() -> ! {
    fail(c"the processor faulted\n")
}
