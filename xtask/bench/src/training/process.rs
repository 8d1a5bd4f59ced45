//! Runs `aid` and measures the whole process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::{NamedTempFile, TempDir};
use wait4::Wait4;
use xshell::cmd;

/// The commit of the first release.
pub(super) const RELEASE: &str = "c169f25";

/// A release build of `aid`, and the folder that it runs in.
pub(super) struct Aid {
    program: PathBuf,
    folder: TempDir,
}

/// What one run took.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// Seconds on the clock.
    pub(super) clock: f64,
    /// Seconds of processor time, over all threads and in the kernel too.
    pub(super) processor: f64,
    /// Peak resident memory.
    pub(super) megabytes: f64,
}

impl Aid {
    pub(super) fn build() -> Result<Self> {
        Self::of(xtask::release_aid(&xtask::shell()?)?)
    }

    /// That of an earlier commit of this repository.
    pub(super) fn build_commit(commit: &str) -> Result<Self> {
        let (shell, root) = (xtask::shell()?, xtask::target().join(commit));
        let program = xtask::program(&root.join("bin"), "aid");
        if !program.exists() {
            let repository = format!("file://{}", xtask::root().display());
            let commit = cmd!(shell, "git rev-parse {commit}").read()?;
            cmd!(
                shell,
                "cargo install aid-trainer --locked --git {repository} --rev {commit} --root {root}"
            )
            .run()?;
        }
        Self::of(program)
    }

    fn of(program: PathBuf) -> Result<Self> {
        Ok(Self {
            program,
            // The system's temporary folder may be in memory, and too small for a million rows.
            folder: TempDir::new_in(xtask::target())?,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs `aid WORDS… DATA`, and discards its output.
    pub(super) fn run(&self, words: &str, data: &Path) -> Result<Cost> {
        self.measure(Command::new(&self.program).args(words.split(' ')).arg(data))
    }

    /// Runs any program in the same way.
    pub(super) fn measure(&self, command: &mut Command) -> Result<Cost> {
        let errors = NamedTempFile::new_in(self.folder())?;
        command.current_dir(self.folder());
        command.stdout(Stdio::null()).stderr(File::create(&errors)?);
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        let clock = start.elapsed().as_secs_f64();
        ensure!(
            ended.status.success(),
            "{command:?} failed: {}",
            fs::read_to_string(&errors)?
        );
        Ok(Cost {
            clock,
            processor: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            megabytes: ended.rusage.maxrss as f64 / 1e6,
        })
    }
}
