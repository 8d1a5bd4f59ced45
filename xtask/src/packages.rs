//! Installs Debian's packages, or says which line would.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use which::which;
use xshell::{Shell, cmd};

/// A package's name, and a program that it puts on the `PATH` or the path of one of its files.
pub type Package = (&'static str, &'static str);

/// The emulator for Arm.
pub const QEMU_ARM: Package = ("qemu-system-arm", "qemu-system-arm");
/// The emulator for RISC-V.
pub const QEMU_RISCV: Package = ("qemu-system-misc", "qemu-system-riscv32");
/// The C compiler for Arm.
pub const ARM_GCC: Package = ("gcc-arm-none-eabi", "arm-none-eabi-gcc");
/// The C compiler for the AVR, whose `int` has 16 bits.
pub const AVR_GCC: Package = ("gcc-avr", "avr-gcc");
/// Its C library.
pub const AVR_LIBC: Package = ("avr-libc", "/usr/lib/avr/include/avr/pgmspace.h");
/// The emulator for the AVR.
pub const SIMAVR: Package = ("simavr", "simavr");

/// The recommended packages are large, and clash with a backported `qemu-utils`.
const INSTALL: [&str; 3] = ["install", "--yes", "--no-install-recommends"];

/// Installs those of `packages` that are missing, as root or through a `sudo` that asks for no
/// password. Without that right the error holds the line to run.
pub fn install(packages: &[Package]) -> Result<()> {
    let names = missing(packages);
    if names.is_empty() {
        return Ok(());
    }
    let (shell, listed) = (Shell::new()?, names.join(" "));
    let Some([program, prefix @ ..]) = as_root(&shell).filter(|_| which("apt-get").is_ok()) else {
        let is_qemu = names.iter().all(|name| name.starts_with("qemu"));
        if is_qemu && which("apt-get").is_err() && which("brew").is_ok() {
            bail!("QEMU is not installed; run this line:\n    brew install qemu");
        }
        bail!(
            "some packages are missing. On Debian, run this line:\n    \
             sudo apt-get update && sudo apt-get {} {listed}",
            INSTALL.join(" ")
        );
    };
    eprintln!("Installing {listed}");
    let apt = || {
        cmd!(
            shell,
            "{program} {prefix...} DEBIAN_FRONTEND=noninteractive"
        )
        .args(["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"])
        .ignore_stdout()
        .quiet()
    };
    // One dead source fails the update, though the others may well have the packages.
    apt().arg("update").ignore_status().run()?;
    apt().args(INSTALL).args(names).run()?;
    let absent = missing(packages);
    ensure!(absent.is_empty(), "still missing: {}", absent.join(" "));
    Ok(())
}

fn missing(packages: &[Package]) -> Vec<&'static str> {
    let is_there =
        |sign: &str| which(sign).is_ok() || sign.starts_with('/') && Path::new(sign).exists();
    let absent = packages.iter().filter(|(_, sign)| !is_there(sign));
    absent.map(|&(name, _)| name).collect()
}

/// The start of a command line that runs as root, if there is one.
fn as_root(shell: &Shell) -> Option<&'static [&'static str]> {
    let prefixes: [&[&str]; 2] = [&["env"], &["sudo", "--non-interactive", "env"]];
    prefixes.into_iter().find(|prefix| {
        let id = shell.cmd(prefix[0]).args(&prefix[1..]).args(["id", "-u"]);
        id.ignore_stderr().read().is_ok_and(|id| id == "0")
    })
}
