//! Installs system packages, or says which line would.

use std::process::Command;

use super::{Board, DeviceError, child};

/// A Debian package, and a program by which to tell that it is there.
#[derive(Clone, Copy, Debug)]
pub struct Package {
    /// The package's name.
    pub name: &'static str,
    /// A program that it puts on the `PATH`, or the absolute path of one of its files.
    pub program: &'static str,
}

/// The emulators for Arm and for RISC-V.
pub const QEMU: [Package; 2] = [
    Package {
        name: "qemu-system-arm",
        program: "qemu-system-arm",
    },
    Package {
        name: "qemu-system-misc",
        program: "qemu-system-riscv32",
    },
];

/// The package that emulates `board`.
pub(crate) fn emulator(board: Board) -> Package {
    let [arm, riscv] = QEMU;
    if board == Board::Virt { riscv } else { arm }
}

/// The recommended packages are large, and clash with a backported `qemu-utils`.
const INSTALL: [&str; 3] = ["install", "--yes", "--no-install-recommends"];

/// Installs those of `packages` that are missing, as root or through a `sudo` that asks for no
/// password. Without that right the error holds the line to run.
pub fn install(packages: &[Package]) -> Result<(), DeviceError> {
    let missing = missing(packages);
    if missing.is_empty() {
        return Ok(());
    }
    let Some(prefix) = as_root().filter(|_| child::is_on_path("apt-get")) else {
        return require(packages);
    };
    let apt = || {
        let mut command = Command::new(prefix[0]);
        command.args(&prefix[1..]);
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command.args(["-o", "DPkg::Lock::Timeout=300"]);
        command
    };
    // One dead source fails the update, though the others may well have the packages.
    let _ = child::output(apt().arg("update"));
    child::output(apt().args(INSTALL).args(missing.iter().map(|p| p.name)))?;
    require(packages)
}

/// Checks that `packages` are there. If not, the error holds the line that installs them.
pub(crate) fn require(packages: &[Package]) -> Result<(), DeviceError> {
    let missing = missing(packages);
    let Some(first) = missing.first() else {
        return Ok(());
    };
    let names: Vec<_> = missing.iter().map(|package| package.name).collect();
    let apt = format!(
        "sudo apt-get update && sudo apt-get {} {}",
        INSTALL.join(" "),
        names.join(" ")
    );
    let remedy = if child::is_on_path("apt-get") {
        format!("run this line:\n    {apt}")
    } else if child::is_on_path("brew") && names.iter().all(|name| name.starts_with("qemu")) {
        "run this line:\n    brew install qemu".to_owned()
    } else {
        format!("get it from your system's packages. On Debian that is:\n    {apt}")
    };
    Err(DeviceError::Missing {
        what: first.program.to_owned(),
        remedy,
    })
}

fn missing(packages: &[Package]) -> Vec<&Package> {
    let absent = |package: &&Package| !child::is_on_path(package.program);
    packages.iter().filter(absent).collect()
}

/// The start of a command line that runs as root, if there is one.
fn as_root() -> Option<&'static [&'static str]> {
    let prefixes: [&[&str]; 2] = [&["env"], &["sudo", "--non-interactive", "env"]];
    prefixes.into_iter().find(|prefix| {
        let user = child::output(
            Command::new(prefix[0])
                .args(&prefix[1..])
                .args(["id", "-u"]),
        );
        user.is_ok_and(|id| id.trim() == "0")
    })
}
