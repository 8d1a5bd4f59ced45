//! The user's Rust compiler, its bare-metal targets, and the cache that firmware is built in.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, path};

use super::project::Project;
use super::{Board, DeviceError, child, sysroot};

/// Builds projects for bare-metal targets. Any number of processes may share one cache.
#[derive(Clone, Debug)]
pub struct Toolchain {
    cache: PathBuf,
    release: String,
    own_sysroot: PathBuf,
}

impl Toolchain {
    /// The compiler on the `PATH`, with the cache in `AID_CACHE` or the user's cache folder.
    pub fn find() -> Result<Self, DeviceError> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let user = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
        let user = (user.map(PathBuf::from)).or_else(|| Some(env::home_dir()?.join(".cache")));
        let cache = variable("AID_CACHE").map(PathBuf::from);
        let cache = cache.or_else(|| Some(user?.join("aid")));
        Self::with_cache(&cache.ok_or(DeviceError::NoCache)?)
    }

    /// The compiler on the `PATH`, with the cache in `folder`.
    pub fn with_cache(folder: &Path) -> Result<Self, DeviceError> {
        if !child::is_on_path("cargo") {
            return Err(DeviceError::Missing {
                what: "Rust".to_owned(),
                remedy: "firmware is built with it, so get it from https://rustup.rs".to_owned(),
            });
        }
        let cache = path::absolute(folder).map_err(DeviceError::at(folder))?;
        fs::create_dir_all(&cache).map_err(DeviceError::at(&cache))?;
        // rustup chooses the compiler by the folder, so ask where the builds will run.
        let rustc =
            |question| child::output(Command::new("rustc").arg(question).current_dir(&cache));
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

    /// Gets the targets that are missing: built into the cache where `micromamba` is on the
    /// `PATH`, and through `rustup` otherwise.
    pub fn add_targets(&self, targets: &[&str]) -> Result<(), DeviceError> {
        if targets.iter().all(|target| self.has_target(target)) {
            return Ok(());
        }
        let _lock = self.lock()?;
        let mut missing = targets.to_vec();
        missing.retain(|target| !self.has_target(target));
        if missing.is_empty() {
            return Ok(());
        }
        let rustup = || {
            let mut rustup = Command::new("rustup");
            rustup.args(["target", "add"]).args(&missing);
            child::output(rustup.current_dir(&self.cache)).map(drop)
        };
        let outcome = if child::is_on_path("micromamba") {
            // conda-forge has no source for a nightly, nor for a release of the last few days.
            sysroot::build(self, &self.built_sysroot(), &missing)
                .or_else(|error| rustup().map_err(|_| error))
        } else {
            rustup()
        };
        outcome.map_err(|error| DeviceError::Missing {
            what: format!("the Rust target {}", missing.join(", ")),
            remedy: format!(
                "`rustup target add {}` installs it. Getting it here did not work, as {error}",
                missing.join(" ")
            ),
        })
    }

    /// What `rustc` needs as `--sysroot` for `target`, if its libraries are in the cache.
    pub fn sysroot(&self, target: &str) -> Option<PathBuf> {
        let has = |root: &Path| sysroot::libraries(root, target).exists();
        Some(self.built_sysroot()).filter(|built| has(built) && !has(&self.own_sysroot))
    }

    /// Settings with which a plain `cargo build` finds the targets that are in the cache.
    pub fn cargo_config(&self) -> String {
        let table = |board: &Board| {
            let (target, flag) = (board.target(), self.sysroot_flag(board.target())?);
            // A string in JSON is one in TOML too.
            let flag = serde_json::Value::from(flag);
            // Cargo looks up `thumbv8m.main` as two keys, so the name must not be quoted.
            Some(format!("[target.{target}]\nrustflags = [{flag}]\n"))
        };
        Board::ALL.iter().filter_map(table).collect()
    }

    /// Writes [`Self::cargo_config`] as `targets.toml` in `folder`, for a project to include.
    pub fn share_targets(&self, folder: &Path) -> Result<(), DeviceError> {
        let settings = Project::new("settings").file("targets.toml", self.cargo_config());
        settings.write(folder)
    }

    /// Runs Cargo with `args` on `project` for `target` in the release profile, and gives the file
    /// `artifact` of that build. The project finds the runtime at `../runtime`.
    pub fn build(
        &self,
        project: &Project,
        target: &str,
        args: &[&str],
        artifact: &str,
    ) -> Result<Vec<u8>, DeviceError> {
        self.with_project(project, target, |cargo| {
            child::output(cargo.args(args))?;
            let path = self.target_folder().join(target).join("release");
            let path = path.join(artifact);
            fs::read(&path).map_err(DeviceError::at(&path))
        })
    }

    /// Writes `project` into the cache and hands `work` a Cargo command, still without arguments,
    /// that builds it for `target`. Other builds wait until `work` returns.
    pub fn with_project<T>(
        &self,
        project: &Project,
        target: &str,
        work: impl FnOnce(&mut Command) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        self.add_targets(&[target])?;
        let _lock = self.lock()?;
        let folder = |project: &Project| self.cache.join("projects").join(project.name());
        for project in [&Project::runtime(), project] {
            project.remove_strays(&folder(project))?;
            project.write(&folder(project))?;
        }
        work(&mut self.cargo_for(&folder(project), target))
    }

    /// Cargo in `folder`, set to build for `target` into the cache's shared target folder.
    pub fn cargo_for(&self, folder: &Path, target: &str) -> Command {
        let flags = self.sysroot_flag(target);
        let mut cargo = self.cargo(folder);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.unwrap_or_default());
        cargo.env("CARGO_BUILD_TARGET", target);
        cargo.env("CARGO_TARGET_DIR", self.target_folder());
        cargo
    }

    /// Cargo in `folder`, without the settings in the environment that are meant for host builds.
    pub(crate) fn cargo(&self, folder: &Path) -> Command {
        const FOR_THE_HOST: [&str; 7] = [
            "CARGO_BUILD_BUILD_DIR",
            "CARGO_BUILD_TARGET",
            "CARGO_INCREMENTAL",
            "CARGO_PKG_",
            "CARGO_PROFILE_",
            "DEFMT_LOG",
            "RUSTC_WORKSPACE_WRAPPER",
        ];
        let mut cargo = Command::new("cargo");
        for (name, _) in env::vars_os() {
            let starts = |prefix: &&str| name.to_string_lossy().starts_with(prefix);
            if FOR_THE_HOST.iter().any(starts) {
                cargo.env_remove(name);
            }
        }
        cargo.current_dir(folder).env("CARGO_TERM_QUIET", "true");
        cargo.env("CARGO_TERM_COLOR", "never");
        cargo
    }

    /// What the compiler answers to `--print`.
    pub(crate) fn print(&self, what: &str) -> Result<String, DeviceError> {
        let mut rustc = Command::new("rustc");
        let answer = child::output(rustc.args(["--print", what]).current_dir(&self.cache))?;
        Ok(answer.trim_end().to_owned())
    }

    /// The compiler's version, such as `1.95.0`.
    pub(crate) fn release(&self) -> &str {
        &self.release
    }

    /// The compiler's own sysroot.
    pub(crate) fn own_sysroot(&self) -> &Path {
        &self.own_sysroot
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
    fn lock(&self) -> Result<File, DeviceError> {
        let path = self.cache.join("lock");
        let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
        locked.map_err(DeviceError::at(&path))
    }
}
