//! How the program starts, logs and stops. All that depends on the board is here.

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

// The log, and the critical sections that it needs.
#[cfg(target_arch = "arm")]
use cortex_m as _;
#[cfg(feature = "probe")]
use defmt_rtt as _;
#[cfg(not(feature = "probe"))]
use defmt_semihosting as _;
#[cfg(target_arch = "riscv32")]
use riscv as _;

/// How the program has ended.
pub enum Outcome {
    Finished = 0,
    Failed = 1,
}

/// Ends the run in QEMU, and stops a real board. It never resets: the same fault would come back at
/// every start.
pub fn halt(outcome: Outcome) -> ! {
    if cfg!(feature = "probe") {
        loop {
            core::hint::spin_loop();
        }
    }
    semihosting::process::exit(outcome as i32)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    defmt::error!("{}", info);
    halt(Outcome::Failed)
}
