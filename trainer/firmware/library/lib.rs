//! The runtime's C interface as a static library, which needs no C library of its own.

#![no_std]

use aid_runtime as _;

/// Rust demands one. Nothing calls it, which a test shows from the library's symbols.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
