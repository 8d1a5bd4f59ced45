//! What the tests that build firmware share.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use aid_toolchain::Toolchain;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{Desk, Printed};

/// The folder for sysroots and firmware builds, which `aid` is given as `AID_CACHE`.
pub fn cache() -> PathBuf {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    env::var_os("AID_CACHE").map_or(crate::checkout().join(target).join("aid"), PathBuf::from)
}

/// The toolchain that builds into [`cache`].
pub fn toolchain() -> Toolchain {
    Toolchain::with_cache(&cache()).expect("Rust is installed")
}

/// A simulated table as CSV: `features` columns from `x0` on, then `labels` columns from `y0` on.
/// Each label is a noisy rule over two features, and `cell` spells a feature's value from -1 to 1.
pub fn table(rows: usize, features: usize, labels: usize, cell: impl Fn(f32) -> String) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let names = (0..features).map(|k| format!("x{k}"));
    let names = names.chain((0..labels).map(|j| format!("y{j}")));
    let mut lines = vec![names.collect::<Vec<_>>().join(",")];
    for _ in 0..rows {
        let x: Vec<f32> = (0..features)
            .map(|_| random.random_range(-1.0..1.0))
            .collect();
        let mut cells: Vec<_> = x.iter().map(|&value| cell(value)).collect();
        for label in 0..labels {
            let sum = x[label % features] + x[(label / features + label + 1) % features];
            cells.push(u8::from(sum > random.random_range(0.0..0.6)).to_string());
        }
        lines.push(cells.join(","));
    }
    lines.join("\n") + "\n"
}

impl Desk {
    /// Runs `aid` with the words of `line`, which must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> Printed {
        self.aid(&line.split_whitespace().collect::<Vec<_>>())
    }

    /// Puts a shell script into the folder as `bin/qemu-system-arm`, and gives a `PATH` that finds
    /// it first. In the script, `real "$@"` becomes the real QEMU.
    #[cfg(unix)]
    pub fn stand_in_for_qemu(&self, script: &str) -> String {
        let path = env::var("PATH").expect("there is a PATH");
        let real = format!("real() {{ PATH='{path}' exec qemu-system-arm \"$@\"; }}");
        self.stand_in("qemu-system-arm", &format!("{real}\n{script}"));
        format!("{}:{path}", self.path("bin").display())
    }

    /// Puts a shell script into the folder `bin`, under the name of a program.
    #[cfg(unix)]
    pub fn stand_in(&self, program: &str, script: &str) {
        self.write("script", format!("#!/bin/sh\n{script}\n"));
        // A file that this process has written may still be open in a child of another test, and
        // could then not be run.
        let mut install = std::process::Command::new("sh");
        install.args(["-c", "mkdir -p bin && install script bin/$0", program]);
        crate::succeed(install.current_dir(self.path("")));
    }
}

/// A turn with the cache's target folder, which saves each project from building its dependencies.
///
/// Cargo tells projects apart by name and goes by the times of files, so it would take one
/// `firmware` for another. A turn therefore starts and ends with no such build on record.
pub struct SharedTarget {
    _turn: MutexGuard<'static, ()>,
}

impl SharedTarget {
    /// Waits for the turn.
    pub fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let target = Self { _turn };
        forget_firmware(&target.path());
        target
    }

    /// The folder.
    pub fn path(&self) -> PathBuf {
        cache().join("target")
    }
}

impl Drop for SharedTarget {
    fn drop(&mut self) {
        forget_firmware(&self.path());
    }
}

fn forget_firmware(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_firmware = entry.file_name().to_string_lossy().starts_with("firmware-");
        if !folder.ends_with(".fingerprint") {
            forget_firmware(&entry.path());
        } else if is_firmware {
            fs::remove_dir_all(entry.path()).expect("the cache is writable");
        }
    }
}
