//! The user's Rust compiler, its bare-metal targets, and the cache that firmware is built in.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, path};

use etcetera::{BaseStrategy, choose_base_strategy};
use toml_edit::Array;
use which::which;

use crate::cargo::cargo;
use crate::{Board, Error, Project, process, sysroot};

/// Builds projects for bare-metal targets. Any number of processes may share one cache.
#[derive(Clone, Debug)]
pub struct Toolchain {
    cache: PathBuf,
    release: String,
    own_sysroot: PathBuf,
}

impl Toolchain {
    /// The compiler on the `PATH`, with the cache in `AID_CACHE` or the user's cache folder.
    pub fn find() -> Result<Self, Error> {
        let named = env::var_os("AID_CACHE").filter(|folder| !folder.is_empty());
        let usual = || Some(choose_base_strategy().ok()?.cache_dir().join("aid"));
        Self::with_cache(
            &named
                .map(PathBuf::from)
                .or_else(usual)
                .ok_or(Error::NoCache)?,
        )
    }

    /// The compiler on the `PATH`, with the cache in `folder`.
    pub fn with_cache(folder: &Path) -> Result<Self, Error> {
        if which("cargo").is_err() {
            let remedy = "firmware is built with it, so get it from https://rustup.rs";
            return Err(Error::Missing("Rust".into(), remedy.into()));
        }
        let cache = path::absolute(folder).map_err(Error::at(folder))?;
        fs::create_dir_all(&cache).map_err(Error::at(&cache))?;
        // rustup chooses the compiler by the folder, so ask where the builds will run.
        let rustc =
            |question| process::output(Command::new("rustc").arg(question).current_dir(&cache));
        let version = rustc("--version")?;
        let mut words = version.split([' ', '(']).filter(|word| !word.is_empty());
        let mut release = words.nth(1).unwrap_or_default().to_owned();
        // Many nightlies share one number, and only their commits tell them apart.
        if release.contains('-') {
            release.extend(["+", words.next().unwrap_or_default()]);
        }
        Ok(Self {
            release,
            own_sysroot: rustc("--print=sysroot")?.trim_end().into(),
            cache,
        })
    }

    /// Whether firmware for `target` can be built without installing anything.
    pub fn has_target(&self, target: &str) -> bool {
        sysroot::libraries(&self.own_sysroot, target).exists() || self.sysroot(target).is_some()
    }

    /// Gets the targets that are missing: through `rustup`, and where that fails and `micromamba`
    /// is on the `PATH`, by building them into the cache.
    pub fn add_targets(&self, targets: &[&str]) -> Result<(), Error> {
        if targets.iter().all(|target| self.has_target(target)) {
            return Ok(());
        }
        let _lock = self.lock()?;
        let mut missing = targets.to_vec();
        missing.retain(|target| !self.has_target(target));
        if missing.is_empty() {
            return Ok(());
        }
        let mut rustup = Command::new("rustup");
        rustup.args(["target", "add"]).args(&missing);
        let outcome = match process::output(rustup.current_dir(&self.cache)).map(drop) {
            // A rustup may also serve another compiler than the one on the `PATH`.
            Ok(()) if missing.iter().all(|target| self.has_target(target)) => Ok(()),
            _ if which("micromamba").is_ok() => {
                let (own, built) = (&self.own_sysroot, self.built_sysroot());
                sysroot::build(&self.release, own, &built, &missing)
            }
            outcome => outcome,
        };
        outcome.map_err(|error| {
            let remedy = format!(
                "`rustup target add {}` installs it. Getting it here did not work, as {error}",
                missing.join(" ")
            );
            Error::Missing(format!("the Rust target {}", missing.join(", ")), remedy)
        })
    }

    /// What `rustc` needs as `--sysroot` for `target`, if its libraries are in the cache.
    pub fn sysroot(&self, target: &str) -> Option<PathBuf> {
        let has = |root: &Path| sysroot::libraries(root, target).exists();
        Some(self.built_sysroot()).filter(|built| has(built) && !has(&self.own_sysroot))
    }

    /// The Cargo configuration that a plain `cargo build` needs to find the targets that are in the
    /// cache. It is empty without any.
    pub fn configuration(&self) -> String {
        let table = |board: &Board| {
            let flags = Array::from_iter([self.sysroot_flag(board.target())?]);
            // Cargo looks up `thumbv8m.main` as two keys, so the name has no quotes.
            Some(format!(
                "[target.{}]\nrustflags = {flags}\n",
                board.target()
            ))
        };
        Board::ALL.iter().filter_map(table).collect()
    }

    /// Writes that as `targets.toml` in `folder`, for a project to include.
    pub fn share_targets(&self, folder: &Path) -> Result<(), Error> {
        let settings = Project::new("settings");
        (settings.file("targets.toml", self.configuration())).write(folder)
    }

    /// Runs Cargo with `args` on `project` for `target` in the release profile, and gives the file
    /// `artifact` of that build. The project finds the runtime at `../runtime`.
    pub fn build(
        &self,
        project: &Project,
        target: &str,
        args: &[&str],
        artifact: &str,
    ) -> Result<Vec<u8>, Error> {
        self.with_project(project, target, |cargo| {
            process::output(cargo.args(args))?;
            let path = self.target_folder().join(target).join("release");
            let path = path.join(artifact);
            fs::read(&path).map_err(Error::at(&path))
        })
    }

    /// Writes `project` into the cache and hands `work` a Cargo command, still without arguments,
    /// that builds it for `target`. Other builds wait until `work` returns.
    pub fn with_project<T>(
        &self,
        project: &Project,
        target: &str,
        work: impl FnOnce(&mut Command) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.add_targets(&[target])?;
        let _lock = self.lock()?;
        let folder = |project: &Project| self.cache.join("projects").join(project.name());
        for project in [&Project::runtime(), project] {
            project.remove_strays(&folder(project), |_| true)?;
            project.write(&folder(project))?;
        }
        work(&mut self.cargo_for(&folder(project), target))
    }

    /// Cargo in `folder`, set to build for `target` into the cache's shared target folder.
    pub fn cargo_for(&self, folder: &Path, target: &str) -> Command {
        let flags = self.sysroot_flag(target);
        let mut cargo = cargo(folder);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.unwrap_or_default());
        cargo.env("CARGO_BUILD_TARGET", target);
        cargo.env("CARGO_TARGET_DIR", self.target_folder());
        cargo
    }

    /// What the compiler answers to `--print`.
    pub fn print(&self, what: &str) -> Result<String, Error> {
        let mut rustc = Command::new("rustc");
        let answer = process::output(rustc.args(["--print", what]).current_dir(&self.cache))?;
        Ok(answer.trim_end().to_owned())
    }

    fn sysroot_flag(&self, target: &str) -> Option<String> {
        Some(format!("--sysroot={}", self.sysroot(target)?.display()))
    }

    /// Compiled libraries serve one compiler only.
    fn built_sysroot(&self) -> PathBuf {
        self.cache.join(format!("sysroot-{}", self.release))
    }

    fn target_folder(&self) -> PathBuf {
        self.cache.join("target")
    }

    /// The system releases the lock when the file is closed, however the process ends.
    fn lock(&self) -> Result<File, Error> {
        let path = self.cache.join("lock");
        let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
        locked.map_err(Error::at(&path))
    }
}
